"""Enrol people, and recognise them."""

import dataclasses
import functools
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import Detections
from auricle.host import batch, engines, images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.gallery import intake, learning
from auricle.host.gallery.index import Index
from auricle.host.gallery.recipe import Recipe, gather_choices, revision
from auricle.host.gallery.records import Records, State
from auricle.host.gallery.results import Candidate, Identification, Verification
from auricle.host.gallery.store import FileStore, MemoryStore, UnwritableError, existing
from auricle.host.images import Crop, Source, labels
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE, GALLERY_METHODS, check_settings, scoring
from auricle.host.recognition.recogniser import Probe, Recogniser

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
        self._engine = engines.accept(engine)
        config = None if isinstance(engine, str) else engine.config
        self._choices = gather_choices(method, locate, settings or {}, config)
        self._progress = progress
        self._opening = threading.Lock()
        self._rebuilding = threading.Lock()
        self._opened: engines.Engine | None = None
        self._index: Index | None = None
        self._stand_in: tuple[str, MemoryStore] | None = None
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
            return self._recipe(records)

    def people(self) -> dict[str, int]:
        """Count each person's pictures, in order of enrolment."""
        with self._store.reading() as records:
            return records.people() if records else {}

    def __len__(self) -> int:
        return len(self.people())

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and labels.sought(name) in self.people()

    def enroll(self, name: str, images: intake.Sources, *, crop: Crop | None = None) -> int:
        """Add pictures of one person, all or none. Return how many were new."""
        return sum(self.enroll_many({name: images}, crop=crop).values())

    def enroll_many(
        self, people: intake.People, *, crop: Crop | None = None, on_bad: Callable[[PictureError], None] | None = None
    ) -> dict[str, int]:
        """Add many people in one change. Return how many new pictures each gained.

        A picture that cannot be enrolled undoes everything, unless `on_bad` is there to be told of it.
        """
        with self._changing(self._store) as lesson:
            gained = intake.admit(lesson, people, crop, on_bad, self._progress)
            if not gained:
                raise AuricleError("there is no usable picture to enrol")
        try:
            self._store.sweep()
        except UnwritableError as error:
            logger.warning("enrolled, but traces of an earlier removal may remain: %s", error)
        return gained

    def remove(self, name: str) -> None:
        """Erase a person's pictures, their templates, and whatever was learned from them."""
        name = labels.sought(name)
        with self._store.reading() as found:
            existing(found, self._store.title)
        self._store.sweep()  # finishes a removal that was interrupted
        with self._changing(self._store) as lesson:
            records = lesson.records
            if name not in records.people():
                raise self._unknown(name)
            records.check()
            records.remove_person(name)
            records.put_state(dataclasses.replace(records.state(), unswept=True))
        self._index = self._stand_in = None
        try:
            self._store.sweep()
        except UnwritableError as error:
            raise AuricleError(f"{name} is removed, but traces may remain until the next change: {error}") from None

    def identify(
        self,
        image: Source | Detections,
        *,
        top: int = DEFAULT_TOP,
        false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
        crop: Crop | None = None,
    ) -> Identification:
        """Search everybody, and give the `top` best candidates. `false_match_rate` is per search."""
        if top < 1:
            raise AuricleError(f"top must be at least 1, not {top}")
        index, probe, scores = self._search(image, crop, top)
        threshold = self._threshold(index, false_match_rate)
        candidates = [Candidate(*item) for item in sorted(scores.items(), key=lambda item: -item[1])[:top]]
        matched = candidates and candidates[0].score >= threshold and not probe.flaw
        return Identification(candidates[0].id if matched else None, candidates, threshold, probe.flaw)

    def identify_many(self, images: intake.Sources, **options: Any) -> Iterator[Identification | PictureError]:
        """`identify` each picture, on every core and in order. One that cannot be read yields its error."""

        def attempt(image: Source | PictureError) -> Identification | PictureError:
            try:
                return image if isinstance(image, PictureError) else self.identify(image, **options)
            except PictureError as error:
                return error

        with self._indexed():  # a fault of the gallery is not one picture's
            return batch.in_parallel(attempt, intake.each(images))

    def verify(
        self,
        name: str,
        image: Source | Detections,
        *,
        false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
        crop: Crop | None = None,
    ) -> Verification:
        """Judge one person, by the score and the threshold that `identify` has. The result is true for a match."""
        name = labels.sought(name)
        index, probe, scores = self._search(image, crop, 1, name)
        threshold = self._threshold(index, false_match_rate)
        return Verification(name, scores[name] >= threshold and not probe.flaw, scores[name], threshold, probe.flaw)

    def scores(self, image: Source | Detections, *, crop: Crop | None = None) -> dict[str, float]:
        """Score everybody in full, in order of enrolment, and decide nothing."""
        return self._search(image, crop, sys.maxsize)[2]

    def threshold(self, name: str | None = None, *, false_match_rate: float = DEFAULT_FALSE_MATCH_RATE) -> float:
        """Give the least score that `identify` and `verify` ask for. It is the same for every `name` that is enrolled."""
        with self._indexed() as (index, _):
            if name is not None:
                self._position(index, labels.sought(name))
            return self._threshold(index, false_match_rate)

    def _threshold(self, index: Index, false_match_rate: float) -> float:
        return scoring.threshold(scoring.calibration(index.recogniser.method.name), false_match_rate)

    def _search(
        self, image: Source | Detections, crop: Crop | None, top: int, name: str | None = None
    ) -> tuple[Index, Probe, dict[str, float]]:
        """Score the shortlist, widened to `top` people and to `name`."""
        if isinstance(image, Detections) and crop is not None:
            raise AuricleError("a reader's detections cannot be cropped")
        seen = image if isinstance(image, Detections) else images.read(image, crop)

        def plan(index: Index) -> tuple[Probe, NDArray[np.intp], NDArray[np.bool_]]:
            also = [] if name is None else [self._position(index, name)]
            probe = index.recogniser.probe(seen)
            return probe, *index.choose(probe, top, also)

        # The slow steps hold no lock, unless a writer got in between them.
        with self._indexed() as (earlier, _):
            pass
        probe, people, listed = plan(earlier)
        with self._indexed() as (index, records):
            if index.stamp != earlier.stamp:
                probe, people, listed = plan(index)
            templates = index.templates(records, people)
        scores = index.score(probe, people, listed, templates).tolist() if len(people) else []
        return index, probe, {index.names[person]: score for person, score in zip(people.tolist(), scores, strict=True)}

    @contextmanager
    def _indexed(self) -> Iterator[tuple[Index, Records]]:
        """Hold the gallery still, with templates made by this release's code."""
        with self._store.reading() as found:
            records = existing(found, self._store.title)
            state = records.state()
            if state.revision == revision():
                yield self._index_of(records, state), records
                return
        with self._rebuilt(state.stamp).reading() as found:
            records = existing(found, self._store.title)
            yield self._index_of(records, records.state()), records

    def _index_of(self, records: Records, state: State) -> Index:
        index = self._index
        if index is None or index.stamp != state.stamp:
            index = self._index = Index(records, self._recogniser(records))
        return index

    def _rebuilt(self, stamp: str) -> FileStore | MemoryStore:
        """Redo another release's model and templates: in the file if it can be written, or else in memory."""
        with self._rebuilding:
            if self._stand_in and self._stand_in[0] == stamp:
                return self._stand_in[1]
            logger.info("rebuilding the templates of %s, which another release made", self._store.title)
            try:
                with self._changing(self._store):
                    return self._store
            except UnwritableError as error:
                logger.warning("%s, so every run will rebuild them", error)
            with self._store.reading() as records:
                copy = MemoryStore(records)
            with self._changing(copy):
                pass
            self._stand_in = stamp, copy
            return copy

    @contextmanager
    def _changing(self, store: FileStore | MemoryStore) -> Iterator[learning.Lesson]:
        with store.writing(lambda: State(self._recipe(None).choices())) as records:
            lesson = learning.Lesson(records, self._recogniser(records), self._progress)
            yield lesson
            lesson.finish()

    def _recipe(self, records: Records | None) -> Recipe:
        recipe = Recipe.from_choices(records.state().choices if records else self._choices)
        if recipe.method not in GALLERY_METHODS:
            raise AuricleError(f"a gallery has no method {recipe.method!r}: choose from {', '.join(GALLERY_METHODS)}")
        recipe.confirm(self._choices, self._store.title)
        check_settings(recipe.method, recipe.settings)
        return recipe

    def _recogniser(self, records: Records | None) -> Recogniser:
        recipe = self._recipe(records)
        with self._opening:
            if self._opened is None or self._opened.config != recipe.config:
                self._opened = self._engine(recipe.config)
            return learning.recogniser(recipe, self._opened, records)

    def _position(self, index: Index, name: str) -> int:
        if name not in index.positions:
            raise self._unknown(name)
        return index.positions[name]

    def _unknown(self, name: str) -> AuricleError:
        return AuricleError(f"nobody named {name!r} is enrolled in {self._store.title}")
