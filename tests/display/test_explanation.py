"""Every line of worked arithmetic adds up."""

import math
import re

import pandas as pd
import pytest

import nipals
from tests.support import problem

PYTHON = str.maketrans({"−": "-", "×": "*", "÷": "/", "²": "**2", "√": "sqrt"})


@pytest.mark.parametrize(
    ("m", "options"), [(3, {}), (2, {"method": "pcr", "scale": "x"}), (1, {"method": "islr", "scale": False})]
)
def test_each_line_is_true(m, options):
    text = nipals.trace(*problem(0, 6, 3, m), 2, **options).explain(decimals=12)
    lines = re.findall(r"^    \S.*? = (.*) = (\S+)$", text.translate(PYTHON), re.MULTILINE)
    assert len(lines) > 100
    for working, result in lines:
        assert eval(working, {"sqrt": math.sqrt}) == pytest.approx(float(result), abs=1e-8), working


def test_labels_are_escaped():
    X, Y = problem(0, 4, 2, 1)
    trace = nipals.trace(pd.DataFrame(X, columns=[r"\input{x}", "<i>*50%*"]), Y, 1)
    assert r"\textbackslash{}input\{x\}" in trace.explain("latex")
    assert r"\<i\>\*50%\*" in trace.explain("markdown")


def test_large_problems_are_refused():
    with pytest.raises(nipals.InputError, match="small problems"):
        nipals.trace(*problem(0, 100, 20), 3).explain()
