"""Test vectors: the suites as files, for any language (docs/reference/conformance-formats.md)."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import EPS
from nipals.base.errors import InputError
from nipals.base.files import replacing
from nipals.base.version import __version__
from nipals.checks.conformance.adapters.adapter import plain
from nipals.checks.conformance.blanks import WithBlanks, expect_with_blanks, require_skipping
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import Expected, expect
from nipals.checks.conformance.keys import KEYS, MATRICES, STATISTICS, keys_of
from nipals.checks.conformance.scope import Scope
from nipals.checks.conformance.stored_vectors import FORMAT, VERSION, signs_of
from nipals.checks.conformance.variants import variants_of

_OPEN = 0.1  # a quantity whose relative tolerance is wider than this is left out
_CELL = ["row", "column", "value", "tolerance", "free_sign", "signs"]


class Quantity(NamedTuple):
    name: str
    value: Any
    tolerance: Any
    unit: Any  # what the tolerance is relative to
    variant: str = ""  # empty for the usual definition


def write_vectors(
    folder: Path, cases: Sequence[Case], dialect: Dialect, tolerance: float, scope: Scope
) -> None:
    """Write the index and the README, and for each case `NAME.json` and the CSV files in `NAME/`."""
    _require_ours(folder)
    cases = [case.suited_to(dialect.method, scope.responses) for case in cases]
    records = [vector(case, dialect, tolerance, scope.epsilon) for case in cases]
    header = {"format": FORMAT, "version": VERSION, "generator": f"nipals {__version__}"}
    header |= {"dialect": asdict(dialect), "tolerance": tolerance, "precision": scope.precision}
    listed = [_summary(case) for case in cases]
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "index.json", json.dumps(header | {"cases": listed}, indent=1))
    _write(
        folder / "index.csv", _csv([["version", *listed[0]], *([VERSION, *row.values()] for row in listed)])
    )
    _write(
        folder / "README.md", (files("nipals.checks.conformance") / "vectors-readme.md").read_text("utf-8")
    )
    for record in records:
        _write(folder / f"{record['name']}.json", json.dumps(header | record, allow_nan=False))
        _write_tables(folder / record["name"], record)


def vector(case: Case, dialect: Dialect, tolerance: float, epsilon: float = EPS) -> dict[str, Any]:
    """One case: its inputs, and each quantity with an absolute tolerance for every entry."""
    if case.suite == "missing":
        require_skipping(dialect.method)
    expected = (expect_with_blanks if case.suite == "missing" else expect)(case, dialect)
    usual: dict[str, Any] = {}
    variants: dict[str, Any] = {}
    for quantity in _quantities(expected, tolerance, epsilon):
        if quantity.tolerance <= _OPEN and quantity.variant:
            variants.setdefault(quantity.name, {})[quantity.variant] = _entry(quantity, dialect)
        elif quantity.tolerance <= _OPEN:
            usual[quantity.name] = _entry(quantity, dialect)
    inputs = {name: plain(getattr(case, name)) for name in ("X", "Y", "X_new")}
    found = {"components_found": expected.count, "not_unique": [k + 1 for k in expected.tied]}
    return _summary(case) | found | inputs | {"expected": usual, "variants": variants}


def _summary(case: Case) -> dict[str, Any]:
    about = {"name": case.name, "suite": case.suite, "about": case.about}
    return about | {"n_components": case.n_components, "refusal_allowed": case.degenerate}


def _entry(quantity: Quantity, dialect: Dialect) -> dict[str, Any]:
    signs = signs_of(quantity.name, dialect)
    return {
        "value": np.asarray(quantity.value).tolist(),
        "tolerance": np.broadcast_to(quantity.tolerance * quantity.unit, np.shape(quantity.value)).tolist(),
        "free_sign": bool(signs),
        "signs": signs,
    }


def _quantities(expected: Expected, tolerance: float, epsilon: float) -> Iterator[Quantity]:
    allowed, keys = expected.tolerances(tolerance, epsilon), keys_of(expected.dialect.method)
    if not isinstance(expected, WithBlanks):
        yield from _residuals(
            expected, allowed, tolerance + 100 * epsilon * max(expected.x.size, expected.y.size)
        )
    yield from _components(expected, allowed)
    for key in (key for key in keys if key in KEYS and key not in MATRICES):
        yield Quantity(key, expected.values[key], allowed[key], expected.units[key])
    yield from _new_rows(expected, allowed)
    if expected.case.suite == "standard" and not expected.tied:
        of_components = max(allowed[key].max() for key in MATRICES)
        for key in (key for key in STATISTICS if key in keys):
            yield from _statistic(expected, key, of_components)


def _of_component(expected: Expected, allowed: dict[str, Any], k: int) -> float:
    """The widest tolerance of its vectors."""
    keys = keys_of(expected.dialect.method)
    return float(max(allowed[key][k] for key in MATRICES if key in keys and key != "R"))


def _components(expected: Expected, allowed: dict[str, Any]) -> Iterator[Quantity]:
    values, method = expected.values, expected.dialect.method
    for k in range(expected.count):
        for key in (key for key in keys_of(method) if key in MATRICES):
            yield Quantity(
                f"{key.lower()}_{k + 1}", values[key][:, k], allowed[key][k], expected.units[key][k]
            )
        if "C" in keys_of(method):
            yield Quantity(f"b_{k + 1}", values["b"][k], _of_component(expected, allowed, k), values["b"][k])


def _residuals(expected: Expected, allowed: dict[str, Any], so_far: float) -> Iterator[Quantity]:
    """E and F at each step, and the singular value of what w comes from. `so_far` is the tolerance of E₀."""
    method, units = expected.dialect.method, {"E": expected.x.unit, "F": expected.y.unit}
    known = {"E": expected.E, "F": expected.F}
    sizes = {letter: abs(known[letter]).max() * units[letter] or 1.0 for letter in method.residuals}
    for letter, size in sizes.items():
        yield Quantity(f"{letter}_0", known[letter] * units[letter], so_far, size)
    for k in range(expected.count):
        own = _of_component(expected, allowed, k)
        if not method.earlier:
            sigma = expected.sizes["s"][k] * (expected.sizes["b"][k] if method.follows_y else 1.0)
            yield Quantity(
                f"singular_value_{k + 1}", sigma, so_far if k == expected.unsettled else own, sigma
            )
        known |= {letter: expected.parts.column(letter, k) for letter in method.vectors}
        method.work_out(method.residuals, known)
        so_far = max(so_far, own)
        for letter, size in sizes.items():
            yield Quantity(f"{letter}_{k + 1}", known[letter] * units[letter], so_far, size)


def _new_rows(expected: Expected, allowed: dict[str, Any]) -> Iterator[Quantity]:
    """Their scores and, where there are blanks, their scores and predictions by every rule."""
    by_rule = {"": expected.transformed()}
    if isinstance(expected, WithBlanks):
        for rule, scores in expected.scores_by.items():
            by_rule[rule] = expected.at_dialect_length(scores)
            if expected.dialect.method.predicts:
                predicted = expected.predicted(scores)
                yield Quantity("predict", predicted, allowed["predict"], expected.units["predict"], rule)
    for rule, scores in by_rule.items():
        for k, column in enumerate(scores.T):
            yield Quantity(
                f"transform_{k + 1}", column, allowed["T"][k] + allowed["R"][k], abs(column).max(), rule
            )


def _statistic(expected: Expected, key: str, tolerance: float) -> Iterator[Quantity]:
    for position, (name, variant) in enumerate(variants_of(key, expected).items()):
        if ours := variant.compute(expected):
            quantity = Quantity(key, ours.layouts[0], tolerance * ours.looseness, ours.units[0])
            if position == 0:
                yield quantity
            yield quantity._replace(variant=name)


def _write_tables(folder: Path, record: dict[str, Any]) -> None:
    folder.mkdir(exist_ok=True)
    for name in ("X", "Y", "X_new"):
        columns = [f"{name[0].lower()}{j + 1}" for j in range(len(record[name][0]))]
        _write(folder / f"{name}.csv", _csv([columns, *record[name]]))
    usual = ([name, *cell] for name, entry in record["expected"].items() for cell in _cells(entry))
    _write(folder / "expected.csv", _csv([["quantity", *_CELL], *usual]))
    others = (
        [name, variant, *cell]
        for name, entries in record["variants"].items()
        for variant, entry in entries.items()
        for cell in _cells(entry)
    )
    _write(folder / "variants.csv", _csv([["quantity", "variant", *_CELL], *others]))


def _cells(entry: dict[str, Any]) -> Iterator[list[Any]]:
    value, tolerance = np.atleast_1d(entry["value"], entry["tolerance"])
    signs = entry["free_sign"], " ".join(entry["signs"])
    for cell in np.ndindex(value.shape):
        row, column = (*cell, 0)[:2]
        yield [row + 1, column + 1, float(value[cell]), float(tolerance[cell]), *signs]


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    lines = ([int(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.rstrip("\n").encode() + b"\n")


def _require_ours(folder: Path) -> None:
    """The files have common names, so they replace only those of an earlier run."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder")
    if not folder.exists() or all(entry.name.startswith(".") for entry in folder.iterdir()):
        return
    index = folder / "index.json"
    if not index.is_file() or f'"{FORMAT}"'.encode() not in index.read_bytes():
        raise InputError(f"{folder} holds other files than test vectors; give a new or empty folder")
