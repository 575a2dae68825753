"""A detection as a probe, with sign bits at every place, and as a template, which keeps a few of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import CONVINCING
from auricle.host.recognition import matching
from auricle.host.recognition.layout import BYTES, COLUMNS, FULL, ROWS, SKETCH, SKETCHED, ZONE, ZONES

TEMPLATE = np.dtype(
    [
        ("bits", "u1", (len(FULL.places), BYTES)),
        ("blur", "<f8"),  # how much more than usual its neighbouring blocks agree
        ("commonness", "<f8"),  # similarity to the gallery's cohort
        ("pose", "<i4", 6),  # in `UNIT` of the picture's sides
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
_STILL_BY_CHANCE = 0.05
_IN_ZONE = (np.arange(ZONES)[:, None] == ZONE).astype(np.int32)


@dataclass(frozen=True)
class Descriptor:
    """One pose of one picture's ear."""

    bits: NDArray[np.uint8]  # [places, BYTES]
    template: Templates  # [1]


class Stack:
    """Templates, arranged for matching."""

    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        self.bits, self.seen, self.poses = (np.ascontiguousarray(templates[name]) for name in ("bits", "seen", "pose"))
        self.batches = matching.interleave(self.bits, self.seen)

    @cached_property
    def areas(self) -> NDArray[np.int32]:
        """`[zones, templates]`: the weight of the blocks that lie in the picture."""
        return _IN_ZONE @ FULL.regions @ self.seen.T

    def zones(self, probe: Descriptor) -> NDArray[np.int32]:
        """Return `[zones, templates]`: the weighted count of bits that agree, beyond chance."""
        differing = (_IN_ZONE @ matching.distances(probe.bits, FULL, self.batches)).swapaxes(0, 1).reshape(ZONES, -1)
        return matching.CHANCE * self.areas - differing[:, : len(self.templates)]

    def agreement(self, probe: Descriptor, weights: NDArray[np.int32]) -> NDArray[np.float64]:
        """Weigh the zones: a picture agrees with itself by 1. Fewer blocks agree more by chance, so they count less."""
        mean = weights @ self.zones(probe) / np.maximum(matching.CHANCE * weights @ self.areas, 1)
        return _USUAL + (mean - _USUAL) * np.sqrt(np.sqrt(self.areas.sum(axis=0) / _AREA))

    def backdrop(self, probe: Descriptor) -> NDArray[np.float64]:
        """Return the agreement that a stamp, a guide or a wall in both pictures may explain.

        That is half of the agreement between the same spots of the two pictures: an ear that has not moved agrees so
        well that the other half is enough. It is all of it if neither picture clearly shows an ear, and otherwise none
        between pictures that are cut to the ear, whose frames move with it.
        """
        own, theirs = probe.template[0], self.templates
        total = matching.in_place(probe.bits.view("<u8"), own["pose"], self.bits.view("<u8"), self.seen, self.poses)
        still = np.maximum(total / np.maximum(matching.CHANCE * self.seen.sum(axis=1), 1) - _STILL_BY_CHANCE, 0)
        weak = np.maximum(theirs["evidence"], own["evidence"]) < CONVINCING
        return still * np.where(weak, 1, np.where(theirs["tight"] & own["tight"], 0, 0.5))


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
