"""`conform`: run an implementation through the suites."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, Literal

from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.dialects import Dialect, Scale
from nipals.checks.conformance.results import Conformance
from nipals.checks.conformance.scope import Scope
from nipals.checks.conformance.subject import TIMEOUT, Subject


def conform(
    implementation: Any,
    suites: str | Iterable[str] = SUITES,
    tolerance: float | None = None,
    *,
    algorithm: str | None = None,
    scale: Scale | None = None,
    ddof: int | None = None,
    normalisation: str | None = None,
    responses: int | None = None,
    ignore: Sequence[str] = (),
    accept: Sequence[str] = (),
    precision: Literal["double", "single"] = "double",
    timeout: float = TIMEOUT,
) -> Conformance:
    """Test a function `fit(X, Y, n_components)`, an estimator or a `Command`, and name its faults.

    `algorithm` names its method. `scale`, `ddof` and `normalisation` pin its dialect, which is otherwise
    worked out; with any of them, its own conventions count as faults. `responses`, `ignore`, `accept` and
    `precision` declare its scope. `tolerance` is 1e-6, or 1e-4 in single precision. `timeout` is the limit on
    one fit, in seconds.
    """
    chosen = select(suites)
    pinned = Dialect(algorithm, scale, ddof, normalisation)
    scope = Scope.declared(responses, ignore, accept, precision)
    with closing(Subject(implementation, pinned, tolerance, timeout, scope)) as subject:
        return subject.report(chosen)
