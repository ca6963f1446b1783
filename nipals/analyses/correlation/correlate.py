"""`correlate`: PLS correlation (Abdi and Williams 2013), with its permutation test and bootstrap."""

import math
import sys
import warnings
from typing import Any

from nipals.analyses.correlation.bootstrap import bootstrap
from nipals.analyses.correlation.groups import group_means, membership
from nipals.analyses.correlation.permutation import permutation_test
from nipals.analyses.correlation.result import Correlation, in_data_units
from nipals.analyses.correlation.svd import CorrelatedTable, decompose
from nipals.base.arguments import whole_number
from nipals.base.errors import InputError, NipalsWarning
from nipals.core.data import Missing, pair
from nipals.core.scaling import scalings
from nipals.core.settings import Scale, Settings

MOST_PERMUTATIONS = 1_000_000
MOST_BOOTSTRAPS = 100_000


def correlate(
    X: Any,
    Y: Any,
    *,
    scale: Scale = True,
    permutations: int = 1000,
    bootstraps: int = 1000,
    seed: int = 0,
    n_components: int | None = None,
    groups: Any = None,
    missing: Missing = "refuse",
) -> Correlation:
    """What X (n×p) and Y (n×m), measured on the same rows, have in common: the SVD of R = E′F ÷ (n − 1).

    R holds correlations, or covariances with `scale=False`. 0 switches `permutations` or `bootstraps` off.
    `n_components` keeps only the first dimensions. `groups`, one label per row, adds the group means.
    """
    settings = Settings(scale=scale, missing=missing)
    settings.require_plain("PLS correlation")
    permutations, bootstraps = _resample_counts(permutations, bootstraps)
    seed = whole_number(seed, "seed")
    wanted = None if n_components is None else whole_number(n_components, "n_components", 1)
    data = pair(X, Y, missing)
    members = None if groups is None else membership(data, groups)

    x_scaling, y_scaling = scalings(data, settings)
    E, F = x_scaling.working(data.X), y_scaling.working(data.Y)
    U, spectrum, V = decompose(E, F, x_scaling, y_scaling)
    x = CorrelatedTable(data.x, settings.x_power > 0, x_scaling, U[:, :wanted].copy())
    y = CorrelatedTable(data.y, settings.y_power > 0, y_scaling, V[:, :wanted].copy())
    sigma = spectrum.sigma[:wanted]
    if not all(sys.float_info.min <= value < math.inf for value in in_data_units(sigma, x, y)):
        raise InputError("the covariances are too large or too small for floating point; change the units")
    root = math.sqrt(len(E) - 1)
    Lx, Ly = E @ x.saliences * (x_scaling.unit / root), F @ y.saliences * (y_scaling.unit / root)

    test = permutation_test(E, F, spectrum, len(sigma), permutations, seed) if permutations else None
    del E, F  # the bootstrap makes its own copies
    of_x, of_y = bootstrap(x, y, sigma, bootstraps, seed) if bootstraps else (None, None)
    means = group_means(*members, Lx, Ly, bootstraps, seed) if members else None
    result = Correlation(
        data,
        settings,
        wanted,
        x,
        y,
        spectrum,
        Lx,
        Ly,
        permutations,
        bootstraps,
        seed,
        test,
        of_x,
        of_y,
        means,
    )
    for caution in result.cautions:
        warnings.warn(caution, NipalsWarning, stacklevel=2)
    return result


def _resample_counts(permutations: Any, bootstraps: Any) -> tuple[int, int]:
    counts = whole_number(permutations, "permutations"), whole_number(bootstraps, "bootstraps")
    if counts[0] > MOST_PERMUTATIONS:
        raise InputError(f"permutations is {counts[0]:,}; the limit is {MOST_PERMUTATIONS:,}")
    if counts[1] > MOST_BOOTSTRAPS:
        raise InputError(f"bootstraps is {counts[1]:,}; the limit is {MOST_BOOTSTRAPS:,}")
    if counts[1] == 1:
        raise InputError("one resample has no standard deviation: bootstraps must be 0, or 2 or more")
    return counts
