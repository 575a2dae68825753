"""Turn a photo as its EXIF tag says."""

import cv2
from PIL import ExifTags, Image

from auricle.host.images.tones import Grey

UPRIGHT = 1
# For each value of the tag: whether rows and columns change places, and then OpenCV's code for the flip.
_TURNS = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


def tag(image: Image.Image) -> int:
    """Read the orientation. Metadata that cannot be read leaves a photo as it is stored, as it does in a viewer."""
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
        return int(value) if value is not None and value in _TURNS else UPRIGHT
    except Exception:  # Pillow's parser has no exception of its own
        return UPRIGHT


def upright_size(size: tuple[int, int], tag: int) -> tuple[int, int]:
    return size[::-1] if tag != UPRIGHT and _TURNS[tag][0] else size


def upright(grey: Grey, tag: int) -> Grey:
    transposed, flip = _TURNS.get(tag, (False, None))
    grey = cv2.transpose(grey) if transposed else grey
    return grey if flip is None else cv2.flip(grey, flip)
