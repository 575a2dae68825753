"""From similarities to a decision: one normalisation, and one calibration. docs/recognition.md explains both.

Similarities are in standard deviations of synthetic strangers'. Any function here takes several searches at once, along
leading axes. They add, multiply and divide in a fixed order, so every machine gives the same bits.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import CONVINCING
from auricle.golden.contract.formats import EVIDENCE
from auricle.golden.kernel import inline, kernel
from auricle.host.errors import AuricleError
from auricle.host.recognition.templates import Templates

Floats = NDArray[np.float64]

FILE = Path(__file__).with_name("calibration.json")
LOWEST = -99.0
"""The similarity and the score where either picture has no usable ear."""
LIKELY, SURE = range(2)
COHORT = 32  # people

# What a pose's similarities lose for the square of the reader's evidence, which is high for a typical ear; and for
# each unit of evidence that it lacks beside its picture's best pose.
_PER_EVIDENCE, _PER_SHORTFALL = 0.015 / EVIDENCE.one**2, 0.3 / EVIDENCE.one
_PICTURES = (1, 0.75, 0.5)  # the weights of a person's most similar pictures
_HUBNESS = 0.4  # the share of a template's excess commonness that comes off it
_WHOLE = 0.85  # of an ear's blocks, in the picture
_RUNNERS_UP = 5
_HALF_TRUSTED = 12  # other people in the cohort


class Calibration(NamedTuple):
    """Where strangers' similarities end. `benchmarks/calibrate.py` fits these."""

    smoothness: float  # up to which strangers gain nothing from blur, ...
    flatness: float  # ... likewise, ...
    per_blur: float  # ... and their gain for each unit beyond either
    floor: float  # in the worst condition, if the gallery shows nothing of it
    relief: float  # of the floor, where a cohort vouches for the template: a constant, ...
    per_template: float  # ... so much more for each unit of the template's commonness, ...
    per_probe: float  # ... and so much less for each of the probe's
    crowd: float  # above the runners-up: a constant, ...
    per_share: float  # ... and so much for each unit of the share that one picture has in a similarity
    per_rate: float  # what divides the strangers' rate by e


@cache
def calibration(method: str) -> Calibration:
    return Calibration(**json.loads(FILE.read_text())[method])


def blur(templates: Templates, limits: Calibration) -> Floats:
    """Return how much strangers gain on each template if they are as blurred as it is."""
    return limits.per_blur * (templates["blur"] - (limits.smoothness, limits.flatness)).max(axis=-1, initial=0)


def normalised(similarities: Floats, probe: Templates, templates: Templates, limits: Calibration) -> Floats:
    """Take off `[poses, 2, templates]` what two pictures share whoever they show, and keep the probe's best pose.

    Two blurred ears are alike, and so are two typical ones. Two things that may not be ears can be very
    alike, which lowers only the sure similarity: the likely one still ranks people.
    """
    own, theirs = probe[:, None], templates
    shared = np.sqrt(blur(own, limits) * blur(theirs, limits))
    doubt = np.square(np.maximum(CONVINCING - np.maximum(own["evidence"], theirs["evidence"]), 0) / EVIDENCE.one)
    first, second = (
        _PER_EVIDENCE * np.square(np.maximum(each["evidence"], 0.0)) + _PER_SHORTFALL * each["shortfall"]
        for each in (own, theirs)
    )
    similarities = similarities - (shared + first + second)[:, None]
    similarities[:, SURE] -= doubt
    return similarities.max(axis=0, initial=LOWEST)


def with_cohort(similarities: Floats, probe: Templates) -> Floats:
    """Return a probe's similarities to the cohort as they count.

    A cut-off ear is unlike the cohort only for what it lacks, which must not pass for being from another camera.
    """
    return similarities if len(probe) and probe["seen"][0].mean() > _WHOLE else np.full_like(similarities, -LOWEST)


