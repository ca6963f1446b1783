"""How large an audit book would be, and what follows from that."""

from nipals.core.model import Model
from nipals.workbook import jacobi, spectral
from nipals.workbook.audit.passes import MOST_PASSES
from nipals.workbook.data_sheets import require_grid
from nipals.workbook.options import MOST_CELLS, Options, require_room
from nipals.workbook.standardised import within_range

_MOST_SVD_CELLS = 200_000


def require_size(model: Model, options: Options) -> None:
    """Refuse a book that is too large, and say what would fit."""
    n, p, m = model.data.shape
    cross_checks = model.n_components * (3 * sum(driver_shape(model)) + 100) * options.residuals
    require_grid(model.data, max(4 * n + 3 * p + 2 * m, cross_checks) + 200)
    bare = _cells(model, residuals=False)
    what = "it" if bare <= MOST_CELLS else f"about {n * MOST_CELLS // bare:,} rows"
    advice = f"{what} would fit without the residual sheets (--no-residuals, or residuals=False)"
    require_room(_cells(model, options.residuals), advice)


def in_range(model: Model) -> bool:
    """Whether a spreadsheet can work in the data's units."""
    data, settings = model.data, model.settings
    x = within_range(model.x_scaling, data.X, settings.x_power > 0)
    return x and within_range(model.y_scaling, data.Y, settings.y_power > 0)


def is_live(model: Model, options: Options) -> bool:
    obstacle = ""
    if not options.residuals:
        obstacle = "it leaves out the residuals"
    elif not in_range(model):
        obstacle = "the data's units are too large or too small for a spreadsheet's arithmetic"
    squarings = model.n_components * spectral.cells_for(driver_shape(model))
    rotations = _rotation_cells(model) if has_live_svd(model) else 0
    return options.is_live(_cells(model, residuals=True) + squarings + rotations, obstacle)


def has_live_svd(model: Model) -> bool:
    return min(driver_shape(model)) in jacobi.SWEEPS and _rotation_cells(model) <= _MOST_SVD_CELLS


def _rotation_cells(model: Model) -> int:
    return model.n_components * jacobi.cells_for(min(driver_shape(model)))


def driver_shape(model: Model) -> tuple[int, int]:
    """Of the matrix that drives the inner loop."""
    n, p, m = model.data.shape
    return p, m if model.method.follows_y else n


def _cells(model: Model, residuals: bool) -> int:
    n, p, m = model.data.shape
    shape, vectors = driver_shape(model), 2 * n + 2 * p + m
    passes = MOST_PASSES * vectors if shape[1] > 1 else 0
    proof = p * m + 2 * min(shape) ** 2 + 2 * min(*shape, max(jacobi.SWEEPS)) * sum(shape)
    each = 3 * vectors + (n * (p + m) + passes + proof) * residuals
    return 2 * n * (p + 2 * m) + 2 * p * m + model.n_components * each


def without_formulas(model: Model) -> str:
    """Why the audit book's formulas cannot make this model, or "" if they can."""
    lacking = [*model.settings.extras.values()]
    lacking += [model.method.title] * bool(model.method.earlier)
    return f"it has no formulas for {' or '.join(lacking)}" if lacking else ""
