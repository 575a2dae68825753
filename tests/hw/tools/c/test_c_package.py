"""The folder of `auricle c` builds without a warning, gives the golden bits, and notices when it does not."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from auricle import golden
from auricle.golden import Config, Output, pipeline, reader
from auricle.golden.filters import synthetic_filters, weights_of
from auricle.golden.stages.choose import SCORE
from auricle.host.synthetic import ear
from auricle.hw.tools.c.body import words
from auricle.hw.tools.c.vectors import settings
from auricle.sim.tools import toolchain

pytestmark = pytest.mark.xdist_group("c")

ROOT = Path(__file__).parents[4]
REFUSED = -1


def make(folder, *arguments):
    command = ["make", "-s", f"CC={toolchain.compiler()}", *arguments]
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder(auricle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated c")
    assert auricle("c", "-o", folder).exit_code == 0
    return folder


@pytest.fixture(scope="module")
def library(folder):
    command = [toolchain.compiler(), "-O1", "-shared", "-fPIC", "auricle.c", "auricle_filters.c", "-o", "auricle.so"]
    subprocess.run(command, cwd=folder, check=True)
    loaded = ctypes.CDLL(str(folder / "auricle.so"))

    def call(name, *arguments):
        plain = [np.int32([*settings(each).values()]) if isinstance(each, Config) else each for each in arguments]
        return loaded[f"auricle_{name}"](*(each.ctypes if isinstance(each, np.ndarray) else each for each in plain))

    return call


def test_the_check_passes_without_a_warning(folder):
    status, said = make(folder, "check")
    assert status == 0, said
    assert re.fullmatch(r"PASS 8 pictures, \d+ arrays\n", said)


def test_given_photos_and_settings_are_clean_under_the_sanitisers_and_every_stage_is_compared(auricle, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (384, 384), np.uint8)
    (tmp_path / "photos").mkdir()
    for number, picture in enumerate([ear(3, size=(1920, 1081)), ear(4, size=(16, 50)), noise, noise[:9, :9]]):
        Image.fromarray(picture).save(tmp_path / "photos" / f"é {number}.png", compress_level=0)
    options = [f"--set={each}" for each in ("bands=9", "outside=zero", "bridge=printed", "seams=remove")]
    assert auricle("c", tmp_path / "photos", "-o", tmp_path / "c", *options).exit_code == 0
    status, said = make(tmp_path / "c", "sanitize", "CFLAGS=-O1")
    assert (status, said[:15]) == (0, "PASS 8 pictures"), said

    compared = set(re.findall(r"^(\w+)\.", (tmp_path / "c/vectors/expected.txt").read_text(), re.MULTILINE))
    stages = {path.stem for path in (ROOT / "golden/stages").glob("[a-z]*.py")}
    assert stages - compared == {"window", "correlate"}  # which are parts of other stages


def test_a_wrong_stage_is_named(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "c")
    header = copy / "auricle_constants.h"
    header.write_text(header.read_text().replace("#define GREY ", "#define GREY 1 + "))
    status, said = make(copy, "check", "CFLAGS=-O0")
    assert status != 0
    assert "FAIL vectors/read-0.gray: bandpass.out differs" in said


def test_the_library_is_plain_c_with_the_models_names_and_comments(folder):
    code = "".join(path.read_text("ascii") for path in sorted(folder.glob("auricle*.[ch]")))
    assert set(re.findall(r"#include <(.*)>", code)) == {"stdint.h", "string.h"}
    assert not {"float", "double", "long", "short", "malloc", "goto"} & set(words(code))
    assert not re.search(r"^static (?!const|inline)[^(]*$", code, re.MULTILINE)  # no variable outlives a call
    for kept in ("static void hysteresis(", "Keep the strong peaks", "whole words compare as their magnitudes do"):
        assert kept in code


def test_extract_takes_any_settings_and_leaves_out_what_has_no_buffer(library):
    rng = np.random.default_rng(0)
    for bands in range(1, 11):
        config = Config(bands, seams=("keep", "remove")[bands % 2], low=20 * bands, high=300)
        height, width = (8 * rng.integers(1, 9, 2)).tolist()
        frame = rng.integers(0, 256, (1, height, width), np.uint8)
        wanted, expected = (Output.CHAINCODE, Output.ORIENTATION)[bands % 3 == 0], golden.extract(frame, config)
        room, out = np.empty((pipeline.PLANES, height + 2, width + 2), np.int16), np.zeros_like(expected[wanted])
        buffers = (out, None) if wanted is Output.CHAINCODE else (None, out)
        assert library("extract", frame, width, height, config, room, np.empty_like(frame), *buffers) == 0
        assert np.array_equal(out, expected[wanted])


def buffers():
    memory = reader.make_memory()
    sizes = [sum(array.nbytes for array in arrays) for arrays in ((*memory.room, *memory[1:]), reader.make_ears())]
    return [np.zeros(size // 4 + 16, np.int32) for size in sizes]  # with room for padding


def test_read_takes_other_filters(library):
    picture, (memory, ears) = ear(5), buffers()
    for filters in (synthetic_filters() // 2, np.full_like(synthetic_filters(), 127)):
        expected = [[*each.pose, each.evidence] for each in golden.read(picture, filters=filters).ears]
        count = library("read", picture, *picture.shape[::-1], Config(), 0, weights_of(filters), memory, ears)
        assert ears[: 8 * count].reshape(-1, 8)[:, : SCORE + 1].tolist() == expected != []


def test_bad_arguments_are_refused(library):
    pixels, (memory, ears) = np.zeros(64 * 64, np.uint8), buffers()
    wrong = [np.int32(each) for each in ([0, 0, 0, 0, 1, 2], [4, 2, 0, 0, 1, 2], [4, 0, 0, 0, 2, 1])]
    for name, good, bad in (
        ("extract", [pixels, 64, 64, Config(), memory, ears, None, None], {1: [0, 60], 2: [-8, 1 << 20], 3: wrong}),
        ("read", [pixels, 64, 64, Config(), 2, weights_of(), memory, ears], {1: [0], 2: [1921], 3: wrong, 4: [8]}),
    ):
        assert library(name, *good) >= 0
        for index, argument in enumerate(good):
            for value in bad.get(index, []) + [None] * isinstance(argument, np.ndarray | Config):
                assert library(name, *good[:index], value, *good[index + 1 :]) == REFUSED
    assert [library("reduction", width, 9) for width in (0, 384, 385, 1920, 1921)] == [REFUSED, 1, 2, 5, REFUSED]


def test_the_manuals_example_compiles_and_its_memory_is_as_stated(folder):
    page = (ROOT / "docs/c.md").read_text()
    [example] = re.findall(r"^```c\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    stated = re.findall(r"^\| `(auricle_\w+)` \| ([\d,]+) \|", page, re.MULTILINE)
    assert len(stated) == 3
    for number, (name, size) in enumerate(stated):
        example += f"typedef char size_{number}[(sizeof({name}) + 500) / 1000 == {size.replace(',', '')} ? 1 : -1];\n"
    command = [toolchain.compiler(), "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "-I.", "-xc", "-"]
    subprocess.run(command, input=example, text=True, cwd=folder, check=True)
