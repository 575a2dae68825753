"""Put a split through a gallery, with the calls that `enroll` and `identify` make."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle.host import batch
from auricle.host.errors import AuricleError, PictureError
from auricle.host.evaluation.baseline_gallery import BaselineGallery
from auricle.host.evaluation.protocols import Split
from auricle.host.gallery.gallery import Gallery
from auricle.host.gallery.results import Identification
from auricle.host.recognition.scoring import LOWEST

logger = logging.getLogger(__name__)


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


class Bench:
    """Makes a new gallery for each split. `left_out` gathers why enrolment refused pictures, if `skip_bad` lets it."""

    def __init__(
        self, new_gallery: Callable[[], Gallery | BaselineGallery], names: list[str], rate: float, skip_bad: bool
    ) -> None:
        self._new_gallery, self._rate, self._skip_bad = new_gallery, rate, skip_bad
        self._positions = {name: position for position, name in enumerate(names)}
        self.left_out: list[str] = []

    def compare(self, splits: Sequence[Split]) -> Comparisons:
        """Score everybody in full, with no shortlist."""
        probes = [(number, *probe) for number, split in enumerate(splits) for probe in split.probes.items()]
        scores = np.full((len(probes), len(self._positions)), np.inf)
        thresholds = np.empty((len(splits), len(self._positions)))
        screened: list[bool] = []
        for number, split in enumerate(splits):
            for result in self._identify(split, len(self._positions)):
                for name, score in result.candidates:
                    scores[len(screened), self._positions[name]] = score
                screened.append(bool(result.flaw))
                thresholds[number] = result.threshold
        scores[np.isinf(scores)] = min(LOWEST, scores.min())
        numbers, files, owners = zip(*probes, strict=True)
        owned = np.array([self._positions[name] for name in owners])
        return Comparisons(list(files), np.array(numbers), owned, scores, thresholds, np.array(screened))

    def search(self, splits: Sequence[Split]) -> Searches:
        """Search as `identify` does by default, shortlist included."""
        rows = []
        for split in splits:
            for owner, result in zip(split.probes.values(), self._identify(split, 1), strict=True):
                best = -np.inf if result.flaw or not result.candidates else result.candidates[0].score
                correct = any(first.id == owner for first in result.candidates)
                rows.append((self._positions[owner], owner in split.enrolled, best, correct, bool(result)))
        return Searches(*map(np.array, zip(*rows, strict=True)))

    def _identify(self, split: Split, top: int) -> Iterator[Identification]:
        gallery = self._enrolled(split)
        if gallery is None:
            yield from (Identification(None, [], np.inf) for _ in split.probes)
            return
        results = gallery.identify_many(list(split.probes), top=top, false_match_rate=self._rate)
        for result in batch.progress(results, "identifying", len(split.probes)):
            if isinstance(result, PictureError):
                raise result
            yield result

    def _enrolled(self, split: Split) -> Gallery | BaselineGallery | None:
        """Return the split's gallery, or None if every picture was left out of it."""
        gallery, refusals = self._new_gallery(), []

        def leave_out(error: PictureError) -> None:
            if not self._skip_bad:
                raise PictureError(f"{error} (--skip-bad leaves it out)")
            refusals.append(error)
            if str(error) not in self.left_out:
                self.left_out.append(str(error))
                logger.warning("skipped %s", error)

        try:
            gallery.enroll_many(split.enrolled, on_bad=leave_out)
        except AuricleError:
            if len(refusals) < sum(map(len, split.enrolled.values())):
                raise
            return None
        return gallery
