"""How an `Assessment` is shown."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.analyses.assessment.calibration import Calibration
from nipals.analyses.assessment.result import Assessment
from nipals.base.arrays import Array
from nipals.base.wording import count, listing
from nipals.display.document import Document, Table, attributes, describe, record
from nipals.display.views.assessment_charts import assessment_charts

LAST_HEADINGS = "T²", "SPE", "Unusual"  # of the table of predictions
_FLAGS = np.array(["", "T²", "SPE", "T² and SPE"])
_MOST_CAUSES = 3
_MOST_EXPLAINED = 20  # unusual rows whose contributions are tabulated
_DISTANCES = (
    "T² is the distance from the centre, within the model's plane. SPE is the squared distance from the "
    "plane: a pattern that the components do not have."
)


def percent(fraction: float) -> str:
    return f"{100 * fraction:.6g}%"


def flags(found: Assessment) -> list[str]:
    """For each row, the limits that it is past."""
    return list(_FLAGS[found.past_t2 + 2 * found.past_spe].tolist())


def unusual_in_words(found: Assessment) -> str:
    rows, limits = found.worst_first, f"the {percent(found.level)} limit of T² or SPE"
    if not len(rows):
        return f"None is past {limits}." if np.isfinite(found.spe_limit) else "Too few rows to tell."
    excess = found.excess[rows]
    named = [
        f"{found.row_names[i]} ({_FLAGS[1 + np.nanargmax(times)]} {_times(np.nanmax(times))})"
        for i, times in zip(rows, excess, strict=True)
    ]
    chance = len(found.row_names) * (1 - found.level ** (int(found.t2_limit > 0) + int(found.spe_limit > 0)))
    expected = f" Among good rows, about {chance:,.0f} would be." if chance >= 0.5 else ""
    return f"{len(rows):,} of {len(found.row_names):,} past {limits}: {listing(named)}.{expected}"


def _times(multiple: float) -> str:
    return f"{multiple:,.1f} × its limit" if multiple < 1e6 else "far past its limit"


def predictions_table(found: Assessment) -> Table:
    """A row's predictions, intervals, reference values and distances, side by side."""
    distances = found.hotelling_t2.tolist(), found.spe.tolist(), flags(found)
    columns = [
        *(_class_columns(found) or _response_columns(found)),
        *zip(LAST_HEADINGS, distances, strict=True),
    ]
    names, values = zip(*columns, strict=True)
    note = limits_in_words(found)
    if found.unusual.any() and found.y_names:
        note += " An unusual row is unlike the training rows, so do not trust its prediction."
    title = ("Predictions" if found.is_new else "Fitted values") if found.y_names else "Distances"
    rows, sheet = list(zip(*values, strict=True)), "Predictions"
    return Table(
        "predictions", title, "Row", found.row_names, names, rows, note, whole=found.is_new, sheet=sheet
    )


def _response_columns(found: Assessment) -> list[tuple[str, list[Any]]]:
    columns, level = [], percent(found.level)
    for j, name in enumerate(found.y_names):
        tables = {name: found.predicted, f"{name}, lower {level}": found.lower}
        tables[f"{name}, upper {level}"] = found.upper
        if found.accuracy.rows[j]:
            tables[f"{name}, observed"] = found.observed
        columns += [(heading, table[:, j].tolist()) for heading, table in tables.items()]
    return columns


def _class_columns(found: Assessment) -> list[tuple[str, list[Any]]]:
    columns = ("Class", found.predicted_classes), ("Observed", found.observed_classes)
    return [(name, ["" if c is None else str(c) for c in classes]) for name, classes in columns if classes]


def _confusion_tables(found: Assessment) -> list[Table]:
    """Of the new rows whose class is known. A class that the model lacks has a row, but no column."""
    pairs = zip(found.observed_classes or (), found.predicted_classes or (), strict=False)
    counts = Counter(pair for pair in pairs if pair[0] is not None)
    if not counts or found.calibration.decision is None:
        return []
    classes = found.calibration.decision.classes
    rows = list(dict.fromkeys([*classes, *(observed for observed, _ in counts)]))
    values = [[counts[observed, predicted] for predicted in classes] for observed in rows]
    note = f"{sum(counts[label, label] for label in classes):,} of {counts.total():,} are right."
    if unseen := [repr(label) for label in rows[len(classes) :]]:
        note += f" No training row has the label {listing(unseen)}, so it can never be predicted."
    labels = [str(label) for label in rows], [str(label) for label in classes]
    title = "Observed classes (rows) against predicted ones"
    return [Table("new_confusion", title, "Class", *labels, values, note, whole=True, sheet="Summary")]


