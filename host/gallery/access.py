"""Hold a gallery still for a search, or open for a change, with templates that this release made."""

import dataclasses
import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from auricle.golden import Config
from auricle.host.engines import Engine
from auricle.host.errors import AuricleError
from auricle.host.gallery import learning
from auricle.host.gallery.index import Index
from auricle.host.gallery.recipe import Recipe, revision
from auricle.host.gallery.records import Records, State
from auricle.host.gallery.store import FileStore, MemoryStore, UnwritableError, existing
from auricle.host.recognition import GALLERY_METHODS, check_settings
from auricle.host.recognition.recogniser import Recogniser

logger = logging.getLogger(__name__)


class Access:
    """A store, with the engine and the index that its calls share. `choices` are those that the caller has made."""

    def __init__(
        self,
        store: FileStore | MemoryStore,
        engine: Callable[[Config], Engine],
        choices: Mapping[str, Any],
        shown: bool,
    ) -> None:
        self.store, self.shown = store, shown
        self._engine, self._choices = engine, choices
        self._opening = threading.Lock()
        self._rebuilding = threading.Lock()
        self._opened: Engine | None = None
        self._index: Index | None = None
        self._stand_in: tuple[str, MemoryStore] | None = None

    def recipe(self, records: Records | None) -> Recipe:
        recipe = Recipe.from_choices(records.state().choices if records else self._choices)
        if recipe.method not in GALLERY_METHODS:
            raise AuricleError(f"a gallery has no method {recipe.method!r}: choose from {', '.join(GALLERY_METHODS)}")
        recipe.confirm(self._choices, self.store.title)
        check_settings(recipe.method, recipe.settings)
        return recipe

    def recogniser(self, records: Records | None) -> Recogniser:
        recipe = self.recipe(records)
        with self._opening:
            if self._opened is None or self._opened.config != recipe.config:
                self._opened = self._engine(recipe.config)
            return learning.recogniser(recipe, self._opened, records)

    @contextmanager
    def indexed(self) -> Iterator[tuple[Index, Records]]:
        """Hold the gallery still."""
        with self.store.reading() as found:
            records = existing(found, self.store.title)
            state = records.state()
            if state.revision == revision():
                yield self._index_of(records, state), records
                return
        with self._rebuilt(state.stamp).reading() as found:
            records = existing(found, self.store.title)
            yield self._index_of(records, records.state()), records

    @contextmanager
    def changing(self, copy: MemoryStore | None = None) -> Iterator[learning.Lesson]:
        """Change the gallery, or else `copy`, whole or not at all."""
        with (copy or self.store).writing(lambda: State(self.recipe(None).choices())) as records:
            lesson = learning.Lesson(records, self.recogniser(records), self.shown)
            yield lesson
            lesson.finish()

    @contextmanager
    def erasing(self, name: str) -> Iterator[Records]:
        """Change a person who is enrolled, and then rewrite the file without the bytes that were deleted."""
        with self.store.reading() as found:
            existing(found, self.store.title)
        self.store.sweep()  # finishes an erasure that was interrupted
        with self.changing() as lesson:
            records = lesson.records
            if not records.pictures_of(name):
                raise self.unknown(name)
            records.check()
            yield records
            records.put_state(dataclasses.replace(records.state(), unswept=True))
        self._index = self._stand_in = None
        try:
            self.store.sweep()
        except UnwritableError as error:
            raise AuricleError(
                f"that is done, but traces of {name} may remain until the next change: {error}"
            ) from None

    def unknown(self, name: str) -> AuricleError:
        return AuricleError(f"nobody named {name!r} is enrolled in {self.store.title}")

    def _index_of(self, records: Records, state: State) -> Index:
        index = self._index
        if index is None or index.stamp != state.stamp:
            index = self._index = Index(records, self.recogniser(records))
        return index

    def _rebuilt(self, stamp: str) -> FileStore | MemoryStore:
        """Redo another release's model and templates: in the file if it can be written, or else in memory."""
        with self._rebuilding:
            if self._stand_in and self._stand_in[0] == stamp:
                return self._stand_in[1]
            logger.info("rebuilding the templates of %s, which another release made", self.store.title)
            try:
                with self.changing():
                    return self.store
            except UnwritableError as error:
                logger.warning("%s, so every run will rebuild them", error)
            with self.store.reading() as records:
                copy = MemoryStore(records)
            with self.changing(copy):
                pass
            self._stand_in = stamp, copy
            return copy
