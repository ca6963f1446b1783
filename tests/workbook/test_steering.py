"""The audit book follows its settings and its column Use, and brings them along when it is read back."""

import numpy as np
import openpyxl
import pytest

import nipals
from nipals.cli.main import main
from nipals.workbook.audit.component import component_sheet, first_state
from nipals.workbook.audit.size import FULL
from nipals.workbook.book import Book
from nipals.workbook.data_sheets import data_sheet
from nipals.workbook.formula import lift
from nipals.workbook.standardised import basis_of, standardised_sheet
from nipals.workbook.xlsx import save
from tests.engines import ENGINES, Cells, recalculated, saved_by, tampered
from tests.oracle import reference
from tests.support import assert_close, problem

X, Y = problem(0, 9, 4, 2)
USED = np.array([1, 0, 1, 1, 1, 1, 0, 1, 1]) == 1


def book(folder, method="pls", mode="auto", **options):
    responses = None if method == "pca" else Y[:, :1] if method == "islr" else Y
    trace = nipals.trace(X, responses, 2 if method == "canonical" else 3, method=method)
    return nipals.write_workbook(trace, folder / "book.xlsx", mode, **options)


def steered(components=2, scale="x", ddof=0):
    settings = {"setting_components": components, "setting_scale": scale, "setting_ddof": ddof}
    return {name: {(0, 0): value} for name, value in settings.items()} | {"data_use": USED[:, None] * 1.0}


@pytest.mark.parametrize("engine", ENGINES)
def test_settings_and_use_are_followed(tmp_path, engine):
    cells = recalculated(book(tmp_path, convention="sklearn"), engine, steered())
    assert cells.status == "OK: every check holds for the model with 2 components"
    assert cells["status_fixed"].item().startswith("STALE")
    exact = reference(X[USED], Y[USED], 2, scale="x", ddof=0)
    assert_close(cells["coef"], exact["coef"])
    assert_close(cells["model_T"][USED, :2], exact["T"])
    assert not cells["model_T"][:, 2].any()
    predicted = (X - X[USED].mean(axis=0)) @ exact["coef"] + Y[USED].mean(axis=0)
    assert_close(cells["fitted"], predicted)
    assert_close(cells["test_rmse"][0], np.sqrt(((Y - predicted)[~USED] ** 2).mean(axis=0)))
    model = nipals.fit(X[USED], Y[USED], 2, scale="x", ddof=0)
    assert_close(cells["vip"][:, 0], model.vip)
    assert_close(cells["diagnostics"][USED], np.c_[model.hotelling_t2, model.spe, model.leverage])


@pytest.mark.parametrize("mode", ["live", "compact"])
@pytest.mark.parametrize("method", ["pcr", "simpls", "canonical", "pca", "islr"])
def test_every_method_is_steered(tmp_path, method, mode):
    count = 1 if method == "canonical" else 2
    cells = recalculated(book(tmp_path, method, mode, spare_rows=1), edits=steered(count, "none", 1))
    responses = None if method == "pca" else Y[USED, :1] if method == "islr" else Y[USED]
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["model_P"][:, :count], reference(X[USED], responses, count, method, scale=False)["P"])


def test_a_spare_row_joins_the_fit_once_it_is_complete(tmp_path):
    path = nipals.write_workbook(nipals.trace(X[:8], Y[:8], 2), tmp_path / "book.xlsx", spare_rows=3)
    assert_close(Cells(path)["coef"], reference(X[:8], Y[:8], 2)["coef"])
    x, y = ({(9, j): value for j, value in enumerate(table[8])} for table in (X, Y))
    assert recalculated(path, edits={"data_X": x}).status.startswith("DATA: row 16 ")
    only_predicted = recalculated(path, edits={"data_X": x, "data_use": {(9, 0): 0}})
    assert only_predicted.status.startswith("OK")
    assert_close(only_predicted["fitted"][9:10], nipals.fit(X[:8], Y[:8], 2).predict(X[8:]))
    assert not only_predicted["test_rmse"].any()
    assert_close(recalculated(path, edits={"data_X": x, "data_Y": y})["coef"], reference(X, Y, 2)["coef"])


def test_a_column_that_varies_only_in_rows_left_out_is_constant(tmp_path):
    edits = steered(2, "both", 1) | {"data_X": {(i, 1): 0.1 if USED[i] else 9.0 for i in range(9)}}
    cells = recalculated(book(tmp_path), edits=edits)
    assert cells.status.startswith("OK")
    assert cells["varies_X"].tolist() == [[1, 0, 1, 1]]


