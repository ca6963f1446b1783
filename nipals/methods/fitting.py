"""`fit`: a model by the fast route."""

from typing import Any

from nipals.core.data import Missing, pair
from nipals.core.errors import whole_number
from nipals.core.fast import fit_data
from nipals.core.model import Model, warn_about
from nipals.core.settings import Method, Scale, Settings


def fit(
    X: Any,
    Y: Any,
    n_components: int,
    *,
    method: Method = "pls",
    scale: Scale = True,
    ddof: int = 1,
    missing: Missing = "refuse",
) -> Model:
    """Fit X (n×p) to Y (n×m, or n). The model is the one that `trace` gives, without the audit trail."""
    data, settings = pair(X, Y, missing), Settings(method, scale, ddof)
    model = fit_data(data, settings, whole_number(n_components, "n_components"))
    warn_about(model, count_was_given=True)
    return model
