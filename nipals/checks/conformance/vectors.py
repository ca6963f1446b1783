"""Test vectors: the suites as files, for tests that never run Python (docs/conformance-formats.md)."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arrays import EPS
from nipals.base.errors import InputError
from nipals.base.files import replacing
from nipals.base.version import __version__
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import MATRICES, Expected, expect, keys_of

FORMAT = {"format": "nipals-test-vectors", "version": 1}
_OPEN = 0.1  # a quantity whose relative tolerance is wider than this is left out

Quantity = tuple[str, Any, Any, Any]  # name, value, relative tolerance, and what it is relative to


def write_vectors(folder: Path, cases: Sequence[Case], dialect: Dialect, tolerance: float) -> None:
    """Write `index.json`, and for each case `NAME.json` and the CSV files in `NAME/`."""
    _require_ours(folder)
    cases = [case.suited_to(dialect.method) for case in cases]
    header = FORMAT | {
        "generator": f"nipals {__version__}",
        "dialect": asdict(dialect),
        "tolerance": tolerance,
    }
    folder.mkdir(parents=True, exist_ok=True)
    listed = [_summary(case) for case in cases]
    _write(folder / "index.json", json.dumps(header | {"cases": listed}, indent=1))
    for case in cases:
        record: dict[str, Any] = header | vector(case, dialect, tolerance)
        _write(folder / f"{case.name}.json", json.dumps(record, allow_nan=False))
        (folder / case.name).mkdir(exist_ok=True)
        for name in ("X", "Y", "X_new"):
            columns = [f"{name[0].lower()}{j + 1}" for j in range(len(record[name][0]))]
            _write(folder / case.name / f"{name}.csv", _csv([columns, *record[name]]))
        _write(folder / case.name / "expected.csv", _csv(_long_form(record["expected"])))
    _write(folder / "index.csv", _csv([["version", *listed[0]], *([1, *row.values()] for row in listed)]))


def vector(case: Case, dialect: Dialect, tolerance: float) -> dict[str, Any]:
    """One case: its inputs, and each quantity with an absolute tolerance for every entry."""
    expected = expect(case, dialect)
    quantities = {
        name: {
            "value": np.asarray(value).tolist(),
            "tolerance": np.broadcast_to(relative * size, np.shape(value)).tolist(),
            "free_sign": name[0] in "wtcubpr" and name[1] == "_",
        }
        for name, value, relative, size in _quantities(expected, tolerance)
        if relative <= _OPEN
    }
    inputs = {name: getattr(case, name).tolist() for name in ("X", "Y", "X_new")}
    found = {"components_found": expected.count, "not_unique": [k + 1 for k in expected.tied]}
    return _summary(case) | found | inputs | {"expected": quantities}


def _summary(case: Case) -> dict[str, Any]:
    about = {"name": case.name, "suite": case.suite, "about": case.about}
    return about | {"n_components": case.n_components, "refusal_allowed": case.degenerate}


def _quantities(expected: Expected, tolerance: float) -> Iterator[Quantity]:
    parts, values, x, y = expected.parts, expected.values, expected.x, expected.y
    allowed, units = expected.tolerances(tolerance), expected.units
    E, F, method = expected.E, expected.F, expected.dialect.method
    matrices = [key for key in keys_of(method) if key in MATRICES]
    x_size, y_size = abs(E).max() * x.unit or 1.0, abs(F).max() * y.unit or 1.0
    so_far = tolerance + 100 * EPS * max(x.size, y.size)
    yield "E_0", E * x.unit, so_far, x_size
    if method.has_y:
        yield "F_0", F * y.unit, so_far, y_size
    for k in range(expected.count):
        own = max(allowed[key][k] for key in matrices if key != "R")
        sigma = expected.sizes["s"][k] * (expected.sizes["b"][k] if method.follows_y else 1.0)
        yield f"singular_value_{k + 1}", sigma, so_far if k == expected.unsettled else own, sigma
        for key in matrices:
            yield f"{key.lower()}_{k + 1}", values[key][:, k], allowed[key][k], units[key][k]
        if method.has_y:
            yield f"b_{k + 1}", values["b"][k], own, values["b"][k]
        known = {"E": E, "F": F} | {letter: parts.column(letter, k) for letter in method.vectors}
        method.work_out(method.residuals, known)
        E, F, so_far = known["E"], known["F"], max(so_far, own)
        yield f"E_{k + 1}", E * x.unit, so_far, x_size
        if method.has_y:
            yield f"F_{k + 1}", F * y.unit, so_far, y_size
    for key in keys_of(method)[len(matrices) :]:
        yield key, values[key], allowed[key], units[key]


def _long_form(quantities: dict[str, Any]) -> Iterator[list[Any]]:
    yield ["quantity", "row", "column", "value", "tolerance", "free_sign"]
    for name, quantity in quantities.items():
        value, tolerance = (np.atleast_1d(quantity[part]) for part in ("value", "tolerance"))
        for cell in np.ndindex(value.shape):
            row, column = (*cell, 0)[:2]
            yield [
                name,
                row + 1,
                column + 1,
                float(value[cell]),
                float(tolerance[cell]),
                quantity["free_sign"],
            ]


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
    if not index.is_file() or f'"{FORMAT["format"]}"'.encode() not in index.read_bytes():
        raise InputError(f"{folder} holds other files than test vectors; give a new or empty folder")
