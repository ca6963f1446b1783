"""What Excel would demand of every kind of book: the schemas, and charts that it draws rightly."""

import re
import zipfile
from xml.etree import ElementTree

import formulas
import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.cell import range_to_tuple
from openpyxl.utils.escape import unescape
from openxml_audit import OpenXmlValidator

import nipals
from nipals.cli.main import main
from tests.engines import Cells, tampered
from tests.support import assert_close, problem

KINDS = {
    "live": "trace --example wine --convention r-pls",
    "values": "trace --example wine --mode values",
    "pcr": "trace --example cement --method pcr -n 2",
    "islr": "trace --example cement --method islr -n 2",
    "blanks": "trace --example linnerud-blanks --missing skip -n 1",
    "opls": "trace --example cement --method opls -n 2 --preprocess savgol:3,1,0 --preprocess msc",
    "fit": "fit --example cement",
    "cv": "cv --example linnerud --folds 3",
    "cv-values": "cv --example linnerud --mode values",
    "classify": "classify --example iris -n 1",
    "compare": "compare --example cement",
    "correlation": "correlate --example questionnaires --group Group -n 1 --permutations 20 --bootstraps 20",
    "correlation-values": "correlate --example wine -n 1 --mode values --permutations 0 --bootstraps 0",
    "worksheet": "worksheet --example wine",
    "marked": "check --example wine --answer b_1=2.76",
    "class": "check missing-1.xlsx missing-2.xlsx",
    "conformance": "conform nipals:fit --suite standard",
}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for kind, command in KINDS.items():
        main([*command.split(), "-o", str(folder / f"{kind}.xlsx")])
    return {kind: folder / f"{kind}.xlsx" for kind in KINDS}


def schema_errors(path):
    """ECMA-376 allows inline strings, and a font's elements in any order; the validator does not."""
    return [
        f"{error.part_uri} {error.path}: {error.description}"
        for error in OpenXmlValidator(max_errors=0).validate(path).errors
        if "inline-string cell" not in error.description
        and not (re.search(r"/font\[\d+\]$", error.path) and "Unexpected element" in error.description)
    ]


