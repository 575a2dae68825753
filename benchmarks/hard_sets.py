"""Folders of ears as labelled pictures, and two harder sets made from them with a fixed seed."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host import images
from auricle.host.images.labels import label
from auricle.host.recognition.method import Picture
from auricle.host.synthetic.clutter import clutter

People = dict[str, list[Picture]]

SCENE = (384, 384)


def read_people(folder: Path) -> People:
    """Read `NNN_*` files, grouped by person and sorted by name."""
    return {name: [images.load(path) for path in paths] for name, paths in label([folder]).items()}


def blend(front: NDArray, back: NDArray, opacity: NDArray) -> Picture:
    return np.clip(front * opacity + back * (1 - opacity), 0, 255).astype(np.uint8)


def loosely_framed(picture: Picture, random: np.random.Generator) -> Picture:
    """Put the picture at 50 to 100% of a scene's height, anywhere, turned up to 20°, fading into clutter."""
    height, width = picture.shape
    scale = random.uniform(0.5, 1) * SCENE[1] / height
    half = scale * np.array([width, height]) / 2
    place = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-20, 20), scale)
    place[:, 2] += random.uniform(half, np.array(SCENE) - half) - (width / 2, height / 2)
    ramps = [np.clip(np.minimum(np.arange(n), np.arange(n)[::-1]) / (0.08 * width), 0, 1) for n in picture.shape]
    front, opacity = (cv2.warpAffine(x.astype(np.float32), place, SCENE) for x in (picture, np.outer(*ramps)))
    return blend(front, clutter(SCENE, random), opacity)


def loose_framing(people: People, seed: int = 0) -> People:
    """Frame every picture loosely, each in clutter of its own."""
    random = np.random.default_rng(seed)
    return {name: [loosely_framed(picture, random) for picture in pictures] for name, pictures in people.items()}


def shared_background(people: People, seed: int = 0) -> People:
    """Show every picture through one textured ring, which fills half of the frame."""
    height, width = next(iter(people.values()))[0].shape
    ring = clutter((width, height), np.random.default_rng(seed))
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    hole = np.clip((np.sqrt(2 / np.pi) - np.hypot(x, y)) * 50 + 0.5, 0, 1)
    return {name: [blend(picture, ring, hole) for picture in pictures] for name, pictures in people.items()}


def all_sets(ears: Path) -> dict[str, People]:
    """Read the three databases under `ears`, and make the harder sets from `ami`."""
    sets = {name: read_people(ears / name) for name in ("iitd-cropped", "iitd-raw", "ami")}
    return sets | {"loose-framing": loose_framing(sets["ami"]), "shared-background": shared_background(sets["ami"])}
