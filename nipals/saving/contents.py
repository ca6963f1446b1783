"""The fields of a model file. Each part is written by one function, and read by the next."""

import math
import sys
from typing import Any

import numpy as np

from nipals.analyses.assessment.assess import DEFAULT_LEVEL
from nipals.analyses.assessment.calibration import Calibration
from nipals.analyses.assessment.limits import SpeMoments, t2_limit
from nipals.analyses.assessment.projection import ScoreSpread
from nipals.analyses.classification.rule import RULES, DecisionRule
from nipals.base.arguments import one_of, whole_number
from nipals.base.arrays import Array
from nipals.core.prediction import PredictionRule
from nipals.core.preprocessing import Preprocessor
from nipals.core.scaling import Scaling
from nipals.core.settings import Settings
from nipals.reading.categories import Variable
from nipals.reading.new_rows import Form
from nipals.saving.fields import Fields
from nipals.saving.model import SavedModel

type Contents = dict[str, Any]

_POSITIVE = math.ulp(0.0)


def contents_of(model: SavedModel) -> Contents:
    calibration = model.calibration
    return {
        "settings": vars(model.settings),
        "validation": _validation(calibration),
        **_for_other_programs(model),
        "table": _table(model.form),
        **_rule(calibration.rule),
        "P": calibration.P.tolist(),
        "score_centre": calibration.spread.centre.tolist(),
        "score_whitening": calibration.spread.whitening.tolist(),
        "classifier": _classifier(calibration),
    }


def model_from(fields: Fields) -> SavedModel:
    options = fields.part("settings")
    names = "method", "scale", "ddof", "preprocess", "missing"
    settings = Settings(*(options[name] for name in names))
    rule = _rule_from(fields, settings)
    A, p = rule.R.shape
    m = rule.C.shape[1] if settings.definition.predicts else 0
    validation = fields.part("validation")
    classifier = fields.part("classifier") if fields.has("classifier") else None
    calibration = Calibration(
        rule,
        settings,
        fields.numbers("P", A, p),
        ScoreSpread(fields.numbers("score_centre", A), fields.numbers("score_whitening", A, A)),
        whole_number(validation["rows"], "validation.rows", least=max(2, A + 1)),
        validation.get("folds", str),
        SpeMoments(*(validation.number(name, least=0, or_null=True) for name in ("spe_mean", "spe_sd"))),
        validation.numbers("rmsecv", m, least=0, or_null=True),
        validation.numbers("q2", m, or_null=True),
        validation.get("chosen_by", str),
        _decision_from(classifier, rule) if classifier else None,
        classifier.number("balanced_accuracy", least=0) if classifier else math.nan,
    )
    return SavedModel(calibration, _form_from(fields.part("table"), calibration))


def _or_null(values: Array | float) -> Any:
    return np.where(np.isfinite(values), np.asarray(values, dtype=object), np.array(None)).tolist()


def _validation(calibration: Calibration) -> Contents:
    return {
        "rows": calibration.rows,
        "chosen_by": calibration.chosen_by,
        "folds": calibration.folds,
        "rmsecv": _or_null(calibration.rmsecv),
        "q2": _or_null(calibration.q2),
        "spe_mean": _or_null(calibration.spe.mean),
        "spe_sd": _or_null(calibration.spe.sd),
    }


def _for_other_programs(model: SavedModel) -> Contents:
    """These follow from the other fields, so they are not read back."""
    calibration, unit = model.calibration, model.calibration.rule.x_scaling.unit
    limits = {
        "level": DEFAULT_LEVEL,
        "t2": t2_limit(calibration.rows, model.n_components, DEFAULT_LEVEL, new=True),
        "spe": _or_null(calibration.spe.limit(DEFAULT_LEVEL) * unit * unit),
    }
    equation = {"coef": model.coef.tolist(), "intercept": model.intercept.tolist()} if model.y_names else {}
    return {"limits": limits, **equation}


def _rule(rule: PredictionRule) -> Contents:
    return {
        "x_names": rule.x_names,
        "y_names": rule.y_names,
        "y_is_vector": rule.y_was_vector,
        "references": [
            row if row is None else {"row": _or_null(row)} for row in rule.preprocessor.references
        ],
        "x_scaling": _scaling(rule.x_scaling),
        "y_scaling": _scaling(rule.y_scaling),
        "R": rule.R.tolist(),
        "b": rule.b.tolist(),
        "C": rule.C.tolist(),
        "residual_root": None if rule.residual_root is None else rule.residual_root.tolist(),
    }


