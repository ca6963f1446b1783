"""The workbook of PLS correlation: the solution as live formulas, and the resampling as fixed values."""

from dataclasses import replace

from nipals.analyses.correlation.result import Correlation
from nipals.display.document import CHART_DATA, Document
from nipals.display.views.correlation import data_facts, describe_correlation, resampling_facts
from nipals.workbook import correlation_charts, data_sheets, spectral, styles
from nipals.workbook.book import Book, Sheet
from nipals.workbook.canvas import MOST_COLUMNS
from nipals.workbook.charts import place_charts
from nipals.workbook.correlation_formulas import LiveCorrelation
from nipals.workbook.data_status import within_range
from nipals.workbook.guards import Guards
from nipals.workbook.layouts import lay_out
from nipals.workbook.live_charts import FIXED
from nipals.workbook.options import Options
from nipals.workbook.standardised import fixed_basis, standardised_sheet
from nipals.workbook.tables import place_facts, place_table, values_book, with_live_names

_MOST_POINTS = 32_000  # in a series of a chart; spreadsheets all but stop beyond this
_SHEETS = {
    "Data": "Your table. Type over any blue number or sort the rows, and all but the resampling follows.",
    "Standardised": "Means, scales, and the preprocessed tables E_0 and F_0.",
    "Matrix": "R as a heat map.",
    "Saliences": "The SVD of R: its singular values, and the saliences of X and Y.",
    "Contributions": "The squared saliences, and their thresholds.",
    "Latent": "The latent variables Lx and Ly, and the members of each group if there are groups.",
    "Groups": "The group means, and their fixed bootstrap intervals.",
    "Resampling": "The permutation test and the bootstrap. Fixed.",
    "Charts": "Scree, latent variables, maps, saliences, contributions and bootstrap ratios.",
    "Cross-checks": "The live checks behind the status line.",
    "Findings": "The checks that nipals made of the original data, with the comparison with NIPALS. Fixed.",
    CHART_DATA: "Thresholds, marks and maps, arranged for the charts.",
    "Squarings": "Working that gives the SVD by formulas alone.",
    "Safeguards": "Working that notices edited data, and any formula or fixed number that was typed over.",
}
_GUIDE = (
    "Upright figures are formulas: click a cell to read it. Grey italic figures are fixed: they come from "
    "the original data, and row 3 says STALE once the data are edited. To resample edited data, or to "
    "change the size of the tables or the settings, give this file to nipals correlate."
)
_WITH_FIXED_FIGURES = ("Summary", "Groups", "Resampling", "Charts", "Findings", CHART_DATA)


@lay_out.register
def correlation_book(result: Correlation, options: Options) -> Book:
    document = describe_correlation(result)
    charts = [c for c in document.charts if len(document.labels(c.series[0].y)) <= _MOST_POINTS]
    if len(charts) < len(document.charts):
        note = f"Charts of more than {_MOST_POINTS:,} points are left out; --plot or nipals.plot draws them."
        document = replace(document, charts=charts, notes=[*document.notes, note])
    if options.is_live(_live_cells(result), _obstacle(result)):
        book = _live_book(result, document)
    elif _fits_across(result):
        book = values_book(document, result)
    else:
        note = "The data have more columns than a sheet, so this book holds only the results."
        book = values_book(replace(document, notes=[*document.notes, note]), None)
    _name_columns(book)
    return book


def _fits_across(result: Correlation) -> bool:
    return len(result.x_names) + len(result.y_names) + 4 <= MOST_COLUMNS


def _live_cells(result: Correlation) -> int:
    (n, p, m), K = result.data.shape, result.n_components
    grouping = n * len(result.groups.names) + n**2 // 500 if result.groups else 0  # ordering rows is slow
    return grouping + n * (p + m) + p * m + K * (4 * n + 2 * (p + m)) + spectral.cells_for((p, m), K)


def _obstacle(result: Correlation) -> str:
    if result.n_components == 0:
        return "R has no dimension to show"
    if not _fits_across(result):
        return "the data have more columns than a sheet"
    if not all(within_range(s.scaling, s.table.values, s.scaled) for s in (result.x, result.y)):
        return "the data's units are too large or too small for a spreadsheet's arithmetic"
    return ""


def _name_columns(book: Book) -> None:
    """Name, as the result does, the quantities that are columns of larger tables."""
    for name, table, rows, column in (
        ("singular_values", "dimensions", slice(None), 0),
        ("eigenvalues", "dimensions", slice(None), 1),
        ("explained", "scree", slice(None), 0),
        ("omnibus_p_value", "permutation_test", slice(1), 0),
        ("p_values", "permutation_test", slice(1, None), 0),
    ):
        if table in book.blocks and name not in book.blocks:
            book.define(name, book.blocks[table].col(column).part(rows))


def _live_book(result: Correlation, document: Document) -> Book:
    book = Book(document.title)
    summary = book.sheet("Summary", document.title)
    groups = [result.groups.names[g] for g in result.groups.membership] if result.groups else []
    data_sheets.data_sheet(book, result.data, groups=groups)
    guards = Guards(book)
    scalings = result.x.scaling, result.y.scaling
    basis = fixed_basis(book, result.data, result.settings)
    sides = standardised_sheet(
        book.sheet("Standardised", "Centring and scaling"), result.data, scalings, basis
    )
    resampled = result.permutations or result.bootstraps
    absent = {
        "Data",
        "Standardised",
        "Safeguards",
        "" if groups else "Groups",
        "" if resampled else "Resampling",
    }
    sheets = {title: book.sheet(title) for title in _SHEETS if title not in absent}

    sheets["Summary"] = summary
    with_fixed = [sheets[title] for title in _WITH_FIXED_FIGURES if title in sheets]
    for sheet in with_fixed:
        sheet.row, sheet.frozen = 5, (3, 0)

    place_facts(summary, with_live_names(book, result.data, data_facts(result)))
    data_sheets.origin_facts(summary, result.data)
    if result.notes:
        summary.row -= 1
        place_facts(summary, [], ["Notes on the data as first given:", *result.notes])
    solution = LiveCorrelation(result, document, sides, sheets)
    if resampled:
        for sheet in (summary, sheets["Resampling"]):
            sheet.heading("Resampling of the original data (fixed)")
            place_facts(sheet, resampling_facts(result))
    settings = data_sheets.settings_table(summary, result.settings)
    statuses = solution.statuses(settings[:3])
    correlation_charts.place_tables(sheets, document)
    for table in document.tables:
        if table.sheet in sheets and table.key not in book.blocks:  # the solution has placed all that is live
            place_table(sheets[table.sheet], table, legend=FIXED, fixed=True)
    place_charts(sheets["Charts"], correlation_charts.live(sheets[CHART_DATA], document))

    for sheet in with_fixed:
        sheet.status(3, guards.freshness)
    guards.finish(*statuses)
    _reading_guide(summary)
    return book


def _reading_guide(summary: Sheet) -> None:
    summary.heading("How to read this book")
    summary.paragraph(_GUIDE, styles.TEXT, gap=1)
    place_facts(summary, [(sheet.title, _SHEETS[sheet.title]) for sheet in summary.book.sheets[1:]])
