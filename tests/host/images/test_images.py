import contextlib
import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from auricle.host import AuricleError, Gallery, PictureError, images
from auricle.host.synthetic import ear

GREY = Image.fromarray(ear(1, 2))
RGB = GREY.convert("RGB")
DEEP = np.asarray(GREY).astype(np.uint16)
ORIENTATION_TAG = 0x112
# What a camera stores, for each tag that tells a viewer how to undo it.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def translucent(alpha):
    image = RGB.copy()
    image.putalpha(alpha)
    return image


FORMS = {
    **{f"grey.{suffix}": (GREY, {}) for suffix in ("jpg", "png", "bmp", "tif", "webp", "pgm", "gif", "heic")},
    **{
        f"colour.{suffix}": (RGB, {}) for suffix in ("jpeg", "png", "bmp", "tiff", "webp", "ppm", "heic", "avif", "jp2")
    },
    **{f"palette.{suffix}": (RGB.quantize(200), {}) for suffix in ("png", "bmp", "tif")},
    **{f"alpha.{suffix}": (translucent(255), {}) for suffix in ("png", "tif", "webp", "heic")},
    **{f"cmyk.{suffix}": (RGB.convert("CMYK"), {}) for suffix in ("jpg", "tif")},
    **{f"16-bit.{suffix}": (Image.fromarray(DEEP * 257), {}) for suffix in ("png", "tif", "pgm", "heic")},
    "12-bit.png": (Image.fromarray(DEEP * 16), {}),
    "big-endian.tif": (Image.frombytes("I;16B", GREY.size, (DEEP * 200).astype(">u2").tobytes()), {}),
    "float.tif": (Image.fromarray(DEEP.astype(np.float32) / 255), {}),
    "lab.tif": (Image.merge("LAB", [GREY, *[Image.new("L", GREY.size, 128)] * 2]), {}),
    "lzw.tif": (RGB, {"compression": "tiff_lzw"}),
    "grey-alpha.png": (GREY.convert("LA"), {}),
    "translucent.png": (translucent(200), {}),
    "palette-alpha.png": (RGB.quantize(200), {"transparency": 255}),
    "progressive.jpg": (RGB, {"progressive": True}),
    "stereo.jpg": (RGB, {"format": "MPO", "save_all": True, "append_images": [RGB.rotate(180)]}),
    "really-a-png.jpg": (GREY, {"format": "PNG"}),
    "Zoë's left ear 耳.JPG": (RGB, {}),
}


def likeness(picture, reference=GREY):
    reference = np.asarray(reference.resize(picture.shape[::-1], Image.Resampling.BICUBIC))
    return np.corrcoef(picture.ravel(), reference.ravel())[0, 1]


def turned(image, path, tag):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = tag
    image.transpose(STORED[tag]).save(path, exif=exif.tobytes() if path.suffix == ".heic" else exif)
    return path


@pytest.fixture(scope="module")
def gallery():
    gallery = Gallery()
    gallery.enroll_many({f"{person:03}": [ear(person, 0), ear(person, 1)] for person in range(4)})
    return gallery


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_picture_and_person(name, gallery, tmp_path):
    image, options = FORMS[name]
    image.save(tmp_path / name, **options)
    assert images.find([tmp_path]) == [tmp_path / name]
    picture = images.load(tmp_path / name)
    assert picture.shape == GREY.size[::-1]
    assert likeness(picture) > 0.98
    assert gallery.identify(tmp_path / name).candidates[0].id == "001"


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic"])
@pytest.mark.parametrize("tag", STORED)
def test_the_exif_tag_turns_the_picture_upright(tag, suffix, tmp_path):
    picture = images.load(turned(RGB, tmp_path / f"a.{suffix}", tag))
    assert picture.shape == GREY.size[::-1]
    assert likeness(picture) > 0.98


@pytest.mark.parametrize("size", [(3000, 4000), (6000, 8000)])
def test_a_phone_photo_gives_the_same_person(size, gallery, tmp_path):
    photo = turned(GREY.resize(size), tmp_path / "a.jpg", 6)
    assert images.load(photo).shape == (384, 288)
    assert gallery.identify(photo).candidates[0].id == "001"


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize("zoom", [1, 9])
def test_a_crop_is_in_the_upright_photos_pixels(zoom, suffix, tmp_path):
    photo = Image.new("L", (1501, 2403), 90)
    photo.paste(GREY.resize((144 * zoom, 192 * zoom)), (101, 603))
    path = turned(photo, tmp_path / f"a.{suffix}", 8)
    assert likeness(images.load(path, (101, 603, 144 * zoom, 192 * zoom))) > 0.98
    with pytest.raises(PictureError, match="1400,0,200,200 does not lie within its 1501x2403"):
        images.load(path, (1400, 0, 200, 200))


