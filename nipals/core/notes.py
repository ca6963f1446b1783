"""What a reader of a model should know, in words."""

from nipals.base.wording import count, listing
from nipals.core.components import Components
from nipals.core.data import Data
from nipals.core.emptiness import blanks_cautions
from nipals.core.method import Method
from nipals.core.stopping import in_words

_AFTER_STEPS = "The coefficients apply to preprocessed rows, not to raw ones. Predictions take raw rows."
_FROM_SCORES = "The fitted values come from the scores, so with missing cells they differ from predictions."
_STAGES = "Component {} is the predictive one. Those before it are orthogonal to the response."


def cautions(data: Data, method: Method, parts: Components, of_stop: bool = True) -> list[str]:
    """The notes that are also warnings."""
    found, number = blanks_cautions(data.x, data.y), len(parts.b)
    if of_stop and parts.stop is not None:
        reason = in_words(parts.stop, number, method)
        mean = " The model predicts the mean." if number == 0 and method.predicts else ""
        found.append(f"Stopped after {count(number, 'component')}: {reason}.{mean}")
    if parts.tied.any():
        found.append(
            f"Component {listing(parts.not_unique)} is not unique: the leading singular values are tied, "
            "so any direction in the tied space is as valid as this one."
        )
    return found


def how_to_read(method: Method, n_components: int, is_preprocessed: bool) -> list[str]:
    """Where a model's numbers do not mean what they do in plain PLS."""
    applies = {
        _AFTER_STEPS: is_preprocessed and method.predicts,
        _FROM_SCORES: method.skips_blanks and method.predicts,
        _STAGES.format(n_components): method.earlier and n_components > 1,
    }
    return [note for note, holds in applies.items() if holds]
