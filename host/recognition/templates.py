"""A detection as a probe, with sign bits at every place, and as a template, which keeps a few of them."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import CONVINCING
from auricle.host.recognition import backdrop, matching
from auricle.host.recognition.layout import BYTES, COLUMNS, FULL, ROWS, SKETCH, SKETCHED, ZONE

TEMPLATE = np.dtype(
    [
        ("bits", "u1", (len(FULL.places), BYTES)),
        ("blur", "<f8", 2),  # its smoothness and its flatness, beyond a synthetic ear's
        ("commonness", "<f8"),  # similarity to the gallery's cohort
        ("pose", "<i4", 6),  # in `UNIT` of the picture's sides
        ("ink", "<f4"),  # measured only at enrolment
        ("evidence", "<i2"),
        ("shortfall", "<i2"),  # of its evidence, against the best pose in its picture
        ("tight", "?"),  # the picture is cut to the ear
        ("seen", "?", len(FULL.places)),  # which blocks lie in the picture
    ],
    align=True,
)
Templates = NDArray[np.void]
"""`TEMPLATE[n]`. A picture has one for each pose that its ear may have."""

SKETCH_BYTES = len(SKETCHED) * (BYTES + 1)
UNSEEN = np.frombuffer(hashlib.shake_128(b"unseen").digest(ROWS * COLUMNS * BYTES), np.uint8).reshape(-1, BYTES)
"""Noise, for a probe's blocks outside its picture: it agrees with everybody equally."""

_AREA = int(FULL.regions.sum())
_USUAL = 0.12  # strangers' agreement, about which that of a partial template is scaled


@dataclass(frozen=True)
class Descriptor:
    """One pose of one picture's ear."""

    bits: NDArray[np.uint8]  # [places, BYTES]
    template: Templates  # [1]
    ink: Callable[[], float] = lambda: 0.0
    """Measures the ink on it, which is slow and needs the picture."""


class Stack:
    """Templates, arranged for matching."""

    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        self.bits, self.seen, self.poses = (np.ascontiguousarray(templates[name]) for name in ("bits", "seen", "pose"))
        self.batches = matching.interleave(self.bits, self.seen)
        self.areas = matching.areas(self.seen)

    def regions(self, probe: Descriptor) -> NDArray[np.int32]:
        """Return `[templates, regions]`: the weighted count of bits that agree, beyond chance."""
        differing = matching.distances(probe.bits, FULL, self.batches).swapaxes(1, 2).reshape(-1, len(ZONE))
        return matching.CHANCE * self.areas - differing[: len(self.templates)]

    def discounted(self, probe: Descriptor) -> NDArray[np.int32]:
        """Return `[2, templates, regions]`: the likely and the sure part of `regions`, once a backdrop is taken off."""
        own, theirs = probe.template[0], self.templates
        ours = probe.bits.view("<u8"), own["pose"]
        moving, evidence = theirs["tight"] & own["tight"], theirs["evidence"].astype(np.int64)
        clarity = backdrop.clarities(evidence - CONVINCING, int(own["evidence"]) - CONVINCING, moving)
        return backdrop.discounted(
            self.regions(probe), self.areas, *ours, self.bits.view("<u8"), self.seen, self.poses, moving, clarity
        )

    def agreement(self, agreed: NDArray[np.int32], weights: NDArray[np.int32]) -> NDArray[np.float64]:
        """Average regions, weighed by zone, to at most 1. Fewer blocks agree more by chance, so they count for less."""
        mean = agreed @ weights[ZONE] / np.maximum(self.areas @ (matching.CHANCE * weights[ZONE]), 1)
        return _USUAL + (mean - _USUAL) * np.sqrt(np.sqrt(np.sqrt(self.areas.sum(axis=1) / _AREA)))


def joined(parts: Sequence[Templates | bytes]) -> Templates:
    """Concatenate, far more quickly than NumPy does records."""
    return np.frombuffer(
        bytearray().join(part if isinstance(part, bytes) else part.tobytes() for part in parts), TEMPLATE
    )


def sketch(templates: Templates) -> bytes:
    """Return what the shortlist needs of a picture: a few blocks of its likeliest pose."""
    if not len(templates):
        return bytes(SKETCH_BYTES)
    return np.c_[templates["bits"][0, SKETCHED], templates["seen"][0, SKETCHED]].tobytes()


class Sketches:
    """Many pictures' sketches, arranged for matching."""

    def __init__(self, sketches: NDArray[np.uint8]) -> None:
        blocks = sketches.reshape(len(sketches), len(SKETCHED), BYTES + 1)
        seen = blocks[..., BYTES] > 0
        self._batches = matching.interleave(np.ascontiguousarray(blocks[..., :BYTES]), seen)
        self._areas = seen @ SKETCH.regions.sum(axis=0)
        self._scales = 1 / np.sqrt(np.maximum(self._areas, 1))

    def likeness(self, probe: Sequence[Descriptor]) -> NDArray[np.float64]:
        """Estimate how like a probe each picture is, in no particular unit."""
        found = [matching.distances(each.bits, SKETCH, self._batches).sum(axis=1, dtype=np.int32) for each in probe]
        differing = np.minimum.reduce(found).ravel()[: len(self._areas)]
        return ((1 - _USUAL) * matching.CHANCE * self._areas - differing) * self._scales
