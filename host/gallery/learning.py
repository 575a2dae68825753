"""Keep a gallery's model and templates a pure function of its stored pictures and their order.

The model is the cohort, and the prior too if the settings are not the defaults. A template depends on the cohort only
through its commonness.
"""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from auricle.host import batch, images
from auricle.host.engines import Engine
from auricle.host.gallery.recipe import Recipe, revision
from auricle.host.gallery.records import Records
from auricle.host.recognition import scoring
from auricle.host.recognition.layout import BYTES, COLUMNS, ROWS
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import Arrays, Prior, shipped
from auricle.host.recognition.recogniser import Probe, Recogniser
from auricle.host.recognition.templates import TEMPLATE, Descriptor, Stack, joined, sketch

# The cohort is spread over the largest of these numbers of people that the gallery holds, so that growing a gallery
# one person at a time changes it 18 times in all.
SAMPLE_SIZES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_AT_ONCE = 256  # pictures that meet the cohort together

logger = logging.getLogger(__name__)


def cohort(people: int) -> list[int]:
    """Choose the positions of the people whose first pictures make the cohort."""
    sample = max(size for size in SAMPLE_SIZES if size <= people)
    size = min(sample, scoring.COHORT)
    return [member * sample // size for member in range(size)]


def recogniser(recipe: Recipe, engine: Engine, records: Records | None) -> Recogniser:
    """Return the recogniser of a gallery, or of one that is yet to be made."""
    method = Method(recipe.method, recipe.config, recipe.settings)
    if method.is_default:
        prior = shipped(method.name)
    elif records and records.state().revision == revision():
        prior = Prior.from_arrays(records.model())
    else:
        from auricle.host.recognition.fitting import learn_prior

        prior = learn_prior(method)
    return Recogniser(method, prior, engine, recipe.locate)


class Lesson:
    """One change to a gallery. Give it each new picture's probe, and then `finish`."""

    def __init__(self, records: Records, recogniser: Recogniser, shown: bool = False) -> None:
        self.records, self.recogniser, self._shown = records, recogniser, shown
        self._added: list[int] = []
        self._at_hand: dict[int, Descriptor | None] = {}  # saves reading a picture again for the cohort
        if records.state().revision != revision():
            self._redo(records.pictures())

    def add(self, number: int, probe: Probe) -> None:
        """Store a picture's templates. One with a flaw has none, and so attracts nobody."""
        templates = joined([]) if probe.flaw else probe.templates
        self.records.put_templates(number, templates.tobytes(), probe.variants.tobytes())
        self.records.put_sketch(number, sketch(templates))
        self._added.append(number)
        if self.records.is_first(number, SAMPLE_SIZES[-1]):
            self._at_hand[number] = None if probe.flaw else probe.poses[0]

    def finish(self) -> None:
        """Hold the new templates against the cohort; or, if the cohort has changed, all of them."""
        records, state = self.records, self.records.state()
        firsts = records.first_pictures(SAMPLE_SIZES[-1])
        members = [firsts[person] for person in cohort(len(firsts))]
        fingerprint = hashlib.sha256(repr([digest for _, digest in members]).encode()).hexdigest()
        if (state.revision, state.sample) == (revision(), fingerprint):
            self._hold(self._added, _descriptors(records.model()) if self._added else [])
            return
        found = {number: self._descriptor(number) for number, _ in members}
        usable = {number: descriptor for number, descriptor in found.items() if descriptor}
        self._hold(records.pictures(), list(usable.values()))
        prior = {} if self.recogniser.method.is_default else self.recogniser.prior.arrays()
        templates = joined([records.templates(number)[: TEMPLATE.itemsize] for number in usable])
        bits = np.array([descriptor.bits for descriptor in usable.values()], np.uint8).reshape(
            -1, ROWS * COLUMNS, BYTES
        )
        records.put_model(prior | {"cohort": templates.view(np.uint8), "bits": bits})
        state.revision, state.sample = revision(), fingerprint
        records.put_state(state)

    def _redo(self, numbers: Sequence[int]) -> None:
        probes = batch.in_parallel(
            self.recogniser.enrolment, (images.whole(self.records.picture(each)) for each in numbers)
        )
        for number, probe in zip(numbers, batch.progress(probes, "describing", len(numbers), self._shown), strict=True):
            self.add(number, probe)
            if probe.flaw:
                logger.warning(
                    "a picture of %s stays, but will match nobody: %s", self.records.name(number), probe.flaw
                )

    def _descriptor(self, number: int) -> Descriptor | None:
        if number in self._at_hand:
            return self._at_hand[number]
        probe = self.recogniser.enrolment(images.whole(self.records.picture(number)))
        return None if probe.flaw else probe.poses[0]

    def _hold(self, numbers: Iterable[int], members: Sequence[Descriptor]) -> None:
        """Note each picture's commonness in its templates."""

        def held(pictures: Mapping[int, bytes]) -> dict[int, bytes]:
            stack = Stack(joined(list(pictures.values())))
            edges = np.cumsum([0, *map(len, pictures.values())]) // TEMPLATE.itemsize
            found = np.array([self.recogniser.compare([member], stack) for member in members]).reshape(-1, edges[-1])
            common = scoring.commonness(np.maximum.reduceat(found, edges[:-1], axis=1).T)
            stack.templates["commonness"] = np.repeat(common, np.diff(edges))
            return {
                number: stack.templates[a:b].tobytes() for number, a, b in zip(pictures, edges, edges[1:], strict=False)
            }

        stored = ((number, self.records.templates(number)) for number in numbers)
        usable = (picture for picture in stored if picture[1])
        for pictures in batch.in_parallel(held, iter(lambda: dict(islice(usable, _AT_ONCE)), {})):
            for number, templates in pictures.items():
                self.records.put_templates(number, templates, self.records.templates_and_variants(number)[1])


def _descriptors(model: Arrays) -> list[Descriptor]:
    templates = model["cohort"].view(TEMPLATE)
    return [Descriptor(bits, templates[at : at + 1]) for at, bits in enumerate(model["bits"])]
