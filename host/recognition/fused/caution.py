"""Withhold a match where the gallery's model cannot vouch for its own scores.

The model takes off what its sample has in common. Pictures from another camera, or out of focus, share things that
it does not know of, so strangers among them score as high as they would against a gallery of one.
"""

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.fused.layouts import Layout
from auricle.host.recognition.method import Arrays

# A withheld score bends from the one toward the other, just under the lowest default threshold.
_KNEE, _CEILING = 2.3, 2.9
# Minus a pair's commonness, where caution begins and where it is complete.
_UNLIKE_COHORT = {"whole": (0.3, 0.7), "strip": (0.55, 0.9)}
_ODD_TEXTURE = (1.0, 1.2)  # likewise, for the distance of a template's mean block from the cohort's
_FEWEST_PEOPLE = 4  # whose textures have a spread


def learn_texture(blocks: NDArray[np.int8]) -> Arrays:
    """Summarise the mean block of each of the cohort's `blocks[people, kept, length]`."""
    if len(blocks) < _FEWEST_PEOPLE:
        return {}
    textures = np.array([_texture(each) for each in blocks])
    spread = textures.std(axis=0)
    return {"texture": np.array([textures.mean(axis=0), spread + 0.3 * np.median(spread) + 1e-3], np.float32)}


def oddness(space: Arrays, blocks: NDArray[np.int8]) -> float:
    """Tell, from 0 to 1, how surely a template's texture is foreign to the cohort. A tiny cohort vouches for none."""
    if "texture" not in space:
        return 1.0
    usual, spread = space["texture"]
    return float(np.interp(np.sqrt(np.mean(((_texture(blocks) - usual) / spread) ** 2)), _ODD_TEXTURE, (0, 1)))


def tempered(
    layout: Layout,
    scores: NDArray[np.floating],
    unaided: NDArray[np.floating],
    commonness: NDArray[np.floating],
    odd: NDArray[np.floating],
) -> NDArray[np.floating]:
    """Lower scores toward the `unaided` ones, which assume nothing of the camera, as far as a pair seems foreign."""
    foreign = np.maximum(np.interp(-commonness, _UNLIKE_COHORT[layout.name], (0, 1)), odd)
    return np.maximum(scores + foreign * np.minimum(unaided - scores, 0), _withheld(scores))


def _withheld(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Keep the scores' order, but let none reach the default threshold."""
    room = _CEILING - _KNEE
    excess = np.maximum(scores - _KNEE, 0)
    return np.minimum(scores, _KNEE) + room * excess / (room + excess)


def _texture(blocks: NDArray[np.int8]) -> NDArray[np.float64]:
    return blocks.sum(axis=0) / max(np.count_nonzero(blocks.any(axis=1)), 1)
