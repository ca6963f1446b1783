"""The cross-check sheet: w and c beside the eigenvectors and the SVD, and the checks behind `status`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.core.rules import leading_sign
from nipals.core.tracing import Step
from nipals.display.document import numbered
from nipals.workbook import spectral, styles
from nipals.workbook.audit.component import Component
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length, sum_of_squares
from nipals.workbook.spectral import Triple

MOST_FOR_PRODUCT = 30  # the side of the larger product matrix, when it is still shown
NO_SVD = "The SVD does not apply: the ISLR recipe weights each column by its own slope."
INTRODUCTION = (
    "w and c should be the leading singular vectors of S = E′F, and so the top eigenvectors of SS′ = "
    "(F′E)′(F′E) and S′S = (E′F)′(E′F). For PCR, S is E′ and t takes the place of c. A singular vector is "
    "defined only up to its sign: the live vectors have the first entry on the right positive, and "
    "LAPACK's are turned to agree. The vectors of a zero singular value are arbitrary, and are left out. "
    "Grey italic figures are LAPACK's for the original data. They are fixed, and do not follow edits."
)


@dataclass(frozen=True)
class _Names:
    """What S and its two sides are called."""

    matrix: str
    right: str  # the letter of the right singular vector
    right_corner: str
    right_names: Sequence[str]


def _names(step: Step) -> _Names:
    if step.model.settings.method == "pcr":
        return _Names("E′", "t", "Row", step.model.row_names)
    return _Names("E′F", "c", "Response", step.model.y_names)


def driving_matrix(sheet: Sheet, step: Step, E: Expr, F: Expr) -> Expr:
    """Open a component's section with S. For PCR that is E′, which is on the other sheets already."""
    k, model = step.number, step.model
    sheet.heading(f"Component {k}")
    if model.settings.method == "pcr":
        return E.T
    return sheet.table(
        "Cross products E′F", E.T @ F, model.x_names, model.y_names, name=f"S_{k}", corner="Predictor"
    )


def decomposition(sheet: Sheet, part: Component, S: Expr, triples: Sequence[Triple]) -> tuple[Block, Any]:
    """The product matrices and the SVD. Returns the smaller product, and the error of a whole live SVD."""
    side, k, xs = _names(part.step), part.step.number, part.step.model.x_names
    products = [
        sheet.table(f"Product matrix for {title}", formula, names, names, name=f"M_{key}_{k}")
        for key, title, formula, names in (
            ("left", "w", S @ S.T, xs),
            ("right", side.right, S.T @ S, side.right_names),
        )
        if len(names) <= max(MOST_FOR_PRODUCT, min(S.shape))
    ]
    M = min(products, key=lambda product: product.shape)
    left, values, right = _lapack(S.value, part)
    lefts, sigmas, rights = ([spectral.masked(triple, part.noise)[i] for triple in triples] for i in range(3))
    eigenvalues = np.linalg.eigvalsh(M.value)[None, ::-1][:, : values.size]
    title = "Singular values", "Largest first. The first is the component's."
    sigma = _beside(sheet, *title, "", ["σ"], part.sigma, sigmas, values, f"svd_values_{k}")
    title = "Eigenvalues of both product matrices", "λ = σ²; any others are 0."
    squares = [sigma.col(j) ** 2 for j in range(len(sigmas))]
    _beside(sheet, *title, "", ["λ"], part.sigma**2, squares, eigenvalues, f"eigenvalues_{k}")
    title = f"w_{k} and the left singular vectors of {side.matrix}", "These are the eigenvectors of SS′."
    U = _beside(sheet, *title, "Predictor", xs, part.vectors.w, lefts, left, f"svd_left_{k}")
    title = (
        f"{side.right}_{k} and the right singular vectors of {side.matrix}",
        "These are the eigenvectors of S′S.",
    )
    other = getattr(part.vectors, side.right)
    V = _beside(sheet, *title, side.right_corner, side.right_names, other, rights, right, f"svd_right_{k}")
    return M, length(S - U * sigma @ V.T) / part.sigma if len(triples) == min(S.shape) else None


def _lapack(S: Array, part: Component) -> tuple[Array, Array, Array]:
    """The first singular triples, turned like the live ones, with blank vectors for a zero value."""
    left, values, right = np.linalg.svd(S, full_matrices=False)
    turn = leading_sign(right)
    turn[0] = np.copysign(1.0, left[:, 0] @ part.step.w)
    turn[1:][values[1:] <= part.noise.item] = np.nan
    count = spectral.MOST_FOR_FULL_SVD
    return (turn * left)[:, :count], values[None, :count], (turn * right.T)[:, :count]


def _beside(
    sheet: Sheet,
    title: str,
    legend: str,
    corner: str,
    rows: Sequence[str],
    ours: Expr,
    live: list[Expr],
    fixed: Array,
    name: str,
) -> Any:
    """One table: the component's own column, then the live SVD's, which are returned, then LAPACK's."""
    top, number = sheet.row + 3, styles.number_format(fixed)
    columns = ["NIPALS", *numbered(len(live), "SVD "), *numbered(fixed.shape[1], "LAPACK ")]
    sheet.frame(sheet.row, 1, title, legend, corner, rows, columns)
    sheet.put(top, 2, ours, styles.RESULT.but(number=number))
    sheet.put(top, 3 + len(live), fixed, styles.FIXED.but(number=number))
    return sheet.put(top, 3, [live], styles.Style(number), name) if live else None


