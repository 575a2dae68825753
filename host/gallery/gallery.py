"""Enrol people, and recognise them."""

import dataclasses
import functools
import logging
import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from auricle.host import batch, engines, images, recognition
from auricle.host.errors import AuricleError, PictureError
from auricle.host.gallery import intake, learning
from auricle.host.gallery.index import Index
from auricle.host.gallery.recipe import Recipe, gather_choices, revision
from auricle.host.gallery.records import Records, State
from auricle.host.gallery.results import Candidate, Identification, Verification
from auricle.host.gallery.store import FileStore, MemoryStore, UnwritableError, existing
from auricle.host.images import Crop, Source, labels
from auricle.host.recognition import decision, screening
from auricle.host.recognition.decision import DEFAULT_FALSE_MATCH_RATE
from auricle.host.recognition.method import Arrays, Method, Picture, Probe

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
        self._opened: tuple[Recipe, Method] | None = None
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

    @property
    def method(self) -> Method:
        return self._method(self.recipe)

    @property
    def model(self) -> Arrays:
        with self._indexed() as (index, _):
            return index.model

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
        """Add many people in one change, with at most one fit. Return how many new pictures each gained.

        A picture that cannot be enrolled undoes everything, unless `on_bad` is there to be told of it.
        """
        with self._changing(self._store) as (records, learn):
            gained, added = intake.admit(records, people, crop, on_bad, self._progress)
            if not gained:
                raise AuricleError("there is no usable picture to enrol")
            learn(added)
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
        with self._changing(self._store) as (records, learn):
            if name not in records.people():
                raise self._unknown(name)
            records.check()
            records.remove_person(name)
            records.put_state(dataclasses.replace(records.state(), unswept=True))
            learn([])
        self._index = self._stand_in = None
        try:
            self._store.sweep()
        except UnwritableError as error:
            raise AuricleError(f"{name} is removed, but traces may remain until the next change: {error}") from None

    def identify(
        self,
        image: Source,
        *,
        top: int = DEFAULT_TOP,
        false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
        crop: Crop | None = None,
    ) -> Identification:
        """Search everybody, and give the `top` best candidates. `false_match_rate` is per search."""
        if top < 1:
            raise AuricleError(f"top must be at least 1, not {top}")
        picture = images.load(image, crop)
        index, scores, doubted = self._compare(picture, lambda index, probe: index.shortlist(probe, top))
        threshold = self._threshold(index, None, false_match_rate)
        threshold += decision.crowding(index.method, index.model, len(index.pictures), list(scores.values()))
        candidates = [Candidate(*item) for item in sorted(scores.items(), key=lambda item: -item[1])[:top]]
        best = candidates[0].id if candidates and candidates[0].score >= threshold else None
        flaw = screening.flaw(picture, strict=best in doubted)
        return Identification(None if flaw else best, candidates, threshold, flaw)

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
        self, name: str, image: Source, *, false_match_rate: float = DEFAULT_FALSE_MATCH_RATE, crop: Crop | None = None
    ) -> Verification:
        """Compare with one person only. The result is true for a match."""
        name = labels.sought(name)
        picture = images.load(image, crop)
        index, scores, doubted = self._compare(picture, lambda index, _: [self._position(index, name)])
        threshold = self._threshold(index, name, false_match_rate)
        passed = scores[name] >= threshold
        flaw = screening.flaw(picture, strict=passed and name in doubted)
        return Verification(name, passed and not flaw, scores[name], threshold, flaw)

    def scores(self, image: Source, *, crop: Crop | None = None) -> dict[str, float]:
        """Score everybody in full, in order of enrolment, and decide nothing."""
        return self._compare(images.load(image, crop), lambda index, _: list(index.positions.values()))[1]

    def threshold(self, name: str | None = None, *, false_match_rate: float = DEFAULT_FALSE_MATCH_RATE) -> float:
        """Give the least score that `identify` asks for, or that `verify` asks for `name`."""
        with self._indexed() as (index, _):
            return self._threshold(index, name and labels.sought(name), false_match_rate)

    def _threshold(self, index: Index, name: str | None, false_match_rate: float) -> float:
        templates = len(index.pictures) if name is None else int(index.counts[self._position(index, name)])
        return (
            float(decision.threshold(index.method, index.model, templates, false_match_rate)) if templates else math.inf
        )

    def _compare(
        self, picture: Picture, choose: Callable[[Index, Probe], list[int]]
    ) -> tuple[Index, dict[str, float], set[str]]:
        """Score the chosen people. Also name those of them with a picture that hardly looks like an ear."""

        def plan(index: Index) -> tuple[Probe, list[int]]:
            nobody = Probe(np.empty((0, 0), np.float32), {})
            probe = index.method.probe(index.model, picture) if index.names else nobody
            return probe, choose(index, probe)

        # The slow steps hold no lock, unless a writer got in between them.
        with self._indexed() as (earlier, _):
            pass
        with batch.serial_blas:
            probe, people = plan(earlier)
            with self._indexed() as (index, records):
                if index.stamp != earlier.stamp:
                    probe, people = plan(index)
                templates = index.templates(records, people)
            scores = index.score(probe, people, templates).tolist() if people else []
        names = [index.names[person] for person in people]
        owners = np.repeat(np.arange(len(people)), index.counts[people])
        doubted = {names[owner] for owner, template in zip(owners, templates, strict=True) if template["doubtful"]}
        return index, dict(zip(names, scores, strict=True)), doubted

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
            index = self._index = Index(records, self._method(self._recipe(records)))
        return index

    def _rebuilt(self, stamp: str) -> FileStore | MemoryStore:
        """Redo another release's model and templates: in the file if it can be written, or else in memory."""
        with self._rebuilding:
            if self._stand_in and self._stand_in[0] == stamp:
                return self._stand_in[1]
            logger.info("rebuilding the templates of %s, which another release made", self._store.title)
            try:
                with self._changing(self._store) as (_, learn):
                    learn([])
                return self._store
            except UnwritableError as error:
                logger.warning("%s, so every run will rebuild them", error)
            with self._store.reading() as records:
                copy = MemoryStore(records)
            with self._changing(copy) as (_, learn):
                learn([])
            self._stand_in = stamp, copy
            return copy

    @contextmanager
    def _changing(self, store: FileStore | MemoryStore) -> Iterator[tuple[Records, Callable[[list[int]], None]]]:
        with store.writing(lambda: State(self._recipe(None).choices())) as records, batch.serial_blas:
            recipe = self._recipe(records)
            yield records, lambda added: learning.learn(records, lambda: self._method(recipe), added, self._progress)

    def _recipe(self, records: Records | None) -> Recipe:
        recipe = Recipe.from_choices(records.state().choices if records else self._choices)
        recipe.confirm(self._choices, self._store.title)
        return recipe

    def _method(self, recipe: Recipe) -> Method:
        with self._opening:
            if self._opened is None or self._opened[0] != recipe:
                engine = self._engine(recipe.config)
                self._opened = (
                    recipe,
                    recognition.create(recipe.method, engine, locate=recipe.locate, **recipe.settings),
                )
            return self._opened[1]

    def _position(self, index: Index, name: str) -> int:
        if name not in index.positions:
            raise self._unknown(name)
        return index.positions[name]

    def _unknown(self, name: str) -> AuricleError:
        return AuricleError(f"nobody named {name!r} is enrolled in {self._store.title}")
