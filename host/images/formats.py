"""Decode each format to upright grey, with all of its depth."""

from typing import IO

import cv2
import numpy as np
import pillow_heif
from PIL import Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from auricle.host.errors import PictureError
from auricle.host.images import orientation, tones
from auricle.host.images.tones import Grey

MAX_PHOTO_PIXELS = 250_000_000
# The commonest come first, because Pillow imports every plug-in on reaching one that it has not loaded.
FORMATS = ("PNG", "BMP", "PPM", "GIF", "HEIF", "TIFF", "WEBP", "AVIF", "JPEG2000")
JPEG_START = b"\xff\xd8\xff"
WHITE_IS_ZERO = 0
IN_PLANES = 2

pillow_heif.register_heif_opener()
# Pillow's own limits would refuse a phone's 200 megapixels, and a PNG with an editor's long history in its XMP.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PHOTO_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY)
# Pillow lists 16-bit WhiteIsZero in one byte order only.
TiffImagePlugin.OPEN_INFO.setdefault((TiffImagePlugin.MM, WHITE_IS_ZERO, (1,), 1, (16,), ()), ("I;16B", "I;16B"))


class _Jpeg(JpegImagePlugin.JpegImageFile):
    """A JPEG's first picture, whatever its resolution tag holds: Pillow takes some odd ones for another format."""

    def _read_dpi_from_exif(self) -> None:
        pass


def header(file: IO[bytes]) -> Image.Image:
    """Tell a file's format and size, and decode nothing."""
    start = file.read(len(JPEG_START))
    if not start:
        raise PictureError("the file is empty")
    file.seek(0)
    image = _Jpeg(file) if start == JPEG_START else Image.open(file, formats=FORMATS)
    if image.width * image.height > MAX_PHOTO_PIXELS:
        raise Image.DecompressionBombError
    return image


def decode(image: Image.Image, file: IO[bytes]) -> Grey:
    """Decode the `file` of which `image` is the header."""
    if image.format == "HEIF":
        return _heif(file)
    return _deep_colour(image, file) if _is_deep_colour(image) else upright_grey(image)


def upright_grey(image: Image.Image) -> Grey:
    image.load()  # first, because loading a TIFF applies its tag
    grey = tones.from_image(image)
    tags = getattr(image, "tag_v2", {})
    if grey.dtype != np.uint8 and tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO:
        grey = grey.max() - grey  # Pillow inverts only up to eight bits
    return orientation.upright(grey, orientation.tag(image))


def _heif(file: IO[bytes]) -> Grey:
    """Convert from libheif's own buffer, which is upright. Pillow's plug-in would copy it, at four bytes a pixel."""
    file.seek(0)
    heif = pillow_heif.open_heif(file, remove_stride=False)
    data, stride, (width, height) = memoryview(heif.data), heif.stride, heif.size

    def convert(top: int, bottom: int) -> Grey:
        rows = bytes(data[top * stride : bottom * stride])
        return tones.from_image(Image.frombytes(heif.mode, (width, bottom - top), rows, "raw", heif.mode, stride))

    return tones.in_strips(width, height, convert)


def _is_deep_colour(image: Image.Image) -> bool:
    if image.mode not in ("RGB", "RGBA"):
        return False
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return max(image.tag_v2[Tag.BitsPerSample]) > 8
    match image.format, [tile.args for tile in getattr(image, "tile", [])]:
        case "PNG", [str(raw_mode)]:
            return raw_mode.endswith(";16B")
        case "PPM", [(_, int(largest))]:
            return largest > 255
    return False


def _deep_colour(image: Image.Image, file: IO[bytes]) -> Grey:
    """Pillow keeps only the upper byte of a colour, which of ten bits is two. OpenCV keeps both."""
    if getattr(image, "tag_v2", {}).get(Tag.PlanarConfiguration) == IN_PLANES:  # both libraries scramble these
        raise PictureError("16-bit colour in separate planes cannot be read: save it interleaved, or as a PNG")
    image.load()  # names any damage, which OpenCV would not, and reads the tags that follow the pixels
    file.seek(0)
    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise PictureError("this kind of 16-bit colour cannot be read: save it as a PNG")
    pixels[..., :3] = pixels[..., 2::-1]
    return orientation.upright(tones.from_array(pixels[..., : len(image.mode)]), orientation.tag(image))
