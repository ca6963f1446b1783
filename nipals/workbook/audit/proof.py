"""The cross-check sheet: w and c beside the eigenvectors and the SVD, and the checks behind `status`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.identities import CLAIMS, VARIANCE, unaccounted
from nipals.core.algebra import Known
from nipals.core.model import Model
from nipals.core.quantities import QUANTITIES
from nipals.core.rules import leading_sign
from nipals.core.steps import Step
from nipals.display.document import numbered
from nipals.display.views.model import corner_of
from nipals.workbook import jacobi, styles
from nipals.workbook.audit import blanks, opls
from nipals.workbook.audit.component import Component
from nipals.workbook.audit.stages import is_orthogonal
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import check_table, none_larger
from nipals.workbook.formula import Expr, call, length

MOST_FOR_PRODUCT = 30  # the side of the larger product matrix, when it is still shown
NO_SVD = "The SVD does not apply: the ISLR recipe weights each column by its own slope."
STAND_IN = (
    "S is too large for a live SVD. Two live proofs stand in, and use nothing of the inner loop: its vectors "
    "are eigenvectors of SS′ and S′S, and by the leading minors below no eigenvalue is larger than theirs."
)
_SHOWN = max(jacobi.SWEEPS)  # of LAPACK's singular triples
_CLOSE = 1e-4  # a vector is sensitive to rounding in proportion as its relative gap falls below this


def introduction(model: Model, book: Book) -> str:
    proof = CLAIMS[model.settings.method].proof
    fixed = (
        " Grey italic figures are LAPACK's for the original data, turned to agree. They are fixed, and keep "
        "their own labels."
    )
    return (
        f"w and {proof.partner} should be the leading singular vectors of S = {_matrix_name(model)}, "
        "and so the top eigenvectors of SS′ and S′S. A singular vector is "
        "defined only up to its sign: the live vectors have the first entry on the right positive. "
        "The vectors of a zero singular value are arbitrary, and are left out. "
        "Any columns SVD are live, by the Jacobi rotations on the sheet Rotations."
    ) + fixed * _shows_lapack(book)


def _shows_lapack(book: Book) -> bool:
    """A template has no original data, and a compact book leaves the comparison to the sheet Verified."""
    return not (book.is_template or book.is_compact)


def _matrix_name(model: Model) -> str:
    proof = CLAIMS[model.settings.method].proof
    return f"{proof.name}′" if proof is VARIANCE else proof.name


@dataclass(frozen=True)
class _Names:
    """What S and its two sides are called."""

    matrix: str
    right: str  # the letter of the right singular vector
    right_corner: str
    right_names: Sequence[str]


def _names(step: Step) -> _Names:
    model = step.model
    partner = CLAIMS[model.settings.method].proof.partner
    return _Names(
        _matrix_name(model), partner, corner_of(model, partner), QUANTITIES[partner].labels(model)[0]
    )


def driving_matrix(sheet: Sheet, step: Step, before: Known) -> Expr:
    """Open a component's section with S, unless that is only E′, which is on the other sheets already."""
    k, model, proof = step.number, step.model, CLAIMS[step.model.settings.method].proof
    sheet.heading(f"Component {k}")
    S: Expr = proof.matrix(before["E"], before.get("F"), before["V"] if proof.needs_basis else None)
    if proof is VARIANCE:
        return S
    return sheet.table(
        f"Cross products {proof.name}", S, model.x_names, model.y_names, name=f"S_{k}", corner="Predictor"
    )


@dataclass(frozen=True)
class Shown:
    """The product matrices on show, by side ("left" is SS′), and the live SVD if there is one."""

    products: dict[str, Block]
    svd: tuple[Block, Block, Block] | None  # the left vectors, the values and the right vectors


