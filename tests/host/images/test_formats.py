"""Files that are sound but unusual: odd metadata, deep pixels and great size."""

import io
import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from auricle.host import PictureError, images
from auricle.host.images import tones

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LEVELS = cv2.normalize(
    cv2.resize(np.random.default_rng(0).random((12, 9)), (72, 96)), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U
)
TEN_BITS = LEVELS.astype(np.uint16) * 4
COLOUR = np.dstack([TEN_BITS, TEN_BITS[::-1], TEN_BITS[:, ::-1]])
LUMA = cv2.normalize(cv2.cvtColor(COLOUR, cv2.COLOR_RGB2GRAY), None, 0, 255, cv2.NORM_MINMAX)
LYING = Image.fromarray(np.rot90(LEVELS))
ASCII, BYTE, LONG, RATIONAL, SIGNED_RATIONAL = 2, 1, 4, 5, 10


def distance(picture, expected):
    assert picture.shape == expected.shape
    return np.abs(picture.astype(int) - expected).max()


def saved(image, form, **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def exif(tag, kind, count, value, tail=b""):
    """Orientation 6, a resolution unit and one more tag. `tail` lies at offset 50."""
    entries = sorted([(0x112, 3, 1, b"\6"), (0x128, 3, 1, b"\2"), (tag, kind, count, value)])
    return b"Exif\0\0II*\0\x08\0\0\0\3\0" + b"".join(struct.pack("<HHI4s", *e) for e in entries) + bytes(4) + tail


ODD_TAGS = {
    "resolution as text": exif(0x11A, ASCII, 3, b"72"),
    "resolution as one digit": exif(0x11A, ASCII, 2, b"7"),
    "resolution as a byte": exif(0x11A, BYTE, 1, b"H"),
    "make as a fraction": exif(0x10F, RATIONAL, 1, b"\x32", struct.pack("<II", 1, 0)),
    "negative altitude": exif(
        0x8825, LONG, 1, b"\x32", struct.pack("<HHHIIIii", 1, 6, SIGNED_RATIONAL, 1, 68, 0, -5, 1)
    ),
    "pointer to nowhere": exif(0x8769, LONG, 1, b"\xff\xff\xff"),
}


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("odd", ODD_TAGS)
def test_an_odd_tag_does_not_stop_the_turn(odd, form):
    assert distance(images.load(saved(LYING, form, exif=ODD_TAGS[odd], quality=100, lossless=True)), LEVELS) <= 2


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("header", [b"nonsense here", b"II*\0", b"II*\0\xff\xff\xff\x7f", b"II+\0\x08\0\0\0"])
def test_unreadable_exif_leaves_the_picture_as_stored(header, form):
    file = saved(LYING, form, exif=b"Exif\0\0" + header, quality=100, lossless=True, dpi=(72, 72))
    assert distance(images.load(file), np.rot90(LEVELS)) <= 2
    assert distance(images.load(Image.open(io.BytesIO(file))), np.rot90(LEVELS)) <= 2


def test_a_png_may_hold_megabytes_of_metadata():
    (chunks := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", "history " * 300_000, zip=True)
    assert (
        distance(images.load(saved(Image.fromarray(LEVELS), "PNG", pnginfo=chunks, icc_profile=bytes(2 << 20))), LEVELS)
        == 0
    )


OPAQUE = np.dstack([COLOUR, np.full_like(TEN_BITS, 65535)])
DEEP_COLOUR = {
    "png": cv2.imencode(".png", COLOUR[..., ::-1])[1].tobytes(),
    "png with alpha": cv2.imencode(".png", OPAQUE[..., [2, 1, 0, 3]])[1].tobytes(),
    "ppm": cv2.imencode(".ppm", COLOUR[..., ::-1])[1].tobytes(),
    "tiff": tiff(COLOUR),
    "big-endian tiff": tiff(COLOUR, byteorder=">"),
    "compressed tiff": tiff(COLOUR, compression="zlib"),
    "tiff with alpha": tiff(OPAQUE),
    "lying tiff": tiff(np.rot90(COLOUR), extratags=[(0x112, "H", 1, 6)]),
    "mirrored tiff": tiff(COLOUR[:, ::-1], extratags=[(0x112, "H", 1, 2)]),
    "array": COLOUR,
}


@pytest.mark.parametrize("form", DEEP_COLOUR)
def test_ten_bit_colour_keeps_its_depth(form):
    assert distance(images.load(DEEP_COLOUR[form]), LUMA) <= 1


def test_deep_colour_in_planes_is_refused_and_not_scrambled():
    with pytest.raises(PictureError, match="separate planes"):
        images.load(tiff(np.moveaxis(COLOUR, 2, 0), photometric="rgb", planarconfig="separate"))


@pytest.mark.parametrize("form", ["png", "tiff", "ppm"])
def test_deep_colour_that_is_cut_off_is_named_quietly(form, capfd):
    with pytest.raises(PictureError, match="cut off"):
        images.load(DEEP_COLOUR[form][:9000])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("offset", "stray"), [(0, 65535), (30000, 0)])
@pytest.mark.parametrize("channels", [1, 3])
def test_hot_and_dead_pixels_do_not_set_the_range(channels, offset, stray):
    pixels = np.dstack([TEN_BITS + offset] * channels)
    pixels[0, :9] = stray
    assert distance(images.load(cv2.imencode(".png", pixels)[1].tobytes())[1:], LEVELS[1:]) == 0


@pytest.mark.parametrize(("kind", "order"), [("u1", "<"), ("u2", "<"), ("u2", ">"), ("f4", "<")])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_white_is_zero(kind, order, compression):
    file = tiff((255 - LEVELS).astype(kind), photometric="miniswhite", byteorder=order, compression=compression)
    assert distance(images.load(file), LEVELS) == 0
    assert distance(images.load(images.detach(Image.open(io.BytesIO(file)))), LEVELS) == 0


@pytest.mark.parametrize("form", ["PNG", "HEIF", "GIF"])
def test_strips_join_without_a_seam(form, monkeypatch):
    file = saved(Image.fromarray((COLOUR[:, :70] // 4).astype(np.uint8)), form)
    whole = images.load(file)
    monkeypatch.setattr(tones, "STRIP", 70 * 7)
    assert distance(images.load(file), whole) == 0


WITHIN = """
import resource, sys
from auricle.host import PictureError, images
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[1]) * 2**20,) * 2)
for path in sys.argv[2:]:
    try:
        print(images.load(path).shape)
    except PictureError as error:
        print(error)
"""


def test_a_photo_too_large_for_memory_costs_only_itself(tmp_path):
    Image.new("RGB", (6000, 6000)).save(tmp_path / "large.png", compress_level=1)
    LYING.save(tmp_path / "small.png")
    command = [sys.executable, "-c", WITHIN, "100", "large.png", "small.png"]
    large, small = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert large.startswith("large.png: too large for the memory")
    assert small == "(72, 96)"


PEAK = """
import re, sys
from auricle.host import images
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
before = peak()
images.load(sys.argv[1])
print(peak() - before)
"""


def test_a_heic_is_never_held_twice(tmp_path):
    """libheif itself needs 4.5 bytes a pixel. With a copy in Pillow it is 7."""
    Image.new("RGB", (5000, 4000)).save(tmp_path / "a.heic", enc_params={"preset": "ultrafast"})
    assert int(subprocess.check_output([sys.executable, "-c", PEAK, tmp_path / "a.heic"])) / (5000 * 4000) < 6
