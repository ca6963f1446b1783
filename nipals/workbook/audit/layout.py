"""The audit book as a whole: its size, the order of its sheets, and its status line."""

from dataclasses import replace
from typing import Any

from nipals.core.arrays import TINY
from nipals.core.model import Model
from nipals.core.tracing import Trace, trace_data
from nipals.core.wording import count
from nipals.display.document import Document
from nipals.display.model import describe_model
from nipals.display.report import findings_table
from nipals.display.trace import convergence
from nipals.workbook import data_sheets, spectral, styles
from nipals.workbook.audit import model as model_sheets
from nipals.workbook.audit import proof
from nipals.workbook.audit.component import (
    MOST_PASSES,
    Component,
    component_sheet,
    needs_loop,
    rounding_level,
)
from nipals.workbook.audit.convention import convention_sheet
from nipals.workbook.audit.summary import reading_guide
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.formula import Expr, call, first_of, is_ok, length
from nipals.workbook.layouts import lay_out
from nipals.workbook.options import MOST_CELLS, Options, require_room
from nipals.workbook.tables import place_facts, place_table

_MOST_SVD_CELLS = 100_000
_TIE = "TIE: component {} is not unique, because the two largest singular values are equal or nearly so"


@lay_out.register
def _model_book(model: Model, options: Options) -> Book:
    """A model's book is the audit trail of the same data and settings."""
    _require_size(model, options)
    return audit_book(trace_data(model.data, model.settings, model.requested), options)


@lay_out.register
def audit_book(trace: Trace, options: Options) -> Book:
    model = trace.model
    _require_size(model, options)
    sides = (
        (model.x_scaling, model.data.X, model.settings.scale_x),
        (model.y_scaling, model.data.Y, model.settings.scale_y),
    )
    in_range = all(data_sheets.within_range(*side) for side in sides)
    obstacle = (
        "" if in_range else "the data's units are too large or too small for a spreadsheet's arithmetic"
    )
    obstacle = obstacle if options.residuals else "it leaves out the residuals"
    live = options.is_live(
        _cells(model, True) + model.n_components * spectral.cells_for(_shape(model)), obstacle
    )
    return _Audit(trace, Book(f"{model.settings.method_title} audit trail", live), options, in_range).book


def _shape(model: Model) -> tuple[int, int]:
    """Of the matrix that drives the inner loop."""
    n, p, m = model.data.shape
    return p, n if model.settings.method == "pcr" else m


def _cells(model: Model, residuals: bool) -> int:
    n, p, m = model.data.shape
    vectors, small = 2 * n + 2 * p + m, min(_shape(model))
    looped = m > 1 or model.settings.method == "pcr"
    workings = (
        n * (p + m)
        + MOST_PASSES * vectors * looped
        + p * m
        + 2 * small**2
        + 2 * min(small, 8) * sum(_shape(model))
    )
    return 2 * n * (p + 2 * m) + 2 * p * m + model.n_components * (3 * vectors + workings * residuals)


def _require_size(model: Model, options: Options) -> None:
    n, p, m = model.data.shape
    tallest = max(
        4 * n + 3 * p + 2 * m, model.n_components * (3 * sum(_shape(model)) + 100) * options.residuals
    )
    data_sheets.require_grid(model.data, tallest + 200)
    bare, cells = _cells(model, False), _cells(model, options.residuals)
    if bare <= MOST_CELLS:
        require_room(cells, "it would fit without the residual sheets (--no-residuals, or residuals=False)")
    require_room(
        cells, f"about {n * MOST_CELLS // bare:,} rows would fit without the residual sheets (--no-residuals)"
    )