def decomposition(sheet: Sheet, part: Component, S: Expr, svd: jacobi.Decomposition | None) -> Shown:
    """The product matrices, and the component beside the live SVD and LAPACK's."""
    side, k, xs = _names(part.step), part.step.number, part.step.model.x_names
    products = {
        key: sheet.table(f"Product matrix for {title}", formula, names, names, name=f"M_{key}_{k}")
        for key, title, formula, names in (
            ("left", "w", S @ S.T, xs),
            ("right", side.right, S.T @ S, side.right_names),
        )
        if formula.shape[0] <= max(MOST_FOR_PRODUCT, min(S.shape))
    }
    if sheet.book.live and not svd:
        sheet.paragraph(STAND_IN, styles.LEGEND, gap=1)
    left, values, right = _lapack(S.value, part, sheet.book.named("in_fit"))
    eigenvalues = np.linalg.eigvalsh(_smaller(products).value)[None, ::-1][:, : values.shape[1]]
    title = "Singular values", "Largest first. The first is the component's."
    live = svd.values * svd.values.exceeds(part.noise) if svd else None
    sigma = _beside(sheet, *title, "", ["σ"], part.sigma, live, values, f"svd_values_{k}")
    title = "Eigenvalues of both product matrices", "λ = σ²; any others are 0."
    _beside(sheet, *title, "", ["λ"], part.sigma**2, sigma and sigma**2, eigenvalues, f"eigenvalues_{k}")
    lefts, rights = (
        (vectors * call("SIGN", sigma) for vectors in (svd.left, svd.right)) if svd else (None, None)
    )
    title = f"w_{k} and the left singular vectors of {side.matrix}", "These are the eigenvectors of SS′."
    U = _beside(
        sheet, *title, corner_of(part.step.model, "w"), xs, part.vectors["w"], lefts, left, f"svd_left_{k}"
    )
    title = (
        f"{side.right}_{k} and the right singular vectors of {side.matrix}",
        "These are the eigenvectors of S′S.",
    )
    other = part.vectors[side.right]
    V = _beside(sheet, *title, side.right_corner, side.right_names, other, rights, right, f"svd_right_{k}")
    return Shown(products, (U, sigma, V) if U and sigma and V else None)


def _smaller(products: dict[str, Block]) -> Block:
    return min(products.values(), key=lambda product: product.shape)


def _lapack(S: Array, part: Component, in_fit: Block) -> tuple[Array, Array, Array]:
    """The first singular triples, turned like the live ones, with blank vectors for a zero value."""
    if not part.step.model.method.follows_y and not in_fit.sheet.book.is_template:
        S = S[:, in_fit.value[:, 0] == 1]
    left, values, right = np.linalg.svd(S, full_matrices=False)
    turn = leading_sign(right)
    turn[0] = np.copysign(1.0, left[:, 0] @ part.step.w)
    turn[1:][values[1:] <= part.noise.item] = np.nan
    count = _SHOWN
    return (turn * left)[:, :count], values[None, :count], (turn * right.T)[:, :count]


def _beside(
    sheet: Sheet,
    title: str,
    legend: str,
    corner: str,
    rows: Sequence[str],
    ours: Expr,
    live: Expr | None,
    fixed: Array,
    name: str,
) -> Block | None:
    """One table: the component's own column, the live SVD's, which are returned, and LAPACK's."""
    top, number, count = sheet.row + 3, styles.number_format(fixed), live.shape[1] if live else 0
    has_fixed = _shows_lapack(sheet.book)
    columns = ["NIPALS", *numbered(count, "SVD ")]
    columns += ["Original data", *numbered(fixed.shape[1], "LAPACK ")] * has_fixed
    sheet.frame(sheet.row, 1, title, legend, corner, rows, columns)
    sheet.put(top, 2, ours, styles.RESULT.but(number=number))
    labels = styles.FIXED.but(fill=styles.LABEL.fill, align="right", literal=True)
    if has_fixed:
        sheet.put(top, 3 + count, sheet.book.labels(list(rows)), labels)
        sheet.put(top, 4 + count, fixed, styles.FIXED.but(number=number))
    return sheet.put(top, 3, live, styles.Style(number), name) if live else None


