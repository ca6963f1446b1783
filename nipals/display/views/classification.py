"""How a `Classification` is shown. Every accuracy here is of held-out rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nipals.analyses.assessment.standing import important_predictors
from nipals.analyses.classification.classify import Classification
from nipals.analyses.classification.labels import for_every_class
from nipals.base.arrays import Indices
from nipals.base.wording import count, listing, runs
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
from nipals.display.views.model import describe_model, model_record
from nipals.display.views.permutation import permutation_in_words, permutation_parts, permutation_record

_VERDICTS = {
    "no better": "The classifier does no better than guessing.",
    "unclear": "The classifier is not clearly better than guessing.",
    "better": "The classifier does better than guessing.",
}
_RULES = {
    "mahalanobis": "the class whose mean scores are nearest, by Mahalanobis distance",
    "max": "the class whose 0/1 column is predicted largest",
}
_MODEL_CHARTS = ("scores", "circle", "vip", "vip_spectrum")  # those that stay on the page
_MOST_PREDICTORS = 10


def confusion_table(key: str, title: str, names: Sequence[str], counts: Indices) -> Table:
    return Table(key, title, "True ↓ predicted →", names, names, counts.astype(float), style="integer")


def _names(found: Classification) -> list[str]:
    return [str(label) for label in found.classes]


def _facts(found: Classification) -> list[tuple[str, str]]:
    chance, test = f"{1 / len(found.classes):.1%}", found.permutation_test
    accuracy = f"{found.balanced_accuracy:.1%} held out, ± {found.standard_error:.1%} (standard error)"
    sizes = [f"{name} ({size:,})" for name, size in zip(_names(found), np.bincount(found.codes), strict=True)]
    wrong = [found.row_names[i] for i in np.flatnonzero(found.held_out_codes != found.codes)]
    n, p, _ = found.data.shape
    return [
        ("Verdict", _VERDICTS[found.standing]),
        ("Balanced accuracy", f"{accuracy}; guessing gives {chance}"),
        *([] if found.auc is None else [("AUC", f"{found.auc:.3f} held out; guessing gives 0.5")]),
        *([] if test is None else [("Permutation test", permutation_in_words(test))]),
        ("Components", _components(found)),
        ("Misclassified", f"{listing(wrong)}, when held out" if wrong else "None, when held out"),
        *_most_important(found),
        ("Rule", _RULES[found.rule.name]),
        ("Data", f"{count(n, 'row')}, {count(p, 'predictor')}"),
        ("Classes", listing(sizes, 12)),
        ("Predictors", runs(found.x_names)),
        ("Preprocessing", f"{found.settings.preprocessing}, afresh in each fold"),
        ("Folds", found.partition.in_words),
    ]


def _components(found: Classification) -> str:
    if found.model.chosen_by == "given":
        return f"{found.n_components}, as given"
    low, high = found.components_by_fold.min(), found.components_by_fold.max()
    again = f"Each held-out fold was classified after choosing again without it ({low}"
    return " ".join(
        [f"{found.n_components}.", *found.model.remarks, again + f" to {high}" * int(high > low) + ")."]
    )


def _most_important(found: Classification) -> list[tuple[str, str]]:
    ranked = [f"{found.x_names[j]} ({found.model.vip[j]:.2f})" for j in important_predictors(found.model)]
    caution = "" if found.standing == "better" else " The ranking may be chance."
    text = f"{listing(ranked, _MOST_PREDICTORS)}, by VIP of 1 or more.{caution}"
    return [("Most important", text)] if ranked else []


def _held_out_tables(found: Classification) -> list[Table]:
    names, rates = _names(found), np.c_[found.sensitivity, found.specificity]
    by_row = [
        [fold, names[true], names[predicted], "right" if true == predicted else "wrong"]
        for fold, true, predicted in zip(found.folds.tolist(), found.codes, found.held_out_codes, strict=True)
    ]
    curve, title = found.accuracy_by_components[:, None], "Cross-validated accuracy by number of components"
    return [
        confusion_table("confusion", "Held-out confusion matrix", names, found.confusion),
        Table(
            "by_class",
            "Held out, by class",
            "Class",
            names,
            ["Sensitivity", "Specificity"],
            rates,
            style="percent",
        ),
        Table(
            "accuracy_by_components",
            title,
            "Components",
            numbered(len(curve)),
            ["Balanced accuracy"],
            curve,
            "The highest of these is optimistic, since it is the luckiest.",
            "percent",
            detail=True,
        ),
        Table(
            "held_out",
            "Each row, as classified without its fold",
            "Row",
            found.row_names,
            ["Fold", "Class", "Predicted", "Outcome"],
            by_row,
            style="integer",
            detail=True,
            sheet="Held out",
        ),
    ]


def _rule_tables(found: Classification) -> list[Table]:
    rule, names, ks = found.rule, _names(found), numbered(found.n_components)
    coding = for_every_class(found.data.Y)
    tables = [
        Table("coding", "Coding of the classes", "Row", found.row_names, names, coding, style="integer")
    ]
    if rule.name == "mahalanobis" and ks:
        note = "A row with scores t goes to the class whose centre g gives the least ‖L(t − g)‖²."
        tables.append(Table("class_centres", "Mean scores g of each class", "Class", names, ks, rule.centres))
        tables.append(Table("whitening", "Whitening L", "Component", ks, ks, rule.whitening, note))
    return [replace(table, detail=True, sheet="Rule") for table in tables]


def _held_out_charts(found: Classification) -> tuple[list[Table], list[Chart]]:
    sensitivity = [Series("", Column("by_class"), style="bars")]
    curve = [Series("", Column("accuracy_by_components"))]
    charts = [
        Chart(
            "classes",
            "Recognised when held out",
            "Class",
            "Sensitivity",
            sensitivity,
            percent=True,
            never_negative=True,
        ),
        Chart(
            "accuracy",
            "Cross-validated accuracy",
            "Components",
            "Balanced accuracy",
            curve,
            percent=True,
            never_negative=True,
        ),
    ]
    if (points := found.roc) is None:
        return [], charts
    axes = ("1 − specificity", "Sensitivity")
    table = chart_table("roc", "Held-out ROC curve", numbered(len(points)), axes, points)
    series = [Series("", Column("roc", 1), Column("roc")), Series("", Column("roc"), Column("roc"), "guide")]
    return [table], [
        Chart("roc", f"{table.title} for {found.classes[1]}", *axes, series, equal_axes=True),
        *charts,
    ]


@describe.register
def describe_classification(found: Classification) -> Document:
    body, (tables, charts) = describe_model(found.model), _held_out_charts(found)
    if found.permutation_test:
        shuffles, chart = permutation_parts(found.permutation_test)
        tables, charts = [*tables, *shuffles], [*charts, chart]
    of_model = [
        replace(table, detail=True, sheet="Model" if table.sheet == "Results" else table.sheet)
        for table in body.tables
    ]
    for chart in body.charts:
        if chart.key == "scores":  # of the rows that made the model, which noise too can set apart
            charts.append(replace(chart, title="Training scores (not held out)"))
        elif not chart.key.startswith(("fit", "responses")):
            charts.append(replace(chart, detail=chart.key not in _MODEL_CHARTS))
    tables = [*_held_out_tables(found), *_rule_tables(found), *of_model, *tables]
    notes = [note for note in found.notes if note not in found.model.remarks]
    return Document(
        f"{found.settings.method_title} discriminant analysis", _facts(found), tables, charts, notes
    )


@record.register
def classification_record(found: Classification) -> Mapping[str, Any]:
    names = (
        "classes standing balanced_accuracy standard_error auc confusion sensitivity specificity n_components"
    )
    names += " components_by_fold accuracy_by_components x_names row_names labels held_out folds notes"
    test = found.permutation_test
    return {
        **attributes(found, names),
        "rule": found.rule.name,
        "chosen_by": found.model.chosen_by,
        "permutation_test": test and permutation_record(test),
        "model": model_record(found.model),
    }
