import base64
import io
import os
import zipfile

import numpy as np
import pytest
from PIL import Image

from auricle.host import AuricleError, PictureError, images
from auricle.host.gallery import intake
from auricle.host.images import labels

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 30), np.uint8)
Image.fromarray(PIXELS).save(_file := io.BytesIO(), "PNG")
PNG = _file.getvalue()


def just_written():
    (file := io.BytesIO()).write(PNG)
    return file


def pipe():
    outlet, inlet = os.pipe()
    os.write(inlet, PNG)
    os.close(inlet)
    return os.fdopen(outlet, "rb")


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.png", PNG)
    return zipfile.ZipFile(file).open("a.png")


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, io.BytesIO])
def test_bytes_are_one_picture(kind):
    [source] = intake.each(kind(PNG))
    assert np.array_equal(images.load(source), PIXELS)


@pytest.mark.parametrize("opener", [just_written, pipe, zipped])
def test_an_open_file_is_read_whole_and_stays_the_callers(opener):
    with opener() as file:
        assert np.array_equal(images.load(file), PIXELS)
        assert not file.closed
    with opener() as file:
        [source] = intake.each([file])
    assert np.array_equal(images.load(source), PIXELS)


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    (path := tmp_path / "a.png").write_bytes(PNG[:200])
    with path.open() as text, pytest.raises(PictureError, match=r"a\.png: .*'rb'"):
        images.load(text)
    with path.open("rb") as file, pytest.raises(PictureError, match=r"a\.png: cut off"):
        images.load(images.detach(file))
    with pytest.raises(PictureError, match=r"a\.png: the file is closed"):
        images.load(file)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("data:image/png;base64," + base64.b64encode(PNG * 9).decode(), "a URL, not a file"),
        (base64.b64encode(PNG * 9).decode(), "too long"),
        ("a\0.png", r"a\x00.png: not a valid path"),
        ("\u202egnp.a", r"\u202egnp.a: No such file"),
    ],
    ids=["data URL", "base64", "null", "direction"],
)
def test_what_is_no_path_gets_one_short_line(source, cause):
    for call in (lambda: images.load(*intake.each(source)), lambda: labels.label([source])):
        with pytest.raises(AuricleError) as error:
            call()
        assert cause in str(error.value)
        assert len(str(error.value)) < 150