def checks(
    sheet: Sheet,
    parts: Sequence[Component],
    S: Expr,
    proof: tuple[Triple, Block, Any] | None,
    first: tuple[Expr, Expr],
) -> Expr:
    """The table of checks of the last of `parts`. Returns whether all hold. `first` is E_0 and F_0."""
    part = parts[-1]
    k, (w, t, c, _) = part.step.number, part.vectors
    limit = sheet.scalar("Tolerance", 1e-10 + 20 * part.noise / part.sigma, f"tolerance_{k}", styles.ERROR)
    errors = _singular_errors(sheet, part, S, *proof, limit) if proof else {}
    E0, F0 = first
    errors["T′T = I"] = _orthonormal(t, [one.vectors.t for one in parts[:-1]])
    if proof:
        errors["W′W = I"] = _orthonormal(w, [one.vectors.w for one in parts[:-1]])
    errors["E_0 = TP′ + E: p is E_0′t"] = length(E0.T @ t - part.p) / length(E0)
    errors["F_0 = T diag(b) C′ + F: bc is F_0′t"] = length(F0.T @ t - part.b * c) / call(
        "MAX", length(F0), TINY
    )
    for table, before, taken, after, whole in (
        ("X", part.E, part.p, part.next_E, E0),
        ("Y", part.F, part.b, part.next_F, F0),
    ):
        gap = sum_of_squares(before) - sum_of_squares(taken) - sum_of_squares(after)
        errors[f"Sums of squares of {table} add up"] = call("ABS", gap) / call(
            "MAX", sum_of_squares(whole), TINY
        )
    return check_table(sheet, f"Checks of component {k}", errors, limit)


def check_table(sheet: Sheet, title: str, errors: dict[str, Expr], limit: Expr) -> Expr:
    """Relative errors, each with its verdict. Returns whether all are within `limit`."""
    top = sheet.row + 3
    sheet.frame(
        sheet.row,
        1,
        title,
        f"Each relative error must be at most {limit.legend}.",
        "Check",
        list(errors),
        ["Error", "Status"],
    )
    measured = sheet.put(top, 2, [[error] for error in errors.values()], styles.Style(styles.ERROR))
    verdicts = [
        [call("IF", call("IFERROR", measured.line(i) <= limit, 0), "OK", "FAILED")]
        for i in range(len(errors))
    ]
    sheet.verdicts.append(sheet.put(top, 3, verdicts, styles.Style(align="right")).cells)
    return call("MAX", measured) <= limit


def _orthonormal(v: Expr, earlier: Sequence[Expr]) -> Expr:
    """The largest entry of the last column of V′V − I. Only 100 earlier vectors fit in a formula."""
    return call(
        "MAX", call("ABS", sum_of_squares(v) - 1), *(call("ABS", other.T @ v) for other in earlier[-100:])
    )


def _singular_errors(
    sheet: Sheet, part: Component, S: Expr, leading: Triple, M: Block, rebuilt: Any, limit: Expr
) -> dict[str, Expr]:
    letter = _names(part.step).right
    w, v, sigma = part.vectors.w, getattr(part.vectors, letter), part.sigma
    size, index = M.shape[0], M.row_numbers()
    shifted = (1 + 10 * limit) * index.equals(index.T) - M / sigma**2
    legend = "(1 + 10·tolerance)·I − M ÷ σ², for the smaller product matrix M"
    shifted = sheet.table(
        "Proof that the eigenvalue is the largest",
        shifted,
        numbered(size),
        numbered(size),
        legend=legend,
        number=styles.DECIMALS,
    )
    corners = [shifted.part(slice(j), slice(j)) for j in range(1, size + 1)]
    determinants = [[call("MDETERM", corner) for corner in corners]]
    minors = sheet.table(
        "Leading minors",
        determinants,
        ["determinant"],
        numbered(size),
        legend="Of each top-left corner above. If all are positive, no eigenvalue of M exceeds σ².",
        number=styles.ERROR,
    )
    errors = {
        "w is an eigenvector of SS′": length(S @ (S.T @ w / sigma) / sigma - w),
        f"{letter} is an eigenvector of S′S": length(S.T @ (S @ v / sigma) / sigma - v),
        "Its eigenvalue is the largest": call("IF", call("MIN", minors).exceeds(), 0, 1 + limit),
        "σ is the first singular value": call("ABS", leading.value / sigma - 1),
        "w is the first left vector": call("MIN", length(w - leading.left), length(w + leading.left)),
        f"{letter} is the first right vector": call(
            "MIN", length(v - leading.right), length(v + leading.right)
        ),
    }
    return errors if rebuilt is None else errors | {"The SVD multiplies back to S": rebuilt}
