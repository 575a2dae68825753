"""What a gallery asks of a recognition method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""A grey picture of any size, `uint8[height, width]`."""

Arrays = dict[str, NDArray[Any]]
"""Named numeric arrays: the form in which a gallery stores models and templates."""

Item = TypeVar("Item")


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """Pick at most so many items, spread from the first to the last."""
    return [items[at] for at in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def part(arrays: Arrays, prefix: str) -> Arrays:
    """Return the arrays named `prefix.NAME`, by NAME."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


@dataclass(frozen=True)
class Probe:
    """A picture described for comparison.

    `embeddings` is `float32[views, length]`. The largest product of a row with a template's embedding ranks that
    template for the shortlist.
    """

    embeddings: NDArray[np.float32]
    features: Arrays


class Method(Protocol):
    """Describes, fits and scores, from an engine's output alone.

    A method keeps no state: every result is a deterministic function of the arguments. Only `fit` may import
    scikit-learn.
    """

    shortlist: int
    """How many people a search scores in full."""

    def fit(self, people: Sequence[Sequence[Picture]]) -> Arrays:
        """Learn a model from a bounded sample: one or more people, each with one or more pictures."""

    def template(self, model: Arrays, picture: Picture) -> Arrays:
        """Describe an enrolled picture. The array `embedding` is `float32[length]`.

        A method that tests for an ear gives the outcome as `doubtful`; for the others, the gallery adds it.
        """

    def probe(self, model: Arrays, picture: Picture) -> Probe:
        """Describe a picture to be recognised."""

    def score(self, model: Arrays, probe: Probe, templates: Sequence[Arrays]) -> NDArray[np.floating]:
        """Score each template, higher for more alike, independently of the other templates passed."""

    def threshold(self, model: Arrays, pair_rate: float) -> float:
        """Return the score that a stranger passes against one template with probability `pair_rate`."""