@pytest.mark.parametrize(
    "source",
    [
        GREY,
        np.asarray(RGB),
        np.asarray(translucent(255)),
        np.asarray(GREY)[..., None],
        np.asfortranarray(GREY),
        DEEP * 4,
        np.asarray(translucent(255)) / 255,
        np.asarray(GREY).astype(int),
    ],
)
def test_arrays_and_pillow_images_load(source):
    assert likeness(images.load(source)) > 0.999


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros(9), "shape"),
        (np.zeros((0, 9)), "shape"),
        (np.zeros((3, 40, 40)), "shape"),
        (np.full((40, 40), np.nan), "finite"),
        (np.zeros((40, 40), complex), "array of numbers"),
        (None, "array of numbers"),
    ],
)
def test_what_is_no_picture_is_named(source, cause):
    with pytest.raises(PictureError, match=cause):
        images.load(source)


@pytest.mark.parametrize("crop", [(0, 0, 9), (0.5, 0, 9, 9), "0,0,9,9"])
def test_a_crop_is_four_whole_numbers(crop):
    assert images.load(GREY, np.array([0, 0, 9, 8])).shape == (8, 9)
    with pytest.raises(AuricleError, match="four whole numbers"):
        images.load(GREY, crop)


def test_eight_bits_are_kept_and_what_is_transparent_does_not_show():
    faint = np.arange(120, 124, dtype=np.uint8).repeat(400).reshape(40, 40)
    assert np.array_equal(images.load(faint), faint)
    assert not images.load(translucent(0)).any()
    assert not images.load(np.full((40, 40), 9000, np.uint16)).any()


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "tif", "webp", "pgm", "gif", "heic"])
@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.97])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_cut_off_file_is_never_half_decoded(kept, suffix, tmp_path):
    path = tmp_path / f"a.{suffix}"
    GREY.resize((600, 800)).save(path) if suffix == "jpg" else GREY.save(path)
    path.write_bytes(path.read_bytes()[: int(np.ceil(kept * path.stat().st_size))])
    with pytest.raises(PictureError, match=rf"a\.{suffix}: .*{'cut off' if kept else 'empty'}") as error:
        images.load(path)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "HEIF"])
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_header_gives_a_picture_or_a_picture_error(form, tmp_path):
    RGB.resize((32, 32)).save(whole := io.BytesIO(), form)
    random = np.random.default_rng(0)
    for _ in range(60):
        data = np.frombuffer(whole.getvalue(), np.uint8).copy()
        data[random.integers(0, min(200, data.size))] ^= 1 << random.integers(0, 8)
        data.tofile(tmp_path / "a")
        with contextlib.suppress(PictureError):
            assert images.load(tmp_path / "a").dtype == np.uint8


@pytest.mark.parametrize(("side", "cause"), [(14_500, "cut off"), (16_000, "limit of 250"), (90_000, "limit of 250")])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_limit_lies_above_200_megapixels_and_needs_only_the_header(side, cause, tmp_path):
    GREY.save(whole := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + whole.getvalue()[24:29]
    (tmp_path / "a.png").write_bytes(
        whole.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole.getvalue()[33:60]
    )
    with pytest.raises(PictureError, match=cause):
        images.load(tmp_path / "a.png")


def test_folders_give_their_photos_and_nothing_else(tmp_path):
    wanted = ["a/1.PNG", "a/2.jpg", "b.heic"]
    clutter = ["Thumbs.db", ".DS_Store", "._b.heic", "notes.txt", ".cache/1.png", "__MACOSX/1.png", "empty/notes.md"]
    for name in wanted + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert images.find([tmp_path]) == [tmp_path / name for name in wanted]
    with pytest.raises(PictureError, match="empty: no pictures"):
        images.load(*images.find([tmp_path / "empty"]))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 2000), st.integers(1, 2000))
def test_pictures_and_frames_keep_their_bounds(width, height):
    picture = images.load(np.zeros((height, width), np.uint8))
    assert min(max(width, height), 336) <= max(picture.shape) <= 384
    assert abs(picture.shape[0] * width - picture.shape[1] * height) <= 2 * max(width, height)
    frame = images.frame(picture)
    assert frame.shape[0] % 8 == frame.shape[1] % 8 == 0
    assert frame.shape[1] <= 256
    assert frame.size <= 24_576
