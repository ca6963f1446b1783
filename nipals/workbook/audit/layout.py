"""The audit book as a whole. Its sheets are filled as their formulas need, and then put in reading order."""

from dataclasses import replace
from functools import partial

from nipals.core.algebra import Known
from nipals.core.model import Model
from nipals.core.steps import Step
from nipals.core.trace import Trace, trace_data
from nipals.display.document import NO_CHART, Document
from nipals.display.views.model import describe_model
from nipals.display.views.model_page import with_every_chart, with_influence
from nipals.display.views.report import findings_table
from nipals.display.views.trace import convergence
from nipals.workbook import jacobi, spectral, styles
from nipals.workbook.audit import blanks, long_loop, opls, proof, size, status, summary
from nipals.workbook.audit import model as model_sheets
from nipals.workbook.audit.compact import Deflations
from nipals.workbook.audit.component import Component, component_sheet, first_state, noise_of
from nipals.workbook.audit.convention import convention_sheet
from nipals.workbook.audit.extension import Extension
from nipals.workbook.audit.passes import Continuation, needs_loop
from nipals.workbook.audit.predict import explain_new_row, prediction_sheet
from nipals.workbook.audit.size import Layout
from nipals.workbook.audit.stages import book_method, is_orthogonal
from nipals.workbook.audit.steering import Steering, choices
from nipals.workbook.audit.unusual import unusual_sheet
from nipals.workbook.audit.verdict import Findings, place_verdict
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.data_sheets import data_sheet, settings_table
from nipals.workbook.data_status import data_status
from nipals.workbook.entries import Entries, with_use
from nipals.workbook.formula import Expr
from nipals.workbook.guards import Guards
from nipals.workbook.layouts import lay_out
from nipals.workbook.live_charts import chart_data
from nipals.workbook.options import Options
from nipals.workbook.records import place_records
from nipals.workbook.standardised import Sides, standardised_sheet
from nipals.workbook.tables import place_table

_STEERED = 3  # of the settings: they follow the method


@lay_out.register
def _model_book(model: Model, options: Options) -> Book:
    """A model's book is the audit trail of the same data and settings."""
    size.require_size(model, options)
    trace = trace_data(model.data, model.settings, model.requested, model.chosen_by)
    retraced = replace(trace.model, remarks=model.remarks, partition=model.partition)
    judged = model if model.n_components == retraced.n_components else retraced  # its refits are then shared
    return _book(replace(trace, model=retraced), judged, options)


@lay_out.register
def _trace_book(trace: Trace, options: Options) -> Book:
    return _book(trace, trace.model, options)


def _book(trace: Trace, judged: Model, options: Options) -> Book:
    model = trace.model
    layout = size.layout_for(model, options)
    is_compact = layout.live and not layout.residuals
    book = Book(f"{model.settings.method_title} audit trail", layout.live, is_compact=is_compact)
    entries, findings = (
        with_use(model.data, options.spare_rows, model.partition),
        Findings(judged, options.records),
    )
    return audit_book(book, trace, entries, layout, options.convention, findings)


def audit_book(
    book: Book,
    trace: Trace,
    entries: Entries,
    layout: Layout,
    convention: str | None = None,
    findings: Findings | None = None,
    extension: Extension | None = None,
) -> Book:
    """A book without `findings` has no figure from held-out rows."""
    model, document = trace.model, describe_model(trace.model)
    front = book.sheet("Summary", book.title)
    data_sheet(book, model.data, summary.how_to_edit(book, entries), entries=entries)
    front.row = 5
    lists = choices(model, book.is_template) if book.live else {}
    count = lists["setting_components"][0] if book.is_template else model.n_components
    chosen_by = None if book.is_template else model.chosen_by
    summary.first_steps(front, entries)
    if extension:
        extension.lead(front)
    elif findings:
        place_verdict(front, findings)
    method, *steered = settings_table(front, model.settings, count, chosen_by, lists)[: 1 + _STEERED]
    steering = Steering(book, model)
    summary.facts(front, model, document, steering)

    sheet, scalings = book.sheet("Standardised", "Centring and scaling"), (model.x_scaling, model.y_scaling)
    sides = standardised_sheet(sheet, model.data, scalings, steering.basis, layout.tables)
    steps = _Steps(trace, sides, steering, layout)
    recorded = [method, *filter(None, map(book.blocks.get, ("setting_preprocess", "setting_missing")))]
    data = (
        data_status(steps.checks, sides, recorded, "trace", *entries.cases(book), *steering.cases())
        if book.live
        else None
    )
    so_far = steps.place(data and status.of_preprocessing(steps.checks, sides, data, steering.prepared))
    guards = Guards(book, steered) if book.live else None

    model_sheets.place_all(front, model, document, steps.parts, sides, steering)
    if steps.parts:
        unusual_sheet(book.sheet("Unusual rows"), model, sides[0])
    judged = None
    if layout.live_predictions and model.method.predicts:
        same_names = guards.same_names.get("names_X") if guards else None
        sheet = book.sheet("Predict", "Predict new rows")
        judged = prediction_sheet(sheet, model, sides, same_names, findings)
    if steps.parts and convention:
        convention_sheet(book, trace, steps.parts, convention)
    fixed = extension.place(book, sides, steering) if extension else []
    if judged:
        explain_new_row(model, judged)
    if extension:
        document = extension.document
    else:
        document = with_every_chart(findings.model, document) if findings else with_influence(model, document)
    _charts(book, trace, document)
    dated = [front, *fixed, *_verified(book, trace)]
    dated += place_records(book, findings.records) if findings else ()
    book.sheets += steps.workings
    if guards and data and so_far:
        so_far = extension.status(steps.checks, so_far) if extension else so_far
        checks = status.of_model(steps.checks, model, steps.parts, sides, so_far)
        for sheet in dated if guards.freshness else ():
            sheet.status(3, guards.freshness)
        guards.finish(data, checks)
    else:
        status.finish_values(book, trace)
    summary.put_in_order(book, model)
    summary.reading_guide(front, book_method(model))
    return book


