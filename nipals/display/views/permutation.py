"""How a `Significance` is shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.analyses.significance.permutation import Significance
from nipals.analyses.significance.shuffles import Scheme
from nipals.base.wording import count
from nipals.display.document import (
    Chart,
    Column,
    Document,
    Series,
    Table,
    attributes,
    chart_table,
    describe,
    numbered,
    record,
)
from nipals.display.views.model import data_facts

_BINS = 25
_SCHEMES: dict[Scheme, str] = {
    "rows": "",
    "groups": " Whole groups were shuffled, since the rows of each are replicates.",
    "within groups": " Rows were shuffled within the given folds, whose differences thus do not count.",
}


def permutation_in_words(test: Significance) -> str:
    score = f"Q² of {test.score:z.3f}" if test.measure == "Q²" else f"balanced accuracy of {test.score:.1%}"
    shuffles = count(len(test.null_scores), "shuffle")
    text = f"p = {test.p_value:.3g}: {test.as_good:,} of {shuffles} reached the data's {score}"
    text += f", with {count(test.n_components, 'component')}."
    if test.chosen_by != "given":
        text += (
            " The same folds chose that number, which flatters the score, so each shuffle chose its own too."
        )
    return text + _SCHEMES[test.scheme]


def permutation_parts(test: Significance) -> tuple[list[Table], Chart]:
    """The shuffles' scores, and their histogram with a line at the data's."""
    rows, columns = numbered(len(test.null_scores)), [test.measure, "Components"]
    values = np.c_[test.null_scores, test.null_components]
    scores = Table("null_scores", "Shuffles", "Shuffle", rows, columns, values, detail=True, sheet="Shuffles")
    finite = test.null_scores[np.isfinite(test.null_scores)].round(9)
    heights, edges = np.histogram(finite, min(_BINS, max(1, len(np.unique(finite)))))
    outline = np.c_[edges.repeat(2), np.r_[0, heights.repeat(2), 0]]
    line, names = np.array([[test.score, 0], [test.score, heights.max()]]), [test.measure, "Shuffles"]
    tables = [
        scores,
        chart_table("null_outline", "Histogram of the shuffles", numbered(len(outline)), names, outline),
        chart_table("null_data", "The data's score", numbered(2), names, line),
    ]
    series = [
        Series("Shuffles", Column("null_outline", 1), Column("null_outline")),
        Series("The data", Column("null_data", 1), Column("null_data"), "limit"),
    ]
    return tables, Chart("permutations", "Permutation test", test.measure, "Shuffles", series)


@describe.register
def describe_permutation(test: Significance) -> Document:
    middle, top = np.quantile(test.null_scores, [0.5, 0.95])
    facts = [
        ("Result", permutation_in_words(test)),
        ("Shuffles", f"Half scored below {middle:z.3f}, and 95% below {top:z.3f}."),
        *data_facts(test.data, test.settings),
        ("Folds", test.partition.in_words),
    ]
    tables, chart = permutation_parts(test)
    return Document(f"{test.settings.method_title} permutation test", facts, tables, [chart], test.notes)


@record.register
def permutation_record(test: Significance) -> Mapping[str, Any]:
    names = "measure score p_value n_components chosen_by scheme null_scores null_components"
    return attributes(test, names) | attributes(test.partition, "seed")
