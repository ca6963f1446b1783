"""The example data sets that come with the package."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arguments import one_of
from nipals.base.arrays import NamedArray


class Example(NamedTuple):
    """A clean CSV file: row labels, then a group column if there is one, the predictors and the responses."""

    responses: int
    credit: str
    group: str | None = None
    classes: bool = False  # whether its one response is a column of classes


EXAMPLES = {
    "wine": Example(3, "five wines, from Abdi (2003), Partial least squares (PLS) regression"),
    "linnerud": Example(3, "Linnerud's exercise and body measurements of 20 men, from Tenenhaus (1998)"),
    "linnerud-blanks": Example(3, "Linnerud's 20 men, from Tenenhaus (1998), with six cells taken out"),
    "cement": Example(1, "heat given off by 13 cements, from Woods, Steinour and Starke (1932)"),
    "iris": Example(1, "150 irises of three species, measured by Anderson, from Fisher (1936)", classes=True),
    "questionnaires": Example(8, "simulated answers to two questionnaires; no real people", "Group"),
}


def example_path(name: str) -> Path:
    one_of(name, "the example", EXAMPLES)
    return Path(__file__).with_name(f"{name}.csv")


def example_responses(name: str) -> list[str]:
    header = example_path(name).read_text("utf-8").partition("\n")[0]
    return header.split(",")[-EXAMPLES[name].responses :]


def load_example(name: str) -> tuple[NamedArray, Any]:
    """X and Y of a bundled data set, as numpy arrays that carry their row and column names.

    Classes come as a plain array of text.
    """
    header, *rows = (line.split(",") for line in example_path(name).read_text("utf-8").splitlines())
    example = EXAMPLES[name]
    labels = [row[0] for row in rows]

    def table(columns: slice) -> NamedArray:
        values = [[float(cell or "nan") for cell in row[columns]] for row in rows]
        return NamedArray(values, header[columns], labels, [f"Example data: {example.credit}."])

    X = table(slice(2 if example.group else 1, -example.responses))
    return X, np.array([row[-1] for row in rows]) if example.classes else table(
        slice(-example.responses, None)
    )
