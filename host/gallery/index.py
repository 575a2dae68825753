"""One state of a gallery, held ready for searches."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.gallery.records import Records
from auricle.host.recognition.method import Arrays, Method, Probe

CACHED_BYTES = 128 << 20  # of templates
SCORED_AT_ONCE = 256  # templates


class Index:
    """The names, model and embeddings at one stamp. A person is a position in `names`; templates load on demand."""

    def __init__(self, records: Records, method: Method) -> None:
        people = records.people()
        self.method = method
        self.stamp = records.state().stamp
        self.model = records.model()
        self.names = list(people)
        self.positions = dict(zip(people, range(len(people)), strict=True))
        self.counts = np.fromiter(people.values(), np.intp, len(people))
        self.pictures = records.pictures()
        self._starts = np.cumsum(self.counts) - self.counts
        self._embeddings = records.embeddings(self.pictures) if len(people) > method.shortlist else None
        self._cache: dict[int, Arrays] = {}
        self._cached_bytes = 0

    def shortlist(self, probe: Probe, top: int) -> list[int]:
        """Choose the people to score in full, at least `top` of them, in order of enrolment."""
        length = max(top, self.method.shortlist)
        if self._embeddings is None or length >= len(self.names):
            return list(range(len(self.names)))
        likeness = np.maximum.reduceat((probe.embeddings @ self._embeddings.T).max(axis=0), self._starts)
        return sorted(np.argpartition(likeness, -length)[-length:].tolist())

    def templates(self, records: Records, people: Iterable[int]) -> list[Arrays]:
        """Load every template of `people`, from records that still bear this stamp."""
        rows = (range(self._starts[person], self._starts[person] + self.counts[person]) for person in people)
        return [self._template(records, self.pictures[row]) for theirs in rows for row in theirs]

    def score(self, probe: Probe, people: list[int], templates: Sequence[Arrays]) -> NDArray[np.float64]:
        """Give each person the score of their best template."""
        scores = [
            self.method.score(self.model, probe, templates[start : start + SCORED_AT_ONCE])
            for start in range(0, len(templates), SCORED_AT_ONCE)
        ]
        counts = self.counts[people]
        return np.maximum.reduceat(np.concatenate(scores, dtype=np.float64), np.cumsum(counts) - counts)

    def _template(self, records: Records, number: int) -> Arrays:
        template = self._cache.get(number)
        if template is None:
            if self._cached_bytes > CACHED_BYTES:
                self._cache, self._cached_bytes = {}, 0
            template = self._cache[number] = records.template(number)
            self._cached_bytes += sum(array.nbytes for array in template.values())
        return template
