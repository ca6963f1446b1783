"""One model by the fast kernel, or by the textbook route where the kernel cannot vouch for its accuracy."""

from collections.abc import Callable

import numpy as np

from nipals.base.arrays import Array, Mask, norm
from nipals.core.components import Components
from nipals.core.data import Data
from nipals.core.fast import kernel
from nipals.core.fast.factoring import Svd
from nipals.core.method import Method
from nipals.core.model import Model
from nipals.core.moments import Moments, moments
from nipals.core.preprocessing import learn
from nipals.core.rules import NOISE, leading_sign, most_components, pcr_noise_level, tied
from nipals.core.scaling import Scaling, centre, survey
from nipals.core.settings import Settings
from nipals.core.stopping import Stop, why_stopped
from nipals.core.trace import by_textbook

_MILD_OFFSET = kernel.AMPLIFICATION**0.5  # standard deviations; up to this, centring the scores is as good


def fit_data(data: Data, settings: Settings, wanted: int) -> Model:
    """`fit` for data that are already paired, and without warnings."""
    model = _by_kernel(data, settings, wanted) if settings.equations(data.has_blanks).shortcut else None
    return model or by_textbook(data, settings, wanted, keep_passes=False)[0]


def _by_kernel(data: Data, settings: Settings, wanted: int) -> Model | None:
    method = settings.definition
    preprocessor, prepared = learn(data, settings)
    y = centre(data.y, settings.y_power, settings.ddof)
    F = y.values * y.factor
    x, problem = _problem(prepared, settings, wanted, F, y.scaling)
    solution = kernel.solve(problem, method, wanted)
    if not solution.trusted and not method.follows_y:
        svd = Svd(*np.linalg.svd(x.working(prepared.X), full_matrices=False))
        solution = principal_components(svd, F, x, len(F), min(wanted, problem.most))
    if not solution.trusted:
        return None
    stop = _why_stopped(method, x, y.scaling, solution) if solution.found < wanted else None
    least_slope = 0.0 if method.follows_y else NOISE * y.scaling.size
    parts = _components(solution, x.constant, least_slope, stop)
    return (
        None
        if parts is None
        else Model(data, settings, x, y.scaling, parts, wanted, preprocessor=preprocessor)
    )


def _why_stopped(method: Method, x: Scaling, y: Scaling, solution: kernel.Solution) -> Stop:
    """The kernel has no residuals, so their lengths come from what the components took."""
    e_norm, f_norm = (
        max(norm(table.lengths) ** 2 - norm(taken[: solution.found]) ** 2, 0.0) ** 0.5
        for table, taken in ((x, solution.P), (y, solution.Q))
    )
    return why_stopped(method, x, y, e_norm, f_norm)


def leading_eigenpairs(G: Array, count: int) -> tuple[Array, Array]:
    """The `count` + 1 largest eigenvalues of G, padded with 0, and the first `count` eigenvectors as rows."""
    values, vectors = np.linalg.eigh(G)
    padded = np.concatenate([values[..., ::-1], np.zeros((*values.shape[:-1], 1))], axis=-1)
    return padded[..., : count + 1], vectors.mT[..., ::-1, :][..., :count, :]


def wide_axes(E: Array, count: int) -> tuple[Array, Array]:
    """`leading_eigenpairs` of E′E, through the smaller EE′. The vectors are not normalised."""
    values, vectors = leading_eigenpairs(E @ E.mT, count)
    return values, vectors @ E


def _gram_pays(n: int, p: int, count: int) -> bool:
    """Whether forming E′E, which BLAS does fast, beats two passes over E for each of `count` components."""
    return p < n and p * (n / 50 + count) < n * count


def _problem(
    data: Data, settings: Settings, wanted: int, F: Array, y: Scaling
) -> tuple[Scaling, kernel.Problem]:
    X, (n, p) = data.X, data.X.shape
    by_gram = _gram_pays(n, p, wanted) if settings.definition.follows_y else p <= n
    sums = moments(X, F, by_gram)
    found = survey(data.x, settings.x_power, settings.ddof, sums)
    x, factor = found.scaling, found.factor
    if np.count_nonzero(odd := found.delicate) and not (
        x.constant[odd].all() and np.isfinite(sums.squares).all()
    ):
        X, factor = x.working(X), np.where(x.constant, 0.0, 1.0)
        sums = moments(X, F, by_gram)
    weights = x.lengths**2
    gram_times: Callable[[Array], Array]
    if (G := sums.gram) is not None:
        G *= factor
        G *= factor[:, None]
        gram_times = G.dot
    else:
        gram_times = _by_passes(X, sums, factor, x.lengths)
    return x, kernel.Problem(
        S=sums.cross * factor,
        gram_times=gram_times,
        principal_axes=lambda k: wide_axes(x.working(data.X), k) if G is None else leading_eigenpairs(G, k),
        error_weights=weights,
        x_squares=weights.sum(),
        y_squares=norm(y.lengths) ** 2,
        x_size=x.size,
        y_size=y.size,
        most=most_components(n, np.count_nonzero(factor)),
    )


def _by_passes(X: Array, sums: Moments, factor: Array, lengths: Array) -> Callable[[Array], Array]:
    """r → E₀′E₀r in two passes, without a centred copy of a large X unless its offsets call for one."""
    E = sums.deviations
    if E is not None:
        E *= factor
        return lambda r: E.dot(r).dot(E)
    offsets = abs(sums.origin * factor) * len(X) ** 0.5
    Z = X if (offsets <= _MILD_OFFSET * lengths).all() else X - sums.origin

    def gram_times(r: Array) -> Array:
        t = Z.dot(r * factor)
        t -= t.sum() / len(t)
        return np.asarray(t.dot(Z) * factor)

    return gram_times


def principal_components(svd: Svd, F: Array, x: Scaling, rows: int, most: int) -> kernel.Solution:
    """From the SVD of E itself, which keeps the small components that E′E loses. Ties are not trusted."""
    left, sigma, right = svd
    noise = pcr_noise_level(norm(x.sizes(rows)), norm(x.lengths), rows + len(x.lengths))
    found = min(most, int((sigma > noise).sum()))
    sigma, following, W = sigma[:found], np.append(sigma, 0.0)[1 : found + 1], right[:found]
    trusted = ~tied(sigma, following, noise).any()
    if x.uneven:  # one column may have set the level, or have swamped the SVD's small components
        trusted &= found == most and (kernel.AMPLIFICATION * sigma > sigma[:1]).all()
    return kernel.Solution(W, W / sigma[:, None], W * sigma[:, None], left[:, :found].T @ F, found, trusted)


def _components(
    solution: kernel.Solution, constant: Mask, least_slope: float, stop: Stop | None
) -> Components | None:
    V, R, P, Q = (matrix[: solution.found] for matrix in solution[:4])
    b, has_y = np.sqrt(np.vecdot(Q, Q)), Q.shape[1] > 0
    if has_y and np.count_nonzero(b <= least_slope):
        return None
    if np.count_nonzero(constant):  # an eigen-solver leaves rounding error where there must be zeros
        V[:, constant] = R[:, constant] = P[:, constant] = 0.0
    C = Q / b[:, None]
    V /= np.sqrt(np.vecdot(V, V))[:, None]
    sign = leading_sign(C if has_y else V)[:, None]
    for matrix in (V, P, C, R):
        matrix *= sign
    return Components(V, P, C, R, b, np.zeros(len(b), dtype=bool), stop=stop)
