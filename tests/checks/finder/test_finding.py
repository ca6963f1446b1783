"""Work is found in people's own workbooks, and no wrong one is OK."""

import json
import random

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.workbook.defined_name import DefinedName

import nipals
from tests.checks.finder import homework
from tests.checks.finder.layouts import calculate, lay_out
from tests.checks.finder.marking import marked
from tests.engines import ENGINES, saved_by
from tests.support import ROOT

RIGHT, DOLLAR = (
    ROOT / f"tests/user-files/faults/own-sheet-{name}.xlsx" for name in ("right", "missing-dollar")
)
X, Y = map(np.asarray, nipals.load_example("wine"))
TRACE = nipals.trace(X, Y, 2)


def edited(tmp_path, **cells):
    """The right sheet with other formulas, calculated by IronCalc."""
    import ironcalc

    book = openpyxl.load_workbook(RIGHT)
    for address, formula in cells.items():
        book.active[address] = formula
    book.save(tmp_path / "edited.xlsx")
    model = ironcalc.load_from_xlsx(str(tmp_path / "edited.xlsx"), "en", "UTC")
    model.evaluate()
    (tmp_path / "mine.xlsx").unlink(missing_ok=True)
    model.save_to_xlsx(str(tmp_path / "mine.xlsx"))
    return tmp_path / "mine.xlsx"


def typed(tmp_path, blocks, names=None):
    """The wines, and under them each block with its label."""
    book = openpyxl.Workbook()
    for row in np.c_[X, Y].tolist():
        book.active.append(row)
    for label, block in blocks.items():
        book.active.append([label])
        for row in np.atleast_2d(block).tolist():
            book.active.append([None, *row])
    for name, cells in (names or {}).items():
        book.defined_names[name] = DefinedName(name, attr_text=f"Sheet!{cells}")
    book.save(tmp_path / "typed.xlsx")
    return tmp_path / "typed.xlsx"


def rounded(decimals, names="E_0 F_0 w_1 t_1 c_1 u_1 b_1 p_1 E_1 F_1 w_2 t_2 c_2 u_2 b_2 p_2"):
    return {f"block {k}": np.round(TRACE[name], decimals) for k, name in enumerate(names.split())}


def check_typed(cli, path):
    return json.loads(cli("check", "--example", "wine", "--answers", path, "--json").out)


@pytest.mark.parametrize("data", [(), ("--x", "B4:E8", "--y", "F4:H8"), ("--example", "wine")])
def test_a_right_sheet_needs_no_ranges(cli, data):
    outcome = cli("check", RIGHT, *data)
    assert outcome.status == 0
    assert "OK (70 passed)\n" in outcome.out
    assert "B70:E70" in outcome.out


def test_a_missing_dollar_is_the_only_slip_and_the_rest_is_carried():
    report = nipals.check_spreadsheet(DOLLAR)
    slip = report.first_failure
    assert (slip.name, slip.address, slip.cause) == ("E_1", "B73", "a missing $")
    assert report.counts["failed"] == 1
    assert report.counts["carried"] == 32
    assert not report.unexplained
    assert "write B$70" in report.origin.name
    assert report.data.x_names[0] == "Price"


@pytest.mark.parametrize(
    ("cells", "name", "cause"),
    [
        ({"C10": "=STDEVP(C4:C8)"}, "sd_X", "STDEVP in one place"),
        ({"B9": "=AVERAGE(B4:B7)"}, "mean_X", "a range one cell short"),
        ({"C24": "=SUMPRODUCT(B14:D14,$B23:$D23)"}, "t_1_pass_1", "a range one cell short"),
        ({"B128": "=SUMPRODUCT(B124:E124,B127:E127)"}, "b_2", "a range one cell short"),
        ({"D70": 1.5}, "p_1", "a number typed over a formula"),
        ({"H135": "=H76/0"}, "F_2", "not a number"),
    ],
)
def test_spreadsheet_slips_are_named(tmp_path, cells, name, cause):
    slip = nipals.check_spreadsheet(edited(tmp_path, **cells), "B4:E8", "F4:H8").first_failure
    assert (slip.name, slip.cause) == (name, cause)


def test_an_unexplained_block_is_not_ok_but_a_number_aside_is(tmp_path):
    report = nipals.check_spreadsheet(edited(tmp_path, K70="=EXP(B70)", L70="=EXP(C70)"))
    assert not report.ok
    assert report.verdict == "UNEXPLAINED"
    assert report.unexplained[0].address == "K70:L70"
    report = nipals.check_spreadsheet(edited(tmp_path, K70="=EXP(B70)"))
    assert report.ok
    assert "1 block aside, not checked" in report.summary


def test_the_wrong_data_are_not_ok():
    assert not nipals.check_spreadsheet(RIGHT, "B4:D8", "F4:H8").ok


