"""One state of a gallery, held ready for searches."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.gallery.records import Records
from auricle.host.recognition import scoring
from auricle.host.recognition.matching import LANES
from auricle.host.recognition.recogniser import Probe, Recogniser
from auricle.host.recognition.scoring import Floats
from auricle.host.recognition.templates import TEMPLATE, Sketches, Stack, joined
from auricle.host.recognition.variation import CHANGES

CACHED_BYTES = 64 << 20  # of templates
SCORED_AT_ONCE = 1024  # pictures
# A shortlist holds so many pictures or a 64th of all, whichever is more; and at least so many people.
SHORTLIST_PICTURES, SHORTLIST_PEOPLE = 80, 20
_VARIANT_BYTES = len(CHANGES) * TEMPLATE.itemsize


def shortlisted(likeness: Floats, counts: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Choose the people to score in full, from `likeness[..., pictures]`, which lie in runs of `counts`."""
    order = np.argsort(-np.maximum.reduceat(likeness, np.cumsum(counts) - counts, axis=-1), axis=-1, kind="stable")
    taken = (counts[order].cumsum(axis=-1) <= _room(counts)) | (np.arange(len(counts)) < SHORTLIST_PEOPLE)
    listed = np.empty_like(taken)
    np.put_along_axis(listed, order, taken, axis=-1)
    return listed


def leading(similarities: Floats, listed: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Choose, from `similarities[2, ..., pictures]`, the listed pictures whose variants are matched too."""
    order = np.argsort(-np.where(listed, similarities[scoring.LIKELY], -np.inf), axis=-1, kind="stable")
    return order[..., : min(LANES // len(CHANGES), listed.sum(axis=-1).min())]


def _room(counts: NDArray[np.intp]) -> int:
    return max(SHORTLIST_PICTURES, int(counts.sum()) // 64)


class Index:
    """The names and sketches at one stamp. A person is a position in `names`; templates load on demand."""

    def __init__(self, records: Records, recogniser: Recogniser) -> None:
        people = records.people()
        self.recogniser = recogniser
        self.stamp = records.state().stamp
        self.names = list(people)
        self.positions = dict(zip(people, range(len(people)), strict=True))
        self.counts = np.fromiter(people.values(), np.intp, len(people))
        self.pictures = np.array(records.pictures(), np.intp)
        self._starts = np.cumsum(self.counts) - self.counts
        everybody = len(people) <= SHORTLIST_PEOPLE or len(self.pictures) <= _room(self.counts)
        self._sketches = None if everybody else Sketches(records.sketches(self.pictures.tolist()))
        self._cache: dict[int, bytes] = {}
        self._cached_bytes = 0
        cohort = records.model()["cohort"].view(TEMPLATE)
        self._cohort = [cohort[at : at + 1].tobytes() for at in range(len(cohort))]
        self._usual = float(scoring.commonness(cohort["commonness"]))

    def choose(self, probe: Probe, top: int, also: Sequence[int] = ()) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return the people to score, at least `top` of them, in order of enrolment; and which make the shortlist."""
        if self._sketches is None or not probe.poses:
            return np.arange(len(self.names)), np.ones(len(self.names), bool)
        likeness = self._sketches.likeness(probe.poses)
        listed = shortlisted(likeness, self.counts)
        chosen = listed.copy()
        if top > SHORTLIST_PEOPLE:
            chosen[np.argsort(-np.maximum.reduceat(likeness, self._starts), kind="stable")[:top]] = True
        chosen[list(also)] = True
        return np.flatnonzero(chosen), listed[chosen]

    def numbers(self, people: NDArray[np.intp]) -> list[int]:
        """Number the pictures of `people`, person by person."""
        counts = self.counts[people]
        return self.pictures[
            np.repeat(self._starts[people] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        ].tolist()

    def templates(self, records: Records, people: NDArray[np.intp]) -> list[bytes]:
        """Load the templates and then the variants of each picture of `people`, from records that still bear this stamp."""
        return [self._cache.get(number) or self._load(records, number) for number in self.numbers(people)]

    def similarities(self, probe: Probe, pictures: Sequence[bytes]) -> tuple[Floats, Floats]:
        """Return each picture's likely and sure similarity to the probe, and its commonness."""
        similarities, common = np.full((2, len(pictures)), scoring.LOWEST), np.zeros(len(pictures))
        for start in range(0, len(pictures) if probe.poses else 0, SCORED_AT_ONCE):
            some = pictures[start : start + SCORED_AT_ONCE]
            stack, sizes = Stack(joined(some)), np.array(list(map(len, some))) // TEMPLATE.itemsize
            usable = np.flatnonzero(sizes)
            firsts = (sizes.cumsum() - sizes)[usable]
            found = self.recogniser.similarities(probe.poses, stack)
            similarities[:, start + usable] = np.maximum.reduceat(found, firsts, axis=1)
            common[start + usable] = stack.templates["commonness"][firsts]
        return similarities, common

    def score(
        self, probe: Probe, people: NDArray[np.intp], listed: NDArray[np.bool_], pictures: Sequence[bytes]
    ) -> Floats:
        """Score `people`, given their pictures' templates."""
        own, counts = len(pictures), self.counts[people]
        # Together, the pictures and the cohort fill fewer batches.
        found, common = self.similarities(probe, [*(picture[:-_VARIANT_BYTES] for picture in pictures), *self._cohort])
        found, cohort = found[:, :own], found[scoring.SURE, own:]
        nearest = leading(found, np.repeat(listed, counts))
        varied, _ = self.similarities(probe, [pictures[at][-_VARIANT_BYTES:] for at in nearest])
        found[:, nearest] = np.maximum(found[:, nearest], varied)
        return scoring.scores(
            scoring.standing(found, common[:own], counts, listed, cohort, self._usual), self.recogniser.limits
        )

    def threshold(self, false_match_rate: float) -> float:
        return scoring.threshold(self.recogniser.limits, false_match_rate)

    def _load(self, records: Records, number: int) -> bytes:
        if self._cached_bytes > CACHED_BYTES:
            self._cache, self._cached_bytes = {}, 0
        templates = self._cache[number] = records.templates(number) + records.variants(number)
        self._cached_bytes += len(templates)
        return templates
