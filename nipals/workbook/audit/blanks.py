"""The checks of a book that skips cells. They are written by hand, and use none of the method's equations."""

from collections.abc import Mapping

from nipals.base.arrays import TINY
from nipals.checks.identities import CLAIMS
from nipals.core.algebra import Known
from nipals.workbook.audit.compact import Deflated
from nipals.workbook.audit.component import Component
from nipals.workbook.audit.stages import book_method
from nipals.workbook.book import Block
from nipals.workbook.formula import Expr, call, length, sum_of_squares
from nipals.workbook.standardised import MASKS, Sides

NO_SVD = (
    "The SVD property does not apply: with missing cells w is no singular vector, W and T are not "
    "orthonormal, and T is not E_0 R. Below are the identities that do hold. Every sum runs over the cells "
    "present: those with 1 in mask_X and mask_Y, which the equations call M and N."
)


def _slopes(table: Expr, mask: Expr, vector: Expr) -> Expr:
    """Of each row on `vector`. A row has none if its cells meet only rounding error in that."""
    squares = mask @ (vector * vector)
    return (table @ vector).over(squares, squares.exceeds(1e-24 * call("MAX", squares)))


def component_errors(part: Component, first: Known) -> dict[str, Expr]:
    """`first` has E_0 and F_0."""
    model, known = part.step.model, {**part.before, **part.vectors}
    method, E, M, w, t = book_method(model), *(known[letter] for letter in "EMwt")
    fed, wholes = known[method.fed], {r: call("MAX", length(first[r]), TINY**0.5) for r in method.residuals}
    weights = _slopes(E.T, M.T, fed).unit()
    apart = length(weights - w)
    if not method.has_loop(len(model.y_names)):  # t may run against y, and then the sign rule turns w
        apart = call("MIN", apart, length(weights + w))
    errors = {
        f"w is each column's slope on {method.fed}": apart,
        "t is each row's slope on w": length(_slopes(E, M, w).unit() - t),
    }
    if method.has_y:
        slopes = _slopes(known["F"], known["N"], known["c"])
        errors["u is each row's slope on c"] = length(slopes - known["u"]) / wholes["F"]
        errors["c has length 1"] = call("ABS", length(known["c"]) - 1)
    for deflation in CLAIMS[model.settings.method].deflations:
        letter = deflation.residual
        before, after = part.before[letter], part.after[letter]
        errors[f"{letter}′t = 0 after deflation"] = length(after.T @ t) / wholes[letter]
        taken = t**2 @ (deflation.loading.value(part.vectors) ** 2).T * known[MASKS[letter]]
        gap = length(before) ** 2 - call("SUM", taken) - length(after) ** 2
        errors[f"Sums of squares of {deflation.table} add up"] = call("ABS", gap) / wholes[letter] ** 2
    return errors


def model_errors(blocks: Mapping[str, Block], last: Component, sides: Sides) -> dict[str, Expr]:
    """Those of the components together, without the regression."""
    x, (W, T, P, R) = sides[0], (blocks[f"model_{letter}"] for letter in "WTPR")
    errors = {"R P′W = W": length(R @ (P.T @ W) - W) / (1 + 1e-5 * length(R) * length(P))}
    if not isinstance(last.after["E"], Deflated):  # which is that by definition
        rest = x.values - T @ P.T * x.in_fit - last.after["E"]
        errors["E_0 = TP′ + E"] = length(rest) / length(x.values)
    return errors


def are_independent(W: Block, unused: Block) -> Expr:
    """Blanks can make weights that are a mixture of the earlier ones, and then there is no R."""
    return (call("MDETERM", W.T @ W + unused) if W.shape[1] > 1 else sum_of_squares(W) + unused).exceeds(
        1e-14
    )
