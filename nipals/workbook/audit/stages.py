"""Which equations the book's formulas are."""

from nipals.core.method import Method
from nipals.core.model import Model
from nipals.core.steps import Step


def book_method(model: Model) -> Method:
    """A book that may skip cells always does, since a person can blank one in data that had none."""
    return model.settings.equations(model.settings.skips_blanks)


def stage_of(step: Step) -> Method:
    return book_method(step.model).stage(step.number, step.model.n_components)


def is_orthogonal(step: Step) -> bool:
    """Whether it comes before the predictive component of OPLS."""
    return step.method is step.model.method.earlier
