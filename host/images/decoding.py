"""Read a photo into an upright grey picture of bounded size."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.host.errors import AuricleError, PictureError
from auricle.host.images import formats, orientation, sources, tones
from auricle.host.images.resampling import resize
from auricle.host.images.sources import Source

Crop = tuple[int, int, int, int]
"""Left, top, width and height, in pixels of the upright photo."""

Picture = NDArray[np.uint8]
"""A grey picture, `uint8[height, width]`."""


class Photo(NamedTuple):
    """A reduced picture, and the part of the upright photo that it shows."""

    picture: Picture
    region: Crop


LONGEST = PICTURE_SIDE
HUGE = 60_000_000  # pixels; threads decode such photos in turn, so that memory does not grow with the cores

_huge_turn = threading.Lock()


def load(source: Source, crop: Crop | None = None, longest: int = LONGEST) -> NDArray[np.uint8]:
    """Return `source` upright, grey and cropped, with no side above `longest`; or raise `PictureError`."""
    return read(source, crop, longest).picture


def read(source: Source, crop: Crop | None = None, longest: int = LONGEST) -> Photo:
    """Like `load`, and say which part of the photo the picture shows."""
    if crop is not None and (np.shape(crop) != (4,) or np.asarray(crop).dtype.kind not in "iu"):
        raise AuricleError(f"a crop is four whole numbers (left, top, width, height), not {crop!r}")
    crop = None if crop is None else tuple(np.asarray(crop).tolist())
    with _explained(source):
        if sources.is_encoded(source):
            with sources.opened(source) as file:
                return _read(file, crop, longest)
        pixels = formats.upright_grey(source) if isinstance(source, Image.Image) else source
        return _reduce(tones.from_array(pixels), crop, longest)


def whole(picture: Picture) -> Photo:
    """Take a picture that is already reduced as the whole of its photo."""
    return Photo(picture, (0, 0, picture.shape[1], picture.shape[0]))


def detach(source: Source) -> Source:
    """Copy what is the caller's, who may reuse the buffer or close the file before it is read."""
    with _explained(source):
        if isinstance(source, Image.Image):
            return formats.upright_grey(source)
        if isinstance(source, np.ndarray):
            return source.copy()
        stays = isinstance(source, str | os.PathLike) or not sources.is_encoded(source)
        return source if stays else sources.opened(source)


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
        return
    except Image.DecompressionBombError:
        cause = f"larger than the limit of {formats.MAX_PHOTO_PIXELS // 10**6} megapixels"
    except Image.UnidentifiedImageError:
        cause = "not a picture in a known format, such as JPEG, PNG or HEIC, or cut off in its header"
    except PictureError as error:
        cause = str(error)
    except Exception as error:  # decoders refuse a file with nearly every built-in exception
        detail = " ".join(str(error).split())
        if isinstance(error, MemoryError) or any(word in detail.lower() for word in ("memory", "bad_alloc")):
            cause = "too large for the memory that is free: reduce it, or save it as a JPEG"
        else:
            cause = getattr(error, "strerror", None) or f"cut off or damaged ({detail[:120]})"
    raise PictureError(f"{sources.title(source)}: {cause}")


def _read(file: IO[bytes], crop: Crop | None, longest: int) -> Photo:
    image = formats.header(file)
    size, step = None, 1.0
    if image.format == "JPEG":  # decodes straight to grey, at a half, a quarter or an eighth of the size
        stored = image.size
        region = crop[2:] if crop else stored
        excess = max(1, (max(region) + 7) // max(1, *_reduced_size(*region, longest)))
        drafted = image.draft("L", (max(1, image.width // excess), max(1, image.height // excess)))
        size, step = (
            orientation.upright_size(stored, orientation.tag(image)),
            stored[0] / drafted[1][2] if drafted else 1,
        )
    with _huge_turn if image.width * image.height > HUGE else nullcontext():
        try:
            grey = formats.decode(image, file)
        finally:
            image.close()  # frees its pixels, which an error's traceback would keep
        return _reduce(grey, crop, longest, size, step)


def _reduce(
    grey: tones.Grey, crop: Crop | None, longest: int, size: tuple[int, int] | None = None, step: float = 1
) -> Photo:
    """Crop and shrink `grey`. If it is a draft of a photo of `size`, each of its pixels spans `step` of those."""
    size = size or (grey.shape[1], grey.shape[0])
    left, top, width, height = crop or (0, 0, *size)
    if min(left, top) < 0 or min(width, height) < 1 or left + width > size[0] or top + height > size[1]:
        raise PictureError(f"the crop {left},{top},{width},{height} does not lie within its {size[0]}x{size[1]} pixels")
    if crop:
        grey = grey[
            int(top // step) : math.ceil((top + height) / step), int(left // step) : math.ceil((left + width) / step)
        ]
    return Photo(resize(tones.eight_bits(grey), *_reduced_size(width, height, longest)), (left, top, width, height))


def _reduced_size(width: int, height: int, longest: int) -> tuple[int, int]:
    """Halve where that ends near `longest`: a JPEG then needs no resampling, and other files the cheapest."""
    side = max(width, height)
    for step in (1, 2, 4, 8):
        if side <= longest * step:
            if step == 1 or side >= longest * step * 7 / 8:
                return -(-width // step), -(-height // step)
            break
    return max(1, round(width * longest / side)), max(1, round(height * longest / side))
