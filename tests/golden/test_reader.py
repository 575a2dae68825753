"""`golden.read`, whole. No bits are pinned here, so the filters may be trained again."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from auricle.golden import Config, Output, extract, read, reader
from auricle.golden.contract.detections import CONVINCING, MOST_DETECTIONS, SHAPES
from auricle.golden.contract.formats import EVIDENCE, POSE
from auricle.golden.filters import synthetic_filters
from auricle.host.synthetic import EAR_HEIGHT, ear

RNG = np.random.default_rng(0)
SIZES = [(1, 1), (15, 300), (16, 16), (17, 23), (16, 384), (384, 16), (383, 381), (384, 384), (385, 77), (2, 1920)]
SIZES += [(80, 1920), (1080, 1920), (1919, 1153)]
WILD_FILTERS = [
    RNG.integers(-128, 128, synthetic_filters().shape, np.int8),
    *(np.full_like(synthetic_filters(), weight) for weight in (-128, 127)),
]


def scene(person, turn=0, side=1, height=150, size=(384, 288), centre=(0.45, 0.52)):
    """Return a picture with an ear of this height in it, and the ear's pose."""
    cos, sin = height * np.cos(np.radians(turn)), height * np.sin(np.radians(turn))
    pose = np.array([[side * cos, -sin, centre[0] * size[0]], [side * sin, cos, centre[1] * size[1]]])
    drawn = ear(person, size=(256, 256), posed=False)
    linear = pose[:, :2] / (EAR_HEIGHT * 256)
    matrix = np.column_stack([linear, pose[:, 2] - 0.5 - linear @ [127.5, 127.5]])
    drawn = cv2.GaussianBlur(drawn, (0, 0), 0.4 * EAR_HEIGHT * 256 / height)
    return cv2.warpAffine(drawn, matrix, size, borderMode=cv2.BORDER_REPLICATE), pose


def error(found, pose):
    """Return how far the worst point of the ear's outline is from its place, in ear heights."""
    angles = np.radians(range(0, 360, 10))
    moved = (found.matrix - pose) @ [0.3 * np.cos(angles), 0.5 * np.sin(angles), np.ones(36)]
    return np.hypot(*moved).max() / np.hypot(*pose[:, 1])


def bits(found):
    ears = [
        (each.pose.tolist(), each.evidence, [out.tobytes() for out in each.outputs.values()]) for each in found.ears
    ]
    return found.width, found.height, ears


@pytest.mark.parametrize("side", [1, -1])
def test_an_ear_is_found_at_any_turn_and_mirrored(side):
    errors = []
    for turn in range(0, 360, 7):
        picture, pose = scene(turn % 5, turn, side)
        errors.append(error(read(picture).ears[0], pose))
    assert max(errors) < 0.15
    assert np.median(errors) < 0.08


