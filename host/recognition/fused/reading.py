"""Read a picture: where its ear may be, and what lies there."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.host.engines import Engine
from auricle.host.recognition.fused import backdrop, blocks, embedding
from auricle.host.recognition.fused.alignment import align
from auricle.host.recognition.fused.appearance import Appearance, appearance
from auricle.host.recognition.fused.blocks import Sight
from auricle.host.recognition.fused.channels import Channel
from auricle.host.recognition.fused.layouts import CUT_STRIP, KINDS, LEFT_EAR, RIGHT_EAR, STRIP_WIDTH
from auricle.host.recognition.fused.poses import Poses, is_mirrored, moved, placed
from auricle.host.recognition.fused.views import Pyramid, trimmed
from auricle.host.recognition.method import Arrays, Picture

# An ear is about 0.55 as wide as it is high. Around the limit, a probe is read both ways.
_STRIP_ASPECT, _EITHER = 0.38, 0.07
_CLEARLY_A_STRIP = 0.3  # likeness
_STRIP_TURNS = moved([[0, 0, turn, 0, 0, 0] for turn in (0, -0.1, 0.1)])


@dataclass(frozen=True)
class Glance:
    """All that is taken from a picture at one pose."""

    kind: int
    sight: Sight
    scene: NDArray[np.int8]
    tiles: NDArray[np.uint8]  # the scene's tile under each of a template's blocks


@dataclass(frozen=True)
class Reading:
    """A glance in the terms of one gallery's model."""

    kind: int
    blocks: NDArray[np.int8]
    scene: NDArray[np.int8]
    embeddings: NDArray[np.float32]


@dataclass(frozen=True)
class Reader:
    engine: Engine
    channels: tuple[Channel, ...]  # the broadest first: it makes the embedding

    def glances(self, mean_ear: Arrays, picture: Picture, strips_enrolled: bool) -> list[Glance]:
        """Look at everything that a probe may show."""
        pyramid = Pyramid(trimmed(picture))
        found = [] if is_strip(pyramid.shape, -_EITHER) else self._ears(mean_ear, pyramid)
        frames = _strip_frames(pyramid)
        if is_strip(pyramid.shape, _EITHER):
            found += [(CUT_STRIP, pose) for frame in frames for pose in frame @ _STRIP_TURNS]
        elif strips_enrolled:
            found.append((CUT_STRIP, frames[0]))
        scene = backdrop.scene(pyramid)
        return [self._glance(pyramid, scene, kind, pose) for kind, pose in found]

    def likeliest(self, mean_ear: Arrays, picture: Picture) -> tuple[Glance, Appearance]:
        """Look at the one thing that an enrolled picture shows."""
        pyramid = Pyramid(trimmed(picture))
        scene = backdrop.scene(pyramid)

        def judged(kind: int, pose: Poses) -> tuple[Glance, Appearance]:
            glance, layout = self._glance(pyramid, scene, kind, pose), KINDS[kind]
            return glance, appearance(glance.sight, pyramid.view(pose @ layout.placement, layout.size))

        narrow = is_strip(pyramid.shape)
        found = [] if narrow else [judged(*self._ears(mean_ear, pyramid)[0])]
        if narrow or found[0][1].doubtful:  # a wider picture may be a strip that has been stretched
            strips = [judged(CUT_STRIP, frame) for frame in _strip_frames(pyramid)]
            found += [strip for strip in strips if narrow or strip[1].likeness > _CLEARLY_A_STRIP]
        return max(found, key=lambda each: each[1].likeness)

    def read(self, space: Arrays, glance: Glance) -> Reading:
        described = blocks.describe(space, self.channels, glance.sight)
        embeddings = embedding.embed(glance.kind, described[..., : self.channels[0].length])
        return Reading(glance.kind, described, glance.scene, embeddings)

    def _ears(self, mean_ear: Arrays, pyramid: Pyramid) -> list[tuple[int, Poses]]:
        return [(LEFT_EAR if is_mirrored(pose) else RIGHT_EAR, pose) for pose in align(self.engine, mean_ear, pyramid)]

    def _glance(self, pyramid: Pyramid, scene: NDArray[np.int8], kind: int, pose: Poses) -> Glance:
        layout = KINDS[kind]
        kept = layout.centres.reshape(3, *layout.grid)[:, *layout.kept]
        sight = blocks.look(self.engine, self.channels, layout, pyramid, pose)
        return Glance(kind, sight, scene, backdrop.tiles_at(pyramid, pose @ kept))


def _strip_frames(pyramid: Pyramid) -> list[Poses]:
    """A strip is taken as it is framed. One that lies on its side may have fallen either way."""
    narrow, long = sorted(pyramid.shape)
    centre = placed(1, 1, pyramid.width / 2, pyramid.height / 2)
    turns = [0] if pyramid.width == narrow else [np.pi / 2, -np.pi / 2]
    return [centre @ moved([0, 0, turn, 0, 0, 0]) @ placed(narrow / STRIP_WIDTH, long, 0, 0) for turn in turns]


def is_strip(shape: tuple[int, ...], allowance: float = 0) -> bool:
    """Tell whether a picture of this shape is too narrow to hold a whole ear."""
    return min(shape) < (_STRIP_ASPECT + allowance) * max(shape)


def kept_part(glance: Glance, reading: Reading) -> Arrays:
    """Return what a template keeps."""
    kept = reading.blocks[KINDS[reading.kind].kept]
    return {"blocks": kept, "scene": glance.scene, "tiles": glance.tiles, "embedding": reading.embeddings[0]}