def accuracy_tables(found: Assessment) -> list[Table]:
    """For new rows RMSEP, if there are reference values; for the training rows RMSEC. RMSECV is beside it."""
    if not found.accuracy.rows.any():
        return []
    if found.is_new:
        columns = ["Rows", "RMSEP", "Bias", "Slope", "R²", "RMSECV"]
        figures = np.c_[found.rmse, found.bias, found.slope, found.r2, found.rmsecv].tolist()
        values: Any = [[int(n), *row] for n, row in zip(found.accuracy.rows, figures, strict=True)]
        key, title = "accuracy", "Against the reference values"
        note = "Bias is the mean of predicted − observed. Slope is that of predicted on observed."
    else:
        columns, values = ["R²", "Q²", "RMSEC", "RMSECV"], np.c_[found.r2, found.q2, found.rmse, found.rmsecv]
        key, title = "verdict", "How well it predicts"
        note = f"R² and RMSEC are of the fit. Q² and RMSECV are of held-out rows ({found.calibration.folds})."
    return [Table(key, title, "Response", found.y_names, columns, values, note, whole=True, sheet="Summary")]


def unusual_tables(found: Assessment, detail: bool = False) -> list[Table]:
    """The worst rows with the variables that make them so, then every variable's part."""
    rows = found.worst_first[:_MOST_EXPLAINED]
    if not len(rows):
        return []
    names = [found.row_names[i] for i in rows]
    parts = {"T²": found.t2_contributions[rows], "SPE": found.spe_contributions[rows]}
    worse = _FLAGS[1 + np.nanargmax(found.excess[rows], axis=1)]
    values = [
        [float(found.hotelling_t2[i]), float(found.spe[i]), str(kind), _causes(parts[kind][k], found.x_names)]
        for k, (i, kind) in enumerate(zip(rows, worse, strict=True))
    ]
    which = f"The {len(rows)} most unusual rows" if len(rows) < found.unusual.sum() else "Unusual rows"
    columns, note = ["T²", "SPE", "Worse", "Largest parts of it"], f"{limits_in_words(found)} {_DISTANCES}"
    tables = [Table("unusual", which, "Row", names, columns, values, note, detail=detail, sheet="Unusual")]
    for key, (kind, part) in zip(("t2_contributions", "spe_contributions"), parts.items(), strict=True):
        title = f"Each variable's part of {kind}"
        tables.append(
            Table(key, title, "Variable", found.x_names, names, part.T, detail=True, sheet="Contributions")
        )
    return tables


def _causes(parts: Array, names: tuple[str, ...]) -> str:
    """Parts of T² may be negative, so the shares are of those that raise it."""
    largest = np.argsort(-parts, kind="stable")[:_MOST_CAUSES]
    with np.errstate(all="ignore"):
        shares = parts[largest] / parts[parts > 0].sum()
    return ", ".join(
        f"{names[j]} {share:.0%}" for j, share in zip(largest, shares, strict=True) if share >= 0.005
    )


def limits_in_words(found: Assessment) -> str:
    spe = f"{found.spe_limit:.4g}" if np.isfinite(found.spe_limit) else "unknown"
    return f"The {percent(found.level)} limits are {found.t2_limit:.4g} for T² and {spe} for SPE."


@describe.register
def describe_assessment(found: Assessment) -> Document:
    facts = [*model_facts(found.calibration), ("Unusual rows", unusual_in_words(found))]
    for_charts, charts = assessment_charts(found)
    tests = [*accuracy_tables(found), *_confusion_tables(found)]
    tables = [*tests, predictions_table(found), *unusual_tables(found), *for_charts]
    title = count(len(found.row_names), "new row" if found.is_new else "training row")
    return Document(f"Assessment of {title}", facts, tables, charts, found.notes)


def model_facts(model: Calibration) -> list[tuple[str, str]]:
    """Whoever uses a saved model may never have seen its verdict, so any bad news comes along."""
    size = f"{count(len(model.P), 'component')} from {count(model.rows, 'row')}"
    facts = [("Model", f"{model.settings.method_title}, {size}; {model.settings.preprocessing}")]
    if model.decision is not None:
        chance = 1 / len(model.decision.classes)
        accuracy = f"Balanced accuracy {model.balanced_accuracy:.1%}, where guessing gives {chance:.1%}."
        facts.append(("Held out", accuracy))
    elif useless := [name for name, q2 in zip(model.y_names, model.q2, strict=True) if q2 <= 0]:
        facts.insert(0, ("Warning", f"The model predicts {listing(useless)} no better than the mean."))
    return facts


@record.register
def assessment_record(found: Assessment) -> Mapping[str, Any]:
    names = "row_names x_names y_names level n_components predicted lower upper observed"
    names += " hotelling_t2 spe leverage t2_limit spe_limit unusual rmse bias slope r2 q2 rmsecv notes"
    names += " predicted_classes observed_classes" * (found.predicted_classes is not None)
    return attributes(found, names if found.is_new else f"{names} held_out")