@pytest.mark.parametrize(
    ("name", "value", "word"),
    [
        *(("data_use", value, "DATA") for value in (2, 0.5, None, "no")),
        *(("setting_components", value, "SETTINGS") for value in (4, 1.5, -1, None, "all")),
        *(("setting_ddof", value, "SETTINGS") for value in (2, None)),
    ],
)
def test_a_choice_that_is_not_on_the_list_is_never_ok(tmp_path, name, value, word):
    assert recalculated(book(tmp_path), edits={name: {(0, 0): value}}).status.startswith(word)


def test_the_summary_has_lists_and_links(tmp_path):
    written = openpyxl.load_workbook(book(tmp_path))
    summary = written["Summary"]
    lists = {rule.formula1 for rule in summary.data_validations.dataValidation}
    assert lists == {'"both,x,pareto,none"', '"1,0"', '"1,2,3"'}
    links = [cell.value for cell in summary["A"] if cell.hyperlink]
    assert links == written.sheetnames[1:]
    assert links.index("Charts") < links.index("Model") < links.index("Component 1")


@pytest.mark.parametrize("engine", ENGINES[2:])
def test_a_book_read_back_brings_all_along(tmp_path, engine):
    edited = saved_by(engine, tampered(book(tmp_path, spare_rows=2), steered()))
    back = nipals.read_table(edited)
    assert_close(back.X, X[USED], 1e-14)
    assert (back.n_components, back.settings.scale, back.settings.ddof) == (2, "x", 0)
    assert main(["trace", str(edited), "-o", str(tmp_path / "again.xlsx")]) == 0
    for again in (Cells(tmp_path / "again.xlsx"), recalculated(tmp_path / "again.xlsx")):
        assert again.status.startswith("OK")
        assert again["data_use"][:, 0].tolist() == [*USED, 1, 1]
        assert_close(again["data_X"][:9], X, 1e-14)
        for name in ("coef", "test_rmse"):
            assert_close(again[name], Cells(edited)[name])


def test_a_use_that_is_neither_is_refused_on_reading(tmp_path):
    with pytest.raises(nipals.InputError, match="must be 1 or 0"):
        nipals.read_table(tampered(book(tmp_path), {"data_use": {(2, 0): 2}}))


def test_spare_rows_need_formulas(tmp_path):
    with pytest.raises(nipals.InputError, match="spare rows"):
        book(tmp_path, mode="values", spare_rows=1)


def test_the_main_path_reads_as_on_paper(tmp_path):
    path = book(tmp_path)
    cells, written = Cells(path), openpyxl.load_workbook(path)
    for name, formula in {
        "z_X": "(data_X-mean_X)/scale_X",
        "raw_t_1": "MMULT(E_0,w_1)",
        "length_w_1": "SQRT(SUMSQ(raw_w_1))",
        "w_1": "IF(used_1,raw_w_1/length_w_1,0*ROW()*COLUMN())",
    }.items():
        sheet, left, top, *_ = cells.place(name)
        assert written[sheet].cell(top, left).value.text == f"={formula}"
    assert_close(cells["raw_w_1"], cells["E_0"].T @ cells["u_1"])


def test_the_pinv_model_has_the_figures_of_real_statistics(tmp_path):
    wine = nipals.load_example("wine")
    path = nipals.write_workbook(nipals.trace(*wine, 3), tmp_path / "wine.xlsx")
    assert recalculated(path)["pinv_rss"].round(2).tolist() == [[32.13, 34.74], [25.0, 25.31], [1.25, 1.25]]
    cells = recalculated(path, edits={"setting_components": {(0, 0): 2}})
    residuals = np.array(wine[1]) - np.array(wine[0]) @ cells["pinv_coef"] - cells["pinv_intercept"]
    assert round((residuals**2).sum(), 2) == 25.31


def test_another_model_can_be_placed_under_a_prefix_with_its_own_weights(tmp_path):
    trace, written = nipals.trace(X[USED], Y[USED, :1], 2), Book("Two models")
    model, sheet = trace.model, written.sheet("Weights")
    names = nipals.trace(X, Y[:, :1], 1).data
    data_sheet(written, names)
    with written.prefixed("fold_"):
        weights = sheet.table("Weights", USED[:, None] * 1.0, names.row_names, ["Weight"])
        used = sheet.scalar("Used", lift(1), "used")
        basis = basis_of(sheet, weights, 1, [lift(1), lift(1)])
        written.follow(model.row_names, written.blocks["names_rows"])
        sides = standardised_sheet(
            written.sheet("Scaled"), model.data, (model.x_scaling, model.y_scaling), basis
        )
        known = first_state(model.method, sides)
        for step in trace.steps:
            known = component_sheet(
                written.sheet(f"Step {step.number}"), step, known, lift(0), used, FULL
            ).after
    written.sheets.append(written.safeguards)
    save(written, tmp_path / "fold.xlsx")
    assert_close(
        recalculated(tmp_path / "fold.xlsx")["fold_p_2"], reference(X[USED], Y[USED, :1], 2)["P"][:, 1:]
    )