def test_data_without_work_are_asked_for(cli, tmp_path):
    outcome = cli("check", typed(tmp_path, {}))
    assert outcome.status == 2
    assert "--x" in outcome.err
    assert check_typed(cli, tmp_path / "typed.xlsx")["verdict"] == "NOTHING CHECKED"


@pytest.mark.parametrize("decimals", [2, 3, 4])
def test_typed_numbers_are_found_without_formulas(cli, tmp_path, decimals):
    report = check_typed(cli, typed(tmp_path, rounded(decimals)))
    assert report["ok"]
    assert len(report["places"]) == 16


@pytest.mark.parametrize("block", [0, 2, 3, 6, 7, 9, 14])
def test_no_typed_slip_passes(cli, tmp_path, block):
    blocks = rounded(2)
    blocks[f"block {block}"] = np.array(blocks[f"block {block}"], ndmin=1)
    blocks[f"block {block}"].flat[0] += 0.36
    assert not check_typed(cli, typed(tmp_path, blocks))["ok"]


def test_labels_and_defined_names_place_what_values_cannot(cli, tmp_path):
    blocks = rounded(3, "w_1 t_1")
    wild = [0.9, -0.1, 0.3, -0.7]
    for path in (typed(tmp_path, blocks | {"p1 =": wild}), None):
        report = check_typed(cli, path or typed(tmp_path, blocks | {"?": wild}, {"p_1": "$B$11:$E$11"}))
        assert report["verdict"] == "FAILED"
        assert report["places"][-1]["name"] == "p_1"


@pytest.mark.parametrize("seed", range(3))
def test_simulated_workbooks(seed, tmp_path):
    case = homework.honest(seed, tmp_path / "honest.xlsx")
    report = marked(case)
    assert report.ok
    assert homework.found(case, report) == len(case.quantities)
    case = homework.slipped(20 + seed, tmp_path / "slipped.xlsx")
    assert homework.located(case, marked(case))


def test_a_rounded_model_is_not_held_to_a_size_that_fits_by_chance(tmp_path):
    assert marked(homework.honest(319, tmp_path / "mine.xlsx")).ok


def test_a_slip_in_u_is_found_although_the_start_has_the_right_value(tmp_path):
    case = homework.slipped(303, tmp_path / "mine.xlsx")
    assert homework.located(case, marked(case))


def test_a_last_residual_whose_column_was_not_deflated_fails(tmp_path):
    cells = {f"H{131 + i}": f"=H{72 + i}-K128*{column}124*D126" for i, column in enumerate("BCDEF")}
    assert nipals.check_spreadsheet(edited(tmp_path, **cells)).first_failure.name == "F_2"


def test_the_copy_keeps_formulas_and_values_and_the_file_is_untouched(cli, tmp_path):
    mine, copy = DOLLAR.copy(tmp_path / "mine.xlsx"), tmp_path / "marked.xlsx"
    assert [cli("check", mine, "-o", path).status for path in (copy, copy, mine)] == [1, 1, 2]
    assert mine.read_bytes() == DOLLAR.read_bytes()
    for data_only in (False, True):
        old, new = (openpyxl.load_workbook(path, data_only=data_only)["My PLS"] for path in (mine, copy))
        assert list(old.values) == list(new.values)
    assert "a missing $" in new["B73"].comment.text
    assert len({new[cell].fill.fgColor.rgb for cell in ("B72", "B73", "B82", "B22", "B4")}) == 5


def test_what_a_copy_cannot_keep_is_said(tmp_path):
    book = openpyxl.load_workbook(path := typed(tmp_path, rounded(3)))
    (chart := BarChart()).add_data(Reference(book.active, 1, 1, 1, 5))
    book.active.add_chart(chart)
    book.save(path)
    report = nipals.check_spreadsheet(path)
    with pytest.warns(nipals.NipalsWarning, match="formatting of charts"):
        nipals.write_workbook(report, tmp_path / "marked.xlsx")
    openpyxl.Workbook().save(path)
    with pytest.raises(nipals.InputError, match="has changed"):
        nipals.write_workbook(report, tmp_path / "again.xlsx")


def test_formulas_without_values_are_refused(tmp_path):
    openpyxl.load_workbook(RIGHT).save(tmp_path / "bare.xlsx")
    with pytest.raises(nipals.InputError, match="B9 has no stored value"):
        nipals.check_spreadsheet(tmp_path / "bare.xlsx")


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_a_file_saved_by_another_program(engine, tmp_path):
    path = saved_by(engine, DOLLAR.copy(tmp_path / "mine.xlsx"))
    assert nipals.check_spreadsheet(path).first_failure.cause == "a missing $"