class _Steps:
    """The components' sheets, with their sections of the cross-checks and of the `workings`."""

    def __init__(self, trace: Trace, sides: Sides, steering: Steering, layout: Layout) -> None:
        book, model, rows = steering.book, trace.model, steering.use.shape[0]
        self.trace, self.sides, self.steering, self.layout = trace, sides, steering, layout
        self.has_svd = book_method(model).partner is not None
        self.parts: list[Component] = []
        self.sheets = [book.sheet(f"Component {step.number}") for step in trace.steps]
        self.checks = book.sheet("Cross-checks") if layout.workings else Sheet(book, "Cross-checks")
        introduction = blanks.NO_SVD if model.settings.skips_blanks else proof.introduction(model, book)
        self.checks.paragraph(introduction, styles.LEGEND, gap=1)
        self.checks.frozen = (2, 1)
        self.workings: list[Sheet] = []  # they join the book after the results
        self.squarings: Sheet | None = None
        self.rotations: jacobi.Rotations | None = None
        self.deflations: Deflations | None = None
        if book.live and not layout.residuals:
            self.deflations = Deflations(self._working("Deflations"))
        self.passes: Sheet | None = None
        if layout.more_passes and book.live:
            self.passes = self._working("Passes")
            self.passes.paragraph(long_loop.INTRODUCTION, styles.LEGEND, gap=1)
        elif book.live and any(map(needs_loop, trace.steps)):
            self.squarings = self._working("Squarings")
            spectral.squarings_sheet_intro(self.squarings)
        if book.live and trace.steps and self.has_svd and size.has_live_svd(model, rows):
            self.rotations = jacobi.Rotations(self._working("Rotations"), min(size.driver_shape(model, rows)))

    def place(self, so_far: Block | None) -> Block | None:
        """Fill the sheets. In a live book, take the status so far and return the last component's."""
        known = first = first_state(self.trace.model.method, self.sides)
        for step, sheet in zip(self.trace.steps, self.sheets, strict=True):
            so_far = self._component(step, sheet, known, first, so_far)
            known = self.parts[-1].after
        return so_far

    def _component(
        self, step: Step, sheet: Sheet, known: Known, first: Known, so_far: Block | None
    ) -> Block | None:
        title, checks, holds = f"Component {step.number}", self.checks, None
        noise = noise_of(sheet.book, step, known, self.sides)
        used = self.steering.switch(status.is_left(step.model, known, noise))
        with checks.only_while(used):
            S = None
            if step.model.settings.skips_blanks or is_orthogonal(step):
                checks.heading(title)
            elif self.layout.workings:
                S = proof.driving_matrix(checks, step, known)
            go_on = self._continuation(step, known, S)
            part = component_sheet(sheet, step, known, noise, used, self.layout, go_on, self.deflations)
            self.parts.append(part)
            shown = None
            if is_orthogonal(step):
                checks.paragraph(opls.NO_SVD, styles.LEGEND, gap=1)
            elif S and not self.has_svd:
                checks.paragraph(proof.NO_SVD, styles.LEGEND, gap=1)
            elif S:
                svd = self.rotations.svd(S, title) if self.rotations else None
                shown = proof.decomposition(checks, part, S, svd)
            if so_far:
                holds = proof.checks(checks, part, S, shown, first)
                so_far = status.of_component(checks, part, so_far, holds)
        return so_far

    def _continuation(self, step: Step, known: Known, S: Expr | None) -> Continuation | None:
        if self.passes:
            count = self.layout.more_passes[step.number - 1]
            return partial(long_loop.continued, self.passes, step, known, count)
        title = f"Component {step.number}"
        return partial(spectral.continued, self.squarings, S, title=title) if self.squarings and S else None

    def _working(self, title: str) -> Sheet:
        self.workings.append(self.steering.book.appendix(title))
        return self.workings[-1]


def _charts(book: Book, trace: Trace, document: Document) -> None:
    if not document.charts:
        return
    sheet, loops = book.sheet("Charts"), [] if book.is_template else convergence(trace)[1]
    for note in (note for note in document.notes if note.startswith(NO_CHART)):
        sheet.paragraph(note, styles.LEGEND, gap=1)
    loops = [replace(chart, title=f"{chart.title} (original data)") for chart in loops]
    place_charts(sheet, [*chart_data(book, trace.model, document), *loops])


def _verified(book: Book, trace: Trace) -> list[Sheet]:
    """The sheet of fixed checks. A template has nothing fixed."""
    if book.is_template:
        return []
    sheet = book.sheet("Verified", "Checks of the original data against LAPACK (fixed)")
    sheet.row = 5
    for table in (findings_table(trace.verify()), *convergence(trace)[0]):
        place_table(sheet, table, fixed=True)
    return [sheet]
