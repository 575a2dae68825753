"""The synthetic pictures that stand in for a gallery too small to learn from."""

from functools import cache

import numpy as np

from auricle.golden import Config
from auricle.host.engines import GoldenEngine
from auricle.host.recognition.fused.blocks import Sight, look
from auricle.host.recognition.fused.channels import Channel
from auricle.host.recognition.fused.layouts import STRIP, Layout
from auricle.host.recognition.fused.poses import MIRROR, Poses, moved, placed
from auricle.host.recognition.fused.views import Pyramid
from auricle.host.synthetic import EAR_HEIGHT, ear
from auricle.host.synthetic.clutter import clutter

ENGINE = GoldenEngine(Config())
"""What comes of these pictures is a constant of the method, so it need not pass through a board."""

EARS = 32
_SEED = 7919  # not the seed of the demo's and the tests' people
_SIDE = 224
_CENTRED = placed(EAR_HEIGHT * _SIDE, EAR_HEIGHT * _SIDE, _SIDE / 2, _SIDE / 2)


@cache
def synthetic_ears() -> list[tuple[Pyramid, Poses]]:
    """Return ears with their poses."""
    return [(Pyramid(ear(person, seed=_SEED, size=(_SIDE, _SIDE), posed=False)), _CENTRED) for person in range(EARS)]


def scenery() -> list[tuple[Pyramid, Poses]]:
    """Return what an ear must be told from, each at several poses: clutter, and parts of ears at any angle."""
    random = np.random.default_rng(_SEED)
    pyramids = [pyramid for pyramid, _ in synthetic_ears()[:16]]
    pyramids += [Pyramid(clutter((_SIDE, _SIDE), random)) for _ in range(16)]
    scenes = []
    for pyramid in pyramids:
        poses = _CENTRED @ moved(random.uniform([0, 0, 0, -1, 0, 0], [0, 0, 2 * np.pi, 0, 0, 0], (4, 6)))
        scenes.append((pyramid, np.concatenate([poses, poses @ MIRROR])))
    return scenes


@cache
def synthetic_sights(channels: tuple[Channel, ...], layout: Layout, count: int = 12) -> list[Sight]:
    """Return whole ears, or the outer halves of right and left ears in turn."""
    rim = moved([-0.12, 0, 0, 0, 0, 0])
    parts = [rim, rim @ MIRROR] if layout is STRIP else [np.eye(3)] * 2
    ears = enumerate(synthetic_ears()[:count])
    return [look(ENGINE, channels, layout, pyramid, pose @ parts[index % 2]) for index, (pyramid, pose) in ears]
