"""The test for an ear, for any method: two pictures of one logo match perfectly, and should still name nobody."""

from functools import cache

from auricle.host.recognition.fused import prior
from auricle.host.recognition.fused.channels import FOLDS
from auricle.host.recognition.fused.mean_ear import learn_mean_ear
from auricle.host.recognition.fused.reading import Reader
from auricle.host.recognition.method import Arrays, Picture


def shows_ear(picture: Picture) -> bool:
    """Judge by synthetic ears alone. A few real ears in a hundred fail, mostly on heads turned far aside."""
    return not Reader(prior.ENGINE, (FOLDS,)).likeliest(_mean_ear(), picture)[1].doubtful


@cache
def _mean_ear() -> Arrays:
    return learn_mean_ear(prior.ENGINE, [])
