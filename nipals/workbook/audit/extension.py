"""Where another kind of book, such as a classifier's, adds to the audit book."""

from typing import Protocol

from nipals.display.document import Document
from nipals.workbook.audit.steering import Steering
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.standardised import Sides


class Extension(Protocol):
    """It takes the place of the regression's verdict and charts."""

    document: Document  # with the charts

    def lead(self, front: Sheet) -> None:
        """Fill the head of the Summary."""

    def place(self, book: Book, sides: Sides, steering: Steering) -> list[Sheet]:
        """Add sheets, once Model and Predict are there. Returns those whose figures are fixed."""

    def status(self, checks: Sheet, before: Block) -> Block:
        """Add checks, and return the verdict on them and on all `before`."""
