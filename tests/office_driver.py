"""Drives a running LibreOffice for `tests.office`. It runs under the system's Python, which has `uno`.

A line on stdin is a JSON list of a method of `Driver` and its arguments. A line on stdout is the answer.
"""

import json
import sys
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(1200):
        try:
            return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


class Driver:
    def __init__(self, pipe):
        context = connect(pipe)
        create = context.ServiceManager.createInstanceWithContext
        self.desktop = create("com.sun.star.frame.Desktop", context)
        self.dispatcher = create("com.sun.star.frame.DispatchHelper", context)
        self.document = None

    def open(self, url):
        if self.document:
            self.document.close(True)
        self.document = self.desktop.loadComponentFromURL(url, "_blank", 0, ())

    def save(self, url, kind):
        self.document.storeToURL(url, properties(FilterName=kind))

    def read(self, name):
        return self._range(name).getDataArray()

    def type(self, name, row, column, text):
        """Into the cell that is `row` and `column` from the block's first."""
        self._command(self._cell(name, row, column), "EnterString", StringName=text)

    def paste(self, name, rows):
        """Over a whole block, which is the only way to replace an array formula."""
        self._range(name).clearContents(1 | 2 | 4 | 16)  # numbers, dates, text and formulas
        self._range(name).setDataArray(tuple(map(tuple, rows)))

    def command(self, name, row, column, command):
        """A menu's command, such as SortDescending, with the cursor in one cell."""
        self._command(self._cell(name, row, column), command)

    def move(self, name, source, target):
        """Cut one column of a block, and paste it at another."""
        cells = self._range(name)
        top, left = cells.RangeAddress.StartRow, cells.RangeAddress.StartColumn + source
        cut = cells.Spreadsheet.getCellRangeByPosition(left, top, left, top + cells.Rows.Count - 1)
        cells.Spreadsheet.moveRange(self._cell(name, 0, target).CellAddress, cut.RangeAddress)

    def quit(self):
        if self.document:
            self.document.close(True)
        self.desktop.terminate()

    def _range(self, name):
        return self.document.NamedRanges.getByName(name).ReferredCells

    def _cell(self, name, row, column):
        cells = self._range(name)
        first = cells.RangeAddress
        return cells.Spreadsheet.getCellByPosition(first.StartColumn + column, first.StartRow + row)

    def _command(self, cell, command, **arguments):
        view = self.document.CurrentController
        view.select(cell)
        view.select(self.document.createInstance("com.sun.star.sheet.SheetCellRanges"))  # leaves the cursor
        self.dispatcher.executeDispatch(view.Frame, f".uno:{command}", "", 0, properties(**arguments))


if __name__ == "__main__":
    driver = Driver(sys.argv[1])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(driver, method)(*arguments)), flush=True)
