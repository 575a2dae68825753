"""One state of a gallery, held ready for searches."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from auricle.host.gallery.records import Records
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE, scoring
from auricle.host.recognition.matching import LANES
from auricle.host.recognition.recogniser import Probe, Recogniser
from auricle.host.recognition.scoring import Floats
from auricle.host.recognition.templates import TEMPLATE, Sketches, Stack, joined
from auricle.host.recognition.variation import CHANGES

CACHED_BYTES = 64 << 20  # of templates
SCORED_AT_ONCE = 1024  # pictures
# A shortlist holds so many pictures or a 64th of all, whichever is more; and at least so many people.
SHORTLIST_PICTURES, SHORTLIST_PEOPLE = 80, 20
# Its head is scored first. A search ends there if somebody's score is so far above the default threshold.
HEAD_PICTURES, HEAD_PEOPLE, CLEAR = 28, 8, 1.5
HEAD, LISTED, ASKED = 1, 2, 4
"""Why a person is scored. One who is only asked for is no runner-up, so that nobody else's score changes."""
_VARIANT_BYTES = len(CHANGES) * TEMPLATE.itemsize

Reasons = NDArray[np.int64]


def shortlisted(likeness: Floats, counts: NDArray[np.intp], room: int) -> Reasons:
    """Choose the people to score in full, from `likeness[..., people]` and each one's number of pictures."""
    order = np.argsort(-likeness, axis=-1, kind="stable")
    pictures, people = counts[order].cumsum(axis=-1), np.arange(len(counts))
    ranked = LISTED * ((pictures <= room) | (people < SHORTLIST_PEOPLE))
    ranked |= HEAD * ((pictures <= HEAD_PICTURES) | (people < HEAD_PEOPLE))
    reasons = np.empty_like(ranked)
    np.put_along_axis(reasons, order, ranked, axis=-1)
    return reasons


def leading(similarities: Floats, listed: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Choose, from `similarities[2, ..., pictures]`, the listed pictures whose variants are matched too."""
    order = np.argsort(-np.where(listed, similarities[scoring.LIKELY], -np.inf), axis=-1, kind="stable")
    return order[..., : min(LANES // len(CHANGES), listed.sum(axis=-1).min())]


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
        everybody = len(people) <= HEAD_PEOPLE or len(self.pictures) <= HEAD_PICTURES
        self._sketches = None if everybody else Sketches(records.sketches(self.pictures.tolist()))
        self._cache: dict[int, bytes] = {}
        self._cached_bytes = 0
        cohort = records.model()["cohort"].view(TEMPLATE)
        self._cohort = [cohort[at : at + 1].tobytes() for at in range(len(cohort))]
        self._usual = float(scoring.commonness(cohort["commonness"]))

    def choose(self, probe: Probe, top: int, also: Sequence[int] = ()) -> tuple[NDArray[np.intp], Reasons]:
        """Return the people to score, at least `top` of them, in order of enrolment; and why."""
        if self._sketches is None or not probe.poses:
            return np.arange(len(self.names)), np.full(len(self.names), HEAD | LISTED)
        likeness = np.maximum.reduceat(self._sketches.likeness(probe.poses), self._starts)
        room, reasons = max(SHORTLIST_PICTURES, len(self.pictures) // 64), np.zeros(len(self.names), np.int64)
        most = min(max(room, top, SHORTLIST_PEOPLE), len(self.names))
        likely = np.flatnonzero(likeness >= np.partition(likeness, -most)[-most])  # saves sorting everybody
        reasons[likely] = shortlisted(likeness[likely], self.counts[likely], room)
        if top > HEAD_PEOPLE:
            reasons[likely[np.argsort(-likeness[likely], kind="stable")[:top]]] |= ASKED
        reasons[list(also)] |= ASKED
        people = np.flatnonzero(reasons)
        return people, reasons[people]

    def numbers(self, people: NDArray[np.intp]) -> list[int]:
        """Number the pictures of `people`, person by person."""
        counts = self.counts[people]
        return self.pictures[
            np.repeat(self._starts[people] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        ].tolist()

    def templates(
        self, records: Records, people: NDArray[np.intp], reasons: Reasons | None = None
    ) -> list[bytes | None]:
        """Give the templates and then the variants of each picture of `people`, from records that bear this stamp.

        Given `reasons`, a picture that only the search's later steps need is None unless it is at hand.
        """
        numbers = self.numbers(people)
        needed = np.repeat(np.ones(len(people), bool) if reasons is None else reasons != LISTED, self.counts[people])
        return [
            self._cache.get(number) or (self._load(records, number) if now else None)
            for number, now in zip(numbers, needed.tolist(), strict=True)
        ]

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
        self, probe: Probe, people: NDArray[np.intp], reasons: Reasons, pictures: Sequence[bytes | None]
    ) -> Floats | None:
        """Score `people`, or return None if that takes a picture that is None.

        After a clear head, those who are only listed score `LOWEST`.
        """
        blobs = cast("Sequence[bytes]", pictures)
        counts, found, common = (
            self.counts[people],
            np.full((2, len(pictures)), scoring.LOWEST),
            np.zeros(len(pictures)),
        )
        why = np.repeat(reasons, counts)

        def match(some: NDArray[np.intp], *others: bytes) -> Floats:
            theirs, their_common = self.similarities(probe, [*(blobs[at][:-_VARIANT_BYTES] for at in some), *others])
            found[:, some], common[some] = theirs[:, : len(some)], their_common[: len(some)]
            return theirs[scoring.SURE, len(some) :]

        def scores(among: int) -> Floats:
            stands = scoring.standing(found, common, counts, reasons & among > 0, cohort, self._usual)
            return scoring.scores(stands, self.recogniser.limits)

        # Together, the head and the cohort fill fewer batches.
        cohort = scoring.with_cohort(match(np.flatnonzero(why & HEAD), *self._cohort), probe.templates)
        first = scores(HEAD)
        if first.max() >= self.threshold(DEFAULT_FALSE_MATCH_RATE) + CLEAR:
            asked = np.flatnonzero(why & (HEAD | ASKED) == ASKED)
            if not len(asked):
                return first
            match(asked)
            return scores(HEAD)
        if None in pictures:
            return None
        match(np.flatnonzero(why & HEAD == 0))
        nearest = leading(found, why & LISTED > 0)
        varied, _ = self.similarities(probe, [blobs[at][-_VARIANT_BYTES:] for at in nearest])
        found[:, nearest] = np.maximum(found[:, nearest], varied)
        return scores(LISTED)

    def threshold(self, false_match_rate: float) -> float:
        return scoring.threshold(self.recogniser.limits, false_match_rate)

    def _load(self, records: Records, number: int) -> bytes:
        if self._cached_bytes > CACHED_BYTES:
            self._cache, self._cached_bytes = {}, 0
        templates = self._cache[number] = b"".join(records.templates_and_variants(number))
        self._cached_bytes += len(templates)
        return templates