class _Audit:
    """Lays the book out, in the order in which its formulas depend on each other."""

    def __init__(self, trace: Trace, book: Book, options: Options, in_range: bool) -> None:
        self.trace, self.book, self.model = trace, book, trace.model
        self.workings = options.residuals and in_range
        model, document = trace.model, describe_model(trace.model)
        summary = book.sheet("Summary", book.title)
        data_sheets.data_sheet(book, model.data)
        self.sides = data_sheets.standardised_sheet(
            book, model.data, model.settings, (model.x_scaling, model.y_scaling)
        )
        sheets = [book.sheet(f"Component {step.number}") for step in trace.steps]
        self.checks = book.sheet("Cross-checks") if self.workings else None
        model_sheet = book.sheet("Model")
        predict = book.sheet("Predict", "Predict new rows") if book.live else None
        self.squarings = Sheet(book, "Squarings", row=3)
        self.squarings.put(1, 1, "Squarings", styles.TITLE)
        spectral.squarings_sheet_intro(self.squarings)
        notes = ["Notes on the data as first given:", *document.notes] if document.notes else []
        place_facts(summary, document.facts[:-1], notes)
        self.settings = data_sheets.settings_table(summary, model.settings, model.n_components)
        parts, status = self._components(sheets, options.residuals)
        model_sheets.model_sheet(model_sheet, document, parts, *self.sides)
        if predict:
            model_sheets.prediction_sheet(predict, model)
        if parts:
            model_sheets.explained_table(summary, document, parts, *self.sides)
            model_sheets.diagnostics_sheet(book.sheet("Diagnostics"), document, parts[-1], *self.sides)
        if options.convention and parts:
            convention_sheet(book, trace, parts, options.convention)
        status = summary.status(2, self._overall(parts, status) if book.live else self._verdict(), "status")
        for sheet in book.sheets[1:]:
            if sheet not in sheets or not book.live:
                sheet.status(2, status)
        self._charts_and_findings(document)
        if book.live and parts and model.settings.method != "islr":
            book.sheets.append(self.squarings)
        reading_guide(summary)

    def _components(self, sheets: list[Sheet], residuals: bool) -> tuple[list[Component], Any]:
        """Each component's sheet and its section of the cross-checks; and the status after the last."""
        checks, live = self.checks, self.book.live
        E: Expr = self.sides[0].values
        F: Expr = self.sides[1].values
        status = self._data_status(checks) if checks else None
        parts: list[Component] = []
        for step, sheet in zip(self.trace.steps, sheets, strict=True):
            k, has_svd = step.number, self.model.settings.method != "islr"
            S = proof.driving_matrix(checks, step, E, F) if checks else None
            triples = self._triples(S, k) if S and live and has_svd else []
            leading = triples[0] if triples and needs_loop(step) else None
            part = component_sheet(sheet, step, E, F, self.sides, leading, self.workings, residuals)
            parts.append(part)
            E, F = part.next_E, part.next_F
            if checks is None or S is None:
                continue
            if not has_svd:
                checks.paragraph(
                    "The SVD does not apply: the ISLR recipe weights each column by its own slope.",
                    styles.LEGEND,
                    gap=1,
                )
            shown = proof.decomposition(checks, part, S, triples) if has_svd else None
            if status is not None:
                first = (self.sides[0].values, self.sides[1].values)
                holds = proof.checks(checks, parts, S, (triples[0], *shown) if shown else None, first)
                status = sheet.status(2, self._component_status(part, status, triples, holds), f"status_{k}")
        return parts, status

    def _triples(self, S: Expr, k: int) -> list[spectral.Triple]:
        title, small = f"Component {k}", min(S.shape)
        first = spectral.leading_triple(self.squarings, S, f"{title}: singular triple 1")
        cells = self.model.n_components * spectral.cells_for(_shape(self.model), small)
        whole = small <= spectral.MOST_FOR_FULL_SVD and cells <= _MOST_SVD_CELLS
        return spectral.remaining_triples(self.squarings, S, first, title) if whole else [first]

    def _data_status(self, sheet: Sheet) -> Block | None:
        sheet.paragraph(proof.INTRODUCTION, styles.LEGEND, gap=1)
        sheet.frozen = (2, 1)
        if not self.book.live:
            return None
        untouched = call("AND", *(cell.equals(cell.item) for cell in self.settings[:4]))
        cases = [
            *data_sheets.data_conditions(*self.sides),
            (
                untouched,
                "SETTINGS: a setting was edited, which formulas cannot follow; give this file to nipals "
                "trace",
            ),
        ]
        status = _wide_status(sheet, "The data", first_of(cases, "OK: every cell is a number"), "status_data")
        _wide_status(sheet, "LAPACK's figures", data_sheets.staleness(*self.sides), "status_fixed")
        sheet.row += 1
        return status

    def _component_status(
        self, part: Component, before: Expr, triples: list[spectral.Triple], holds: Expr
    ) -> Expr:
        k = part.step.number
        cases: list[tuple[Expr, Any]] = [
            (is_ok(before), before),
            (
                part.sigma.exceeds(part.noise),
                f"EXHAUSTED: the data have no component {k} (X or Y is used up), so the model in this book "
                "is not valid",
            ),
        ]
        if triples:
            cases.append(
                (
                    triples[0].alone,
                    _TIE.format(k),
                )
            )
        cases.append((holds, f"FAILED: a check of component {k} does not hold; see Cross-checks"))
        return first_of(cases, f"OK: every check of component {k} holds")

    def _overall(self, parts: list[Component], status: Expr) -> Expr:
        assert self.checks is not None
        x, y = self.sides
        pcr = self.model.settings.method == "pcr"
        E, F = (parts[-1].next_E, parts[-1].next_F) if parts else (x.values, y.values)
        self.checks.heading("The whole model")
        cases: list[tuple[Expr, Any]] = [(is_ok(status), status)]
        verdict: Any = f"OK: every check holds for the model with {count(len(parts), 'component')}"
        if parts:
            limits = [self.book.blocks[f"tolerance_{part.step.number}"] for part in parts[-200:]]
            limit = self.checks.table(
                "Tolerance",
                call("MAX", *limits),
                ["tolerance"],
                ["Value"],
                name="tolerance",
                number=styles.ERROR,
            )
            holds = proof.check_table(
                self.checks,
                "Checks of the model",
                model_sheets.model_errors(self.book, parts[-1], x, y),
                limit,
            )
            cases.append((holds, "FAILED: a check of the whole model does not hold; see Cross-checks"))
        if self.model.stop_reason:
            left = length(E if pcr else E.T @ F) / call("MAX", rounding_level(E, F, self.sides, pcr), TINY)
            left = self.checks.table(
                "What is left to extract",
                left,
                ["times rounding error"],
                ["Value"],
                legend="Extraction stopped early. Well above 1, the edited data hold another component.",
            )
            more = "the edited data hold another component; give this file to nipals trace for it"
            cases.append(
                (
                    left <= 10 * min(_shape(self.model)) ** 0.5,
                    f"{verdict}, but {more}" if parts else f"MORE: {more}",
                )
            )
        return first_of(cases, verdict)

    def _verdict(self) -> str:
        """The status of a book of values."""
        report = self.trace.verify()
        if failure := report.first_failure:
            return f"FAILED: {failure.name}: {failure.message}"
        if self.model.not_unique:
            return _TIE.format(self.model.not_unique[0])
        return f"{report.summary}. This book holds values only, and does not follow edits."

    def _charts_and_findings(self, document: Document) -> None:
        tables, charts = convergence(self.trace)
        charts = [*document.charts, *(replace(c, title=f"{c.title} (original data)") for c in charts)]
        if charts:
            sheet = self.book.sheet("Charts")
            sheet.status(2, self.book.blocks["status"])
            place_charts(sheet, charts)
        sheet = self.book.sheet("Verified", "Checks of the original data against LAPACK (fixed)")
        if self.book.live:
            sheet.status(2, self.book.blocks["status_fixed"])
        for table in (findings_table(self.trace.verify()), *tables):
            place_table(sheet, table, fixed=True)


def _wide_status(sheet: Sheet, title: str, formula: Expr, name: str) -> Block:
    """A status whose formula is an array formula, which a merged cell may not hold."""
    sheet.put(sheet.row, 1, title, styles.LABEL)
    block = sheet.put(sheet.row, 2, formula, styles.STATUS, name)
    sheet.row += 1
    return block
