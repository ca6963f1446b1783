import openpyxl
import pytest
from openpyxl.utils import get_column_letter

import nipals
from nipals.workbook import styles
from tests.checks.hand.students import Student, flat
from tests.engines import ENGINES, Cells, saved_by

X, Y = nipals.load_example("wine")


@pytest.fixture
def blank(tmp_path):
    return nipals.write_worksheet(nipals.trace(X, Y, 2), tmp_path / "exercise.xlsx")


def cells_of(book, name):
    ((title, address),) = book.defined_names[name].destinations
    found = book[title][address]
    return [cell for row in found for cell in row] if isinstance(found, tuple) else [found]


def filled(path, answers, name="filled.xlsx"):
    book = openpyxl.load_workbook(path)
    for quantity, values in answers.items():
        for cell, value in zip(cells_of(book, quantity), flat(values), strict=False):
            cell.value = value
    book.save(path.with_name(name))
    return path.with_name(name)


def work(**traits):
    return Student(**traits).work(X.tolist(), Y.tolist())


def test_a_blank_worksheet_holds_the_data_the_equations_and_no_solution(blank):
    book = openpyxl.load_workbook(blank)
    assert {sheet.sheet_state for sheet in book} == {"visible"}
    assert (Cells(blank)["data_X"] == X).all()
    values = [cell.value for title in ("Exercise", "Answers") for row in book[title] for cell in row]
    assert all(value is None or (isinstance(value, str) and value[0] != "=") for value in values)
    assert {"t_2 = Ew ÷ ‖Ew‖", "F_1 = F − b t c′"} <= set(values)
    report = nipals.check_worksheet(blank)
    assert (report.ok, len(report.blank)) == (False, 21)


@pytest.mark.parametrize("style", ["abdi", "wold"])
def test_honest_work_passes(blank, style):
    report = nipals.check_worksheet(filled(blank, work(style=style, decimals=3)))
    assert (report.first_failure, report.convention, report.edited) == (None, style, False)
    assert report.verdict == ("INCOMPLETE" if style == "wold" else "OK")
    assert report.blank == (("b_1", "b_2") if style == "wold" else ())


@pytest.mark.parametrize(
    ("traits", "first", "cause"),
    [
        ({"ddof": 0}, "E_0", "with divisor n"),
        ({"scale": False}, "E_0", "not divided by the standard deviation"),
        ({"scale": "x"}, "F_0", "not divided by the standard deviation"),
        ({"decimals": 1, "habit": "spreadsheet"}, "E_0", "2 decimals that were asked for"),
    ],
)
def test_a_worksheet_is_held_to_what_it_asks_unless_the_marker_allows_more(blank, traits, first, cause):
    path = filled(blank, work(**traits))
    slip = nipals.check_worksheet(path).first_failure
    assert slip.name == first
    assert slip.cause.endswith(cause)
    assert nipals.check_worksheet(path, **{key: traits[key] for key in traits if key != "habit"}).ok


def test_one_cell_in_each_block_is_incomplete(blank):
    report = nipals.check_worksheet(filled(blank, {name: flat(cells)[:1] for name, cells in work().items()}))
    assert (report.ok, report.summary) == (False, "INCOMPLETE (21 of 179 cells right, 158 blank; 21 passed)")


@pytest.mark.parametrize("text", ["about 0.5", "#DIV/0!", "#N/A", "-1/2"])
def test_a_bad_cell_costs_that_cell(blank, text):
    sheet = work()
    sheet["w_1"][0] = sheet["b_2"] = text
    report = nipals.check_worksheet(filled(blank, sheet))
    assert (report.score, report.blank_cells, report.first_failure.cell) == (177, 0, "w_1[Price]")
    assert text in report.first_failure.message
    marked = nipals.write_workbook(report, blank.with_name("marked.xlsx"))
    assert nipals.check_worksheet(marked).score == 177


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_formulas_saved_by_another_program(blank, engine):
    first, names = cells_of(openpyxl.load_workbook(blank), "data_X")[0], {}
    columns = [get_column_letter(first.column + j) for j in range(4)]
    whole = {j: f"Data!{j}{first.row}:{j}{first.row + 4}" for j in columns}
    names["E_0"] = [
        f"=(Data!{j}{first.row + i}-AVERAGE({whole[j]}))/STDEV({whole[j]})" for i in range(5) for j in columns
    ]
    names |= {name: work()[name] for name in ("w_1", "t_1", "u_1")} | {"b_1": "=SUMPRODUCT(t_1,t_1)"}
    path = filled(blank, names)
    with pytest.raises(nipals.InputError, match="formula with no stored value"):
        nipals.check_worksheet(path)
    report = nipals.check_worksheet(saved_by(engine, path))
    assert [finding.status for finding in report.findings] == [*["passed"] * 4, "failed"]
    assert not report.edited


def test_the_marked_copy_colours_and_explains_cells_where_they_were(blank):
    path = filled(blank, work(slip="lost sign", target="t_1", spot=0.75))
    report = nipals.check_worksheet(path)
    marked = nipals.write_workbook(report, blank.with_name("marked.xlsx"))
    book, slip = openpyxl.load_workbook(marked), report.first_failure
    cell = book["Answers"][slip.address.partition("!")[2]]
    assert (cell.value, cell.fill.fgColor.rgb[2:]) == (slip.found, styles.BAD[1])
    assert any("a lost sign" in str(other.value) for other in book["Answers"][cell.row])
    for name, colour in (("w_1", styles.GOOD), ("p_1", styles.UNSURE)):
        assert {cell.fill.fgColor.rgb[2:] for cell in cells_of(book, name)} == {colour[1]}
    assert nipals.check_worksheet(marked).first_failure.message == slip.message
    with pytest.raises(nipals.InputError, match="input file"):
        nipals.write_workbook(report, path)


def test_edited_data_are_noticed(blank):
    report = nipals.check_worksheet(filled(blank, {"data_X": [8]}))
    assert report.edited
    assert "data were changed" in str(report)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"worksheet_format": [3]}, "format 3"),
    ],
)
def test_unusable_worksheets(blank, edits, words):
    with pytest.raises(nipals.InputError, match=words):
        nipals.check_worksheet(filled(blank, edits))


def test_an_audit_book_is_no_worksheet(tmp_path):
    with pytest.raises(nipals.InputError, match="not a worksheet"):
        nipals.check_worksheet(nipals.write_workbook(nipals.trace(X, Y, 1), tmp_path / "audit.xlsx"))


def test_passes_and_one_response(tmp_path):
    trace = nipals.trace(X, Y, 1)
    path = nipals.write_worksheet(trace, tmp_path / "passes.xlsx", passes=2)
    answers = {"w_1_pass_2": trace.steps[0].passes[1].w.round(3).tolist()}
    assert nipals.check_worksheet(filled(path, answers)).counts == {"passed": 1}
    path = nipals.write_worksheet(nipals.trace(X, Y[:, 0], 2, method="islr"), path, convention="islr")
    report = nipals.check_worksheet(filled(path, Student(style="islr").work(X.tolist(), Y[:, :1].tolist())))
    assert (report.ok, report.convention) == (True, "islr")


@pytest.mark.parametrize(("options", "words"), [({"n_components": 0}, "needs 1")])
def test_what_no_worksheet_can_be_made_of(tmp_path, options, words):
    with pytest.raises(nipals.InputError, match=words):
        nipals.write_worksheet(nipals.trace(X, Y, **options), tmp_path / "exercise.xlsx")
