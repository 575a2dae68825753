"""Find the ear in a picture: slide the mean ear over every scale, then refine the best poses, coarse to fine."""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from auricle.golden import CELL
from auricle.host.engines import Engine
from auricle.host.recognition.fused.contours import Window
from auricle.host.recognition.fused.poses import MIRROR, Poses, distinct, heights, moved, placed
from auricle.host.recognition.fused.views import Pyramid
from auricle.host.recognition.method import Arrays

Scales = list[tuple[Window, Poses]]

WINDOWS = {"coarse": Window(56, 8, 7), "fine": Window(88, 13, 9)}
STEPS = np.array([0.04, 0.04, 0.1, 0.08, 0.12, 0.12])
"""How far each of a pose's six parameters can move while the features still change linearly."""

RIGHT_EARS = moved([[0, 0, math.radians(turn), 0, width, 0] for width in (-0.15, 0.15) for turn in range(-36, 37, 12)])
"""The turns and widths at which the mean ear is slid, along with their mirror images."""

_SLID = np.concatenate([RIGHT_EARS, MIRROR @ RIGHT_EARS])
_SCALE_STEP = 2**0.25
_SMALLEST_EAR = 0.26  # of the picture's height
_SMALL_SCALES = 3  # tried below that, unless a convincing ear has turned up
_CONVINCING = 5.5
_SIZE_PRIOR = 1.0  # a small ear has more places to turn up by chance, so it needs more evidence
_REFINEMENT = (("coarse", 7), ("coarse", 7), ("fine", 5), ("fine", 3), ("fine", 2))  # window, and poses still tried
_CLOSE_SECOND = 0.8  # a runner-up with this share of the best pose's evidence is worth matching too


def align(engine: Engine, mean_ear: Arrays, pyramid: Pyramid) -> Poses:
    """Return the ear's likeliest pose, followed by another if that is nearly as likely."""
    usual, small = _scales(pyramid.width, pyramid.height)
    poses, evidence = _search(engine, mean_ear, pyramid, usual)
    if small and evidence.max() < _CONVINCING:
        more, their_evidence = _search(engine, mean_ear, pyramid, small)
        poses, evidence = np.concatenate([poses, more]), np.concatenate([evidence, their_evidence])
    order = np.argsort(-evidence, kind="stable")
    poses = poses[order][evidence[order] >= min(evidence.max(), _CLOSE_SECOND * evidence.max())]
    return poses[distinct(poses, 0.1, 2)]


def _search(engine: Engine, mean_ear: Arrays, pyramid: Pyramid, scales: Scales) -> tuple[Poses, NDArray[np.float64]]:
    poses, evidence = _slide(engine, mean_ear["slider"], pyramid, scales)
    for name, most in _REFINEMENT:
        poses = poses[np.argsort(-evidence, kind="stable")]
        poses = poses[distinct(poses, 0.15 if name == "coarse" else 0.08, most)]
        poses, evidence = _refine(engine, WINDOWS[name], mean_ear[name], pyramid, poses)
    return poses, evidence


def _slide(
    engine: Engine, slider: NDArray[np.float32], pyramid: Pyramid, scales: Scales
) -> tuple[Poses, NDArray[np.float64]]:
    coarse = WINDOWS["coarse"]
    windows, scenes = zip(*scales, strict=True)
    responses, places = [], []
    for window, scene in zip(windows, scenes, strict=True):
        contours = window.contours(engine, pyramid, scene[None])[0]
        patches = sliding_window_view(contours, (coarse.rows, coarse.columns, contours.shape[2]))
        responses.append(patches.reshape(-1, len(slider)) @ slider)
        places.append(_places(window))
    response, place = np.concatenate(responses), np.concatenate(places)
    scale = np.repeat(np.arange(len(scenes)), [len(part) for part in places])
    response += _size_prior(pyramid, np.array(scenes))[scale, None]

    # Each place offers its best right ear and its best left ear.
    sides = response.reshape(-1, len(RIGHT_EARS))
    turns = sides.argmax(axis=1)
    evidence = sides[np.arange(len(sides)), turns]
    best = np.argsort(-evidence, kind="stable")[:40]
    poses = np.array(scenes)[scale[best // 2]] @ place[best // 2] @ _SLID[best % 2 * len(RIGHT_EARS) + turns[best]]
    return poses, evidence[best].astype(np.float64)


@lru_cache(maxsize=64)
def _scales(width: int, height: int) -> tuple[Scales, Scales]:
    """Cover the picture, with a margin, by one window for each size of ear: the usual sizes, and the small ones."""
    coarse = WINDOWS["coarse"]
    largest = min(1.1 * height, 2.2 * width)
    smallest = min(largest, max(_SMALLEST_EAR * min(height, 1.4 * width), 0.16 * max(width, height)))
    usual = 1 + int(math.log(largest / smallest, _SCALE_STEP))
    scales = []
    for step in range(usual + _SMALL_SCALES):
        ear = largest / _SCALE_STEP**step
        rows, columns = (math.ceil((side / ear * coarse.ear + 12) / CELL) for side in (height, width))
        window = Window(coarse.ear, max(rows, coarse.rows + 1), max(columns, coarse.columns + 1))
        scales.append((window, placed(ear, ear, width / 2, height / 2)))
    # An ear of fewer pixels than the coarse window's cannot be recognised anyway.
    return scales[:usual], [scale for scale in scales[usual:] if heights(scale[1]) > 0.8 * coarse.ear]


@lru_cache(maxsize=256)
def _places(window: Window) -> Poses:
    """Return each position of the coarse window within a larger one, in raster order."""
    coarse = WINDOWS["coarse"]
    spare = np.array([window.rows - coarse.rows, window.columns - coarse.columns])
    down, right = (np.indices(tuple(spare + 1)).reshape(2, -1) - spare[:, None] / 2) * CELL / coarse.ear
    return moved(np.pad(np.stack([right, down], axis=1), ((0, 0), (0, 4))))


def _refine(
    engine: Engine, window: Window, filters: NDArray[np.float32], pyramid: Pyramid, poses: Poses
) -> tuple[Poses, NDArray[np.float64]]:
    """Take one Gauss-Newton step toward the mean ear; also return the evidence for an ear before that step."""
    contours = window.contours(engine, pyramid, poses).reshape(len(poses), -1)
    response = contours @ filters
    offsets = np.clip(response[:, 1:] / np.maximum(response[:, :1], 2), -1.5 * STEPS, 1.5 * STEPS)
    # Bold shapes answer any filter strongly, so the evidence is partly normalised.
    boldness = np.sqrt(np.einsum("ij,ij->i", contours, contours) / (np.count_nonzero(contours, axis=1) + 1)) / 0.15
    evidence = response[:, 0] / np.maximum(boldness, 0.3) ** 0.7
    return poses @ moved(-offsets), evidence + _size_prior(pyramid, poses)


def _size_prior(pyramid: Pyramid, poses: Poses) -> NDArray[np.float64]:
    return _SIZE_PRIOR * np.log(heights(poses) / min(pyramid.width, pyramid.height))
