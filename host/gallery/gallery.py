"""Enrol people, and recognise them."""

import functools
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import Detections
from auricle.host import batch, engines, images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.gallery import duplicates, editing, explanation, export, intake
from auricle.host.gallery.access import Access
from auricle.host.gallery.index import Index, Reasons
from auricle.host.gallery.intake import Single
from auricle.host.gallery.recipe import Recipe, gather_choices
from auricle.host.gallery.results import Candidate, Duplicate, Identification, StoredPicture, Verification
from auricle.host.gallery.store import FileStore, MemoryStore, UnwritableError, existing
from auricle.host.images import Crop, Photo, Source, labels
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE
from auricle.host.recognition.recogniser import Probe

DEFAULT_TOP = 5

logger = logging.getLogger(__name__)


class Gallery:
    """The people in one file, or in memory if `path` is None.

    The first enrolment makes the file, and fixes `method`, `locate` and `settings` (the engine's and the method's,
    in one mapping). Given for an existing gallery, they must agree with it. `engine` is `golden`, `rtl`,
    `serial:PORT` or an `Engine`. `progress` draws bars on a terminal.

    Threads may share a gallery, and every call sees what other processes have committed. There is nothing to close.
    One on a file can be pickled, for other processes.
    Whatever the caller can mend raises `AuricleError`, and changes nothing.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        method: str | None = None,
        locate: bool | None = None,
        settings: Mapping[str, Any] | None = None,
        engine: str | engines.Engine = "golden",
        progress: bool = False,
    ) -> None:
        self._store = MemoryStore() if path is None else FileStore(Path(path))
        opener = engines.accept(engine)
        config = None if isinstance(engine, str) else engine.config
        self._access = Access(self._store, opener, gather_choices(method, locate, settings or {}, config), progress)
        self._progress = progress
        self._arguments: dict[str, Any] = {"method": method, "locate": locate, "engine": engine}
        self._arguments["settings"] = dict(settings or {})
        self.recipe  # noqa: B018  refuses a wrong file or a wrong choice at once

    def __reduce__(self) -> tuple[Callable[..., "Gallery"], tuple[Path]]:
        """Pickle as the way to open the same file again."""
        if not isinstance(self._store, FileStore):
            raise TypeError("a gallery in memory cannot be pickled: give it a path")
        return functools.partial(type(self), **self._arguments, progress=self._progress), (self._store.path,)

    @property
    def recipe(self) -> Recipe:
        """The method and settings: the file's, or those that the first enrolment will fix."""
        with self._store.reading() as records:
            return self._access.recipe(records)

    def people(self) -> dict[str, int]:
        """Count each person's pictures, in order of enrolment."""
        with self._store.reading() as records:
            return records.people() if records else {}

    def __len__(self) -> int:
        return len(self.people())

    def __contains__(self, name: object) -> bool:
        try:
            sought = labels.sought(name) if isinstance(name, str) else None
        except AuricleError:  # nobody can have such a name
            return False
        return sought in self.people()

    def enroll(self, name: str, images: intake.Sources, *, crop: Crop | None = None) -> int:
        """Add pictures of one person, all or none. Return how many were new."""
        return sum(self.enroll_many({name: images}, crop=crop).values())

    def enroll_many(
        self,
        people: intake.People,
        *,
        crop: Crop | None = None,
        guessed: bool = False,
        on_bad: Callable[[PictureError], None] | None = None,
        on_duplicate: Callable[[Duplicate], None] | None = None,
    ) -> dict[str, int]:
        """Add many people in one change. Return how many new pictures each gained.

        A picture that cannot be enrolled undoes everything, unless `on_bad` is there to be told of it. That includes
        one whose name is `guessed`, as in a folder, if the name is enrolled and the ear is clearly another's.
        A new name for a known ear is enrolled, with a notice, and `on_duplicate` is told.
        """
        if isinstance(people, str | os.PathLike):
            people, guessed = labels.label([people], on_bad=on_bad), True
        newcomers = duplicates.Newcomers()
        with self._access.changing() as lesson:
            gained = intake.admit(lesson, people, crop, guessed, newcomers, on_bad, self._progress)
            if not gained:
                raise AuricleError("there is no usable picture to enrol")
        try:
            self._store.sweep()
        except UnwritableError as error:
            logger.warning("enrolled, but traces of an earlier removal may remain: %s", error)
        for pair in newcomers.report(self._access):
            if on_duplicate:
                on_duplicate(pair)
        return gained

    def pictures(self) -> dict[str, list[StoredPicture]]:
        """Describe each person's pictures, in order of enrolment."""
        with self._access.indexed() as (index, records):
            return {name: editing.pictures(records, name) for name in index.names}

    def remove(self, name: str, *, picture: int | None = None) -> int:
        """Erase a person, or one `picture` of theirs, with whatever was learned from it. Return how many are left."""
        name = labels.sought(name)
        with self._access.erasing(name) as records:
            return editing.remove(records, name, picture)

    def rename(self, old: str, new: str, *, merge: bool = False) -> int:
        """Give a person a name that is free, or with `merge` another person's. Return how many pictures it has."""
        old, new = labels.sought(old), labels.normalise(new)
        with self._access.erasing(old) as records:
            return editing.rename(records, old, new, merge)

    def export(self, folder: str | os.PathLike[str]) -> dict[str, Path]:
        """Write the pictures into a new folder, which `enroll_many` reads back. Return each person's folder in it."""
        with self._store.reading() as records:
            return export.write(existing(records, self._store.title), Path(folder), self._progress)

    def identify(
        self,
        image: Single,
        *,
        top: int = DEFAULT_TOP,
        false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
        crop: Crop | None = None,
    ) -> Identification:
        """Search everybody, and give the `top` best candidates. `false_match_rate` is per search."""
        return _decide(*self._search(image, crop, top), top, false_match_rate)

    def identify_many(self, images: intake.Sources, **options: Any) -> Iterator[Identification | PictureError]:
        """`identify` each picture, on every core and in order. One that cannot be read yields its error."""

        def attempt(image: Single | PictureError) -> Identification | PictureError:
            try:
                return image if isinstance(image, PictureError) else self.identify(image, **options)
            except PictureError as error:
                return error

        with self._access.indexed():  # a fault of the gallery is not one picture's
            return batch.in_parallel(attempt, intake.each(images))

    def verify(
        self,
        name: str,
        image: Single,
        *,
        false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
        crop: Crop | None = None,
    ) -> Verification:
        """Judge one person, by the score and the threshold that `identify` has. The result is true for a match."""
        name = labels.sought(name)
        index, probe, scores = self._search(image, crop, 1, name)
        threshold = index.threshold(false_match_rate)
        return Verification(name, _matches(probe, scores[name], threshold), scores[name], threshold, probe.flaw)

    def scores(self, image: Single, *, crop: Crop | None = None) -> dict[str, float]:
        """Score everybody in full, in order of enrolment, and decide nothing."""
        return self._search(image, crop, sys.maxsize)[2]

    def threshold(self, name: str | None = None, *, false_match_rate: float = DEFAULT_FALSE_MATCH_RATE) -> float:
        """Give the least score that `identify` and `verify` ask for, which is the same for any enrolled `name`."""
        with self._access.indexed() as (index, _):
            if name is not None:
                self._position(index, labels.sought(name))
            return index.threshold(false_match_rate)

    def explain(
        self,
        image: Source,
        *,
        top: int = 3,
        false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
        crop: Crop | None = None,
    ) -> explanation.Explanation:
        """`identify`, and keep what lies behind the answer. The result's `save` draws it."""
        photo = images.read(image, crop)
        while True:
            searched, probe, scores = self._search(photo, None, top)
            result = _decide(searched, probe, scores, top, false_match_rate)
            with self._access.indexed() as (index, records):
                if index.stamp == searched.stamp:
                    return explanation.explain(index.recogniser, records, photo, probe, result)

    def duplicates(self, *, false_match_rate: float = DEFAULT_FALSE_MATCH_RATE) -> list[Duplicate]:
        """List the pairs of names that seem to be one person, likeliest first."""
        return duplicates.find(self._access, false_match_rate)

    def _search(
        self, image: Single, crop: Crop | None, top: int, name: str | None = None
    ) -> tuple[Index, Probe, dict[str, float]]:
        """Score the shortlist, widened to `top` people and to `name`."""
        if isinstance(image, Detections | Photo) and crop is not None:
            raise AuricleError("what is already read, such as a reader's detections, cannot be cropped")
        seen = image if isinstance(image, Detections | Photo) else images.read(image, crop)

        def plan(index: Index) -> tuple[Probe, NDArray[np.intp], Reasons]:
            also = [] if name is None else [self._position(index, name)]
            probe = index.recogniser.probe(seen)
            return probe, *index.choose(probe, top, also)

        # The slow steps hold no lock, unless a writer got in between them.
        with self._access.indexed() as (earlier, _):
            pass
        probe, people, reasons = plan(earlier)
        for head_only in (True, False):
            with self._access.indexed() as (index, records):
                if index.stamp != earlier.stamp:
                    earlier, (probe, people, reasons) = index, plan(index)
                templates = index.templates(records, people, reasons if head_only else None)
            scores = index.score(probe, people, reasons, templates) if len(people) else np.empty(0)
            if scores is not None:
                return (
                    index,
                    probe,
                    dict(zip([index.names[at] for at in people.tolist()], scores.tolist(), strict=True)),
                )
        raise AssertionError("every template was loaded")

    def _position(self, index: Index, name: str) -> int:
        if name not in index.positions:
            raise self._access.unknown(name)
        return index.positions[name]


def _matches(probe: Probe, score: float, threshold: float) -> bool:
    return score >= threshold and not probe.flaw


def _decide(
    index: Index, probe: Probe, scores: Mapping[str, float], top: int, false_match_rate: float
) -> Identification:
    if top < 1:
        raise AuricleError(f"top must be at least 1, not {top}")
    threshold = index.threshold(false_match_rate)
    candidates = [Candidate(*item) for item in sorted(scores.items(), key=lambda item: -item[1])[:top]]
    matched = candidates and _matches(probe, candidates[0].score, threshold)
    return Identification(candidates[0].id if matched else None, candidates, threshold, probe.flaw)
