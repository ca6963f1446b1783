"""The audit trail: every step of the textbook route."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nipals.base.arguments import whole_number
from nipals.base.result import Result
from nipals.base.wording import count, listing
from nipals.core.conversion import Conversion, convert
from nipals.core.data import Data, Missing, pair_for
from nipals.core.extraction import extract_from
from nipals.core.loop import Iteration
from nipals.core.methods import PCA
from nipals.core.model import Model, warn_about
from nipals.core.preprocessing import learn
from nipals.core.quantities import RESIDUALS, RESULTS
from nipals.core.scaling import scalings
from nipals.core.settings import DEFAULT_COMPONENTS, Preprocess, Scale, Settings
from nipals.core.steps import Step, residuals, steps_of

if TYPE_CHECKING:
    from nipals.checks.report import Report


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Result):
    """Every step of NIPALS. `trace["w_1"]` and `trace["E_0"]` give a quantity by its name."""

    steps: tuple[Step, ...]
    model: Model

    def __repr__(self) -> str:
        return repr(self.model).replace("Model", "Trace", 1)

    def __getitem__(self, name: str) -> Any:
        names = list(self)
        if name not in names:
            found = count(len(self.steps), "component")
            raise KeyError(f"{name!r} is not in this trace of {found}; names are like {listing(names, 12)}")
        if name in RESULTS:
            return getattr(self.model, name)
        letter, number = name.split("_")
        if letter in RESIDUALS:
            return residuals(self.model, int(number))[RESIDUALS.index(letter)]
        return self.steps[int(number) - 1][letter]

    def __iter__(self) -> Iterator[str]:
        """The names of the quantities, in the order in which they are computed."""
        method = self.model.method
        yield from (f"{letter}_0" for letter in method.residuals)
        yield from (f"{letter}_{step.number}" for step in self.steps for letter in step.method.equations)
        yield from RESULTS if method.predicts else ()

    @property
    def data(self) -> Data:
        return self.model.data

    def verify(self) -> Report:
        """Check every step against the data, LAPACK's eigenvectors and SVD, and the identities of PLS."""
        return self._report

    def grouped_by(self, labels: Any) -> Trace:
        """The same trace, whose charts colour the rows by `labels`, one for each row that it was given."""
        return replace(self, model=self.model.grouped_by(labels))

    def in_convention(self, name: str) -> Conversion:
        """The components as a book or a program prints them, such as "wold", "sklearn" or "matlab"."""
        return convert(self.model, name)

    def explain(self, style: str = "text", decimals: int = 4) -> str:
        """The worked arithmetic of a small problem, line by line, as "text", "markdown" or "latex"."""
        from nipals.display.explanation import explain

        return explain(self, style, decimals)

    @cached_property
    def _report(self) -> Report:
        from nipals.checks.crosschecks import verify

        return verify(self)


def trace(
    X: Any,
    Y: Any,
    n_components: int | None = None,
    *,
    method: str = "pls",
    scale: Scale = True,
    ddof: int = 1,
    missing: Missing = "refuse",
    preprocess: Preprocess = None,
) -> Trace:
    """Run NIPALS on X (n×p) and Y (n×m, or n) and record every step. None means up to 10 components."""
    result = _trace(X, Y, n_components, Settings(method, scale, ddof, preprocess, missing), missing)
    warn_about(result.model, count_was_given=n_components is not None)
    return result


def pca(
    X: Any,
    n_components: int | None = None,
    *,
    scale: Scale = True,
    ddof: int = 1,
    missing: Missing = "refuse",
    preprocess: Preprocess = None,
) -> Trace:
    """The principal components of X (n×p) by NIPALS, with every step. None means up to 10 components."""
    result = _trace(X, None, n_components, Settings(PCA.name, scale, ddof, preprocess, missing), missing)
    warn_about(result.model, count_was_given=n_components is not None)
    return result


def _trace(X: Any, Y: Any, n_components: int | None, settings: Settings, missing: Missing) -> Trace:
    wanted = DEFAULT_COMPONENTS if n_components is None else whole_number(n_components, "n_components")
    chosen_by = "default" if n_components is None else "given"
    return trace_data(pair_for(settings.definition, X, Y, missing), settings, wanted, chosen_by)


def trace_data(data: Data, settings: Settings, wanted: int, chosen_by: str = "given") -> Trace:
    """`trace` for data that are already paired, and without warnings."""
    model, loops = by_textbook(data, settings, wanted, chosen_by)
    return Trace(steps_of(model, loops), model)


def by_textbook(
    data: Data, settings: Settings, wanted: int, chosen_by: str = "given", keep_passes: bool = True
) -> tuple[Model, list[Iteration]]:
    """Preprocess, scale and extract."""
    preprocessor, prepared = learn(data, settings)
    x, y = scalings(prepared, settings)
    parts, loops = extract_from(prepared, x, y, settings.equations(data.has_blanks), wanted, keep_passes)
    return Model(data, settings, x, y, parts, wanted, preprocessor=preprocessor, chosen_by=chosen_by), loops
