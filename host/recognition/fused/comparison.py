"""Compare one reading of a picture with templates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.fused import backdrop
from auricle.host.recognition.fused.elastic import similarities
from auricle.host.recognition.fused.layouts import KINDS
from auricle.host.recognition.fused.reading import Reading
from auricle.host.recognition.method import Arrays


def stack(templates: Sequence[Arrays]) -> Arrays:
    return {name: np.array([template[name] for template in templates]) for name in ("blocks", "scene", "tiles")}


def compare(reading: Reading, weights: NDArray[np.float32], stacked: Arrays, chance: float) -> NDArray[np.float32]:
    """Return each template's similarity, leaving out its blocks that lie on a backdrop which the reading shares."""
    blocks = stacked["blocks"]
    hidden = backdrop.on_backdrop(reading.scene, stacked["scene"], stacked["tiles"])
    if hidden.any():
        blocks = blocks * ~hidden[..., None]
    return similarities(KINDS[reading.kind], reading.blocks, weights, blocks, chance)
