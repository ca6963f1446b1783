import openpyxl
import pytest


@pytest.fixture
def text(tmp_path):
    """Write a text file exactly as given, and return its path."""

    def write(content, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def book(tmp_path):
    """Write a workbook: `book(Sheet={"B3": rows})` puts the rows' first cell at B3."""

    def write(name="table.xlsx", **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, blocks in sheets.items():
            sheet = workbook.create_sheet(title)
            for corner, rows in blocks.items():
                top, left = sheet[corner].row, sheet[corner].column
                for i, row in enumerate(rows):
                    for j, value in enumerate(row):
                        sheet.cell(top + i, left + j, value)
        workbook.save(tmp_path / name)
        return tmp_path / name

    return write
