"""Decide which of a picture's detections are the subject's ear, or why none can be used."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from auricle.golden import CELL
from auricle.golden.contract.detections import CONVINCING, PLAUSIBLE, Detection, Detections
from auricle.golden.contract.formats import EVIDENCE
from auricle.host.images import Crop, Photo
from auricle.host.recognition import screening

SMALLEST_SIDE = 24
SMALLEST_EAR = 32  # pixels high
_FOUND = -5 * EVIDENCE.one // 2  # the least evidence for an ear that fills the picture
_PER_HALVING = 2 * EVIDENCE.one  # more for each halving of its size below half of the picture
_LARGEST = 1.35  # an ear's height, in sides of the picture
_CLEARLY_LARGER = 1.35
_CORNERS = (0.1, 0.7)  # of a turned picture's area, least and most
_CROP = 0.65  # ear heights from the centre to each side


class Subject(NamedTuple):
    """The poses that the ear may have. With a `flaw`, they may rank people but match nobody."""

    poses: tuple[Detection, ...]
    flaw: str | None = None


def trimmed(photo: Photo) -> Photo:
    """Cut off plain margins, which would make the ear seem small and the picture another shape."""
    picture = photo.picture
    if min(np.ptp(edge) for edge in (picture[0], picture[-1], picture[:, 0], picture[:, -1])) > 1:
        return photo
    rows, columns = (np.flatnonzero(np.ptp(picture, axis=axis) > 1) for axis in (1, 0))
    if min(len(rows), len(columns)) < 3 * CELL:
        return photo
    return part(photo, columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)


def filled(photo: Photo) -> Photo:
    """Continue a picture that has been turned into its four plain corners, whose edges would outshine any ear."""
    picture, (height, width) = photo.picture, photo.picture.shape
    corners = [(x, y) for x in (0, width - 1) for y in (0, height - 1)]
    greys = [int(picture[y, x]) for x, y in corners]
    if max(greys) - min(greys) > 1 or min(width, height) < SMALLEST_SIDE:
        return photo
    plain, scratch = np.zeros((height + 2, width + 2), np.uint8), picture.copy()  # OpenCV refuses a read-only array
    for corner in corners:
        cv2.floodFill(scratch, plain, corner, 0, 1, 1, cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE | 4)
    outside = cv2.dilate(plain[1:-1, 1:-1], np.ones((5, 5), np.uint8))
    if not _CORNERS[0] < outside.mean() < _CORNERS[1]:
        return photo
    _, nearest = cv2.distanceTransformWithLabels(outside, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
    continued = cv2.blur(picture[outside == 0][nearest - 1], (max(width, height) // 8 | 1,) * 2)  # without streaks
    return Photo(np.where(outside, continued, picture), photo.region)


def part(photo: Photo, left: float, top: float, right: float, bottom: float) -> Photo:
    """Return what lies within these edges, which are in the picture's pixels."""
    height, width = photo.picture.shape
    x, y, far_x, far_y = _within((left, top, right, bottom), width, height)
    return Photo(photo.picture[y:far_y, x:far_x], _in_photo((x, y, far_x, far_y), width, height, photo.region))


def choose(found: Detections, photo: Photo | None) -> Subject:
    """Take the one ear, or the one that is clearly the largest. `photo` is None for a reader's packet."""
    if min(found.width, found.height) < SMALLEST_SIDE:
        return Subject(found.ears, f"it is too small: each side needs {SMALLEST_SIDE} pixels")
    fitting = tuple(ear for ear in found.ears if _fits(ear, found))
    possible = tuple(ear for ear in fitting if _may_be_ear(ear, found))
    if not possible or possible[0].evidence < CONVINCING:
        texture = photo and screening.flaw(photo.picture)
        if texture or not possible:
            return Subject(fitting, texture or "no ear was found in it")
    places: list[list[Detection]] = []
    for ear in possible:
        if place := next((place for place in places if _overlap(ear, place[0])), None):
            place.append(ear)
        else:
            places.append([ear])

    # Beside a convincing ear a plausible one counts too. Without one, only a second that is nearly convincing does.
    least = PLAUSIBLE if places[0][0].evidence >= CONVINCING else CONVINCING // 2
    ears = [places[0], *(place for place in places[1:] if place[0].evidence >= least)]
    largest = max(ears, key=lambda place: place[0].height)
    rivals = [place for place in ears if _CLEARLY_LARGER * place[0].height > largest[0].height]
    if len(rivals) > 1 or (largest is not ears[0] and largest[0].evidence < CONVINCING):
        region = photo.region if photo else (0, 0, found.width, found.height)
        crops = (",".join(map(str, _crop(place[0], found, region))) for place in ears)
        return Subject(
            (), f"it shows {len(ears)} ears: choose one with {' or '.join(f'--crop {crop}' for crop in crops)}"
        )
    poses = tuple(largest) if largest[0].evidence >= CONVINCING else fitting
    if largest[0].height < SMALLEST_EAR:
        return Subject(poses, f"its ear is too small: it needs {SMALLEST_EAR} pixels, and has {largest[0].height:.0f}")
    return Subject(poses)


def _fits(ear: Detection, found: Detections) -> bool:
    """A guide, with the ear as its concha, looks like a huge ear. A real one may overflow only a frame cut along it."""
    (across, down), sides = abs(ear.matrix[:, 1]), sorted((found.width, found.height))
    along_long_side = across > 2 * down if found.width > found.height else down > 2 * across
    return ear.height < _LARGEST * sides[bool(along_long_side)]


def _may_be_ear(ear: Detection, found: Detections) -> bool:
    """Faint likenesses of a small ear turn up in any scene."""
    size = max(ear.height, 1) / max(found.width, found.height)
    return ear.evidence >= _FOUND + _PER_HALVING * max(-math.log2(2 * size), 0)


def _overlap(one: Detection, other: Detection) -> bool:
    return 2 * abs(one.matrix[:, 2] - other.matrix[:, 2]).max() <= max(one.height, other.height)


def _crop(ear: Detection, found: Detections, region: Crop) -> Crop:
    """Return the box around an ear, in the photo's pixels."""
    centre, reach = ear.matrix[:, 2], _CROP * np.hypot(*(ear.matrix[:, :2] * (0.7, 1)).T)
    edges = _within((*centre - reach, *centre + reach), found.width, found.height)
    return _in_photo(edges, found.width, found.height, region)


def _within(edges: tuple[float, ...], width: int, height: int) -> tuple[int, ...]:
    """Round left, top, right and bottom outward, to at least one pixel of the picture."""
    left, top = (min(max(math.floor(edge), 0), side - 1) for edge, side in zip(edges, (width, height), strict=False))
    return left, top, min(max(math.ceil(edges[2]), left + 1), width), min(max(math.ceil(edges[3]), top + 1), height)


def _in_photo(edges: tuple[int, ...], width: int, height: int, region: Crop) -> Crop:
    left, right = (region[0] + x * region[2] // width for x in edges[::2])
    top, bottom = (region[1] + y * region[3] // height for y in edges[1::2])
    return left, top, right - left, bottom - top
