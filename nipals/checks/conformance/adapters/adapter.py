"""Connects a Python library in any environment to the nipals conformance kit (protocol 1).

    nipals conform --command "path/to/python adapter.py MODULE:NAME"

NAME is a function fit(X, Y, n_components) or an estimator, and MODULE may be FILE.py. This file needs only
Python 3.6 and numpy. The kit calls the same functions for a library in its own process.
"""

import copy
import dis
import importlib
import json
import os
import sys
import traceback
import warnings
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

# scikit-learn's names. Of two for one key, the later one counts.
ATTRIBUTES = {
    "x_weights_": "W", "x_scores_": "T", "x_loadings_": "P", "y_weights_": "C", "y_loadings_": "C",
    "y_scores_": "U", "x_rotations_": "R", "intercept_": "intercept",
}  # fmt: skip
ACCIDENTS = (
    ArithmeticError, AttributeError, ImportError, LookupError, MemoryError, NameError, OSError,
    RecursionError, StopIteration, TypeError,
)  # fmt: skip


def load(target: str) -> Any:
    """The object that MODULE:NAME or FILE.py:NAME names."""
    module, _, name = target.rpartition(":")
    folder = ""
    if module.endswith(".py"):
        folder, module = os.path.split(os.path.splitext(module)[0])
    sys.path.insert(0, os.path.abspath(folder))
    return reduce(getattr, name.split("."), importlib.import_module(module))


def fit(implementation: Any, tables: "list[Any]", count: int, algorithm: str) -> Any:
    """Call a function, or fit one fresh copy of an estimator to each pair of X and Y in turn."""
    if not hasattr(implementation, "fit"):
        return implementation(*tables[-1], count)
    if isinstance(implementation, type):
        estimator = implementation(n_components=count)
    else:
        estimator = copy.deepcopy(implementation)
        settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
        nested = [name for name in settings if name.endswith("__n_components")]
        if nested:  # a pipeline
            estimator.set_params(**{nested[-1]: count})
        else:
            estimator.n_components = count
    for X, Y in tables:
        estimator.fit(*((X,) if algorithm == "pca" else (X, Y)))
    return estimator


def fields(result: Any, wanted: "list[str]", X_new: Any, algorithm: str) -> "dict[Any, Any]":
    """What a result holds, by key, with its functions applied to the new rows."""
    found = dict(result) if isinstance(result, Mapping) else attributes(result, wanted, X_new, algorithm)
    for key in ("predict", "transform"):
        if key in wanted and found.get(key) is not None:
            if not callable(found[key]):
                raise TypeError(key + " must be a function of new rows")
            found[key] = found[key](X_new)
    return found


def attributes(result: Any, wanted: "list[str]", X_new: Any, algorithm: str) -> "dict[str, Any]":
    """Those that have the kit's names or scikit-learn's."""
    if isinstance(result, np.ndarray):  # its T is no table of scores
        return {}
    names = dict({key: key for key in wanted}, **ATTRIBUTES)
    if algorithm == "canonical":  # its Y loadings are not its Y weights
        del names["y_loadings_"]
    found = {}
    if algorithm == "pca" and hasattr(result, "components_"):
        found["W"] = np.transpose(result.components_)
        found["explained_x"] = getattr(result, "explained_variance_ratio_", None)
    for name, key in names.items():
        value = getattr(result, name, None) if key in wanted else None
        if value is not None and callable(value) == (key in ("predict", "transform")):
            found[key] = value
    coef = getattr(result, "coef_", None) if "coef" in wanted else None
    if coef is not None:  # m×p since scikit-learn 1.3, p×m before
        found["coef"] = np.transpose(coef) if np.shape(coef)[-1:] == X_new.shape[1:] else coef
    return found


def meaning_of(error: BaseException, has_blanks: bool) -> "tuple[str, str]":
    """Whether it is a "skip", was "refused" on purpose or is an "error", and its message."""
    kind = type(error)
    if kind.__name__ in ("Skipped", "SkipTest"):  # pytest's and unittest's
        return "skip", str(error)
    last = error.__traceback__
    assert last is not None
    while last.tb_next:
        last = last.tb_next
    module = str(last.tb_frame.f_globals.get("__name__"))
    # Helpers that are given finite data object only to what the library has made of them.
    from_helper = module.partition(".")[0] in ("numpy", "scipy")
    from_helper |= module == "sklearn.utils.validation" and not has_blanks
    by_statement = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    own_class = kind.__module__.partition(".")[0] not in ("builtins", "numpy")  # as compiled code raises
    may_be_meant = isinstance(error, Exception) and not isinstance(error, ACCIDENTS) and str(error).strip()
    message = f"{kind.__name__}: {error}"
    if may_be_meant and (by_statement or own_class) and not from_helper:
        return "refused", message
    place = traceback.extract_tb(last)[0]
    return "error", f"{message} ({os.path.basename(place.filename)}, line {place.lineno})"


def plain(value: Any) -> Any:
    """An array as JSON has it, with null for NaN and infinity."""
    array = np.asarray(value)
    if array.dtype.kind not in "fiu":
        return array.tolist() if array.dtype.kind == "O" else "not real numbers"
    cells = array.astype(object)
    cells[~np.isfinite(array)] = None
    return cells.tolist()


def answer(implementation: Any, request: "dict[str, Any]") -> "dict[str, Any]":
    X, Y, X_new = (np.array(request[name], dtype=float) for name in ("X", "Y", "X_new"))
    wanted, algorithm = request["wanted"], request["algorithm"]
    has_blanks = any(np.isnan(table).any() for table in (X, Y, X_new))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = fit(implementation, [(X, Y)], request["n_components"], algorithm)
            found = fields(result, wanted, X_new, algorithm)
            reply = {str(key): plain(value) if key in wanted else None for key, value in found.items()}
        except Exception as error:
            return dict([meaning_of(error, has_blanks)])
    return dict(reply, warnings=[str(warning.message) for warning in caught])


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the library prints goes to standard error
    implementation = load(sys.argv[1])
    for line in sys.stdin:
        request = json.loads(line)
        reply = dict(answer(implementation, request), id=request["id"])
        print(json.dumps(reply, default=str), file=replies, flush=True)


if __name__ == "__main__":
    main()
