"""The Haar paper's locator: lit from the camera, the ear is the brightest thing on the side of a head."""

import cv2
import numpy as np

from auricle.host.images import Picture

Box = tuple[float, float, float, float]
"""Left, top, width and height in a picture's pixels."""

_KNOTS = 40  # of the smoothing spline, along the picture's shorter side
_BRIGHTEST = 70  # the paper's `thr`: grey levels below the maximum, after equalisation
_LEAST_REGION = 0.15  # of the largest bright region's area; smaller ones are glints
_HEIGHT = 4.1  # of the box, in standard deviations of the bright pixels' rows
_ASPECT = 0.75


def locate(picture: Picture) -> Box:
    """Centre a box of fixed aspect on the bright regions. Their moments are steadier than their extremes."""
    _, regions, statistics, _ = cv2.connectedComponentsWithStats(_bright(picture))
    areas = statistics[1:, cv2.CC_STAT_AREA]
    rows, columns = np.nonzero(np.isin(regions, 1 + np.flatnonzero(areas >= _LEAST_REGION * areas.max())))
    height = max(_HEIGHT * rows.std(), min(picture.shape) / 4)
    width = _ASPECT * height
    return columns.mean() + (1 - width) / 2, rows.mean() + (1 - height) / 2, width, height


def locate_as_printed(picture: Picture) -> Box:
    """Return the box from the first bright pixel to the last."""
    left, top, width, height = cv2.boundingRect(_bright(picture))
    return left, top, width, height


def _bright(picture: Picture) -> Picture:
    # Four passes of a box make the cubic B-spline kernel.
    span = round(min(picture.shape) / _KNOTS) | 1
    smooth: cv2.typing.MatLike = picture
    for _ in range(4):
        smooth = cv2.blur(smooth, (span, span))
    equalized = cv2.equalizeHist(smooth)
    return (equalized >= int(equalized.max()) - _BRIGHTEST).astype(np.uint8)
