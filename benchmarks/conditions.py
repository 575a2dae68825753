"""The folders of real ears as sets of people, and harder conditions made from the hand-held photos, seeded."""

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from auricle.host import images
from auricle.host.images import Picture
from auricle.host.synthetic import ear
from auricle.host.synthetic.clutter import scenery

Pictures = dict[str, list[Picture]]
"""By person."""


class Condition(NamedTuple):
    """Conditions of one `population` may hold the same people."""

    population: str
    enrolled: Pictures
    probes: Pictures


# Each set's population, its files, and which of a person's files are enrolled and which are probes.
FOLDERS = {
    "loose": ("phone", "phone/*_loose?.*", np.s_[:1], np.s_[1:]),
    "ring": ("phone", "phone/*_ring?.*", np.s_[:1], np.s_[1:]),
    "tube": ("tube", "tube/*_*", np.s_[:1], np.s_[3:]),
    "iitd-raw": ("iitd-raw", "iitd-raw/*_*", np.s_[:2], np.s_[2:]),
    "iitd-cropped": ("iitd-cropped", "iitd-cropped/*_*", np.s_[:2], np.s_[2:]),
    "ami": ("ami", "ami/*_*", np.s_[:2], np.s_[2:]),
    "awe": ("awe", "awe/*_*", np.s_[:7], np.s_[7:]),
}
SHARE_PEOPLE = {"iitd-raw", "iitd-cropped"}  # under other numbers, so neither holds strangers to the other


def files(ears: Path, name: str) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
    """Return a set's enrolled files and its probes, by the number that starts their names."""
    _, pattern, enrolled, probes = FOLDERS[name]
    people: dict[str, list[Path]] = {}
    for path in sorted(ears.glob(pattern)):
        people.setdefault(path.name.partition("_")[0], []).append(path)
    if not people:
        raise SystemExit(f"{ears / pattern}: no such files")
    return {key: paths[enrolled] for key, paths in people.items()}, {
        key: paths[probes] for key, paths in people.items()
    }


def _bytes(values: np.ndarray) -> Picture:
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def out_of_focus(picture: Picture, random: np.random.Generator) -> Picture:
    return cv2.GaussianBlur(picture, (0, 0), 3.5)


def dim_and_small(picture: Picture, random: np.random.Generator) -> Picture:
    small = cv2.resize(picture, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    return _bytes(small / 4 + random.normal(0, 1.5, small.shape))


def stamped(picture: Picture, random: np.random.Generator) -> Picture:
    ink = np.zeros_like(picture)
    for line, text in enumerate(("CLINIC COPY", "DO NOT SHARE")):
        cv2.putText(ink, text, (10, len(ink) // 2 - 20 + 55 * line), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 255, 3, cv2.LINE_AA)
    return _bytes(picture + (255.0 - picture) * ink * (0.7 / 255))


@cache
def _background() -> Picture:
    return scenery(384, np.random.default_rng(5))


def on_one_background(picture: Picture, random: np.random.Generator) -> Picture:
    """The ear is from a tenth to a fifth of the height."""
    scene, height = _background().copy(), random.integers(64, 128)
    small = images.resize(picture, height * picture.shape[1] // picture.shape[0], height)
    scene[120 : 120 + height, 140 : 140 + small.shape[1]] = small
    return scene


def shaken(picture: Picture, random: np.random.Generator) -> Picture:
    return cv2.blur(picture, (15, 1))


def far_out_of_focus(picture: Picture, random: np.random.Generator) -> Picture:
    return cv2.GaussianBlur(picture, (0, 0), 7)


def watermarked(picture: Picture, random: np.random.Generator) -> Picture:
    ink = np.zeros_like(picture)
    for y, x in product(range(15, 400, 36), range(-20, 400, 70)):
        cv2.putText(ink, "COPY", (x + y % 72 // 2, y), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 255, 2, cv2.LINE_AA)
    return _bytes(picture + (255.0 - picture) * ink * (0.5 / 255))


def sealed(picture: Picture, random: np.random.Generator, *, by_hand: bool = False, blur: float = 0.1) -> Picture:
    """An opaque round stamp, as large as the ear: in the middle, or wherever a hand puts it."""
    ink, (y, x) = np.zeros_like(picture), (side // 2 for side in picture.shape)
    for radius, width in ((90, 3), (70, 2)):
        cv2.circle(ink, (x, y), radius, 255, width, cv2.LINE_AA)
    cv2.putText(ink, "PAID", (x - 54, y + 13), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 255, 3, cv2.LINE_AA)
    placing = cv2.getRotationMatrix2D((x, y), by_hand * random.uniform(-15, 15), 1)
    placing[:, 2] += by_hand * random.uniform(-25, 25, 2)
    opacity = cv2.GaussianBlur(cv2.warpAffine(ink, placing, ink.shape[::-1]) / 255, (0, 0), blur)
    return _bytes(picture + (20.0 - picture) * opacity)


def lettered(picture: Picture, random: np.random.Generator) -> Picture:
    """One bold, opaque word, placed by hand."""
    y, x = (np.array(picture.shape) // 2 + (20, -90) + random.integers(-8, 9, 2)).tolist()
    return cv2.putText(picture.copy(), "COPY", (x, y), cv2.FONT_HERSHEY_SIMPLEX, 2.3, 20, 7, cv2.LINE_AA)


Spoil = Callable[[Picture, np.random.Generator], Picture]
SPOILT: dict[str, Spoil] = {
    "out of focus": out_of_focus,
    "dim and small": dim_and_small,
    "stamped": stamped,
    "one background": on_one_background,
}
UNSEEN: dict[str, Spoil] = {
    "shaken": shaken,
    "far out of focus": far_out_of_focus,
    "sealed": sealed,
    "sealed by hand": partial(sealed, by_hand=True),
    "sealed, smudged": partial(sealed, by_hand=True, blur=1.5),
    "lettered": lettered,
    "watermarked": watermarked,
}
"""The calibration never sees these, and they are reported without a must."""
REAL = ("loose", "ring", "tube", "iitd-raw", "iitd-cropped", "ami")
FITTED = (*REAL, *SPOILT, "synthetic")


@cache
def condition(ears: Path, name: str) -> Condition:
    if name == "synthetic":
        return Condition(name, *({str(person): [ear(person, picture)] for person in range(96)} for picture in range(2)))
    if name in FOLDERS:
        parts = files(ears, name)
        return Condition(
            FOLDERS[name][0], *({key: list(map(images.load, paths)) for key, paths in part.items()} for part in parts)
        )
    population, *parts = condition(ears, "loose")
    spoil, random = (SPOILT | UNSEEN)[name], np.random.default_rng(0)
    return Condition(
        population, *({key: [spoil(each, random) for each in some] for key, some in part.items()} for part in parts)
    )
