"""What an equation sees while one quantity is worked out: the person's numbers, and their rounding."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.hand import rounding
from nipals.checks.hand.names import Name
from nipals.checks.hand.precision import Precision, finite
from nipals.checks.hand.row_steps import rounding_errors
from nipals.checks.hand.sheet import AnswerSheet
from nipals.core.algebra import Term
from nipals.core.method import Method
from nipals.core.scaling import Scaling
from nipals.core.settings import Settings

Moments = tuple[Array, Array, Array]  # the deviations from the mean, the mean and the divisor


class Calculation(Protocol):
    """The part of a `Track` that equations need."""

    sheet: AnswerSheet
    settings: Settings
    method: Method  # as the person's convention writes it
    exact: bool
    moments: dict[str, Moments]
    ties: dict[int, float]
    undecided: dict[Name, Array]

    @property
    def count(self) -> int: ...

    def value(self, name: Name) -> Array: ...

    def estimate(self, name: Name) -> Array: ...


class Place:
    """`at["w"]` gives the replays of a symbol, each as a matrix. E and F are those before the component."""

    def __init__(self, track: Calculation, name: Name) -> None:
        self.track, self.name, self.data, self.method = track, name, track.sheet.data, track.method
        entry = track.sheet.entries.get(name)
        self.precision = entry.precision if entry else track.sheet.precision
        self.used: set[Name] = set()  # the quantities that were read
        self.terms: dict[Term, Any] = {}  # the replays of the terms that were worked out
        self._roundings = 0

    def value(self, name: Name) -> Array:
        self.used.add(name)
        return self.track.value(name)

    def __getitem__(self, symbol: str) -> Any:
        letter, k, turn = self.name
        if symbol in _OTHER_SYMBOLS:
            return _OTHER_SYMBOLS[symbol](self)
        if turn is not None and symbol in self.method.loop:  # a pass starts from the one before
            return self._matrix(Name(symbol, k, turn - (letter == "w")))
        if symbol in self.method.residuals:
            return self._matrix(Name(symbol, k - 1))
        if symbol in self.method.vectors or symbol in ("coef", "intercept"):
            return self._matrix(Name(symbol, k))
        so_far = k if letter == "r" else k - 1  # a rotation comes after its own component
        return self._side_by_side(symbol.lower(), so_far if k else self.track.count)

    def exactly(self, **vectors: Array) -> dict[str, Any]:
        """The symbols that a component starts from, as they stand, and `vectors` as columns."""
        names = (*self.method.residuals, *map(str.upper, self.method.gathered))
        names += ("M", "N") * self.method.skips_blanks
        known = {name: None if (replays := self[name]) is None else replays[0] for name in names}
        return known | {letter: vector[:, None] for letter, vector in vectors.items()}

    def rounded(self, replays: Array, key: str = "", terms: int = 1) -> Array:
        if self.track.exact:
            return replays
        self._roundings += 1
        unit = self.precision.working_unit(replays[0])
        return rounding.worked(replays, unit, f"{self.name} {key or self._roundings}", terms)

    @property
    def table(self) -> str:
        """The table that E₀ or F₀ is made from."""
        return "X" if self.name.letter == "E" else "Y"

    def moments(self, table: str) -> Moments:
        """Of X or Y. The mean and the divisor are rows."""
        self.used.update(self.track.sheet.written_moments[table])
        if table not in self.track.moments:
            self.track.moments[table] = self._moments(table)
        return self.track.moments[table]

    def scaling(self, table: str) -> Scaling:
        return self.track.sheet.x if table == "X" else self.track.sheet.y

    def sd(self, table: str, ddof: int) -> Array:
        """The true standard deviations."""
        scaling, n = self.scaling(table), self.track.sheet.present_counts[table]
        return np.asarray(scaling.scale * ~scaling.constant * ((n - 1) / (n - ddof)) ** 0.5)

    def preprocessing_errors(self, precision: Precision) -> Array | float:
        raw = self.track.sheet.raw
        return 0.0 if raw is None or self.track.exact else rounding_errors(*raw, precision)

    def _moments(self, table: str) -> Moments:
        sheet, settings = self.track.sheet, self.track.settings
        scaling, sd = self.scaling(table), self.sd(table, settings.ddof)
        entry = sheet.entries.get(Name("E" if table == "X" else "F"))
        precision = entry.precision if entry else sheet.precision
        mean, divisor = scaling.mean[None], sd[None]
        if not self.track.exact:
            mean = rounding.worked(mean, np.minimum(precision.unit(mean[0], 0.0), sd / 10), f"mean {table}")
            divisor = rounding.worked(divisor, np.minimum(precision.unit(sd, 0.0), sd / 10), f"sd {table}")
        own = {name.letter: self.track.value(name) for name in sheet.written_moments[table]}
        mean, divisor = own.get(f"mean_{table}", mean), own.get(f"sd_{table}", divisor)
        power = settings.x_power if table == "X" else settings.y_power
        divisor = divisor**power if power else np.ones((1, len(sd)))
        if 0 < power < 1 and not self.track.exact:
            divisor = rounding.worked(divisor, precision.working_unit(divisor[0]), f"root {table}")
        deviations = sheet.deviations[table] + (scaling.mean - mean)[:, None]
        if table == "X" and sheet.raw:
            deviations = deviations + self.preprocessing_errors(precision)
        if self.method.skips_blanks:
            deviations = deviations * sheet.present[table]
        return deviations, mean[:, None], divisor[:, None]

    def _matrix(self, name: Name) -> Array:
        self.used.add(name)
        replays = self.track.value(name)
        if replays.ndim == 3:
            return replays
        return replays[:, None] if name.letter == "intercept" else replays[..., None]

    def _side_by_side(self, letter: str, count: int) -> Array | None:
        """One letter's vectors for the first `count` components. The slopes make one column."""
        vectors = [self.value(Name(letter, k + 1)) for k in range(count)]
        if count < 2:
            return vectors[0][..., None] if vectors else None
        matrix = np.empty((max(map(len, vectors)), vectors[0].shape[1], count))
        for k, vector in enumerate(vectors):
            matrix[:, :, k] = vector
        return matrix.mT if letter == "b" else matrix


_OTHER_SYMBOLS: Mapping[str, Any] = {
    "f": lambda at: at["F"][:, :, :1],
    "y": lambda at: at.value(Name("F"))[:, :, :1],
    "E0": lambda at: at.value(Name("E")),
    "X": lambda at: finite(at.data.X)[None] + at.preprocessing_errors(at.track.sheet.precision),
    "x": lambda at: finite(getattr(at.data, at.table))[None],
    "M": lambda at: at.track.sheet.present["X"][None],
    "N": lambda at: at.track.sheet.present["Y"][None],
    "root_sd": lambda at: at.moments(at.table)[2],
    "mean": lambda at: at.moments(at.table)[1],
    "sd": lambda at: at.moments(at.table)[2],
    "sd_sample": lambda at: at.sd(at.table, 1)[None, None],
    "sd_population": lambda at: at.sd(at.table, 0)[None, None],
    "spread_X": lambda at: at.sd("X", 1)[None, None],
    "spread_Y": lambda at: at.sd("Y", 1)[None, None],
    "mean_X": lambda at: at.moments("X")[1],
    "mean_Y": lambda at: at.moments("Y")[1],
    "sd_X": lambda at: at.moments("X")[2],
    "sd_Y": lambda at: at.moments("Y")[2],
}
