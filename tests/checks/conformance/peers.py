"""Real implementations, and the table of docs/evidence/conformance-of-libraries.md.

`python -m tests.checks.conformance.peers PYTHON` runs them all and rewrites that table. PYTHON is the
interpreter of an environment that has the Python libraries.
"""

import re
import shlex
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

import nipals
from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.child_process import Command, adapter_file
from nipals.checks.conformance.dialects import SCALINGS, Dialect
from nipals.checks.conformance.scope import Scope
from nipals.checks.conformance.subject import Subject
from nipals.checks.conformance.verdict import model_verdict, tally
from tests.oracle import reference
from tests.support import ROOT

PAGE = ROOT / "docs/evidence/conformance-of-libraries.md"
_CONFIRMED = ("runs", "finite", "components", "coef", "intercept", "predictions")
_COMPONENTS_HELD = {"y_exhausted": 1, "duplicate_column": 4, "hidden_rank_loss": 4, "components_as_rows": 5}
_PROGRAMS = {"r": ["Rscript"], "node": ["node"], "octave": ["octave-cli", "--quiet"]}
_VERSION_OF_ML_PLS = """
const entry = require.resolve("ml-pls");
console.log(require(entry.slice(0, entry.lastIndexOf("ml-pls")) + "ml-pls/package.json").version)
"""
_VERSIONS = {
    "r": ["-e", 'cat(format(packageVersion("pls")))'],
    "node": ["-e", _VERSION_OF_ML_PLS],
    "octave": ["--eval", 'disp(pkg("list", "statistics"){1}.version)'],
}
# The label, the distribution and the name in libraries.py.
_IN_PYTHON = [
    ("hoggorm", "hoggorm", "hoggorm"),
    ("ikpls", "ikpls", "ikpls"),
    ("mbpls", "mbpls", "mbpls"),
    ("open_nipals", "open_nipals", "open_nipals"),
    ("pls4all", "pls4all", "pls4all"),
    ("plskit, `responses=1`", "plskit", "plskit"),
    ("process-improve", "process-improve", "process_improve"),
    ("pyphi", "pyphi-mvda", "pyphi"),
    ("scikit-learn", "scikit-learn", "scikit_learn"),
    ("scikit-learn, `tol=1e-26`", "scikit-learn", "scikit_learn_converged"),
]


def adapter(language, *arguments):
    return Command(shlex.join([*_PROGRAMS[language], str(adapter_file(language)), *arguments]))


def _printed(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


@cache
def outside_version(language):
    """The version of R's pls, of ml-pls or of Octave's statistics; None if it is not installed."""
    try:
        return _printed(*_PROGRAMS[language], *_VERSIONS[language])
    except OSError, subprocess.CalledProcessError:
        return None


def libraries(python):
    """The label, the version and the implementation of each row."""
    for label, distribution, name in _IN_PYTHON:
        version = _printed(
            python, "-c", f"import importlib.metadata as m; print(m.version({distribution!r}))"
        )
        target = f"{Path(__file__).with_name('libraries.py')}:{name}"
        yield label, version, Command(shlex.join([python, str(adapter_file("python")), target]))
    yield "ml-pls", outside_version("node"), adapter("node")
    yield "Octave statistics", outside_version("octave"), adapter("octave")
    for method in ("kernelpls", "oscorespls", "simpls"):
        yield f"R pls, {method}", outside_version("r"), adapter("r", method)
    yield "nipals", nipals.__version__, nipals.fit


def confirm(report, subject):
    """Show each wrong value again without the kit's arithmetic: a fresh call against 50 digits."""
    for case in map(subject.suited, select(SUITES)):
        for failure in (f for f in report.failures if f.case == case.name and f.check in _CONFIRMED):
            assert _is_wrong(subject.ask(case), failure, case, report.dialect), failure.message


def _is_wrong(answer, failure, case, dialect):
    if failure.check == "runs":
        return bool(answer.trouble)
    key = failure.name[0].upper() if failure.name[1] == "_" else failure.name
    theirs = answer.values[key]
    if failure.check == "finite":
        return not np.isfinite(theirs).all()
    if case.name in ("constant_y_only", "zero_covariance"):  # the right model is the mean
        return not np.allclose(theirs, 0 if key == "coef" else case.Y.mean())
    exact = _exact(case, dialect.method.name, dialect.scale)
    if len(key) > 1:
        ours = exact[key]
    elif theirs.shape[1] < failure.component:
        return True
    else:
        theirs, ours = theirs[:, failure.component - 1], exact[key][:, failure.component - 1]
        if len(ours) == 1:  # one number has no direction, and the model is confirmed as well
            return True
        theirs, ours = (v / v[abs(ours).argmax()] for v in (theirs + 1e-300, ours))
    return abs(theirs - ours).max() > 1e-7 * abs(ours).max()


@cache
def _exact(case, method, scale):
    X = np.where(np.ptp(case.X, axis=0) < 1e-15, case.X[0], case.X) if case.name == "one_ulp_x" else case.X
    exact = reference(X, case.Y, _COMPONENTS_HELD.get(case.name, case.n_components), method, scale)
    return exact | {"predict": exact["fitted"][0] + (case.X_new - X[0]) @ exact["coef"]}


def row(label, version, standard, hard):
    dialect = standard.dialect
    verdict = re.sub(
        r"On ordinary data, |( on ordinary data \(.*| of \d+ cases)?\.$", "", model_verdict(standard)
    )
    causes = [", ".join(f"`{cause}`" for cause in report.causes) for report in (standard, hard)]
    return [
        f"{label} {version}" if "," not in label else label.replace(",", f" {version},", 1),
        f"{dialect.algorithm.upper()}; {SCALINGS[dialect.scale].words}",
        verdict.lower(),
        ", ".join(f"`{name}`" for name in standard.conventions),
        causes[0],
        ": ".join(filter(None, [re.sub(r" of \d+ cases", "", tally(hard)), causes[1]])),
    ]


def main(python):
    if not all(map(outside_version, _PROGRAMS)):
        raise SystemExit("The table needs R's pls, Octave's statistics, and ml-pls in NODE_PATH.")
    headers = [
        "Library",
        "Dialect",
        "Model, in 18 ordinary cases",
        "Conventions",
        "Other findings, or causes",
        "19 hard cases, every check",
    ]
    rows = [headers, ["---"] * len(headers)]
    for label, version, implementation in libraries(python):
        scope = Scope(1 if "responses=1" in label else None)
        with closing(Subject(implementation, Dialect(), None, 10, scope)) as subject:
            reports = [subject.report(select(suite)) for suite in SUITES]
            for report in reports:
                confirm(report, subject)
        rows.append(row(label, version, *reports))
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
    page = re.sub(
        r"\| Library.*?\n\n", lambda _: f"{table}\n\n", PAGE.read_text("utf-8"), count=1, flags=re.DOTALL
    )
    PAGE.write_text(page, "utf-8")
    print(table)


if __name__ == "__main__":
    main(sys.argv[1])
