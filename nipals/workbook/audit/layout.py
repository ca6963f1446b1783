"""The audit book as a whole: its sheets, in the order in which their formulas depend on each other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from nipals.base.errors import InputError
from nipals.core.model import Model
from nipals.core.trace import Trace, trace_data
from nipals.display.document import Document
from nipals.display.views.model import describe_model
from nipals.display.views.report import findings_table
from nipals.display.views.trace import convergence, describe_trace
from nipals.workbook import jacobi, spectral, styles
from nipals.workbook.audit import model as model_sheets
from nipals.workbook.audit import proof, size, status
from nipals.workbook.audit.component import Component, component_sheet, first_state
from nipals.workbook.audit.convention import convention_sheet
from nipals.workbook.audit.passes import needs_loop
from nipals.workbook.audit.summary import reading_guide
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.data_sheets import data_sheet, origin_facts, settings_table
from nipals.workbook.guards import Guards
from nipals.workbook.layouts import lay_out
from nipals.workbook.live_charts import chart_data
from nipals.workbook.options import Options
from nipals.workbook.standardised import Sides, data_status, standardised_sheet
from nipals.workbook.tables import place_facts, place_table, values_book, with_live_names


@lay_out.register
def _model_book(model: Model, options: Options) -> Book:
    """A model's book is the audit trail of the same data and settings."""
    size.require_size(model, options)
    trace = trace_data(model.data, model.settings, model.requested)
    return audit_book(replace(trace, model=replace(trace.model, remarks=model.remarks)), options)


@lay_out.register
def audit_book(trace: Trace, options: Options) -> Book:
    model = trace.model
    if obstacle := size.without_formulas(model):
        options.is_live(0, obstacle)
        if options.convention:
            raise InputError(f"the workbook cannot show a convention: {obstacle}")
        return values_book(describe_trace(trace), trace.model, model.n_components)
    size.require_size(model, options)
    book = Book(f"{model.settings.method_title} audit trail", size.is_live(model, options))
    document = describe_model(model)
    summary = book.sheet("Summary", book.title)
    data_sheet(book, model.data)
    settings = _open_summary(summary, model, document)
    guards = Guards(book) if book.live else None
    sides = standardised_sheet(book, model.data, model.settings, (model.x_scaling, model.y_scaling))
    steps = _Steps(trace, book, sides, options.residuals)
    data = data_status(steps.checks, sides, settings, "trace") if guards else None
    so_far = steps.place(data and status.of_preprocessing(steps.checks, sides, data))
    _model_sheets(trace, document, summary, steps.parts, sides, options, guards)
    verified = _charts_and_findings(book, trace, document)
    book.sheets += steps.workings
    if guards and data and so_far:
        checks = status.of_model(steps.checks, model, steps.parts, sides, so_far)
        for sheet in (summary, verified):
            sheet.status(3, guards.freshness)
        guards.finish(data, checks)
    else:
        line = summary.status(2, status.of_values(trace), "status")
        for sheet in book.sheets[1:]:
            sheet.status(2, line)
    reading_guide(summary, model.method)
    return book


def _open_summary(sheet: Sheet, model: Model, document: Document) -> list[Block]:
    """The facts and the settings. Returns the cells of the settings that the formulas depend on."""
    sheet.row = 5
    facts = [fact for fact in document.facts if fact[0] != "Components"]
    place_facts(sheet, with_live_names(sheet.book, model.data, facts))
    origin_facts(sheet, model.data)
    if document.notes:
        sheet.row -= 1
        place_facts(sheet, [], ["Notes on the data as first given:", *document.notes])
    return settings_table(sheet, model.settings, model.n_components)[:4]


class _Steps:
    """The components' sheets, with their sections of the cross-checks and of the `workings`."""

    def __init__(self, trace: Trace, book: Book, sides: Sides, residuals: bool) -> None:
        self.trace, self.sides, self.residuals = trace, sides, residuals
        self.has_workings = residuals and size.in_range(trace.model)
        self.has_svd = trace.model.method.partner is not None
        self.parts: list[Component] = []
        self.sheets = [book.sheet(f"Component {step.number}") for step in trace.steps]
        self.checks = book.sheet("Cross-checks") if self.has_workings else Sheet(book, "Cross-checks")
        self.checks.paragraph(proof.introduction(trace.model), styles.LEGEND, gap=1)
        self.checks.frozen = (2, 1)
        self.workings: list[Sheet] = []  # they join the book after the results
        self.squarings: Sheet | None = None
        self.rotations: jacobi.Rotations | None = None
        if book.live and any(map(needs_loop, trace.steps)):
            self.squarings = book.appendix("Squarings")
            spectral.squarings_sheet_intro(self.squarings)
            self.workings.append(self.squarings)
        if book.live and trace.steps and self.has_svd and size.has_live_svd(trace.model):
            self.rotations = jacobi.Rotations(book.appendix("Rotations"), min(size.driver_shape(trace.model)))
            self.workings.append(self.rotations.sheet)

    def place(self, so_far: Block | None) -> Block | None:
        """Fill the sheets. In a live book, take the status so far and return the last component's."""
        known = first = first_state(self.trace.model.method, self.sides)
        for step, sheet in zip(self.trace.steps, self.sheets, strict=True):
            title = f"Component {step.number}"
            S = proof.driving_matrix(self.checks, step, known) if self.has_workings else None
            go_on = (
                partial(spectral.continued, self.squarings, S, title=title) if self.squarings and S else None
            )
            part = component_sheet(sheet, step, known, self.sides, go_on, self.has_workings, self.residuals)
            self.parts.append(part)
            known = part.after
            shown = None
            if not self.has_svd:
                self.checks.paragraph(proof.NO_SVD, styles.LEGEND, gap=1)
            elif S:
                svd = self.rotations.svd(S, title) if self.rotations else None
                shown = proof.decomposition(self.checks, part, S, svd)
            if S and so_far:
                holds = proof.checks(self.checks, part, S, shown, first)
                so_far = status.of_component(self.checks, part, so_far, holds)
        return so_far


def _model_sheets(
    trace: Trace,
    document: Document,
    summary: Sheet,
    parts: Sequence[Component],
    sides: Sides,
    options: Options,
    guards: Guards | None,
) -> None:
    book = summary.book
    model_sheets.model_sheet(book.sheet("Model"), trace.model, document, parts, sides)
    if guards and trace.model.method.predicts:
        sheet = book.sheet("Predict", "Predict new rows")
        model_sheets.prediction_sheet(sheet, trace.model, guards.same_names["names_X"])
    if parts:
        model_sheets.explained_table(summary, document, parts, sides)
        model_sheets.diagnostics_sheet(book.sheet("Diagnostics"), document, parts, sides)
    if parts and options.convention:
        convention_sheet(book, trace, parts, options.convention)


def _charts_and_findings(book: Book, trace: Trace, document: Document) -> Sheet:
    """The charts, and the sheet of fixed findings, which is returned."""
    tables, loops = convergence(trace)
    if document.charts:
        sheet, loops = book.sheet("Charts"), [replace(c, title=f"{c.title} (original data)") for c in loops]
        place_charts(sheet, [*chart_data(book, trace.model, document), *loops])
    sheet = book.sheet("Verified", "Checks of the original data against LAPACK (fixed)")
    sheet.row = 5
    for table in (findings_table(trace.verify()), *tables):
        place_table(sheet, table, fixed=True)
    return sheet
