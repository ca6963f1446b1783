"""Calling an implementation in this process: a function, or an estimator in scikit-learn's style."""

import signal
import threading
import time
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.checks.conformance.adapters import adapter
from nipals.checks.conformance.answers import START_UP, Answer, brief, no_values, read
from nipals.checks.conformance.cases import Case
from nipals.core.trace import Trace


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


def call(implementation: Any, case: Case, timeout: float, algorithm: str, wanted: Sequence[str]) -> Answer:
    """Give the implementation its own copies of the inputs, and note what it does to them."""
    given = {"X": case.X.copy(), "Y": case.Y.copy(), "X_new": case.X_new.copy()}
    earlier = [(case.after.X.copy(), case.after.Y.copy())] if case.after else []
    tables = [*earlier, (given["X"], given["Y"])]
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            with _time_limit(timeout):
                result = adapter.fit(implementation, tables, case.n_components, algorithm)
                result = result.model if isinstance(result, Trace) else result
                raw = adapter.fields(result, list(wanted), given["X_new"], algorithm)
                answer = read(raw, case, wanted, [str(warning.message) for warning in caught])
        except _TimeUp:
            return Answer(trouble="hang", detail=f"no answer within {timeout:g} s")
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's skip, SystemExit and a panic in Rust are no Exceptions
            return no_values(*adapter.meaning_of(error, case.has_blanks or case.has_new_blanks))
    changed = (
        name
        for name, array in given.items()
        if not np.array_equal(array, getattr(case, name), equal_nan=True)
    )
    return replace(answer, changed=tuple(changed))


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the block, where Python can: in the main thread, on a system with alarms."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    imports_end = time.monotonic() + START_UP

    def start_clock() -> tuple[float, float]:
        return signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)  # again and again, past a bare `except`

    def interrupt(_: int, frame: FrameType | None) -> None:
        if not (_is_importing(frame) and time.monotonic() < imports_end):
            raise _TimeUp
        start_clock()

    handler = signal.signal(signal.SIGALRM, interrupt)
    pending = start_clock()
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, *pending)


def _is_importing(innermost: FrameType | None) -> bool:
    """Whether the implementation, rather than whatever called the kit, is inside an import."""
    for frame, _ in traceback.walk_stack(innermost):
        if frame.f_code is call.__code__:
            break
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
    return False