@pytest.mark.parametrize(
    ("size", "height"), [((384, 288), 52), ((384, 384), 330), ((41, 53), 40), ((1920, 1080), 600), ((771, 1153), 500)]
)
def test_an_ear_is_found_at_any_size_and_its_pose_is_in_the_reduced_picture(size, height):
    picture, pose = scene(1, 10, height=height, size=size)
    found, factor = read(picture), -(-max(size) // 384)
    assert (found.width, found.height) == (size[0] // factor, size[1] // factor)
    assert error(found.ears[0], pose / factor) < 0.15


def test_two_ears_are_both_found():
    (left, pose), (right, mirrored) = (scene(2, side=side, height=170, size=(192, 288)) for side in (1, -1))
    mirrored[0, 2] += 192
    ears = read(np.hstack([left, right])).ears
    assert all(min(error(each, wanted) for each in ears) < 0.15 for wanted in (pose, mirrored))


@pytest.mark.parametrize("shape", SIZES, ids=str)
def test_flat_saturated_and_noisy_pictures_convince_of_nothing(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for picture in (*(np.full(shape, level, np.uint8) for level in (0, 128, 255)), noise, (noise >> 7) * 255):
        found = read(picture)
        assert all(each.evidence < CONVINCING for each in found.ears)
        assert min(found.width, found.height) >= reader.SHORTEST_SIDE or not found.ears


@pytest.mark.parametrize("filters", [None, *WILD_FILTERS], ids=["shipped", "random", "least", "most"])
def test_detections_keep_their_formats_under_any_filters(filters):
    for picture in (scene(0)[0], ear(0, size=(60, 180))):
        ears = read(picture, outputs=Output.ALL, filters=filters).ears
        assert len(ears) <= MOST_DETECTIONS
        assert [each.evidence for each in ears] == sorted((each.evidence for each in ears), reverse=True)
        for each in ears:
            assert np.abs(each.pose).max() <= POSE.most
            assert EVIDENCE.least <= each.evidence <= EVIDENCE.most
            assert {output: array.shape for output, array in each.outputs.items()} == SHAPES


def test_the_outputs_are_the_cores_for_the_aligned_ear_whichever_are_asked_for():
    picture, config = scene(3, size=(500, 400), height=250)[0], Config(9, seams="remove")
    whole = read(picture, config, Output.ALL).ears[0]
    pose, evidence, bands = reader.find(reader.reduced(picture))[0]
    assert (pose.tolist(), evidence) == (whole.pose.tolist(), whole.evidence)
    for output in Output.ALL:
        [(name, alone)] = read(picture, config, output).ears[0].outputs.items()
        assert name == output
        assert np.array_equal(alone, whole.outputs[output])
    for output in Output.CHAINCODE | Output.EQUALIZED:
        assert extract(reader.frames(bands, output), config)[output].tobytes() == whole.outputs[output].tobytes()


def test_the_result_depends_on_nothing_that_the_memory_held():
    rng = np.random.default_rng(1)
    for picture in (scene(0)[0], scene(1, height=50, size=(901, 333))[0], ear(2, size=(17, 45))):
        results = set()
        for fill in (lambda count: 0, lambda count: 255, lambda count: rng.integers(0, 256, count)):
            memory, ears = reader.make_memory(), reader.make_ears()
            for array in (*memory.room, *memory[1:], *ears):
                array.reshape(-1).view(np.uint8)[:] = fill(array.nbytes)
            count = reader.run_reader(picture, Config(), Output.ALL, reader.weights_of(), memory, ears)
            assert count
            results.add(b"".join(array[:count].tobytes() for array in ears))
        assert len(results) == 1


def test_threads_and_later_calls_leave_a_result_alone():
    pictures = [scene(person, 40 * person, size=(384 + 50 * person, 288))[0] for person in range(6)]
    expected = [bits(read(picture, outputs=Output.ALL)) for picture in pictures]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda picture: read(picture, outputs=Output.ALL), pictures * 8))
    assert list(map(bits, found)) == expected * 8


def test_a_strided_or_read_only_picture_gives_the_same_bits_from_the_same_code():
    picture = scene(0)[0]
    expected, frozen = bits(read(picture)), picture.copy()
    frozen.flags.writeable = False
    versions = len(reader.locate.signatures)
    assert bits(read(frozen)) == bits(read(np.asfortranarray(picture))) == expected
    assert len(reader.locate.signatures) == versions


@pytest.mark.parametrize(
    "picture", [[[0]], np.zeros((9, 9)), *(np.zeros(shape, np.uint8) for shape in ((9, 9, 3), (0, 9), (9, 1921)))]
)
def test_what_is_no_picture_is_refused(picture):
    with pytest.raises(ValueError, match="a picture"):
        read(picture)


def test_an_unreduced_picture_and_a_wrong_table_are_refused():
    with pytest.raises(ValueError, match="384"):
        reader.find(np.zeros((20, 385), np.uint8))
    for filters in (synthetic_filters()[1:], synthetic_filters().astype(np.int16)):
        with pytest.raises(ValueError, match="filters"):
            read(ear(0), filters=filters)


CHECKED = """
import pickle, sys, numpy as np, pytest
from auricle.golden import read, reader
from auricle.golden.stages.levels import levels

for picture, filters in pickle.load(sys.stdin.buffer):
    read(picture, filters=filters)
with pytest.raises(IndexError):
    levels(np.zeros((16, 385), np.uint8), reader.own_room().store)
"""


def test_no_index_leaves_its_array(tmp_path):
    """The last call shows that the checks are on. They are not part of a cached kernel's name, hence a new cache."""
    cases = [(RNG.integers(0, 256, shape, np.uint8), None) for shape in SIZES]
    cases += [
        (picture, filters) for picture in (scene(0)[0], ear(0, size=(16, 60))) for filters in (None, *WILD_FILTERS)
    ]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-Wignore", "-c", CHECKED], input=pickle.dumps(cases), env=environment, check=True)
