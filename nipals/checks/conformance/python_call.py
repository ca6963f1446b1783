"""Calling an implementation in this process: a function, or an estimator in scikit-learn's style."""

import copy
import signal
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.checks.conformance.answers import Answer, brief, read, refusal
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.expected import KEYS, keys_of
from nipals.core.method import Method
from nipals.core.trace import Trace

_ATTRIBUTES = {
    "x_weights_": "W", "x_scores_": "T", "x_loadings_": "P", "y_weights_": "C", "y_loadings_": "C",
    "y_scores_": "U", "x_rotations_": "R", "intercept_": "intercept",
}  # fmt: skip
_ACCIDENTS = (
    AttributeError, FloatingPointError, ImportError, LookupError, MemoryError, NameError, OSError,
    OverflowError, RecursionError, StopIteration, SystemExit, TypeError, ZeroDivisionError,
)  # fmt: skip


class _TimeUp(BaseException):
    """Not an Exception, so that the implementation's own handlers let it through."""


def name_of(implementation: Any) -> str:
    if isinstance(implementation, partial):
        options = ", ".join(f"{key}={value!r}" for key, value in implementation.keywords.items())
        return brief(f"{name_of(implementation.func)}({options})", 80)
    text = getattr(implementation, "__name__", None) or str(implementation)
    return brief(type(implementation).__name__ if " at 0x" in text else text, 80)


def require_callable(implementation: Any) -> None:
    if not callable(implementation) and not callable(getattr(implementation, "fit", None)):
        raise InputError(
            "an implementation is a function fit(X, Y, n_components), an estimator with a fit method or a "
            f"nipals.testing.Command, not {type(implementation).__name__}"
        )


def call(implementation: Any, case: Case, timeout: float, method: Method) -> Answer:
    """Give the implementation its own copies of the inputs, and note what it does to them."""
    given = {"X": case.X.copy(), "Y": case.Y.copy(), "X_new": case.X_new.copy()}
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            with _time_limit(timeout):
                raw = _fields(_fit(implementation, given["X"], given["Y"], case.n_components), case, method)
                if callable(raw.get("predict")):
                    raw["predict"] = raw["predict"](given["X_new"])
                elif raw.get("predict") is not None:
                    return Answer(
                        trouble="garbage", detail="predict must be a function; numbers go in fitted"
                    )
                answer = read(raw, case, [str(warning.message) for warning in caught])
        except _TimeUp:
            return Answer(trouble="hang", detail=f"no answer within {timeout:g} s")
        except (Exception, SystemExit) as error:
            return _raised(error)
    changed = (name for name, array in given.items() if not np.array_equal(array, getattr(case, name)))
    return replace(answer, changed=tuple(changed))


def _fit(implementation: Any, X: Any, Y: Any, count: int) -> Any:
    if not hasattr(implementation, "fit"):
        return implementation(X, Y, count)
    if isinstance(implementation, type):
        estimator = implementation(n_components=count)
    else:
        estimator = copy.deepcopy(implementation)
        settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
        if nested := [name for name in settings if name.endswith("__n_components")]:  # a pipeline
            estimator.set_params(**{nested[-1]: count})
        else:
            estimator.n_components = count
    estimator.fit(X, Y)
    return estimator


def _fields(result: Any, case: Case, method: Method) -> dict[Any, Any]:
    """A mapping as it is; of any other object, the attributes with our names or scikit-learn's."""
    keys = keys_of(method)
    if isinstance(result, Mapping):
        return {key: value for key, value in result.items() if key in keys or key not in KEYS}
    if isinstance(result, np.ndarray):  # its T is no table of scores
        return {}
    result = result.model if isinstance(result, Trace) else result
    names = {name: key for name, key in ({key: key for key in KEYS} | _ATTRIBUTES).items() if key in keys}
    if not method.predicts:  # its Y loadings are not its Y weights
        names.pop("y_loadings_", None)
    found = {key: value for name, key in names.items() if (value := getattr(result, name, None)) is not None}
    if (
        "coef" in keys and (coef := getattr(result, "coef_", None)) is not None
    ):  # m×p since scikit-learn 1.3, p×m before
        found["coef"] = np.transpose(coef) if np.shape(coef)[-1:] == case.X.shape[1:] else coef
    return found


def _raised(error: BaseException) -> Answer:
    """An error is a refusal unless it is of an accidental kind or comes out of numpy or scipy."""
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    library = str(frame.f_globals.get("__name__")).partition(".")[0] in ("numpy", "scipy")
    trouble = "crash" if library or isinstance(error, _ACCIDENTS) else refusal(str(error)).trouble
    place = f" ({Path(frame.f_code.co_filename).name}, line {line})"
    hidden = trouble == "refused" or frame.f_code.co_filename == __file__
    return Answer(
        trouble=trouble, detail=brief(f"{type(error).__name__}: {error}") + ("" if hidden else place)
    )


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the block, where Python can: in the main thread, on a system with alarms."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: Any) -> None:
        raise _TimeUp

    handler = signal.signal(signal.SIGALRM, interrupt)
    pending = signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)  # again and again, past a bare `except`
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, *pending)