def checks(sheet: Sheet, part: Component, S: Expr | None, shown: Shown | None, first: Known) -> Expr:
    """The table of a component's checks. Returns whether all hold. `first` has E_0 and F_0."""
    k = part.step.number
    limit = sheet.scalar("Tolerance", 1e-10 + 20 * part.noise / part.sigma, f"tolerance_{k}", styles.ERROR)
    title = f"Checks of component {k}"
    if part.step.model.settings.skips_blanks:
        return check_table(sheet, title, blanks.component_errors(part, first), limit)
    errors = opls.component_errors(part) if is_orthogonal(part.step) else {}
    if S and shown:
        errors |= _eigen_errors(sheet, part, S, shown.products, limit)
        errors |= _svd_errors(part, S, *shown.svd) if shown.svd else {}
    return check_table(sheet, title, errors | _deflation_errors(part, first), limit)


def _deflation_errors(part: Component, first: Known) -> dict[str, Expr]:
    claimed, errors = CLAIMS[part.step.model.settings.method].deflations, {}
    deflations = [one for one in claimed if one.residual in part.step.method.residuals]
    wholes = [call("MAX", length(first[deflation.residual]), TINY**0.5) for deflation in deflations]
    for deflation, whole in zip(deflations, wholes, strict=True):
        errors[deflation.regressed] = (
            deflation.regression_error(first[deflation.residual], part.vectors) / whole
        )
    for deflation, whole in zip(deflations, wholes, strict=True):
        taken = deflation.loading.value(part.vectors)
        gap = unaccounted(
            *map(length, (part.before[deflation.residual], taken, part.after[deflation.residual]))
        )
        errors[f"Sums of squares of {deflation.table} add up"] = call("ABS", gap) / whole**2
    if part.step.model.method.has_y and not part.step.model.method.predicts:
        errors["b is t′u"] = length(part.vectors["b"] - part.vectors["t"].T @ part.vectors["u"]) / wholes[-1]
    return errors


def _eigen_errors(
    sheet: Sheet, part: Component, S: Expr, products: dict[str, Block], limit: Expr
) -> dict[str, Expr]:
    """The proof that needs no SVD. A product matrix that is too large to show is applied as its factors."""
    letter, sigma = _names(part.step).right, part.sigma
    errors = {}
    for side, label, v, factor in (
        ("left", "w is an eigenvector of SS′", part.vectors["w"], S),
        ("right", f"{letter} is an eigenvector of S′S", part.vectors[letter], S.T),
    ):
        product = products[side] @ v / sigma if side in products else factor @ (factor.T @ v / sigma)
        errors[label] = length(product / sigma - v)
    return errors | {"Their eigenvalue is the largest": none_larger(sheet, _smaller(products), sigma, limit)}


def _svd_errors(part: Component, S: Expr, U: Block, values: Block, V: Block) -> dict[str, Expr]:
    """That the live SVD is one, and that the component is its first triple."""
    letter, sigma = _names(part.step).right, part.sigma
    pairs = (part.vectors["w"], U.col(0)), (part.vectors[letter], V.col(0))
    apart = call("MAX", *(call("MIN", length(ours - svd), length(ours + svd)) for ours, svd in pairs))
    if values.shape[1] > 1:
        apart = apart * call("MIN", 1, call("ABS", 1 - values.col(1) / sigma) / _CLOSE)
    # Each vector counts by its singular value, since those of a tiny one are mostly rounding error.
    shares, index = values / sigma, values.column_numbers()
    skew = [
        length((side * shares).T @ (side * shares) - index.T.equals(index) * shares**2) for side in (U, V)
    ]
    return {
        f"w, σ and {letter} are the SVD's first triple": call(
            "MAX", apart, call("ABS", values.col(0) / sigma - 1)
        ),
        "The SVD's vectors are orthonormal": call("MAX", *skew),
        "The SVD multiplies back to S": length(S - U * values @ V.T) / sigma,
    }