def charts(path):
    """Each chart's XML, without namespaces."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("xl/charts/chart")]
        roots = [ElementTree.fromstring(archive.read(name)) for name in names]
    for element in (element for root in roots for element in root.iter()):
        element.tag = element.tag.rpartition("}")[2]
    return roots


def titled(path, title):
    (chart,) = (chart for chart in charts(path) if chart.findtext("chart/title//t").startswith(title))
    return chart


def limits(chart):
    scaling = chart.findall(".//valAx/scaling")[-1]
    return [None if (end := scaling.find(tag)) is None else float(end.get("val")) for tag in ("min", "max")]


@pytest.mark.parametrize("kind", KINDS)
def test_the_schemas_hold(books, kind):
    assert schema_errors(books[kind]) == []


def test_the_schema_check_finds_minus_before_plus(books, tmp_path):
    with zipfile.ZipFile(books["cv"]) as source, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as copy:
        for name in source.namelist():
            copy.writestr(
                name, re.sub(b"(<plus>.*?</plus>)(<minus>.*?</minus>)", rb"\2\1", source.read(name))
            )
    (error,) = schema_errors(tmp_path / "a.xlsx")
    assert "errBars" in error


@pytest.mark.parametrize("kind", ["live", "values", "cv", "classify", "compare", "correlation"])
def test_charts_store_the_values_of_their_cells(books, kind):
    book = openpyxl.load_workbook(books[kind], data_only=True)
    references = [found for chart in charts(books[kind]) for found in chart.iterfind(".//f/..")]
    assert references
    for reference in references:
        sheet, (column, top, _, bottom) = range_to_tuple(reference.findtext("f"))
        cells = [book[sheet].cell(row, column).value for row in range(top, bottom + 1)]
        convert = float if reference.tag == "numRef" else str
        stored = {int(point.get("idx")): convert(point.findtext("v")) for point in reference.iter("pt")}
        assert stored == {i: convert(cell) for i, cell in enumerate(cells) if cell not in (None, "", "#NUM!")}
        assert int(reference.find("*/ptCount").get("val")) == len(cells)


@pytest.mark.parametrize("kind", ["live", "values"])
def test_importance_bars_start_at_zero(books, kind):
    assert limits(titled(books[kind], "Variable importance")) == [0, None]


def test_bars_of_either_sign_start_at_zero_and_none_is_cut_off(tmp_path):
    X, Y = problem(0, 12, 3, 1)
    trace = nipals.trace(Y.reshape(-1, 1) + 0.01 * X, Y, 1)  # three loadings that are nearly equal
    fixed, live = (
        titled(nipals.write_workbook(trace, tmp_path / "a.xlsx", mode), "X loadings")
        for mode in ("values", "live")
    )
    assert limits(fixed) == [0, None]
    assert limits(live) == [None, None]
    assert live.findtext(".//lineChart//numLit/pt/v") == "0"


def test_a_response_is_named_only_by_its_cell(books):
    chart = next(c for c in charts(books["live"]) if c.findtext(".//t") == "Fitted against observed")
    from_cells = [v.text for v in chart.iterfind(".//ser/tx/strRef//v") if "Hedonic" in v.text]
    assert from_cells == ["Observed Hedonic", "Fitted Hedonic"]
    assert [text.text for text in chart.iter() if "Hedonic" in (text.text or "")] == from_cells


@pytest.mark.parametrize(
    ("kind", "title"), [("cv-values", "Cross-validated error"), ("compare", "Held-out error")]
)
def test_error_bars_lie_within_the_axis(books, kind, title):
    low, high = limits(titled(books[kind], title))
    heights, errors = Cells(books[kind])["errors"][:, :2].astype(float).T
    assert low <= min(heights - errors) < max(heights + errors) <= high
    assert (low == 0) == (kind == "compare")  # which has bars


def test_a_log_axis_has_limits_around_its_values(books):
    chart = titled(books["live"], "Convergence")
    values, (low, high) = [float(v.text) for v in chart.iterfind(".//yVal//v")], limits(chart)
    assert low <= min(values) < 10 * low
    assert high / 10 <= max(values) <= high


def test_long_and_odd_names(tmp_path):
    X, Y = problem(0, 8, 4, 2)
    odd = ["a_x0041_", "_x0041\x01", "_x005F_x0042_", "<&\r>"]
    trace = nipals.trace(pd.DataFrame(X, columns=odd), pd.DataFrame(Y, columns=["y" * 300, "🍷" * 200]), 1)
    path = nipals.write_workbook(trace, tmp_path / "a.xlsx")
    texts = [
        text.text for chart in charts(path) for tag in (".//t", ".//tx//v") for text in chart.iterfind(tag)
    ]
    assert max(len(text.encode("utf-16-le")) // 2 for text in texts) == 255
    assert [unescape(label.text) for label in titled(path, "X loadings").iterfind(".//cat//v")] == odd
    cells = Cells(path)
    sheet, left, top, *_ = cells.place("data_X")
    assert [unescape(cells.read(sheet, top - 1, left + j)) for j in range(4)] == odd
    assert schema_errors(path) == []


def by_formulas(path, X):
    """A copy with other data, recalculated by the `formulas` package: a function from a name to its block."""
    copy = tampered(path, {"data_X": X})
    solution = formulas.ExcelModel().loads(str(copy)).finish().calculate()
    return lambda name: np.array(solution[f"'[{copy.name}]'!{name.upper()}"].value)


def test_a_fourth_engine_follows_an_edit_of_the_audit_book(tmp_path):
    X, Y = problem(0, 6, 3, 2)
    new, _ = problem(1, 6, 3, 2)
    block = by_formulas(nipals.write_workbook(nipals.trace(X, Y, 2), tmp_path / "a.xlsx"), new)
    assert block("status")[0, 0].startswith("OK")
    assert_close(block("coef").astype(float), nipals.fit(new, Y, 2).coef)


@pytest.mark.parametrize("options", [{"method": "opls"}, {"missing": "skip"}])
def test_a_fourth_engine_follows_row_steps(tmp_path, options):
    (X, y), (new, _) = problem(0, 6, 4, 1), problem(1, 6, 4, 1)
    options = {"preprocess": ["log10", "msc", "savgol:3,1,0", "snv"], **options}
    path = nipals.write_workbook(nipals.trace(abs(X), y, 2, **options), tmp_path / "a.xlsx")
    block = by_formulas(path, abs(new))
    assert block("status")[0, 0].startswith("OK")
    assert_close(block("coef").astype(float), nipals.fit(abs(new), y, 2, **options).coef)


def test_a_fourth_engine_follows_an_edit_of_the_correlation_book(tmp_path):
    X, Y = problem(0, 6, 3, 2)
    new, _ = problem(1, 6, 3, 2)
    result = nipals.correlate(X, Y, permutations=0, bootstraps=0)
    block = by_formulas(nipals.write_workbook(result, tmp_path / "a.xlsx"), new)
    expected = np.linalg.svd(np.corrcoef(new.T, Y.T)[:3, 3:], compute_uv=False)
    assert block("status")[0, 0].startswith("OK")
    assert_close(block("singular_values").astype(float).ravel(), expected)


def test_a_fourth_engine_follows_an_edit_of_a_cross_validation(tmp_path):
    (X, y), (new, _) = problem(0, 6, 2, 1), problem(1, 6, 2, 1)
    block = by_formulas(
        nipals.write_workbook(nipals.cross_validate(X, y, 1, folds=2), tmp_path / "a.xlsx"), new
    )
    assert block("status")[0, 0].startswith("OK")
    assert_close(block("cv_press").astype(float), nipals.cross_validate(new, y, 1, folds=2).press)


def test_a_fourth_engine_follows_an_edit_of_a_classifier(tmp_path):
    (X, _), (new, _), labels = problem(0, 6, 2, 1), problem(1, 6, 2, 1), list("ababab")
    block = by_formulas(
        nipals.write_workbook(nipals.classify(X, labels, 2, folds=3), tmp_path / "a.xlsx"), new
    )
    assert block("status")[0, 0].startswith("OK")
    assert_close(
        block("distances").astype(float), nipals.classify(new, labels, 2, folds=3).rule.distances(new)
    )