def test_pca_reads_only_the_cells_that_it_is_given(cli):
    outcome = cli("check", RIGHT, "--x", "B4:E8", "--method", "pca")
    assert outcome.status == 1  # the sheet is PLS
    assert "Using 5 rows" in outcome.err


@pytest.mark.parametrize("wrong", [0, 1, 2, 5, 1.54, 2.48])
def test_a_wrong_lone_number_without_a_label_is_not_ok(cli, tmp_path, wrong):
    assert not check_typed(cli, typed(tmp_path, rounded(2) | {"block 14": wrong}))["ok"]


def test_counts_and_checks_among_typed_work_stand_aside(cli, tmp_path):
    blocks = rounded(3, "E_0 F_0 w_1 t_1 c_1 u_1 p_1")  # b is missing, so a lone number might be it
    extras = {"n =": 5, "Student": 20240117, "Wine": [1, 2, 3, 4, 5], "sd of E": [1, 1, 1, 1]}
    assert check_typed(cli, typed(tmp_path, blocks | extras | {"r": np.corrcoef(X.T).round(3)}))["ok"]


def test_stray_ones_do_not_choose_a_convention_in_which_w_is_mere_working(tmp_path):
    steps = {name: TRACE[name] for name in ("w_1", "t_1", "p_1")}
    path = typed(tmp_path, {f"block {name}": block for name, block in steps.items()} | {"check": 1, "sum": 1})
    assert [place.name for place in found(path).places] == list(steps)


def found(path):
    return nipals.check_spreadsheet(path, "$A$1:$D$5", "$E$1:$G$5")


def labelled(names):
    return {name: np.round(TRACE[name], 3) for name in names.split()}


@pytest.mark.parametrize(
    ("label", "name", "value"),
    [
        ("F_2", "F_2", TRACE["F_1"]),
        ("E2", "E_2", TRACE["E_1"] - TRACE["E_2"]),
        ("p₂ (loadings)", "p_2", TRACE["w_2"]),
        ("c2 =", "c_2", TRACE["F_1"].T @ TRACE["t_2"]),
        ("fitted", "fitted", Y),
    ],
)
def test_a_wrong_quantity_that_has_the_value_of_working_or_a_copy_fails(tmp_path, label, name, value):
    blocks = labelled("E_0 F_0 w_1 t_1 c_1 u_1 b_1 p_1 E_1 F_1 w_2 t_2")
    assert found(typed(tmp_path, blocks | {label: np.round(value, 3)})).first_failure.name == name


def test_labels_that_count_from_one_are_not_held_to_ours(tmp_path):
    first, second = labelled("E_0 E_1").values()
    blocks = {"E1": first, **labelled("w_1 t_1 p_1"), "left": second, "E2": second}
    assert found(typed(tmp_path, blocks | labelled("w_2 t_2"))).ok


def test_a_u_from_the_undeflated_response_fails_by_its_formula(tmp_path):
    person = homework.Homework(random.Random(0))
    person.m, person.components, person.convention, person.decimals = 1, 2, "abdi", None
    person.X, person.Y = person._data()
    blocks = {block.name or place: block for place, block in enumerate(person.work())}
    blocks["u_2"].make = person.times(blocks["F_0"], blocks["c_2"], False)
    order, path = list(blocks.values()), tmp_path / "mine.xlsx"
    calculate(order, lay_out(order, person.rng), person.contents, path)
    assert marked(homework.Case(person, path, [])).first_failure.name == "u_2"


@pytest.mark.parametrize(("block", "cell"), [(3, 0), (3, 4), (8, 2)])
def test_a_hole_costs_its_own_cell(tmp_path, block, cell):
    def with_hole(filling):
        blocks = rounded(3)
        blocks[f"block {block}"] = holed = blocks[f"block {block}"].astype(object)
        holed.flat[cell] = filling
        return found(typed(tmp_path, blocks))

    blank, note = with_hole(None), with_hole("see p. 2")
    assert blank.ok
    assert "is blank, and so not checked" in blank.notes[-1]
    assert (note.verdict, note.score, note.counts["failed"]) == ("FAILED", blank.score, 1)


def test_a_blank_that_formulas_read_is_a_zero(tmp_path):
    report = nipals.check_spreadsheet(edited(tmp_path, D70=None), "B4:E8", "F4:H8")
    assert (report.first_failure.name, report.first_failure.address, report.counts["failed"]) == (
        "p_1",
        "D70",
        1,
    )


def test_a_copy_leaves_a_blank_unmarked(tmp_path):
    report = found(typed(tmp_path, labelled("w_1") | {"t": [0.454, None, 0, -0.43, -0.563]}))
    sheet = openpyxl.load_workbook(nipals.write_workbook(report, tmp_path / "marked.xlsx"))["Sheet"]
    assert [bool(sheet[cell].fill.fill_type) for cell in ("B9", "C9", "D9")] == [True, False, True]
