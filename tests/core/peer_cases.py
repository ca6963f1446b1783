"""Two made-up tables, and what other programs make of them. expected.json names each program and call."""

import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "peer-cases"
_EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


def tables(name):
    """X, Y and the new rows of X."""
    path = FOLDER / f"{name}.csv"
    is_training = np.genfromtxt(path, str, delimiter=",", skip_header=1, usecols=0) == "train"
    values = np.genfromtxt(path, delimiter=",", skip_header=1)[:, 1:]
    return values[is_training, :6], values[is_training, 6:], values[~is_training, :6]


def expected(case):
    return {name: np.array(values, dtype=float) for name, values in _EXPECTED[case]["values"].items()}
