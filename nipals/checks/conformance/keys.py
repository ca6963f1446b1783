"""The names under which an implementation returns its numbers."""

from nipals.core.method import Method

MATRICES = ("W", "T", "C", "U", "P", "R")  # in the order in which a component is worked out
PREDICTIONS = ("fitted", "predict")
KEYS = (*MATRICES, "coef", "intercept", *PREDICTIONS)  # these are the model
STATISTICS = ("vip", "explained_x", "explained_y", "hotelling_t2", "spe", "press")
OPTIONAL = ("transform", *STATISTICS)  # these are made from the model
EVERY_KEY = (*KEYS, *OPTIONAL)


def keys_of(method: Method) -> tuple[str, ...]:
    """The quantities that a method has."""
    lacking: set[str] = set()
    if not method.predicts:
        lacking |= {"coef", "intercept", *PREDICTIONS, "vip", "press"}
    if not method.has_y:
        lacking |= {"C", "U", "explained_y"}
    if method.earlier:  # an orthogonal component has no Y side
        lacking |= {"C", "U"}
    return tuple(key for key in EVERY_KEY if key not in lacking)
