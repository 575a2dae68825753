"""Put a split through a gallery, with the calls that `enroll` and `identify` make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle.host import batch
from auricle.host.errors import PictureError
from auricle.host.evaluation.protocols import Split
from auricle.host.gallery.gallery import Gallery
from auricle.host.gallery.results import Identification


@dataclass(frozen=True)
class Comparisons:
    """Every probe of every closed split against every person. A person is a position in the list of names."""

    files: list[Path]
    splits: NDArray[np.intp]
    """`[probes]`: the split that each row comes from."""
    owners: NDArray[np.intp]
    scores: NDArray[np.float64]
    """`[probes, people]`"""
    thresholds: NDArray[np.float64]
    """`[splits, people]`: what `verify` asks for."""
    screened: NDArray[np.bool_]
    """`[probes]`: taken for no ear at all, and so matched to nobody."""

    @property
    def genuine(self) -> NDArray[np.bool_]:
        return self.owners[:, None] == np.arange(self.scores.shape[1])


@dataclass(frozen=True)
class Searches:
    """What `identify` answered to each probe of every open split."""

    owners: NDArray[np.intp]
    mated: NDArray[np.bool_]
    """The owner is enrolled."""
    best: NDArray[np.float64]
    """The first candidate's score; minus infinity for a screened probe."""
    correct: NDArray[np.bool_]
    """The first candidate is the owner."""
    matched: NDArray[np.bool_]


def compare(new_gallery: Callable[[], Gallery], splits: Sequence[Split], names: list[str], rate: float) -> Comparisons:
    """Score everybody in full, with no shortlist."""
    positions = {name: position for position, name in enumerate(names)}
    probes = [(number, *probe) for number, split in enumerate(splits) for probe in split.probes.items()]
    scores = np.empty((len(probes), len(names)))
    screened: list[bool] = []
    thresholds = []
    for split in splits:
        gallery = new_gallery()
        for result in _identify(gallery, split, len(names), rate):
            candidates, their_scores = zip(*result.candidates, strict=True)
            scores[len(screened), [positions[name] for name in candidates]] = their_scores
            screened.append(bool(result.flaw))
        thresholds.append([gallery.threshold(name, false_match_rate=rate) for name in names])
    numbers, files, owners = zip(*probes, strict=True)
    owned = np.array([positions[name] for name in owners])
    return Comparisons(list(files), np.array(numbers), owned, scores, np.array(thresholds), np.array(screened))


def search(new_gallery: Callable[[], Gallery], splits: Sequence[Split], names: list[str], rate: float) -> Searches:
    """Search as `identify` does by default, shortlist included."""
    positions = {name: position for position, name in enumerate(names)}
    rows = []
    for split in splits:
        for owner, result in zip(split.probes.values(), _identify(new_gallery(), split, 1, rate), strict=True):
            first = result.candidates[0]
            best = -np.inf if result.flaw else first.score
            rows.append((positions[owner], owner in split.enrolled, best, first.id == owner, bool(result)))
    return Searches(*map(np.array, zip(*rows, strict=True)))


def _identify(gallery: Gallery, split: Split, top: int, rate: float) -> Iterator[Identification]:
    gallery.enroll_many(split.enrolled)
    results = gallery.identify_many(list(split.probes), top=top, false_match_rate=rate)
    for result in batch.progress(results, "identifying", len(split.probes)):
        if isinstance(result, PictureError):
            raise result
        yield result
