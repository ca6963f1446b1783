"""Whatever is typed over is noticed, and names follow the Data sheet."""

import hashlib
import struct

import ironcalc
import numpy as np
import pandas as pd
import pytest

import nipals
from nipals.cli.main import main
from tests.engines import Cells, recalculated
from tests.support import problem

X, Y = problem(0, 6, 3, 2)
ROWS, XS, YS = [f"first-row {i}" for i in range(6)], ["first-a", "first-b", "first-c"], ["first-y", "first-z"]
X, Y = pd.DataFrame(X, ROWS, XS), pd.DataFrame(Y, ROWS, YS)
KINDS = {
    "pls": lambda: nipals.trace(X, Y, 2),
    "pls1": lambda: nipals.trace(X, Y[YS[:1]], 2, scale=False),
    "pcr": lambda: nipals.trace(X, Y, 1, method="pcr", scale="x"),
    "islr": lambda: nipals.trace(X, Y[YS[:1]], 1, method="islr"),
    "blanks": lambda: nipals.trace(
        X.mask(np.eye(6, 3, -4) > 0), Y[YS[:1]], 1, missing="skip", preprocess="msc"
    ),
    "opls": lambda: nipals.trace(X, Y[YS[:1]], 2, method="opls", scale="pareto", preprocess="savgol:3,1,0"),
    "correlation": lambda: nipals.correlate(X, Y, groups=list("aabbab"), permutations=19, bootstraps=20),
    "cv": lambda: nipals.cross_validate(X, Y[YS[:1]], 1, folds=2),
    "classes": lambda: nipals.classify(X, list("aabbab"), 1, folds=3),
}
SWEPT = {
    "correlation": {"x_saliences", "kaiser", "p_values"},
    "cv": {"fold2_E_0", "held", "cv_press", "errors", "path_1"},
    "classes": {"coding", "class_centres", "distances", "new_distances", "confusion"},
}
INPUTS = {"data_X", "data_Y", "new_X"}  # the only numbers that are meant to be typed over


def book(folder, kind):
    options = {"convention": "sklearn"} if kind == "pls" else {}
    return nipals.write_workbook(KINDS[kind](), folder / "book.xlsx", **options)


def is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool)


@pytest.mark.parametrize("kind", KINDS)
def test_typing_over_any_named_block_is_noticed(tmp_path, kind):
    """Each block becomes constants, of which one is off by a millionth of the largest."""
    path = book(tmp_path, kind)
    cells, swept = Cells(path), set()
    status_sheet, column, row, *_ = cells.place("status")
    saved = ironcalc.load_from_xlsx(str(path), "en", "UTC").to_bytes()
    for name in cells.book.defined_names.keys() - INPUTS:
        values = cells[name]
        numbers = [(i, j) for (i, j), value in np.ndenumerate(values) if is_number(value)]
        if not numbers:
            continue
        values[numbers[-1]] += 1e-6 * max(1, *(abs(values[place]) for place in numbers))
        model, (title, left, top, *_) = ironcalc.load_from_bytes(saved), cells.place(name)
        sheet = cells.book.sheetnames.index(title)
        model.range_clear_contents(sheet, top, left, top + len(values) - 1, left + values.shape[1] - 1)
        for i, j in numbers:
            model.set_user_input(sheet, top + i, left + j, repr(float(values[i, j])))
        model.evaluate()
        status = model.get_cell_value(cells.book.sheetnames.index(status_sheet), row, column)
        assert status.startswith(("FAILED", "SETTINGS", "DATA", "FOLDS", "CLASSES")), name
        swept.add(name)
    expected = SWEPT.get(kind, {"coef", "predicted", "vip"})
    assert swept >= {"mean_X", "scale_Y", "E_0", *expected}
    assert recalculated(path).status.startswith("OK")


@pytest.mark.parametrize(("value", "words"), [(30.0, "b_1 (Component 1 B"), (None, "b_1"), ("x", "")])
def test_the_status_names_the_block(tmp_path, value, words):
    status = recalculated(book(tmp_path, "pls"), edits={"b_1": {(0, 0): value}}).status
    assert not status.startswith("OK")
    assert words in status


def test_text_in_a_block_that_no_check_reads(tmp_path):
    assert recalculated(book(tmp_path, "pls"), edits={"explained": {(1, 1): "x"}}).status.startswith("FAILED")


@pytest.mark.parametrize("kind", ["pls", "pcr", "blanks", "opls", "correlation", "cv"])
def test_every_name_follows_the_data_sheet_unless_its_figures_are_fixed(tmp_path, kind):
    path = book(tmp_path, kind)
    edits = {
        "names_rows": {(i, 0): name.replace("first-", "later-") for i, name in enumerate(ROWS)},
        "names_X": {(0, j): name.replace("first-", "later-") for j, name in enumerate(XS)},
        "names_Y": {
            (0, j): name.replace("first-", "later-")
            for (_, j), name in np.ndenumerate(Cells(path)["names_Y"])
        },
    }
    stored, cells, followed = Cells(path), recalculated(path, edits=edits), 0
    for sheet in stored.book:
        for cell in (cell for row in sheet.iter_rows() for cell in row if "first-" in str(cell.value)):
            if cells.read(sheet.title, cell.row, cell.column) == cell.value.replace("first-", "later-"):
                followed += 1
            else:  # fixed figures are in italics, and keep the names that they were computed for
                near = cell, cell.offset(0, 1), cell.offset(1, 0)
                assert any(one.font.italic for one in near), (sheet.title, cell.coordinate)
    assert followed > 50
    assert cells.status.startswith("OK")
    assert cells["status_fixed"][0, 0].startswith("STALE")


@pytest.mark.parametrize(
    "edit",
    [lambda X: 2 * X, lambda X: X + np.array([0, 0, 1e-9]), lambda X: X[::-1], lambda X: X[:, [1, 0, 2]]],
)
def test_the_summary_says_when_the_data_differ(tmp_path, edit):
    values = X.to_numpy() * [1e9, 1, 1]
    path = nipals.write_workbook(nipals.trace(values, Y.to_numpy(), 1), tmp_path / "book.xlsx")
    assert recalculated(path).read("Summary", 3, 1).startswith("OK")
    assert recalculated(path, edits={"data_X": edit(values)}).read("Summary", 3, 1).startswith("STALE")


@pytest.mark.parametrize("command", ["trace", "trace --mode values", "cv --folds 2", "correlate"])
def test_the_summary_has_the_source_and_the_documented_fingerprint(tmp_path, command):
    (tmp_path / "lot 7.csv").write_text("id,a,b,y\nr,1,2,3\ns,4,-0,6\nt,2,8,1\nu,7,3,9\n")
    main([*command.split(), str(tmp_path / "lot 7.csv"), "--y", "y", "-o", str(tmp_path / "book.xlsx")])
    cells = Cells(tmp_path / "book.xlsx")
    names = b'[["r", "s", "t", "u"], ["a", "b"], ["y"]]'
    digest = hashlib.sha256(names + struct.pack("<12d", 1, 2, 4, 0, 2, 8, 7, 3, 3, 6, 1, 9)).hexdigest()
    assert (cells["data_source"].item(), cells["data_fingerprint"].item()) == (
        "lot 7.csv",
        f"sha256:{digest[:32]}",
    )
