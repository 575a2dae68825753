"""Tell whether an ear lies under ink: a stamp, a seal or writing.

The reader takes a seal's ring for the rim of an ear, and then aligns every picture that has the seal on it, wherever it
was put. Strangers would match. Ink has two even, parallel edges, which a fold of skin seldom has; a small network knows
them by the slopes across an edge. `benchmarks/train_ink.py` teaches it, with synthetic ears and stamps.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from auricle.host import batch
from auricle.host.images import Picture
from auricle.host.recognition.prior import FOLDER, Arrays

Floats = NDArray[np.float32]

FILE = FOLDER / "ink.safetensors"
TRACE, COVER = 0.12, 0.28
"""Amounts of ink. A few real ears in a hundred seem to have more than a trace, and hardly any to be covered."""
_GAIN = 100  # standard deviations that strangers gain for each unit of ink that both have beyond a trace
_EAR_PIXELS = 160  # a larger ear is reduced to this height
_LEAST_PIXELS = 110  # and a smaller one enlarged to this, or its creases would be as thin and sharp as strokes
_LEAST_PART = 0.4  # of the picture is judged around a small ear, which may be just one letter of a word
_SQUARES = 16  # to an ear's height; each gives its strongest edge
_OUTLINE = np.array([0.38, 0.57])  # radii, in ear heights
_ACROSS = np.array([-14, -12, -10, -8, -6.5, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6.5, 8, 10, 12, 14], np.float32)
_ALONG = np.array([-12, -7, -3, 0, 3, 7, 12], np.float32)
_STEEPEST = 1.5  # times the edge's own slope


class Edges(NamedTuple):
    places: NDArray[np.float64]  # [n, 2]: x and y in the picture
    slopes: Floats  # [n], in grey levels a pixel
    features: Floats  # [n, features]


def amount(picture: Picture, pose: NDArray[np.float64]) -> float:
    """Judge the ear at a 2 × 3 pose. A stamp pulls the pose wide, so a wide one's ink counts for more."""
    width, height = np.hypot(*pose)[:2]
    wider = max(_LEAST_PART * max(picture.shape) / height, 1)
    found = share(picture, pose * (wider, wider, 1)) * float(width / height) ** 2
    return round(found, 2)  # so that machines seldom differ


def gain(own: float, theirs: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return how much more alike two strangers are for the ink on both."""
    return _GAIN * np.sqrt(max(own - TRACE, 0) * np.maximum(theirs.astype(np.float64) - TRACE, 0))


def share(picture: Picture, pose: NDArray[np.float64]) -> float:
    """Return the share of the ear's edges that are ink, from 0 to 1. Steep ones count more."""
    found, layers = edges(picture, pose, _LEAST_PIXELS), _network()
    values = found.features
    with batch.serial_blas:
        for at in range(len(layers) // 2):
            values = (np.maximum(values, 0) if at else values) @ layers[f"weights.{at}"] + layers[f"biases.{at}"]
    chances = (1 + np.tanh(values[:, 0] / 2)) / 2
    weights = np.minimum(found.slopes, np.quantile(found.slopes, 0.75))  # or an earring's glitter would outweigh all
    return float(np.average(chances**2, weights=weights))  # squared, so that many doubts add little


def edges(picture: Picture, pose: NDArray[np.float64], least: float = 0) -> Edges:
    """Describe edges from all over the ear, each turned upright and by its own slope. Enlarge it to `least` pixels."""
    height, reach = float(np.hypot(*pose[:, 1])), np.hypot(*(pose[:, :2] * _OUTLINE).T)
    zoom = min(max(height, least), _EAR_PIXELS) / height
    side, reach = max(round(height * zoom / _SQUARES), 3), reach + _ACROSS[-1] / zoom
    centre = np.clip(pose[:, 2], 0, picture.shape[::-1])
    (left, top), (right, bottom) = np.maximum([centre - reach, centre + reach], 0).astype(int)
    part = picture[top:bottom, left:right].astype(np.float32)
    view = cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    view = cv2.GaussianBlur(view, (0, 0), 0.6)
    rightward, downward = (cv2.Sobel(view, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    steepness = cv2.magnitude(rightward, downward)

    x, y = _peaks(steepness, min(side, *view.shape))
    places = (np.c_[x, y] + 0.5) / zoom + (left, top)
    radii = np.hypot(*((places - pose[:, 2]) @ np.linalg.pinv(pose[:, :2]).T / _OUTLINE).T)
    within = radii <= max(radii.min(), 1)  # never none, even if the ear has left the picture
    x, y = x[within], y[within]

    # A stroke's two edges face opposite ways, so directions are averaged at twice their angle.
    doubled = (cv2.blur(each, (7, 7))[y, x] for each in (2 * rightward * downward, rightward**2 - downward**2))
    normals = np.exp(0.5j * np.arctan2(*doubled))
    normals[normals.real * rightward[y, x] + normals.imag * downward[y, x] < 0] *= -1
    points = ((x + 1j * y)[:, None] + normals[:, None] * (_ACROSS + 1j * _ALONG[:, None]).ravel()).astype(np.complex64)
    greys = cv2.remap(view, points.real, points.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    slopes = steepness[y, x] + 1
    profiles = np.diff(greys.reshape(-1, len(_ALONG), len(_ACROSS))) / np.diff(_ACROSS) / slopes[:, None, None]
    standing_out = np.log(slopes / (np.median(steepness) + 1))
    return Edges(places[within], slopes, np.c_[profiles.clip(-_STEEPEST, _STEEPEST).reshape(len(x), -1), standing_out])


def _peaks(values: NDArray[np.generic], side: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return x and y of the greatest value in each square."""
    rows, columns = (length // side for length in values.shape)
    squares = values[: rows * side, : columns * side].reshape(rows, side, columns, side).swapaxes(1, 2)
    down, right = np.divmod(squares.reshape(rows * columns, -1).argmax(axis=1), side)
    row, column = np.divmod(np.arange(rows * columns), columns)
    return column * side + right, row * side + down


@cache
def _network() -> Arrays:
    return safetensors.numpy.load_file(FILE)
