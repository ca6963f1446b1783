"""The live SVD is a computation of its own, and the converged w continues from the passes on show."""

import re

import numpy as np
import openpyxl
import pytest

import nipals
from nipals.workbook import jacobi, spectral
from nipals.workbook.book import Book
from tests.engines import ENGINES, Cells, recalculated
from tests.support import assert_close, hard_case, problem


def book(folder, *arguments, **options):
    return nipals.write_workbook(nipals.trace(*arguments, **options), folder / "book.xlsx")


def formulas(path, sheet):
    rows = openpyxl.load_workbook(path)[sheet].iter_rows(min_row=3)
    return {cell.coordinate: cell.value.text for row in rows for cell in row if cell.data_type == "f"}


@pytest.mark.parametrize("size", jacobi.SWEEPS)
def test_the_sweeps_are_enough(size):
    """On plain, graded, clustered and singular matrices, with the arithmetic of the formulas themselves."""
    rng = np.random.default_rng(size)
    for trial in range(12):
        values = [
            rng.random(size),
            10 ** rng.uniform(-10, 0, size),
            1 + 1e-6 * rng.random(size),
            rng.integers(0, 3, size) + 0.0,
        ][trial % 4]
        values[0] += not values.any()
        left, right = (np.linalg.qr(rng.normal(size=(rows, size)))[0] for rows in (size + 2, size))
        S = left * values @ right.T
        S = S.T if trial % 3 else S
        sheet = Book("").sheet("Sheet")
        with np.errstate(all="ignore"):
            svd = jacobi.Rotations(sheet, size).svd(sheet.put(1, 50, S), "")
            U, sigma, V = svd.left.value, svd.values.value, svd.right.value
        assert_close(sigma[0], np.sort(values)[::-1], 1e-12)
        assert_close(U * sigma @ V.T, S, 1e-13)
        for side in (U, V):
            assert_close((side * sigma).T @ (side * sigma), np.diag(sigma[0] ** 2), 1e-12)


@pytest.mark.parametrize("engine", ENGINES)
def test_equal_diagonals_and_zeros_in_a_spreadsheet(tmp_path, engine):
    """Orthogonal predictors, and responses that make S = [[2, 1, 0], [1, 2, 0], [0, 0, 2]] times a number."""
    X = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1.0]])
    edits = {"data_X": X, "data_Y": X @ [[2, 1, 0], [1, 2, 0], [0, 0, 2]]}
    cells = recalculated(book(tmp_path, *problem(0, 4, 3, 3), 1, scale=False), engine, edits)
    assert cells.status.startswith("OK")
    assert_close(cells["svd_values_1"], [[12, 8, 4]])


def test_the_rotations_and_the_loop_share_only_S(tmp_path):
    path = book(tmp_path, *problem(0, 8, 4, 3), 1)
    outside = re.compile(r"'[^']+'!|\w+!|\b[A-Za-z]+_\w+")
    assert {word for text in formulas(path, "Rotations").values() for word in outside.findall(text)} == {
        "S_1"
    }
    loop = [*formulas(path, "Component 1").values(), *formulas(path, "Squarings").values()]
    assert not any("Rotations" in text or "svd_" in text for text in loop)


def test_a_loop_that_stops_short_leaves_the_svd_right(tmp_path, monkeypatch):
    monkeypatch.setattr(spectral, "SQUARINGS", 1)
    X, Y = np.random.default_rng(3).normal(size=(2, 12, 4))
    cells = recalculated(book(tmp_path, X, Y, 1))
    leading = np.linalg.svd(cells["S_1"])[0][:, 0]
    assert_close(abs(cells["svd_left_1"][:, 0]), abs(leading))
    assert abs(abs(cells["w_1"][:, 0]) - abs(leading)).max() > 1e-8
    assert not cells.status.startswith("OK")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("plain_pls2", "went on from pass"),
        ("wrong_start", "started again"),
        ("start_uncorrelated", "started again"),
    ],
)
def test_the_converged_w_continues_from_the_passes_or_starts_again(tmp_path, name, words):
    X, Y = hard_case(name)
    path = book(tmp_path, *problem(0, *X.shape, Y.shape[1]), 1)
    cells = recalculated(path, edits={"data_X": X, "data_Y": Y})
    assert cells.status.startswith("OK")
    assert_close(abs(cells["w_1"][:, 0]), abs(np.linalg.svd(cells["S_1"])[0][:, 0]))
    assert cells["start_1"].item().startswith(words)
    assert any("'Component 1'!$I$" in text for text in formulas(path, "Squarings").values())  # pass 8


def test_a_large_matrix_says_which_proof_stands_in(tmp_path):
    cells = Cells(book(tmp_path, *problem(0, 14, 10, 9), 1))
    assert "svd_left_1" not in cells
    assert any("too large for a live SVD" in str(cell.value) for cell in cells.book["Cross-checks"]["A"])


def test_the_squarings_part_singular_values_a_millionth_apart(tmp_path):
    """That takes about 24 of them."""
    design = np.array([[(-1.0) ** (i & j).bit_count() for j in (1, 2, 4)] for i in range(8)])
    Y = design[:, :2] * [1, 1 - 1e-6] @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    path = nipals.write_workbook(nipals.trace(*problem(0, 8, 3, 2), 1, scale=False), tmp_path / "book.xlsx")
    cells = recalculated(path, edits={"data_X": design, "data_Y": Y})
    assert cells.status.startswith("OK")
    assert abs(cells["w_1"].ravel()) == pytest.approx([1, 0, 0], abs=1e-8)
