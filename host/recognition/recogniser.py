"""The recogniser: from a picture to a probe, and from a probe to its similarity with templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np

from auricle.golden.contract.detections import CONVINCING, Detection, Detections
from auricle.host import engines
from auricle.host.errors import AuricleError
from auricle.host.images import Photo
from auricle.host.recognition import ink, locator, scoring, subject
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import Prior
from auricle.host.recognition.scoring import Floats
from auricle.host.recognition.templates import Descriptor, Stack, Templates, joined

_MOST_BLUR = 9  # what equally blurred strangers would gain, in standard deviations
_MOST_REPETITION = 5.5  # likewise
_AROUND_LOCATED = 0.35  # of the locator's box, on each side: it often cuts the ear


@dataclass(frozen=True)
class Probe:
    """A picture's ear at each pose that it may have, likeliest first. With a `flaw` it matches nobody."""

    poses: tuple[Descriptor, ...]
    templates: Templates
    flaw: str | None
    ears: tuple[Detection, ...]
    photo: Photo | None  # the part of the picture that was read, to which the ears' poses refer
    variants: Templates = field(default_factory=lambda: joined([]))


@dataclass(frozen=True)
class Recogniser:
    """Keeps no state: every result is a function of the arguments."""

    method: Method
    prior: Prior
    engine: engines.Engine
    locate: bool = False

    @cached_property
    def limits(self) -> scoring.Calibration:
        return scoring.calibration(self.method.name)

    def probe(self, seen: Photo | Detections) -> Probe:
        """Describe a photo, for which the engine is asked once, or what a reader has already found in one."""
        if isinstance(seen, Detections):
            found, photo = seen, None
            if any(output not in ear.outputs for ear in found.ears for output in self.method.outputs):
                raise AuricleError(f"{self.method.name} needs detections with the outputs {self.method.outputs.name}")
        else:
            photo = self._framed(subject.filled(subject.trimmed(seen)))
            found = engines.read(self.engine, photo.picture, self.method.outputs)
        ears, flaw = subject.choose(found, photo)
        poses = tuple(self.prior.describe(self.method, ear, found.width, found.height) for ear in ears)
        if photo:
            measures = (cache(partial(ink.amount, photo.picture, ear.matrix)) for ear in ears)
            poses = tuple(replace(pose, ink=measure) for pose, measure in zip(poses, measures, strict=True))
        for pose, ear in zip(poses, ears, strict=True):
            pose.template["shortfall"] = ears[0].evidence - ear.evidence
        templates = joined([pose.template for pose in poses])
        probe = Probe(poses, templates, flaw, ears, photo)
        if not flaw and scoring.blur(templates, self.limits)[0] > _MOST_BLUR:
            return replace(probe, flaw="it is too blurred")
        # A pattern makes only an enrolled picture unsafe, but it may be why a probe's ear is faint.
        return probe if flaw or ears[0].evidence >= CONVINCING else self._unless_patterned(probe)

    def enrolment(self, photo: Photo) -> Probe:
        """Describe a photo for a gallery, which also keeps its likeliest template at poses nearby."""
        probe = _unless_inked(self._unless_patterned(self.probe(photo)))
        if probe.flaw or not probe.photo:
            return probe
        height, width = probe.photo.picture.shape
        return replace(
            probe, variants=self.prior.variants(self.method, probe.ears[0], width, height, probe.templates[:1])
        )

    def similarities(self, poses: Sequence[Descriptor], stack: Stack) -> Floats:
        """Return `[2, templates]`: the likely and the sure similarity, normalised, to the best of a probe's poses."""
        found = np.array([self.prior.similarity(pose, stack) for pose in poses])
        # A stamp that is too light to refuse still counts. Ink is slow to measure, so only where it may decide.
        theirs = stack.templates["ink"]
        for pose, (_, sure) in zip(poses, found, strict=True):
            if (close := (theirs > ink.TRACE) & (sure > self.limits.floor)).any():
                sure[close] -= ink.gain(pose.ink(), theirs[close])
        own = joined([pose.template for pose in poses])
        return scoring.normalised(found.reshape(len(poses), 2, len(stack.templates)), own, stack.templates, self.limits)

    def compare(self, poses: Sequence[Descriptor], stack: Stack) -> Floats:
        """Return each template's sure similarity."""
        return self.similarities(poses, stack)[scoring.SURE]

    def _unless_patterned(self, probe: Probe) -> Probe:
        if probe.flaw or self.prior.repetition(probe.poses[0]) < _MOST_REPETITION:
            return probe
        return replace(probe, flaw="a pattern, such as a watermark or a mesh, repeats across its ear")

    def _framed(self, photo: Photo) -> Photo:
        if not self.locate:
            return photo
        left, top, width, height = locator.locate(photo.picture)
        across, down = _AROUND_LOCATED * width, _AROUND_LOCATED * height
        return subject.part(photo, left - across, top - down, left + width + across, top + height + down)


def _unless_inked(probe: Probe) -> Probe:
    """Keep only the poses that are clear of ink, which strangers' pictures may share. The likeliest must be."""
    if probe.flaw:
        return probe
    clear = [at for at, pose in enumerate(probe.poses) if pose.ink() <= ink.COVER]
    if 0 not in clear:
        return replace(probe, flaw="a stamp or writing lies across its ear")
    for pose in probe.poses:
        pose.template["ink"] = pose.ink()
    poses = tuple(Descriptor(probe.poses[at].bits, probe.poses[at].template) for at in clear)  # lets the picture go
    ears = tuple(probe.ears[at] for at in clear)
    return replace(probe, poses=poses, ears=ears, templates=joined([pose.template for pose in poses]))
