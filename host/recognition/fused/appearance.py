"""How an enrolled picture looks beside ears in general: whether it is one at all, and how many will resemble it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.fused import prior
from auricle.host.recognition.fused.blocks import Sight, describe, learn_space
from auricle.host.recognition.fused.channels import FOLDS, SIGMAS
from auricle.host.recognition.fused.elastic import similarities
from auricle.host.recognition.fused.layouts import Layout
from auricle.host.recognition.fused.views import View, blurred
from auricle.host.recognition.method import Arrays

_NEAREST = 8  # synthetic ears
_LEAST_LIKENESS = {"whole": 0.33, "strip": 0.24}
_USUAL_LIKENESS, _PER_LIKENESS = 0.4, 0.55
_USUAL_SHARPNESS, _PER_BLUR = 0.34, 0.8


@dataclass(frozen=True)
class Appearance:
    likeness: float  # similarity to the nearest synthetic ears
    doubtful: bool  # whether that is too little for an ear
    blandness: float  # how much more than usual strangers' similarity with it will be


def appearance(sight: Sight, view: View) -> Appearance:
    """An ear is bland if it is very typical, or if its picture is so blurred that only what is typical remains."""
    space, ears = _ears(sight.layout)
    blocks, least = describe(space, [FOLDS], sight), _LEAST_LIKENESS[sight.layout.name]
    alike = similarities(sight.layout, blocks, np.ones(FOLDS.length, np.float32), ears, least)
    likeness = float(np.sort(alike)[-_NEAREST:].mean())
    typical, blurry = max(likeness - _USUAL_LIKENESS, 0), max(_USUAL_SHARPNESS - _sharpness(view), 0)
    return Appearance(likeness, likeness < least, _PER_LIKENESS * typical + _PER_BLUR * blurry)


def _sharpness(view: View) -> float:
    """Compare the contrast of creases with that of folds, in the middle of the view."""
    down, right = (side // 4 for side in view.shape)
    fine, medium, broad = (blurred(view[down:-down, right:-right], sigma) for sigma in SIGMAS)
    return float(np.abs(fine - medium).mean() / (np.abs(medium - broad).mean() + 1e-6))


@cache
def _ears(layout: Layout) -> tuple[Arrays, NDArray[np.int8]]:
    sights = prior.synthetic_sights((FOLDS,), layout, prior.EARS)
    space = learn_space([FOLDS], sights, [])
    space[f"{FOLDS.name}.common"][:] = 0  # here, what all ears have in common is the evidence
    return space, np.array([describe(space, [FOLDS], sight)[layout.kept] for sight in sights])
