"""Tell textures and drawings, in which a search may find the faint shape of an ear, from photos.

An ear may lie anywhere, among anything. So a picture fails for its texture only if every part of it does.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host.images import Picture

Plane = NDArray[np.float32]

_SIDE = 96  # of the thumbnail that is judged, at most
_LEAST_FOLDS = 0.7  # grey levels of contrast, at the scale of an ear's folds
_LEAST_FOLD_SHARE = 0.05  # of the whole picture's contrast
_MOST_GRAIN = 1.6  # the finest detail's contrast, over the folds'
_MOST_PARALLEL = 0.96  # 1 when every edge runs one way
_MOST_SYMMETRY = 0.95  # correlation with the picture's own mirror image
_FEWEST_GREYS = 9


def flaw(picture: Picture) -> str | None:
    """Say why the picture cannot show an ear, or return None."""
    height, width = (min(side, _SIDE) for side in picture.shape)
    thumbnail = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    smooth = cv2.GaussianBlur(thumbnail, (5, 5), 1)
    rim = min(height, width) // 10  # where the blur runs out of picture
    inner = np.s_[rim:-rim, rim:-rim]
    folds = (smooth - cv2.GaussianBlur(thumbnail, (13, 13), 3))[inner]

    energy = _parts(folds**2)
    shaped = energy > max(_LEAST_FOLDS, _LEAST_FOLD_SHARE * thumbnail.std()) ** 2
    if not shaped.any():
        return "it is featureless"
    shaped &= _parts((thumbnail - smooth)[inner] ** 2) < _MOST_GRAIN**2 * energy
    if not shaped.any():
        return "it is noise or a fine texture"
    x, y = cv2.Sobel(folds, -1, 1, 0), cv2.Sobel(folds, -1, 0, 1)
    shaped &= np.hypot(_parts(x * x - y * y), _parts(2 * x * y)) < _MOST_PARALLEL * _parts(x * x + y * y)
    if not shaped.any():
        return "it is a pattern of stripes"
    if np.count_nonzero(np.bincount(picture[::3, ::3].ravel())) < _FEWEST_GREYS or _is_symmetric(folds):
        return "it is a drawn pattern"
    return None


def _is_symmetric(folds: Plane) -> bool:
    """Judge the middle only, since an ear may be seen through a round opening."""
    down, right = (side // 4 for side in folds.shape)
    middle = folds[down:-down, right:-right]
    middle = middle / (np.abs(middle) + 1)  # a bold background must not outweigh the ear
    middle -= middle.mean()
    likeness = max(abs((middle * np.flip(middle, axes)).sum()) for axes in (0, 1, (0, 1)))
    return bool(likeness > _MOST_SYMMETRY * (middle**2).sum())


def _parts(values: Plane) -> Plane:
    """Average over nine overlapping parts, each half as wide and high as the whole."""
    quarters = cv2.resize(values, (4, 4), interpolation=cv2.INTER_AREA)
    return ((quarters[1:, 1:] + quarters[1:, :-1] + quarters[:-1, 1:] + quarters[:-1, :-1]) / 4).astype(np.float32)
