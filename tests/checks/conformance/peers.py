"""Real implementations, and the table of docs/conformance-of-libraries.md.

`python -m tests.checks.conformance.peers` runs them all and rewrites that table.
"""

import importlib.metadata
import re
import shlex
import subprocess
from collections import Counter
from contextlib import closing
from functools import cache

import numpy as np
from tabulate import tabulate

import nipals
from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.child_process import ADAPTERS, Command
from nipals.checks.conformance.conform import Subject
from nipals.checks.conformance.dialects import Dialect
from tests.oracle import reference
from tests.support import ROOT

PAGE = ROOT / "docs/conformance-of-libraries.md"
_CONFIRMED = ("runs", "finite", "components", "coef", "intercept", "predictions")
_COMPONENTS_HELD = {"y_exhausted": 1, "duplicate_column": 4, "hidden_rank_loss": 4, "components_as_rows": 5}
_VERSION_OF_ML_PLS = """
const entry = require.resolve("ml-pls");
console.log(require(entry.slice(0, entry.lastIndexOf("ml-pls")) + "ml-pls/package.json").version)
"""


def adapter(language, *arguments):
    path = ROOT / "nipals/checks/conformance/adapters" / ADAPTERS[language]
    return Command(shlex.join([{"r": "Rscript", "node": "node"}[language], str(path), *arguments]))


@cache
def outside_version(language):
    """The version of R's pls or of ml-pls; None if it is not installed."""
    words = {
        "r": ["Rscript", "-e", 'cat(format(packageVersion("pls")))'],
        "node": ["node", "-e", _VERSION_OF_ML_PLS],
    }
    try:
        return subprocess.run(words[language], capture_output=True, text=True, check=True).stdout.strip()
    except OSError, subprocess.CalledProcessError:
        return None


def open_nipals(X, Y, n_components):
    """It leaves centring to the caller, so this centres, and adds the means back."""
    from open_nipals.nipalsPLS import NipalsPLS

    x_mean, y_mean = X.mean(axis=0), Y.mean(axis=0)
    model = NipalsPLS(n_components).fit(X - x_mean, Y - y_mean)
    return {
        "W": model.weights_x,
        "T": model.fit_scores_x,
        "P": model.loadings_x,
        "C": model.loadings_y,
        "U": model.fit_scores_y,
        "coef": model.get_reg_vector(),
        "predict": lambda new: model.predict(new - x_mean) + y_mean,
    }


def libraries():
    """The label, the version and the implementation of each row."""
    from ikpls.sklearn import PLS
    from pls4all.sklearn import PLSRegression as Pls4all
    from sklearn.cross_decomposition import PLSRegression

    version = importlib.metadata.version
    yield "nipals, `trace`", nipals.__version__, nipals.trace
    yield "nipals, `fit`", nipals.__version__, nipals.fit
    yield "scikit-learn", version("scikit-learn"), PLSRegression()
    yield "scikit-learn, `tol=1e-26`", version("scikit-learn"), PLSRegression(tol=1e-26, max_iter=10_000)
    yield "ikpls, algorithm 1", version("ikpls"), PLS(algorithm=1)
    yield "ikpls, algorithm 2", version("ikpls"), PLS(algorithm=2)
    yield "open_nipals", version("open_nipals"), open_nipals
    yield "pls4all", version("pls4all"), Pls4all()
    yield 'pls4all, `solver="nipals"`', version("pls4all"), Pls4all(solver="nipals")
    for method in ("oscorespls", "kernelpls", "simpls"):
        yield f"R pls, {method}", outside_version("r"), adapter("r", method)
    yield "ml-pls", outside_version("node"), adapter("node")


def confirm(report, implementation):
    """Show each wrong value again without the kit's arithmetic: a fresh call against 50 digits."""
    with closing(Subject(implementation, Dialect(), 1e-6, 10)) as subject:
        for case in select(SUITES):
            for failure in (f for f in report.failures if f.case == case.name and f.check in _CONFIRMED):
                assert _is_wrong(subject.ask(case), failure, case, report.dialect), failure.message
            checks = {f.check for f in report.failures if f.case == case.name}
            assert not checks or checks & set(_CONFIRMED), f"{case.name} fails only {checks}"


def _is_wrong(answer, failure, case, dialect):
    if failure.check == "runs":
        return bool(answer.trouble)
    key = failure.name[0].upper() if failure.name[1] == "_" else failure.name
    theirs = answer.values[key]
    if failure.check == "finite":
        return not np.isfinite(theirs).all()
    assert dialect.algorithm == "nipals" or case.Y.shape[1] == 1  # with one response SIMPLS is the same model
    exact = _exact(case, dialect.scale)
    if len(key) > 1:
        ours = exact[key]
    elif theirs.shape[1] < failure.component:
        return True
    else:
        theirs, ours = theirs[:, failure.component - 1], exact[key][:, failure.component - 1]
        if len(ours) == 1:  # one number has no direction, and the coefficients are confirmed as well
            return True
        theirs, ours = (v / v[abs(ours).argmax()] for v in (theirs + 1e-300, ours))
    return abs(theirs - ours).max() > 1e-7 * abs(ours).max()


@cache
def _exact(case, scale):
    X = np.where(np.ptp(case.X, axis=0) < 1e-15, case.X[0], case.X) if case.name == "one_ulp_x" else case.X
    exact = reference(X, case.Y, _COMPONENTS_HELD.get(case.name, case.n_components), scale=scale)
    return exact | {"predict": exact["fitted"][0] + (case.X_new - X[0]) @ exact["coef"]}


def row(label, version, report):
    dialect = report.dialect
    scaled = {True: "X and Y", "x": "X", "y": "Y", False: "neither"}[dialect.scale]
    scaled += {None: "", 0: " (n)", 1: " (n−1)"}[dialect.ddof]
    cells = [label, version, dialect.algorithm.upper(), scaled, dialect.normalisation or ""]
    for suite in ("standard", "hard"):
        cases = {f.case for f in report.findings if f.suite == suite}
        failures = [f for f in report.failures if f.suite == suite]
        causes = Counter(cause for cause, _ in dict.fromkeys((f.cause, f.case) for f in failures))
        named = ", ".join(f"`{cause}` {number}" for cause, number in causes.items())
        passed = f"{len(cases - {f.case for f in failures})} of {len(cases)}"
        if nearly := cases & set(report.wrong_intercept_only):
            passed += f", and {len(nearly)} more but for the intercept"
        cells.append(f"{passed}: {named}" if named else passed)
    return cells


def main():
    if not (outside_version("r") and outside_version("node")):
        raise SystemExit("The table needs R's pls, and ml-pls in the working folder or in NODE_PATH.")
    rows = []
    for label, version, implementation in libraries():
        report = nipals.conform(implementation)
        confirm(report, implementation)
        rows.append(row(label, version, report))
    headers = ["Library", "Version", "Algorithm", "Scales", "Lengths", "Standard", "Hard"]
    table = re.sub(
        r"([ -])\1{3,}", lambda run: run[1] * (3 if run[1] == "-" else 1), tabulate(rows, headers, "github")
    )
    page = re.sub(
        r"\| Library.*?\n\n", lambda _: f"{table}\n\n", PAGE.read_text("utf-8"), count=1, flags=re.DOTALL
    )
    PAGE.write_text(page, "utf-8")
    print(table)


if __name__ == "__main__":
    main()
