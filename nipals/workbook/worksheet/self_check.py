"""The marks that a self-checking worksheet shows beside each block, and its verdict."""

from collections.abc import Sequence

import numpy as np

from nipals.base.errors import InputError
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import PRINTED, Name
from nipals.core.data import Data
from nipals.core.settings import Settings
from nipals.workbook import styles
from nipals.workbook.book import Sheet
from nipals.workbook.formula import Expr, call, lift
from nipals.workbook.worksheet.estimates import UNSEEN, Scratch
from nipals.workbook.worksheet.following import Following, Judged

MOST_CELLS, MOST_STEPS = 500, 200  # of data, and quantities: every entry recalculates the later steps
STATUS_ROW = 3
_MARK = styles.Style(align="center", size=10)


def require_textbook(settings: Settings, what: str) -> None:
    """Complete data, the usual scalings, and components that are all alike."""
    settings.require_plain(what)
    if settings.definition.earlier:
        raise InputError(f"{what} does not offer {settings.method_title}")


def require_checkable(data: Data, guess: Guess, names: Sequence[Name], steps: int) -> None:
    require_textbook(guess.settings, "a self-checking worksheet")
    if data.X.size + data.Y.size > MOST_CELLS or steps > MOST_STEPS:
        raise InputError(
            f"a self-checking worksheet may have up to {MOST_CELLS} cells of data and {MOST_STEPS} steps; "
            f"this one has {data.size_in_words}, and {steps} steps"
        )
    if printed := [name for name in names if name.letter in PRINTED]:
        raise InputError(f"a self-checking worksheet marks the steps of the method, and not {printed[0]}")


def add_marks(answers: Sheet, guess: Guess, components: int, names: Sequence[Name]) -> None:
    """Add the marks to the sheet "Answers", and the concealed sheet that works them out."""
    book = answers.book
    book.live = True  # until now nothing was a formula
    scratch = Scratch(book.sheet("Checking", "The working behind the marks"))
    scratch.sheet.concealed = True
    asked = {name: book.blocks[str(name)] for name in names}
    following = Following(scratch, guess, components, asked)
    counts = []
    for name, block in asked.items():
        judged, left = following.judge(name), block.column + block.shape[1] + 1
        answers.put(block.row - 1, left, "Marks", styles.LEGEND)
        marks = answers.put(block.row, left, _words(judged), _MARK, f"marks_{name}")
        answers.verdicts.append(marks.cells)
        counts.append([call("SUM", cells) for cells in (judged.right, judged.wrong, judged.typed.filled)])
    total = sum(block.shape[0] * block.shape[1] for block in asked.values())
    answers.status(STATUS_ROW, _verdict(scratch, names, counts, total), "status")
    answers.frozen = (STATUS_ROW, 0)
    scratch.sheet.restyle(1, UNSEEN)


def _words(judged: Judged) -> Expr:
    typed = judged.typed
    of_number = call("IF", judged.right, "OK", call("IF", judged.wrong, "wrong", "skipped"))
    return call("IF", typed.given, of_number, call("IF", typed.filled, "not a number", ""))


def _verdict(scratch: Scratch, names: Sequence[Name], counts: list[list[Expr]], total: int) -> Expr:
    """In the words of `nipals check`."""
    table = scratch.tiled(counts)
    right, wrong, filled = (call("SUM", table.col(j)) for j in range(3))
    labels = scratch.tiled(np.array([*map(str, names), "-"], dtype=object)[:, None])
    slips = scratch.tiled([[call("SIGN", table.col(1))], [1.0]])
    failed = "FAILED: the first slip is in " & call("INDEX", labels, call("MATCH", 1, slips, 0))
    complete = call("IF", right > 0, "OK", "NOTHING CHECKED")
    verdict = call("IF", wrong > 0, failed, call("IF", filled.equals(total), complete, "INCOMPLETE"))
    score = f" of {total} cells right)"
    return (verdict & " (" & right & lift(score)).storing(np.array(f"INCOMPLETE (0{score}", dtype=object))
