"""The verdict at the head of the Summary.

It comes from refits of the original data, which no formula repeats. So its words and figures are kept on the
appendix, and a live book shows them only while its data and settings are the original ones.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nipals.analyses.assessment.standing import standings
from nipals.base.wording import count
from nipals.core.model import Model
from nipals.display.document import Table
from nipals.display.views.permutation import permutation_in_words
from nipals.display.views.verdict import verdict
from nipals.workbook import styles
from nipals.workbook.book import Book, Sheet
from nipals.workbook.formula import SCALAR, Expr, call, is_filled, is_ok
from nipals.workbook.options import Predicted, Records
from nipals.workbook.records import PREDICTIONS
from nipals.workbook.tables import place_table

FOR_ANOTHER = "it was for the original data, rows and settings. Give this file to nipals {} for a new one."
_KEPT = styles.FIXED.but(literal=True)
_ALARMS = {"no better": styles.BAD[0], "unclear": styles.UNSURE[0]}
_WIDTH = 90
_MOST_TESTED = 3  # responses whose test is put in words


@dataclass(frozen=True)
class Findings:
    """What a book says that its formulas do not work out. `model` is the one to cross-validate."""

    model: Model
    records: Records
    of_classes: bool = False  # then the errors of the regression chose nothing


def is_original(book: Book) -> Expr:
    """Whether the data and settings are as first written. `Guards` may place that status later."""
    status = Expr("status_fixed", "status_fixed", SCALAR, lambda: np.array("OK", dtype=object))
    return is_ok(status) if book.live else call("SIGN", 1).equals(1)


def while_original(book: Book, lines: list[str], title: str, otherwise: str = "") -> Any:
    """A column of fixed words. Once they are out of date, it has `otherwise` in its first cell alone."""
    if not book.live:
        return np.array(lines, dtype=object)[:, None]
    appendix = book.safeguards
    appendix.heading(title, styles.HEADING)
    cells = np.array([lines, [otherwise, *[""] * (len(lines) - 1)]], dtype=object)
    then, now = (appendix.put(appendix.row + i * len(lines), 1, cells[i][:, None], _KEPT) for i in (0, 1))
    appendix.row += 2 * len(lines) + 1
    return call("IF", is_original(book), then & "", now & "")


def place_verdict(sheet: Sheet, findings: Findings) -> None:
    head = verdict(findings.model)
    facts = [*head.facts, *_recorded(findings.records), *(("Note", note) for note in head.notes)]
    kinds = standings(findings.model) if findings.model.method.predicts else []
    colour = next((colour for kind, colour in _ALARMS.items() if kind in kinds), styles.PLAIN.colour)
    place_findings(sheet, facts, "fit", colour)
    for table in head.tables:
        if table.key == "verdict":
            _accuracy(sheet, table)


def place_findings(
    sheet: Sheet, facts: Sequence[tuple[str, str]], command: str, colour: str = styles.PLAIN.colour
) -> None:
    """Labelled words, which `command` would renew. The first fact stands out, in `colour`."""
    book = sheet.book
    lines = [
        (label * (i == 0), line)
        for label, text in facts
        for i, line in enumerate(textwrap.wrap(text, _WIDTH))
    ]
    labels, texts = map(list, zip(*lines, strict=True))
    top = sheet.row
    sheet.put(
        top, 1, while_original(book, labels, "The original verdict: subjects", "Verdict"), styles.HEADING
    )
    lead, look = len(textwrap.wrap(facts[0][1], _WIDTH)), styles.Style(italic=True)
    words = [
        [while_original(book, texts[:lead], "The original verdict", f"None: {FOR_ANOTHER.format(command)}")]
    ]
    words += [[while_original(book, texts[lead:], "The rest of it")]] if texts[lead:] else []
    first = len(sheet.patches)
    sheet.put(top, 2, words, look, "verdict")
    sheet.patches[first] = sheet.patches[first]._replace(style=look.but(bold=True, colour=colour))
    sheet.widen(1, max(map(len, labels)))
    sheet.row += len(lines) + 1


def _accuracy(sheet: Sheet, table: Table) -> None:
    book, named = sheet.book, replace(table, key="verdict_figures")
    if not book.live:
        place_table(sheet, named)
        return
    kept = place_table(book.safeguards, replace(table, key="original_figures"), fixed=True)
    assert kept is not None
    cells = call("IF", is_original(book) * is_filled(kept), kept, "")
    place_table(sheet, replace(named, title=f"{table.title} (fixed)"), cells, legend=table.note, fixed=True)


def _recorded(records: Records) -> Iterator[tuple[str, str]]:
    if records.test:
        yield "Permutations", permutation_in_words(records.test)
    if records.new_rows:
        yield "New rows", " ".join(_test_in_words(records.new_rows))


def _test_in_words(new: Predicted) -> Iterator[str]:
    found = new.found
    rows, unusual = count(len(found.row_names), "row"), np.count_nonzero(found.unusual)
    yield f"{rows} from {new.file_name}, {unusual:,} unusual."
    for j in np.flatnonzero(found.accuracy.rows)[:_MOST_TESTED]:
        slope = f", slope {found.slope[j]:.3g}" if np.isfinite(found.slope[j]) else ""
        yield f"{found.y_names[j]}: RMSEP {found.rmse[j]:.3g}, bias {found.bias[j]:z.3g}{slope}."
    yield f"See the sheet {PREDICTIONS}."
