"""Large problems: the compact layout, and past it the book of values that still predicts."""

import pytest

import nipals
from nipals.workbook import options
from tests.engines import ENGINES, Cells, recalculated
from tests.oracle import reference
from tests.support import HARD_CASES, assert_close, hard_case, problem


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("m", [1, 3])
def test_a_compact_book_follows_new_data(tmp_path, engine, m):
    path = nipals.write_workbook(nipals.trace(*problem(0, 8, 12, m), 4), tmp_path / "a.xlsx", "compact")
    X, Y = problem(1, 8, 12, m)
    cells, exact = recalculated(path, engine, {"data_X": X, "data_Y": Y}), reference(X, Y, 4)
    assert cells.status.startswith("OK"), cells.status
    assert not {"E_1", "F_1"} & set(cells.book.defined_names)
    for ours, theirs in (("coef", "coef"), ("model_T", "T"), ("model_W", "W")):
        assert_close(cells[ours], exact[theirs])


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@pytest.mark.parametrize("name", sorted(HARD_CASES.keys() - {"huge_unscaled", "exact_tie"}))
def test_hard_cases(tmp_path, name):
    case = HARD_CASES[name]
    trace = nipals.trace(*hard_case(name), case["n_components"], scale=case["scale"])
    cells = recalculated(nipals.write_workbook(trace, tmp_path / "a.xlsx", "compact"))
    assert cells.status.startswith("OK"), cells.status
    if case["coef"] is not None:
        assert_close(cells["coef"], case["coef"], 2e-8 if name == "ill_conditioned" else 1e-10)


@pytest.mark.parametrize("m", [1, 3])
def test_spectra_are_live_and_under_five_megabytes(tmp_path, m):
    path = nipals.write_workbook(nipals.fit(*problem(0, 160, 350, m), 20), tmp_path / "a.xlsx")
    assert path.stat().st_size < 5e6
    assert "status_20" in Cells(path, read=lambda *_: None)


def test_past_the_limit_only_predict_is_live_and_it_is_guarded(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "AUTO_LIVE_CELLS", 100)
    X, Y = problem(0, 8, 4, 2)
    model = nipals.fit(X, Y, 2)
    with pytest.warns(nipals.NipalsWarning, match="values only"):
        path = nipals.write_workbook(model, tmp_path / "a.xlsx")
    cells = recalculated(path, edits={"new_X": X[:2] + 1})
    assert cells.status.startswith("OK")
    assert "E_1" not in cells
    assert_close(cells["predicted"][:2], model.predict(X[:2] + 1))
    assert recalculated(path, edits={"coef": {(0, 0): 9.0}}).status.startswith("FAILED: coef")
