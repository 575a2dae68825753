"""Read a photo into an upright grey picture of bounded size."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps

from auricle.host.errors import AuricleError, PictureError
from auricle.host.images.folders import walk
from auricle.host.images.resampling import resize

Source = str | os.PathLike[str] | NDArray[Any] | Image.Image
"""A photo's path, or its pixels: `[height, width]`, or `[height, width, channels]` in RGB(A) order."""

Crop = tuple[int, int, int, int]
"""Left, top, width and height, in pixels of the upright photo."""

LONGEST = 384
MAX_PHOTO_PIXELS = 250_000_000
# The commonest come first, because Pillow imports every plug-in on reaching one that it has not loaded.
FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "HEIF", "TIFF", "WEBP", "AVIF", "JPEG2000")

pillow_heif.register_heif_opener()
# Pillow's own limit would refuse a phone's 200 megapixels.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PHOTO_PIXELS)


def title(source: Source, unnamed: str = "the picture") -> str:
    """Name a source in a message."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else unnamed


def load(source: Source, crop: Crop | None = None, longest: int = LONGEST) -> NDArray[np.uint8]:
    """Return `source` upright, grey and cropped, with no side above `longest`; or raise `PictureError`."""
    if crop is not None and (np.shape(crop) != (4,) or np.asarray(crop).dtype.kind not in "iu"):
        raise AuricleError(f"a crop is four whole numbers (left, top, width, height), not {crop!r}")
    crop = None if crop is None else tuple(np.asarray(crop).tolist())
    with _explained(source):
        if isinstance(source, str | os.PathLike):
            return _read(Path(source), crop, longest)
        image = ImageOps.exif_transpose(source) if isinstance(source, Image.Image) else _from_array(source)
        return _reduce(image, image.size, 1, crop, longest)


def is_single(source: object) -> bool:
    """Tell one picture from a collection, although arrays, bytes and open files can all be iterated."""
    return isinstance(source, np.ndarray | Image.Image | bytes | bytearray | memoryview) or hasattr(source, "read")


def detach(source: Source) -> Source:
    """Copy pixels that are the caller's, who may reuse the buffer or close the file before they are read."""
    with _explained(source):
        return source.copy() if isinstance(source, np.ndarray | Image.Image) else source


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
        return
    except Image.DecompressionBombError:
        cause = f"larger than the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels"
    except Image.UnidentifiedImageError:
        cause = "not a picture in a known format, such as JPEG, PNG or HEIC, or cut off in its header"
    except PictureError as error:
        cause = str(error)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # the decoders' ways to refuse a file
        cause = getattr(error, "strerror", None) or f"cut off or damaged ({' '.join(str(error).split())})"
    raise PictureError(f"{title(source)}: {cause}")


def _read(path: Path, crop: Crop | None, longest: int) -> NDArray[np.uint8]:
    if path.is_dir() and not any(file != path for file in walk(path)) and os.access(path, os.R_OK):
        raise PictureError("no pictures in this folder")
    if path.stat().st_size == 0 and path.is_file():
        raise PictureError("the file is empty")
    with path.open("rb") as file, Image.open(file, formats=FORMATS) as image:
        size = image.size
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise Image.DecompressionBombError
        step = 1.0
        if image.format in ("JPEG", "MPO"):  # decodes straight to grey, at a half, a quarter or an eighth of the size
            region = crop[2:] if crop else size
            excess = max(1, (max(region) + 7) // max(1, *_reduced_size(*region, longest)))
            drafted = image.draft("L", (max(1, image.width // excess), max(1, image.height // excess)))
            step = size[0] / drafted[1][2] if drafted else 1
        lying = image.size
        ImageOps.exif_transpose(image, in_place=True)
        return _reduce(image, size if image.size == lying else size[::-1], step, crop, longest)


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    if not isinstance(pixels, np.ndarray) or pixels.dtype.kind not in "buif":
        raise PictureError(f"expected a path or an array of numbers, not {getattr(pixels, 'dtype', type(pixels))}")
    if pixels.ndim not in (2, 3) or pixels.size == 0 or pixels.shape[2:] > (4,):
        raise PictureError(f"expected the shape (height, width) or (height, width, 1 to 4), not {pixels.shape}")
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    if pixels.dtype != np.uint8:
        pixels = _eight_bits(pixels if pixels.ndim == 2 else pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., 0])
    return Image.fromarray(pixels)


def _eight_bits(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale by the picture's range, since 10, 12 and 16 bits all come in 16-bit files."""
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite(high - low):
        raise PictureError("some pixels are not finite numbers")
    return np.rint((pixels.astype(np.float32) - low) * (255 / (high - low or 1))).astype(np.uint8)


def _grey(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):
        return _eight_bits(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:  # over black: what a viewer does not show must not count
        return np.asarray(image.convert("RGBA").convert("LA").convert("La").getchannel(0))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _reduce(
    image: Image.Image, size: tuple[int, int], step: float, crop: Crop | None, longest: int
) -> NDArray[np.uint8]:
    """Crop and shrink `image`, each pixel of which spans `step` pixels of a photo of `size`."""
    left, top, width, height = crop or (0, 0, *size)
    if min(left, top) < 0 or min(width, height) < 1 or left + width > size[0] or top + height > size[1]:
        raise PictureError(f"the crop {left},{top},{width},{height} does not lie within its {size[0]}x{size[1]} pixels")
    if crop:
        image = image.crop((left // step, top // step, -(-(left + width) // step), -(-(top + height) // step)))
    return resize(_grey(image), *_reduced_size(width, height, longest))


def _reduced_size(width: int, height: int, longest: int) -> tuple[int, int]:
    """Halve where that ends near `longest`: a JPEG then needs no resampling, and other files the cheapest."""
    side = max(width, height)
    for step in (1, 2, 4, 8):
        if side <= longest * step:
            if step == 1 or side >= longest * step * 7 / 8:
                return -(-width // step), -(-height // step)
            break
    return max(1, round(width * longest / side)), max(1, round(height * longest / side))
