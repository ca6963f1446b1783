"""The book of a classifier: the audit book of its 0/1 columns, led by the figures of held-out rows."""

import warnings
from dataclasses import replace

from nipals.analyses.classification.classify import Classification
from nipals.base.errors import NipalsWarning
from nipals.core.trace import trace_data
from nipals.display.document import Document
from nipals.display.loading import charts_of
from nipals.workbook import styles
from nipals.workbook.audit import size
from nipals.workbook.audit.layout import audit_book
from nipals.workbook.audit.steering import Steering
from nipals.workbook.audit.verdict import Findings, place_findings
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import check_table
from nipals.workbook.classification.coding import Classes
from nipals.workbook.classification.rule import Decided, Rows, Rule
from nipals.workbook.entries import with_use
from nipals.workbook.formula import first_of, is_ok, lift
from nipals.workbook.layouts import lay_out
from nipals.workbook.live_charts import ORIGINAL
from nipals.workbook.options import AUTO_LIVE_CELLS, Options
from nipals.workbook.standardised import Sides
from nipals.workbook.tables import place_table, values_book

MOST_ROWS, MOST_CLASSES = 2_000, 30
_HELD_OUT = ("by_class", "accuracy_by_components", "held_out", "null_scores")
_ELSEWHERE = ("Data", "Predictors", "Preprocessing")  # facts of which the Summary has live ones
_WRONG = "FAILED: a check of the decision rule does not hold; see Cross-checks"
_TOO_LARGE = f"it would pass {AUTO_LIVE_CELLS:,} formula cells, or its units are too large or too small"
_TRAINING = (
    "Rows in the fit made the rule, so it names them too well: for its accuracy, see the sheet Held out. A "
    "row whose Use is 0 is classified as a new one."
)


@lay_out.register
def _classifier_book(found: Classification, options: Options) -> Book:
    document, model = charts_of(found), found.model
    if options.mode == "values" or not options.is_live(0, _obstacle(found, options)):
        return _values_book(found, document)
    # The audit book would warn of a book of values that is not this one.
    with warnings.catch_warnings(action="ignore", category=NipalsWarning):
        layout = size.layout_for(model, options)
    if not options.is_live(0, "" if layout.live else _TOO_LARGE):
        return _values_book(found, document)
    trace = trace_data(model.data, model.settings, model.requested, model.chosen_by)
    book = Book(document.title, is_compact=layout is size.COMPACT)
    classes = [str(label) for label in found.classes]
    entries = Classes(**vars(with_use(found.data, options.spare_rows, found.partition)), classes=classes)
    classifier = _Classifier(found, document, classes)
    findings = Findings(model, options.records, of_classes=True)
    return audit_book(book, trace, entries, layout, options.convention, findings, classifier)


def _values_book(found: Classification, document: Document) -> Book:
    book = values_book(document, found.model, found.n_components, with_use(found.data, 0, found.partition))
    _record_rule(book.sheets[0], found)
    return book


def _record_rule(sheet: Sheet, found: Classification) -> None:
    """The name by which a book is known as a classifier's when it is read back."""
    sheet.put(sheet.row, 1, "Decision rule", styles.HEADING)
    sheet.put(sheet.row, 2, found.rule.name, styles.TEXT, "setting_rule")
    sheet.row += 2


def _obstacle(found: Classification, options: Options) -> str:
    if found.settings.skips_blanks:
        return "its decision rule has no formulas for skipped cells"
    if len(found.codes) + options.spare_rows > MOST_ROWS or len(found.classes) > MOST_CLASSES:
        return f"the limits are {MOST_ROWS:,} rows and {MOST_CLASSES} classes"
    if not options.residuals:
        return "it leaves out the residuals"
    return "" if found.n_components else "the model has no component"


class _Classifier:
    """An `Extension` of the audit book."""

    def __init__(self, found: Classification, document: Document, classes: list[str]) -> None:
        self.found, self.document, self.classes = found, document, classes
        self.decided: list[Decided] = []

    def lead(self, front: Sheet) -> None:
        facts = [fact for fact in self.document.facts if fact[0] not in _ELSEWHERE]
        notes = [("Note", note) for note in self.document.notes if note not in self.found.model.notes]
        place_findings(front, facts + notes, "classify")
        table = self.document.table("confusion")
        place_table(front, replace(table, title=f"{table.title} ({ORIGINAL}, fixed)"), fixed=True)
        _record_rule(front, self.found)

    def place(self, book: Book, sides: Sides, steering: Steering) -> list[Sheet]:
        held_out = book.sheet("Held out", f"Held-out figures of the {ORIGINAL} (fixed)")
        held_out.row = 5
        for table in self.document.tables:
            if table.key in _HELD_OUT:
                place_table(held_out, table, fixed=True)
        sheet = book.sheet("Rule", "The decision rule")
        self.rule = Rule(sheet, self.found.rule.name, self.classes, steering.basis.weights)
        self._rows_of_the_table(sheet, sides, steering)
        self._new_rows(book)
        return [held_out]

    def status(self, checks: Sheet, before: Block) -> Block:
        checks.heading("The decision rule")
        holds = check_table(checks, "Checks of the rule", self.rule.errors(self.decided), lift(1e-10))
        cases = [(is_ok(before), before), (holds, _WRONG)]
        return checks.verdict("So far", first_of(cases, "OK: every check of the rule holds"), "status_rule")

    def _rows_of_the_table(self, sheet: Sheet, sides: Sides, steering: Steering) -> None:
        blocks, labels = sheet.book.blocks, steering.predicted_rows
        sheet.printed_rows = sheet.row - 1
        sheet.heading("The rows of the Data sheet (not printed)")
        sheet.paragraph(_TRAINING, styles.LEGEND, gap=1)
        scores, top = sides[0].every_row @ blocks["model_R"] * steering.has_x, sheet.row
        T = sheet.table("Scores t", scores, labels, self.rule.ks, name="scores", legend="z R", at=(top, 5))
        rows = Rows("", labels, T, blocks["fitted"], steering.has_x)
        self.decided.append(self.rule.decide(sheet, top, rows, sheet.beside(T)))

    def _new_rows(self, book: Book) -> None:
        blocks = book.blocks
        new = blocks["new_X"]
        scored = blocks.get("new_is_scored") or blocks["new_is_usable"]
        assert new.labels is not None
        labels = list(new.labels.value[:, 0])
        rows = Rows(
            "new_", labels, blocks["new_scores"], blocks["new_predicted"], scored, blocks["new_refusal"]
        )
        self.decided.append(self.rule.decide(new.sheet, new.row + len(labels) + 1, rows))
