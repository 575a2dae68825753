"""Find people who seem to be enrolled twice: search with their own pictures, as if they were not enrolled."""

import dataclasses
import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.host import batch, images
from auricle.host.gallery.access import Access
from auricle.host.gallery.index import Index, Reasons
from auricle.host.gallery.records import Records
from auricle.host.gallery.results import Duplicate
from auricle.host.gallery.store import FileStore
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE
from auricle.host.recognition.recogniser import Probe

EACH = 3  # of a person's pictures are searched with; all of them can be found
NEWCOMERS = 256  # pictures that one enrolment searches with
_AT_ONCE = 64  # people, between which a writer can get its turn

logger = logging.getLogger(__name__)


class _Search(NamedTuple):
    name: str
    probe: Probe
    people: NDArray[np.intp]
    reasons: Reasons


def find(access: Access, false_match_rate: float) -> list[Duplicate]:
    """Search with everybody's pictures."""
    with access.indexed() as (index, _):
        names, threshold = index.names, index.threshold(false_match_rate)
    found: list[tuple[str, str, float]] = []
    for start in batch.progress(range(0, len(names), _AT_ONCE), "searching", shown=access.shown):
        with access.indexed() as (index, records):
            found += _matches(index, records, _stored(index, records, names[start : start + _AT_ONCE]), threshold)
    return _pairs(index, found)


class Newcomers:
    """The first pictures of the names that one enrolment brings, kept until the gallery holds them."""

    def __init__(self) -> None:
        self._probes: list[tuple[str, Probe]] = []
        self._passed_over: set[str] = set()

    def add(self, name: str, earlier: int, probe: Probe) -> None:
        """Offer the picture of a new name that has so many `earlier` ones."""
        if earlier < EACH and len(self._probes) < NEWCOMERS:
            self._probes.append((name, dataclasses.replace(probe, ears=(), photo=None)))
        elif not earlier:
            self._passed_over.add(name)

    def report(self, access: Access) -> list[Duplicate]:
        """Give notice of each one whose ear is known under another name."""
        if not self._probes:
            return []
        with access.indexed() as (index, records):
            probes = (item for item in self._probes if item[0] in index.positions)
            pairs = _pairs(index, _matches(index, records, probes, index.threshold(DEFAULT_FALSE_MATCH_RATE)))
        stored = isinstance(access.store, FileStore)  # no command can reach a gallery in memory, such as `evaluate`'s
        advice = ": if so, use `auricle rename --merge`" if stored else ""
        for (known, new), score in pairs:
            logger.warning("%s seems to be %s (score %.3f)%s", new, known, score, advice)
        if self._passed_over and stored:
            logger.info("run `auricle duplicates` to check the last %d new people too", len(self._passed_over))
        return pairs


def _stored(index: Index, records: Records, names: list[str]) -> Iterator[tuple[str, Probe]]:
    """A template keeps too little to search with, so the pictures are read again."""
    pictures = ((name, records.picture(number)) for name in names for number in records.pictures_of(name)[:EACH])
    return batch.in_parallel(lambda item: (item[0], index.recogniser.probe(images.whole(item[1]))), pictures)


def _matches(
    index: Index, records: Records, probes: Iterable[tuple[str, Probe]], threshold: float
) -> Iterator[tuple[str, str, float]]:
    """Yield whose probe matched, whom, and the score. Only this thread may use `records`."""

    def plan(item: tuple[str, Probe]) -> _Search:
        people, reasons = index.choose(item[1], 1)
        others = people != index.positions[item[0]]
        return _Search(*item, people[others], reasons[others])

    def score(item: tuple[_Search, list[bytes | None]]) -> list[tuple[str, str, float]]:
        (name, probe, people, reasons), templates = item
        scores = index.score(probe, people, reasons, templates)
        assert scores is not None  # every template was loaded
        return [(name, index.names[people[at]], float(scores[at])) for at in np.flatnonzero(scores >= threshold)]

    searches = batch.in_parallel(plan, (item for item in probes if not item[1].flaw))
    loaded = ((search, index.templates(records, search.people)) for search in searches if len(search.people))
    for matches in batch.in_parallel(score, loaded):
        yield from matches


def _pairs(index: Index, matches: Iterable[tuple[str, str, float]]) -> list[Duplicate]:
    """Keep each pair's best score, best first."""
    best: dict[tuple[str, str], float] = {}
    for one, other, score in sorted(matches, key=lambda match: -match[2]):
        if one in index.positions and other in index.positions:  # or else a writer has removed them meanwhile
            best.setdefault((one, other) if index.positions[one] < index.positions[other] else (other, one), score)
    return [Duplicate(*item) for item in best.items()]