def _rule_from(fields: Fields, settings: Settings) -> PredictionRule:
    x, y = _scaling_from(fields.part("x_scaling")), _scaling_from(fields.part("y_scaling"))
    A, p, m = len(fields.get("b", list)), len(x.origin), len(y.origin)
    if p == 0 or bool(m) != settings.definition.has_y:
        raise fields.refusal("y_scaling" if p else "x_scaling", "of one column for each variable")
    P, root = None, None
    if settings.skips_blanks:
        P = fields.numbers("P", A, p)
        root = fields.numbers("residual_root", len(fields.get("residual_root", list)), p)
    return PredictionRule(
        fields.texts("x_names", p) if fields.has("x_names") else None,
        fields.texts("y_names", m) if fields.has("y_names") else None,
        fields.get("y_is_vector", bool) and m == 1,
        x,
        y,
        fields.numbers("R", A, p),
        fields.numbers("b", A),
        fields.numbers("C", A, m),
        requested=A,
        preprocessor=_preprocessor_from(fields, settings, p),
        nested=not (settings.skips_blanks or settings.definition.earlier),
        P=P,
        residual_root=root,
    )


def _preprocessor_from(fields: Fields, settings: Settings, p: int) -> Preprocessor:
    steps, items = settings.row_steps, fields.get("references", list)
    if len(items) != len(steps):
        raise fields.refusal("references", "a list with an item for each step of preprocess")
    references = [
        Fields(item, "references.").numbers("row", p, or_null=True) if step.learns else None
        for step, item in zip(steps, items, strict=True)
    ]
    return Preprocessor(settings.preprocess, tuple(references))


def _scaling(scaling: Scaling) -> Contents:
    columns = {
        name: getattr(scaling, name) for name in ("origin", "remainder", "scale", "constant", "lengths")
    }
    columns["exact"] = np.broadcast_to(scaling.exact, scaling.origin.shape)
    return {"unit": float(scaling.unit)} | {name: values.tolist() for name, values in columns.items()}


def _scaling_from(fields: Fields) -> Scaling:
    width = len(fields.get("origin", list))
    return Scaling(
        origin=fields.numbers("origin", width),
        remainder=fields.numbers("remainder", width),
        scale=fields.numbers("scale", width, least=_POSITIVE),
        constant=fields.flags("constant", width),
        unit=fields.number("unit", least=_POSITIVE),
        lengths=fields.numbers("lengths", width, least=0),
        size=math.nan,  # only the extraction needs it
        exact=fields.flags("exact", width),
    )


def _classifier(calibration: Calibration) -> Contents | None:
    if (decision := calibration.decision) is None:
        return None
    return {
        "classes": decision.classes,
        "rule": decision.name,
        "balanced_accuracy": calibration.balanced_accuracy,
        "centres": decision.centres.tolist(),
        "whitening": decision.whitening.tolist(),
    }


def _decision_from(fields: Fields, rule: PredictionRule) -> DecisionRule:
    classes, (A, m) = fields.get("classes", list), rule.C.shape
    if len(classes) != max(2, m) or m in (0, 2) or not all(map(_is_label, classes)):
        raise fields.refusal("classes", "a text or a number for each class")
    name = one_of(fields["rule"], "classifier.rule", RULES)
    centres, whitening = fields.numbers("centres", len(classes), A), fields.numbers("whitening", A, A)
    return DecisionRule(rule, tuple(classes), name, centres, whitening)


def _is_label(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= sys.float_info.max)


def _table(form: Form) -> Contents:
    return {
        "predictors": [variable._asdict() for variable in form.predictors],
        "responses": [variable._asdict() for variable in form.responses],
        "classes": form.classes and form.classes._asdict(),
        "id": form.id,
        "positional": form.positional,
        "columns": form.columns,
        "ranges": form.ranges.tolist(),
        "missing_values": form.missing_values,
    }


def _form_from(fields: Fields, calibration: Calibration) -> Form:
    predictors = tuple(map(_variable_from, fields.parts("predictors")))
    responses = tuple(map(_variable_from, fields.parts("responses")))
    p, m = calibration.P.shape[1], len(calibration.y_names) if calibration.decision is None else 0
    if sum(len(variable.column_names) for variable in predictors) != p:
        raise fields.refusal("predictors", f"variables that make {p} columns")
    if [len(variable.column_names) for variable in responses] != [1] * m:
        raise fields.refusal("responses", f"{m} variables of one column")
    return Form(
        calibration.rule.x_names,
        predictors,
        fields.get("id", str) if fields.has("id") else None,
        fields.get("positional", bool),
        fields.texts("columns"),
        fields.numbers("ranges", 2, p),
        responses,
        _variable_from(fields.part("classes")) if fields.has("classes") else None,
        fields.texts("missing_values"),
    )


def _variable_from(fields: Fields) -> Variable:
    return Variable(fields.get("name", str), fields.texts("levels") if fields.has("levels") else None)