def commonness(similarities: Floats) -> Floats:
    """Sum up normalised similarities to the cohort by their lower median, which one's own person hardly moves."""
    if not similarities.shape[-1]:
        return np.zeros(similarities.shape[:-1])
    return np.sort(similarities, axis=-1)[..., (similarities.shape[-1] - 1) // 2]


class Standing(NamedTuple):
    """How each person stands in a search, `[..., people]`; the last three are the same for all of them."""

    combined: Floats  # the likely similarity, over their pictures
    nearest: Floats  # the sure similarity of their most similar picture
    commonness: Floats  # that picture's
    share: Floats  # of `combined` that their best picture makes up
    runners_up: Floats  # the mean of `combined` over the five people after the best
    probe_commonness: Floats
    trust: Floats  # in the cohort, from 0 to 1


def standing(
    similarities: Floats,
    common: Floats,
    counts: NDArray[np.intp],
    listed: NDArray[np.bool_],
    cohort: Floats,
    usual: float,
) -> Standing:
    """Sum up normalised `similarities[2, ..., pictures]`, which lie person by person in runs of `counts`.

    `common` is each picture's commonness, and `usual` that of the cohort's own. `cohort[..., people]` are the probe's
    similarities to it. Only the people who are `listed` can be runners-up.
    """
    others = max(cohort.shape[-1] - 1, 0)
    trust = others / (others + _HALF_TRUSTED)
    likely = similarities[LIKELY] - trust * _HUBNESS * (common - usual)
    searches = (np.ascontiguousarray(each).reshape(-1, each.shape[-1]) for each in (likely, similarities[SURE], listed))
    found = _people(*searches, common, counts, np.array(_PICTURES, np.float64)).reshape(5, *listed.shape)
    combined, nearest, theirs, share, runners_up = found
    probes = commonness(cohort)[..., None]
    return Standing(combined, nearest, theirs, share, runners_up[..., :1], probes, np.full_like(probes, trust))


@inline
def _rank(value: float, best: Floats) -> None:
    """Put a value in its place among the `best` so far, which are in falling order."""
    for at in range(len(best)):
        if value > best[at]:
            best[at], value = value, best[at]


@kernel
def _people(
    likely: Floats, sure: Floats, listed: NDArray[np.bool_], common: Floats, counts: NDArray[np.intp], weights: Floats
) -> Floats:
    """Return `[5, searches, people]`: the first five fields of `Standing`."""
    out = np.empty((5, *listed.shape))
    pictures, people = np.empty(len(weights)), np.empty(_RUNNERS_UP + 1)
    for search in range(len(listed)):
        people[:], first = LOWEST, 0
        for person in range(len(counts)):
            pictures[:], nearest, total, weight = LOWEST, first, 0.0, 0.0
            for picture in range(first, first + counts[person]):
                _rank(likely[search, picture], pictures)
                if sure[search, picture] > sure[search, nearest]:
                    nearest = picture
            for rank in range(len(weights)):
                if pictures[rank] > LOWEST / 2:
                    total, weight = total + weights[rank] * pictures[rank], weight + weights[rank]
            combined, first = total / weight if weight else LOWEST, first + counts[person]
            out[0, search, person], out[1, search, person] = combined, sure[search, nearest]
            out[2, search, person], out[3, search, person] = common[nearest], 1 / max(weight, 1)
            if listed[search, person]:
                _rank(combined, people)
        total, known = 0.0, 0
        for combined in people[1:]:
            if combined > LOWEST:
                total, known = total + combined, known + 1
        out[4, search] = total / known if known > 1 else LOWEST  # a lone runner-up may be the same person again
    return out


def margins(stands: Standing, limits: Calibration) -> Floats:
    """Return by how much each person clears both the floor and the crowd."""
    relief = limits.relief + limits.per_template * stands.commonness - limits.per_probe * stands.probe_commonness
    floor = limits.floor - stands.trust * np.maximum(relief, 0)
    crowd = stands.runners_up + limits.crowd + limits.per_share * stands.share
    return np.minimum(stands.nearest - floor, stands.combined - crowd)


def scores(stands: Standing, limits: Calibration) -> Floats:
    """Return the margins, lowered where need be so that nobody passes the person whose pictures are most similar."""
    own, best = margins(stands, limits), stands.combined.argmax(axis=-1)[..., None]
    behind = np.take_along_axis(stands.combined, best, axis=-1) - stands.combined
    lowered = np.minimum(own, np.take_along_axis(own, best, axis=-1) - behind)
    return np.where(stands.combined > LOWEST, lowered, LOWEST)


def threshold(limits: Calibration, false_match_rate: float) -> float:
    """Return the score that a stranger passes in so many searches."""
    if not 0 < false_match_rate < 1:
        raise AuricleError(f"the false-match rate must lie between 0 and 1, such as 0.001, not {false_match_rate}")
    return round(-limits.per_rate * math.log(false_match_rate), 6)
