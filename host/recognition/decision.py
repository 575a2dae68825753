"""The threshold of a search, from the false-match rate that the user allows."""

from collections.abc import Sequence

from auricle.host.errors import AuricleError
from auricle.host.recognition.method import Arrays, Method

DEFAULT_FALSE_MATCH_RATE = 0.005

_CROWD = 5  # one's own entry, and a second under another name, are no crowd
_FEWEST_TEMPLATES = 40  # below this, the fifth best is no part of the strangers' tail


def threshold(method: Method, model: Arrays, templates: int, false_match_rate: float) -> float:
    """Return the score that a stranger passes, against any of `templates`, in `false_match_rate` of searches.

    The rate is shared equally among the templates. That bound holds however much they resemble each other.
    """
    if not 0 < false_match_rate < 1:
        raise AuricleError(f"the false-match rate must lie between 0 and 1, such as 0.001, not {false_match_rate}")
    return method.threshold(model, false_match_rate / max(templates, 1))


def crowding(method: Method, model: Arrays, templates: int, scores: Sequence[float]) -> float:
    """Return how much to raise a search's threshold because several people score higher than strangers should.

    That happens when the probe and part of the gallery come from a camera that the model's sample never saw.
    """
    if len(scores) < _CROWD or templates < _FEWEST_TEMPLATES:
        return 0.0
    return max(sorted(scores)[-_CROWD] - method.threshold(model, _CROWD / templates), 0.0)
