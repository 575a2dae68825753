"""The little of a gallery that an evaluation needs, for the methods that `Gallery` does not serve."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from auricle.host import batch, images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.evaluation.baselines import Baseline
from auricle.host.evaluation.dataset import People
from auricle.host.gallery.records import digest
from auricle.host.gallery.results import Candidate, Identification
from auricle.host.images import Picture
from auricle.host.recognition import screening
from auricle.host.recognition.subject import SMALLEST_SIDE

# A baseline learns from the largest of these numbers of people that are enrolled, and so many pictures of each.
SAMPLE_PEOPLE = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
SAMPLE_PICTURES = 4


class BaselineGallery:
    """Enrols once, and then answers as a `Gallery` does. A person's score is their best picture's."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline

    def enroll_many(self, people: People, *, on_bad: Callable[[PictureError], None]) -> None:
        """Fit the baseline and describe the pictures, leaving out those that `on_bad` is told of."""
        owners = [(name, file) for name, files in people.items() for file in files]
        distinct: dict[str, dict[object, Picture]] = {}
        pictures = batch.in_parallel(images.load, (file for _, file in owners))
        for (name, file), picture in zip(owners, pictures, strict=True):
            if flaw := _flaw(picture):
                on_bad(PictureError(f"{images.title(file)}: cannot be enrolled, as {flaw}"))
            else:
                distinct.setdefault(name, {})[digest(picture)] = picture
        if not distinct:
            raise AuricleError("there is no usable picture to enrol")
        enrolled = [list(theirs.values()) for theirs in distinct.values()]
        sample = enrolled[: max(size for size in SAMPLE_PEOPLE if size <= len(enrolled))]
        self._baseline.fit([theirs[:SAMPLE_PICTURES] for theirs in sample])
        self._names = list(distinct)
        self._starts = np.cumsum([0, *map(len, enrolled[:-1])])
        everybody = (picture for theirs in enrolled for picture in theirs)
        self._templates = np.stack(list(batch.in_parallel(self._baseline.vector, everybody)))

    def identify_many(self, files: Sequence[Path], *, top: int, false_match_rate: float) -> Iterator[Identification]:
        """Search for each file's person. The enrolled pictures share `false_match_rate` equally."""
        threshold = self._baseline.threshold(false_match_rate / len(self._templates))

        def identify(file: Path) -> Identification:
            picture = images.load(file)
            scores = self._baseline.compare(self._baseline.vector(picture), self._templates)
            everybody = map(Candidate, self._names, np.maximum.reduceat(scores, self._starts).tolist())
            candidates, flaw = sorted(everybody, key=lambda candidate: -candidate.score)[:top], _flaw(picture)
            matched = candidates[0].score >= threshold and not flaw
            return Identification(candidates[0].id if matched else None, candidates, threshold, flaw)

        return batch.in_parallel(identify, files)


def _flaw(picture: Picture) -> str | None:
    """A baseline looks for no ear, so only the picture's size and texture can rule one out."""
    return "it is too small" if min(picture.shape) < SMALLEST_SIDE else screening.flaw(picture)
