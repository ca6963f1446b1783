"""One fold's sheet: the scaling and the components of the other rows, and the predictions for its own.

The model is placed by the audit book's own functions, under a prefix such as `fold1_`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from nipals.base.arrays import TINY
from nipals.core.algebra import Known
from nipals.core.methods import REGRESSION
from nipals.core.quantities import QUANTITIES
from nipals.core.steps import Step
from nipals.core.trace import Trace
from nipals.display.document import numbered
from nipals.workbook import spectral, styles
from nipals.workbook.audit import proof, status
from nipals.workbook.audit.alternative import padded
from nipals.workbook.audit.component import Component, component_sheet, first_state, noise_of
from nipals.workbook.audit.size import Layout
from nipals.workbook.book import Block, Sheet
from nipals.workbook.checks import check_table
from nipals.workbook.formula import Expr, call, first_of, is_ok, length, lift
from nipals.workbook.standardised import basis_of, standardised_sheet
from nipals.workbook.validation.membership import Membership

LAYOUT = Layout(tables="guarded", passes=3)
_WRONG = "FAILED: a check of the predictions does not hold; see Cross-checks"


@dataclass(frozen=True)
class Shared:
    """What every fold uses."""

    membership: Membership
    switches: list[Block]  # for each component, 1 while it is tried
    unused: Block  # a diagonal matrix, with 1 for each that is not
    takes: Block  # components × models: 1 if the model with 0, 1, 2, … components has it
    counts: list[str]  # the labels of those models
    checks: Sheet
    squarings: Sheet | None


class Fold:
    """Fills `sheet` from the `trace` of the training rows, and adds to the cross-checks.

    `predicted` has a block of rows × models for each response, with 0 in training rows. `press` is models ×
    responses. `status` is the verdict on this fold and those `before` it.
    """

    def __init__(self, sheet: Sheet, index: int, trace: Trace, shared: Shared, before: Expr) -> None:
        self.sheet, self.index, self.model, self.shared = sheet, index, trace.model, shared
        self.parts: list[Component] = []
        with sheet.book.prefixed(f"fold{index + 1}_"):
            self._scaling()
            shared.checks.heading(sheet.title)
            so_far = status.of_preprocessing(shared.checks, self.sides, lift("OK"))
            first = known = first_state(self.model.method, self.sides)
            for step in trace.steps:
                so_far = self._component(step, known, first, so_far)
                known = self.parts[-1].after
            sheet.link(3, 6, "Go to their predictions", f"{sheet.prefix}A{sheet.row}")
            sheet.heading("The held-out rows")
            self.matrices = self._side_by_side()
            self.predicted = self._predictions()
            self.press = self._press()
            self.status = self._status(so_far, before)

    def _scaling(self) -> None:
        book, model, membership = self.sheet.book, self.model, self.shared.membership
        appendix, settings, self.held_rows = book.safeguards, model.settings, list(model.row_names)
        for labels in (model.row_names, self.held_rows):
            book.follow(labels, book.blocks["names_rows"])
        book.follow(model.x_names, book.blocks["names_X"].T)
        book.follow(model.y_names, book.blocks["names_Y"].T)
        appendix.heading(self.sheet.title)
        self.held = book.define("held", membership.held.col(self.index))
        frame = model.row_names, ["In the fit"]
        weights = appendix.table("Rows", 1 - self.held, *frame, name="in_fit", number=styles.INTEGER)
        book.show_only(model.row_names, weights)
        book.show_only(self.held_rows, self.held)
        basis = basis_of(appendix, weights, settings.ddof, [lift(settings.x_power), lift(settings.y_power)])
        which = "Fitted without the rows whose Fold is " & membership.label(self.index)
        self.sheet.put(3, 1, which, styles.LEGEND)
        scalings = model.x_scaling, model.y_scaling
        self.sides = standardised_sheet(self.sheet, model.data, scalings, basis, LAYOUT.tables)

    def _component(self, step: Step, known: Known, first: Known, so_far: Block) -> Block:
        sheet, checks, squarings = self.sheet, self.shared.checks, self.shared.squarings
        used, title = self.shared.switches[step.number - 1], f"{sheet.title}, component {step.number}"
        noise = noise_of(sheet.book, step, known, self.sides)
        sheet.heading(f"Component {step.number}", styles.TITLE)
        sheet.row += 1
        with checks.only_while(used):
            S = proof.driving_matrix(checks, step, known)
            go_on = partial(spectral.continued, squarings, S, title=title) if squarings else None
            part = component_sheet(sheet, step, known, noise, used, LAYOUT, go_on)
            self.parts.append(part)
            shown = _smaller_product(checks, S) if self.model.method.partner else None
            return status.of_component(checks, part, so_far, proof.checks(checks, part, S, shown, first))

    def _side_by_side(self) -> dict[str, Block]:
        sheet, model, ks = self.sheet, self.model, numbered(len(self.parts))
        known: dict[str, Block] = {}
        for letter in "wpcb":
            vectors, matrix = [[part.vectors[letter] for part in self.parts]], letter.upper()
            rows = [letter] if letter == "b" else QUANTITIES[letter].labels(model)[0]
            title, legend = f"{QUANTITIES[letter].title} {matrix}", f"Column k is {letter}_k."
            known[matrix] = sheet.table(title, vectors, rows, ks, name=f"model_{matrix}", legend=legend)
        padding = self.shared.unused * call("MAX", length(known["P"]), TINY)
        R, legend = padded(REGRESSION["R"]).value({**known, "padding": padding}), f"R = {REGRESSION['R']}"
        return known | {"R": sheet.table("Rotations R", R, model.x_names, ks, name="model_R", legend=legend)}

    def _predictions(self) -> list[Block]:
        sheet, (x, y), rows, m = self.sheet, self.sides, self.held_rows, len(self.model.y_names)
        legend = "(x − mean) ÷ scale, with the means and scales of the training rows."
        frame: tuple[Sequence[str], Sequence[str]] = rows, self.model.x_names
        z = sheet.table("Standardised X", x.every_row * self.held, *frame, name="held_z", legend=legend)
        frame = rows, numbered(len(self.parts))
        T = sheet.table("Scores", z @ self.matrices["R"], *frame, name="held_T", legend="z R")
        legend = "mean + scale · Σ t b c, over the first 0, 1, 2, … components."
        predicted = []
        for j in range(m):
            total = T * self._steps(j) @ self.shared.takes
            formula = (y.mean.col(j) + y.scale.col(j) * total) * self.held
            frame, name = (rows, self.shared.counts), f"predicted_{j + 1}"
            predicted.append(sheet.table("Predictions", formula, *frame, name=name, legend=legend))
            name_response(predicted[-1], j)
        return predicted

    def _steps(self, j: int) -> Expr:
        """What a unit of each score adds to response j."""
        return self.matrices["B"] * self.matrices["C"].line(j)

    def _press(self) -> Block:
        Y = self.sides[1].raw
        sums = [((Y.col(j) - predicted) ** 2).T @ self.held for j, predicted in enumerate(self.predicted)]
        frame, legend = (
            (self.shared.counts, self.model.y_names),
            "Σ (y − prediction)² over the held-out rows.",
        )
        return self.sheet.table("PRESS", [sums], *frame, name="press", corner="Components", legend=legend)

    def _status(self, so_far: Block, before: Expr) -> Block:
        checks, book = self.shared.checks, self.sheet.book
        limits = [book.named(f"tolerance_{part.step.number}") for part in self.parts]
        limit = checks.scalar("Tolerance", call("MAX", *limits), "tolerance", styles.ERROR)
        holds = check_table(checks, "Checks of the predictions", self._errors(), limit)
        cases = [
            (is_ok(so_far), so_far),
            status.scores_are_real(book.safeguards, self.sides),
            (holds, _WRONG),
        ]
        own = checks.verdict("This fold", first_of(cases, "OK: every check of this fold holds"), "status")
        where = own & ". This is without fold " & self.shared.membership.label(self.index)
        cases = [(is_ok(before), before), (is_ok(own), where)]
        return checks.verdict("So far", first_of(cases, "OK: every check so far holds"), "status_so_far")

    def _errors(self) -> dict[str, Expr]:
        (x, y), (W, P, R) = self.sides, (self.matrices[letter] for letter in "WPR")
        members, gaps = self.shared.membership.members(self.index), []
        for j, predicted in enumerate(self.predicted):
            slopes = R * self._steps(j) @ self.shared.takes
            again = (x.every_row @ slopes * y.scale.col(j) + y.mean.col(j)) * members
            gaps.append(length(predicted - again) / (length(again) + y.scale.col(j)))
        return {
            "Each row is held out or fitted, not both": length(x.basis.weights + members - 1),
            "R P′W = W": length(R @ (P.T @ W) - W),
            "The slopes give the same predictions": call("MAX", *gaps),
        }


def name_response(table: Block, j: int) -> None:
    """Put the name of response j, as the Data sheet has it, after the title of a table."""
    sheet = table.sheet
    sheet.put(table.row - 3, table.column + 2, sheet.book.blocks["names_Y"].col(j) & "", styles.HEADING)


def _smaller_product(sheet: Sheet, S: Expr) -> proof.Shown:
    """All that the proof by eigenvectors and minors needs."""
    side, product = ("right", S.T @ S) if S.shape[0] >= S.shape[1] else ("left", S @ S.T)
    labels = numbered(product.shape[0])
    return proof.Shown({side: sheet.table("The smaller product matrix", product, labels, labels)}, None)
