"""A `Model` as it is printed: led by a verdict on whether it predicts."""

from collections.abc import Mapping
from typing import Any

from nipals.analyses.assessment.assess import assess_fit
from nipals.analyses.assessment.calibration import held_out
from nipals.analyses.assessment.result import Assessment
from nipals.analyses.assessment.standing import (
    FAR_OFF,
    Standing,
    badly_predicted,
    important_predictors,
    standings,
)
from nipals.base.wording import count, listing
from nipals.core.model import Model
from nipals.display.document import Document, attributes, describe, record
from nipals.display.views.assessment import accuracy_tables, unusual_in_words, unusual_tables
from nipals.display.views.model import describe_model, model_record

_SENTENCES: dict[Standing, str] = {  # the worst news first
    "no better": "The model does no better than the mean in predicting {}.",
    "unclear": "The model is not clearly better than the mean in predicting {}.",
    "better": "The model predicts {} better than the mean.",
}
_MOST_PREDICTORS = 10


def verdict(model: Model) -> Document:
    """The facts and tables that head a model. They come from cross-validation."""
    found = assess_fit(model)
    facts = [("Components", components_in_words(model)), ("Unusual rows", unusual_in_words(found))]
    if model.method.predicts:
        facts = [("Verdict", standing_in_words(model)), *facts, *_standing_out(model)]
    tables = [*accuracy_tables(found), *unusual_tables(found)]
    return Document("Verdict", facts, tables, notes=found.notes)


def standing_in_words(model: Model) -> str:
    if obstacle := held_out(model).calibration.obstacle:
        return f"Whether the model predicts is not known, as {obstacle}."
    responses = list(zip(model.y_names, held_out(model).calibration.q2, standings(model), strict=True))
    sentences = []
    for kind, sentence in _SENTENCES.items():
        if named := [f"{name} (Q² {q2:z.3f})" for name, q2, standing in responses if standing == kind]:
            sentences.append(sentence.format(listing(named)))
    return " ".join(sentences) or "No response varies, so there is nothing to predict."


def components_in_words(model: Model) -> str:
    """How many there are, who chose that, and whether fewer would do better."""
    if model.chosen_by not in ("given", "default") or model.remarks:
        return " ".join([f"{model.n_components}.", *model.remarks])
    how = "as given" if model.chosen_by == "given" else "by default"
    stopped = "" if model.n_components == model.requested else " of " + f"{model.requested:,}"
    return f"{model.n_components}{stopped}, {how}. {fewer_in_words(model)}".strip()


def fewer_in_words(model: Model) -> str:
    """A sentence if cross-validation prefers fewer components than the model has, or else nothing."""
    best = held_out(model).best if model.method.predicts else model.n_components
    return f"Cross-validation prefers {count(best, 'component')}." if best < model.n_components else ""


def _standing_out(model: Model) -> list[tuple[str, str]]:
    facts = []
    if rows := [model.row_names[i] for i in badly_predicted(model)]:
        facts.append(("Far off", f"{listing(rows)}, when held out, by more than {FAR_OFF} × RMSECV."))
    if ranked := [f"{model.x_names[j]} ({model.vip[j]:.2f})" for j in important_predictors(model)]:
        caution = "" if "better" in standings(model) else " The ranking may be chance."
        facts.append(
            ("Most important", f"{listing(ranked, _MOST_PREDICTORS)}, by VIP of 1 or more.{caution}")
        )
    return facts


@describe.register
def describe_with_verdict(model: Model) -> Document:
    head, body = verdict(model), describe_model(model)
    facts = [*head.facts, *(fact for fact in body.facts if fact[0] != "Components")]
    notes = [*(note for note in body.notes if note not in model.remarks), *head.notes]
    return Document(body.title, facts, [*head.tables, *body.tables], body.charts, notes)


@record.register
def record_with_verdict(model: Model) -> Mapping[str, Any]:
    return {"verdict": _verdict_record(model, assess_fit(model)), **model_record(model)}


def _verdict_record(model: Model, found: Assessment) -> dict[str, Any]:
    fields = attributes(model, "chosen_by") | attributes(found, "level t2_limit spe_limit")
    fields["unusual_rows"] = [model.row_names[i] for i in found.worst_first]
    if not model.method.predicts:
        return fields
    return {
        "summary": standing_in_words(model),
        "against_the_mean": standings(model),
        **attributes(found, "r2 q2 rmsecv"),
        "rmsec": found.rmse,
        "folds": found.calibration.folds,
        **fields,
        "far_off_rows": [model.row_names[i] for i in badly_predicted(model)],
        "important_predictors": [model.x_names[j] for j in important_predictors(model)],
    }
