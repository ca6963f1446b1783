"""The audit book as a whole: its sheets, in the order in which their formulas depend on each other."""

from collections.abc import Sequence
from dataclasses import replace

from nipals.core.model import Model
from nipals.core.tracing import Trace, trace_data
from nipals.display.document import Document
from nipals.display.views.model import describe_model
from nipals.display.views.report import findings_table
from nipals.display.views.trace import convergence
from nipals.workbook import spectral, styles
from nipals.workbook.audit import model as model_sheets
from nipals.workbook.audit import proof, size, status
from nipals.workbook.audit.component import Component, component_sheet, needs_loop
from nipals.workbook.audit.convention import convention_sheet
from nipals.workbook.audit.summary import reading_guide
from nipals.workbook.book import Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.data_sheets import Sides, data_sheet, settings_table, standardised_sheet
from nipals.workbook.formula import Expr
from nipals.workbook.layouts import lay_out
from nipals.workbook.options import Options
from nipals.workbook.tables import place_facts, place_table


@lay_out.register
def _model_book(model: Model, options: Options) -> Book:
    """A model's book is the audit trail of the same data and settings."""
    size.require_size(model, options)
    trace = trace_data(model.data, model.settings, model.requested)
    return audit_book(replace(trace, model=replace(trace.model, remarks=model.remarks)), options)


@lay_out.register
def audit_book(trace: Trace, options: Options) -> Book:
    model = trace.model
    size.require_size(model, options)
    book, document = (
        Book(f"{model.settings.method_title} audit trail", size.is_live(model, options)),
        describe_model(model),
    )
    summary = book.sheet("Summary", book.title)
    notes = ["Notes on the data as first given:", *document.notes] if document.notes else []
    place_facts(summary, [fact for fact in document.facts if fact[0] != "Components"], notes)
    settings = settings_table(summary, model.settings, model.n_components)
    data_sheet(book, model.data)
    sides = standardised_sheet(book, model.data, model.settings, (model.x_scaling, model.y_scaling))
    steps = _Steps(trace, book, sides, options.residuals)
    so_far = steps.place(status.of_data(steps.checks, sides, settings[:4]) if book.live else None)
    _model_sheets(trace, document, summary, steps.parts, sides, options)
    line = (
        status.of_values(trace)
        if so_far is None
        else status.of_model(steps.checks, model, steps.parts, sides, so_far)
    )
    summary.status(2, line, "status")
    verified = _charts_and_findings(book, trace, document)
    own_status = [summary, *([verified, *steps.sheets] if book.live else [])]
    for sheet in book.sheets:
        if sheet not in own_status:
            sheet.status(2, book.blocks["status"])
    if book.live and steps.parts and steps.has_svd:
        book.sheets.append(steps.squarings)
    reading_guide(summary)
    return book


class _Steps:
    """The components' sheets, with their sections of the cross-checks and of the squarings."""

    def __init__(self, trace: Trace, book: Book, sides: Sides, residuals: bool) -> None:
        self.trace, self.sides, self.residuals = trace, sides, residuals
        self.has_workings = residuals and size.in_range(trace.model)
        self.has_svd = trace.model.settings.method != "islr"
        self.parts: list[Component] = []
        self.sheets = [book.sheet(f"Component {step.number}") for step in trace.steps]
        self.checks = book.sheet("Cross-checks") if self.has_workings else Sheet(book, "Cross-checks")
        self.checks.paragraph(proof.INTRODUCTION, styles.LEGEND, gap=1)
        self.checks.frozen = (2, 1)
        self.squarings = Sheet(book, "Squarings", row=3)  # it joins the book last
        self.squarings.put(1, 1, "Squarings", styles.TITLE)
        spectral.squarings_sheet_intro(self.squarings)

    def place(self, so_far: Expr | None) -> Expr | None:
        """Fill the sheets. In a live book, take the data's status and return the last component's."""
        first: tuple[Expr, Expr] = self.sides[0].values, self.sides[1].values
        E, F = first
        for step, sheet in zip(self.trace.steps, self.sheets, strict=True):
            k = step.number
            S = proof.driving_matrix(self.checks, step, E, F) if self.has_workings else None
            triples = self._triples(S, k) if S and so_far and self.has_svd else []
            leading = triples[0] if triples and needs_loop(step) else None
            part = component_sheet(sheet, step, E, F, self.sides, leading, self.has_workings, self.residuals)
            self.parts.append(part)
            E, F = part.next_E, part.next_F
            shown = proof.decomposition(self.checks, part, S, triples) if S and self.has_svd else None
            if not self.has_svd:
                self.checks.paragraph(proof.NO_SVD, styles.LEGEND, gap=1)
            if S and so_far:
                holds = proof.checks(
                    self.checks, self.parts, S, (triples[0], *shown) if shown else None, first
                )
                verdict = status.of_component(part, so_far, triples[0].alone if triples else None, holds)
                so_far = sheet.status(2, verdict, f"status_{k}")
        return so_far

    def _triples(self, S: Expr, k: int) -> list[spectral.Triple]:
        first = spectral.leading_triple(self.squarings, S, f"Component {k}: singular triple 1")
        if not size.has_whole_svd(self.trace.model):
            return [first]
        return spectral.remaining_triples(self.squarings, S, first, f"Component {k}")


def _model_sheets(
    trace: Trace,
    document: Document,
    summary: Sheet,
    parts: Sequence[Component],
    sides: Sides,
    options: Options,
) -> None:
    book = summary.book
    model_sheets.model_sheet(book.sheet("Model"), document, parts, *sides)
    if book.live:
        model_sheets.prediction_sheet(book.sheet("Predict", "Predict new rows"), trace.model)
    if parts:
        model_sheets.explained_table(summary, document, parts, *sides)
        model_sheets.diagnostics_sheet(book.sheet("Diagnostics"), document, parts[-1], *sides)
    if parts and options.convention:
        convention_sheet(book, trace, parts, options.convention)


def _charts_and_findings(book: Book, trace: Trace, document: Document) -> Sheet:
    """The charts, and the sheet of fixed findings, which is returned."""
    tables, loops = convergence(trace)
    if charts := [*document.charts, *(replace(c, title=f"{c.title} (original data)") for c in loops)]:
        place_charts(book.sheet("Charts"), charts)
    sheet = book.sheet("Verified", "Checks of the original data against LAPACK (fixed)")
    if book.live:
        sheet.status(2, book.blocks["status_fixed"])
    for table in (findings_table(trace.verify()), *tables):
        place_table(sheet, table, fixed=True)
    return sheet
