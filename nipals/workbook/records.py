"""Fixed sheets for what a command found besides its model: new rows, and a permutation test."""

from collections.abc import Iterator
from dataclasses import replace

from nipals.display.document import CHART_DATA, Document
from nipals.display.loading import document_of
from nipals.workbook.book import Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.options import Records, require_room
from nipals.workbook.tables import place_facts, place_table

PREDICTIONS, PERMUTATIONS = "Predictions", "Permutation test"


def place_records(book: Book, records: Records) -> list[Sheet]:
    """Add those of the sheets that the book still lacks."""
    titles = {sheet.title for sheet in book.sheets}
    return [_sheet(book, *entry) for entry in _documents(records) if entry[0] not in titles]


def _documents(records: Records) -> Iterator[tuple[str, str, Document]]:
    if records.new_rows:
        document = document_of(records.new_rows.found)
        facts = [("Source", records.new_rows.file_name), *document.facts]
        charts = [chart for chart in document.charts if chart.key.startswith("predicted")]
        yield PREDICTIONS, "test_", replace(document, facts=facts, charts=charts)
    if records.test:
        yield PERMUTATIONS, "permutation_", document_of(records.test)


def _sheet(book: Book, title: str, prefix: str, document: Document) -> Sheet:
    """The names of the tables get a `prefix`, since the model has tables of the same kinds."""
    require_room(sum(len(table.rows) * len(table.columns) for table in document.tables))
    sheet = book.sheet(title, document.title + " (fixed)" * book.live)
    sheet.row = 5
    place_facts(sheet, document.facts, document.notes)
    tables = [replace(t, key=prefix + t.key) for t in document.tables if t.sheet != CHART_DATA]
    for table in (table for table in tables if not table.detail):
        place_table(sheet, table, fixed=True)
    _charts(sheet, document)
    for table in (table for table in tables if table.detail):
        place_table(sheet, table, fixed=True)
    return sheet


def _charts(sheet: Sheet, document: Document) -> None:
    book = sheet.book
    for key in sorted({key for chart in document.charts for key in chart.tables} - book.blocks.keys()):
        working = next((one for one in book.sheets if one.title == CHART_DATA), None) or book.sheet(
            CHART_DATA
        )
        place_table(working, document.table(key), fixed=True)
    place_charts(sheet, document.charts)
