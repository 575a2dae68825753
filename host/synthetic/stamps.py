"""Seeded stamps: frames and letters, in ink of any grey, width and opacity."""

import string

import cv2
import numpy as np
from numpy.typing import NDArray

_FINE = 2  # pixels drawn for each of the picture's, each way
_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX, cv2.FONT_HERSHEY_TRIPLEX)
_LETTERS = list(string.ascii_uppercase + string.digits)


def stamp(
    picture: NDArray[np.uint8], centre: NDArray[np.float64], size: float, random: np.random.Generator
) -> NDArray[np.uint8]:
    """Stamp a picture by hand, near `centre` and about `size` pixels high."""
    height, width = picture.shape
    ink, radius = (
        np.zeros((_FINE * height, _FINE * width), np.uint8),
        _FINE * size / 2 * np.exp(random.uniform(-0.8, 0.4)),
    )
    middle = np.array(ink.shape[::-1]) / 2
    _frames(ink, middle, radius, random)
    _writing(ink, middle, radius, random)
    turn = random.normal(0, 15) if random.random() < 0.7 else random.uniform(0, 360)
    placing = cv2.getRotationMatrix2D(middle.tolist(), turn, 1)
    placing[:, 2] += _FINE * random.normal(centre, 0.12 * size) - middle
    placed = cv2.resize(cv2.warpAffine(ink, placing, ink.shape[::-1]), (width, height), interpolation=cv2.INTER_AREA)
    opacity = cv2.GaussianBlur(placed / np.float32(255), (0, 0), random.uniform(0.2, 1.8))
    opacity = opacity * min(random.uniform(0.25, 1.6), 1)
    grey = random.choice(random.uniform((0, 200, 0), (60, 255, 255)), p=(0.55, 0.3, 0.15))
    return np.rint(picture + (grey - picture) * opacity).astype(np.uint8)


def _frames(ink: NDArray[np.uint8], middle: NDArray[np.float64], radius: float, random: np.random.Generator) -> None:
    """Draw up to three rings, boxes or arcs, one within the other."""
    kind = random.choice(["ring", "box", "arc"], p=(0.65, 0.2, 0.15))
    angles = np.radians(
        np.linspace(0, random.uniform(180, 300) if kind == "arc" else 360, 100) + random.uniform(0, 360)
    )
    outline = np.c_[np.cos(angles), np.sin(angles)]
    outline /= np.linalg.norm(outline, 8 if kind == "box" else 2, axis=1, keepdims=True)
    axes, width = radius * np.array([min(random.uniform(0.55, 1.3), 1), 1]), radius * 0.012 * 10 ** random.random()
    for _ in range(random.integers(1, 4)):
        if axes[0] > radius / 5:
            cv2.polylines(
                ink, [(middle + outline * axes).astype(np.int32)], False, 255, max(int(width), 1), cv2.LINE_AA
            )
        axes, width = axes - radius * random.uniform(0.08, 0.3), width * random.uniform(0.5, 1)


def _writing(ink: NDArray[np.uint8], middle: NDArray[np.float64], radius: float, random: np.random.Generator) -> None:
    lines = int(random.integers(4))
    for line in range(lines):
        text, font = "".join(random.choice(_LETTERS, random.integers(2, 9))), int(random.choice(_FONTS))
        (width, height), _ = cv2.getTextSize(text, font, 1, 1)
        scale = min(radius * random.uniform(0.8, 1.5) / width, radius / height / lines)
        start = middle + np.array([-width, height]) * scale / 2 + (0, (line - (lines - 1) / 2) * 1.2 * radius / lines)
        boldness = max(int(scale * random.uniform(1, 3)), 1)
        cv2.putText(ink, text, start.astype(int).tolist(), font, scale, 255, boldness, cv2.LINE_AA)
