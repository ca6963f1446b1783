"""The conformance kit in pytest. This is no plugin: it does nothing until a test module imports it."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from typing import Any

from nipals.base.arguments import file_path, whole_number
from nipals.base.errors import InputError
from nipals.checks.conformance import cases
from nipals.checks.conformance.case_checks import checks_of
from nipals.checks.conformance.cases import EVERY_SUITE, SUITES, Case
from nipals.checks.conformance.causes import NEXT_STEPS
from nipals.checks.conformance.child_process import Command
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.python_call import name_of
from nipals.checks.conformance.scope import Scope
from nipals.checks.conformance.stored_vectors import mismatches, read_vector
from nipals.checks.conformance.subject import TIMEOUT, Subject
from nipals.core.data import Missing, pair_for
from nipals.display.extras import require

__all__ = ["Check", "Command", "assert_matches_vector", "assert_pls_close", "parametrize_with_checks"]

Reasons = Mapping[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """One check of one case. Calling it passes, skips or raises AssertionError."""

    subject: Subject
    case: Case
    check: str

    def __repr__(self) -> str:
        return f"{self.case.name}/{self.check}"

    def __call__(self, implementation: Any) -> None:
        __tracebackhide__ = True
        if implementation is not self.subject.implementation:
            raise InputError("a check must be called with the implementation that it came with")
        finding = self.subject.findings(self.case)[self.check]
        if finding.status == "failed":
            raise AssertionError(
                f"{finding.message}\nTry: {NEXT_STEPS[finding.cause]}\n"
                f"Case: {self.case.about}\nDialect: {self.subject.dialect}"
            )
        if finding.status == "skipped":
            require("pytest", "nipals.testing").skip(finding.remark)


def parametrize_with_checks(
    implementations: Iterable[Any],
    *,
    expected_failures: Reasons | Callable[[Any], Reasons | None] | None = None,
    suites: str | Iterable[str] = SUITES,
    tolerance: float | None = None,
    timeout: float = TIMEOUT,
    **options: Any,
) -> Any:
    """Decorate `def test(implementation, check): check(implementation)` to get a test per case and check.

    `expected_failures` maps "case/check", "case" or a pattern such as "*/intercept" to a reason, or is a
    function that gives such a mapping for each implementation. A "case/check" that passes after all fails its
    test. The other options are those of `nipals.conform`.
    """
    pytest = require("pytest", "parametrize_with_checks")
    listed = list(implementations) if isinstance(implementations, Iterable) else []
    if not listed:
        raise InputError("implementations must be a list of at least one, such as [fit]")
    chosen, parameters = cases.select(suites), []
    pinned, scope = _dialect_and_scope(options)
    for implementation in listed:
        subject = Subject(implementation, pinned, tolerance, timeout, scope)
        reasons = _reasons(
            expected_failures(implementation) if callable(expected_failures) else expected_failures
        )
        name = name_of(implementation)
        for check in (Check(subject, case, check) for case in chosen for check in checks_of(case)):
            marks = [
                pytest.mark.xfail(reason=reason, strict=pattern == repr(check), raises=AssertionError)
                for pattern, reason in sorted(reasons.items(), key=lambda item: item[0] != repr(check))
                if _matches(pattern, check.case, check.check)
            ]
            parameters.append(pytest.param(implementation, check, id=f"{name}-{check}", marks=marks[:1]))
    return pytest.mark.parametrize(("implementation", "check"), parameters)


def assert_pls_close(
    actual: Any,
    X: Any,
    Y: Any,
    n_components: int,
    *,
    tolerance: float | None = None,
    timeout: float = TIMEOUT,
    missing: Missing = "refuse",
    **options: Any,
) -> None:
    """Raise AssertionError unless `actual` is the PLS model of X and Y with `n_components`.

    `actual` is a result (a mapping, or a fitted estimator), or an implementation, which is then called. With
    `missing="skip"` it may follow any treatment of blanks that the missing suite knows. For PCA, Y may be
    None. The other options are those of `nipals.conform`.
    """
    __tracebackhide__ = True
    pinned, scope = _dialect_and_scope(options)
    case = cases.own_data(
        pair_for(pinned.method, X, Y, missing), whole_number(n_components, "n_components", 1)
    )
    if _is_result(actual):
        subject = Subject(lambda *_: actual, pinned, tolerance, timeout, scope, only=case)
    else:
        subject = Subject(actual, pinned, tolerance, timeout, scope)
    with closing(subject):
        report = subject.report([case])
    if report.failures:
        raise AssertionError("\n".join([*(f.message for f in report.failures), f"Dialect: {report.dialect}"]))
    if not report.ok:
        raise AssertionError("nothing could be compared: these data do not determine the quantities given")


def assert_matches_vector(actual: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """Raise AssertionError unless each quantity, such as "w_1" or "coef", is as in a test vector's JSON file.

    The file may be of any format version. The vectors of one component must be negated together.
    """
    __tracebackhide__ = True
    if wrong := mismatches(actual, read_vector(file_path(path))):
        raise AssertionError("\n".join(wrong))


def _dialect_and_scope(options: Mapping[str, Any]) -> tuple[Dialect, Scope]:
    pins, declared = (
        {f.name: options[f.name] for f in fields(kind) if f.name in options} for kind in (Dialect, Scope)
    )
    if unknown := options.keys() - pins.keys() - declared.keys():
        raise InputError(f"there is no option {min(unknown)!r}; the options are those of nipals.conform")
    return Dialect(**pins), Scope.declared(**declared)


def _is_result(actual: Any) -> bool:
    if hasattr(actual, "fit"):  # by scikit-learn's convention, fitting adds attributes that end in "_"
        names = () if isinstance(actual, type) else getattr(actual, "__dict__", ())
        return any(name.endswith("_") and not name.startswith("_") for name in names)
    return not callable(actual) and not isinstance(actual, Command)


def _matches(pattern: str, case: Case, check: str) -> bool:
    return fnmatchcase(f"{case.name}/{check}", pattern if "/" in pattern else f"{pattern}/*")


def _reasons(given: Any) -> Reasons:
    if given is not None and not isinstance(given, Mapping):
        raise InputError("expected_failures must map each 'case/check' to the reason why it fails")
    for pattern, reason in (given or {}).items():
        if not any(
            _matches(str(pattern), c, check) for c in cases.select(EVERY_SUITE) for check in checks_of(c)
        ):
            raise InputError(f"the expected failure {pattern!r} matches no 'case/check', such as 'wine/coef'")
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"the expected failure {pattern!r} needs a reason")
    return given or {}
