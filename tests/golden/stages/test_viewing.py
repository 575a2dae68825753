"""The reader's stages from a picture to cells, against OpenCV, SciPy and scikit-image in floating point."""

import itertools

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.transform import downscale_local_mean

from auricle.golden import views
from auricle.golden.contract.detections import PITCH, TILE_COLUMNS, TILE_HEIGHT, TILE_ROWS, TILE_WIDTH
from auricle.golden.contract.formats import BAND, FEATURE, LOG, PHASE, POSE, POSITION, RECIPROCAL, ROOT, SAMPLE, STEP
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.filters import REFINERS, SLIDER
from auricle.golden.stages.bandpass import bandpass, blur
from auricle.golden.stages.levels import LEVELS, STORE, TOPS, levels
from auricle.golden.stages.normalize import NOISE, TYPICAL, normalize
from auricle.golden.stages.overlap import RUN, overlap
from auricle.golden.stages.reduce import reduce, reduction
from auricle.golden.stages.warp import LEVEL, LOGS, PLACEMENT, pitch, place, warp

PITCHES = [pitch(window.ear) for window in (SLIDER, *REFINERS)] + [views.ACROSS, views.DOWN]


def noise(shape, most=255, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, most, shape, dtype, endpoint=True)


PATTERNS = {
    "noise": noise,
    "black and white": lambda shape, most=255, dtype=np.uint8: noise(shape, 1, dtype) * dtype(most),
    "black": lambda shape, most=255, dtype=np.uint8: np.zeros(shape, dtype),
    "white": lambda shape, most=255, dtype=np.uint8: np.full(shape, most, dtype),
}
each_pattern = pytest.mark.parametrize("pattern", PATTERNS.values(), ids=PATTERNS)


def fits(values, declared):
    return declared.least <= np.min(values) and np.max(values) <= declared.most


def stored(picture):
    store = noise(STORE)
    levels(picture, store)
    height, width = picture.shape
    return store, [store[TOPS[level] :][: height >> level, : width >> level] for level in range(LEVELS)]


def placed(pose, across, down, width, height):
    placement = np.empty(PLACEMENT, np.int32)
    place(np.asarray(pose, np.int32), across, down, width, height, placement)
    return placement


def test_the_reduction_is_the_least_that_fits():
    for side in range(1, CAMERA_SIDE + 1):
        factor = reduction(side, 1)
        assert factor == reduction(1, side)
        assert PICTURE_SIDE * (factor - 1) < side <= PICTURE_SIDE * factor


@each_pattern
@pytest.mark.parametrize("shape", [(31, 385), (1151, 40), (23, 1536), (109, 1920)])
def test_reduce_is_the_mean_of_each_square(pattern, shape):
    frame, factor = pattern(shape), reduction(*shape)
    out = np.empty(np.floor_divide(shape, factor), np.uint8)
    reduce(frame, factor, views.make_room().columns, out)
    whole = frame[: out.shape[0] * factor, : out.shape[1] * factor]
    assert np.abs(out - downscale_local_mean(whole, factor)).max() <= (0.5 if factor < 5 else 0.55)


@each_pattern
@pytest.mark.parametrize("shape", [(16, 16), (383, 77), (384, 384)])
def test_each_level_is_opencvs_half_of_the_one_before(pattern, shape):
    picture = pattern(shape)
    _, pyramid = stored(picture)
    assert np.array_equal(pyramid[0], picture)
    for larger, smaller in itertools.pairwise(pyramid):
        rows, columns = smaller.shape
        half = cv2.resize(larger[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
        assert np.array_equal(smaller, half)


@pytest.mark.parametrize("step", PITCHES)
def test_a_placement_is_the_pose_in_the_views_pixels_even_at_its_extremes(step):
    side = views.MOST_SIDE
    poses = [*itertools.product((POSE.least, POSE.most), repeat=6), *(noise((50, 6), 40_000, np.int32) - 20_000)]
    for pose in poses:
        matrix = np.reshape(pose, (2, 3)) / POSE.one
        placement = placed(pose, step, step, side, side)[:LEVEL].reshape(2, 3).astype(np.int64)
        steps, corners = placement[:, :2], placement @ [[0, side, 0, side], [0, 0, side, side], [1, 1, 1, 1]]
        assert fits(steps, STEP)
        assert fits(corners, POSITION)
        assert np.abs(steps - matrix[:, :2] * step / RECIPROCAL.one * STEP.one).max() < 1
        assert np.abs(corners.mean(1) - steps.sum(1) / 2 - matrix[:, 2] * POSITION.one).max() < 1


@pytest.mark.parametrize(("step", "level"), [(0, 0), (1.48, 0), (1.52, 1), (2.97, 1), (3.03, 2), (6.05, 3), (40, 3)])
def test_a_view_reads_the_level_on_which_its_step_is_under_one_and_a_half_pixels(step, level):
    for angle, side in itertools.product(np.radians([0, 30, 135]), (1, -1)):
        cos, sin = step * SLIDER.ear * POSE.one * np.array([np.cos(angle), np.sin(angle)])
        assert placed([side * cos, -sin, 0, side * sin, cos, 0], PITCHES[0], PITCHES[0], 8, 8)[LEVEL] == level


def test_the_logarithms_cover_every_sample():
    assert len(LOGS) == SAMPLE.most + 1
    assert fits(LOGS, LOG)


@each_pattern
@pytest.mark.parametrize("shape", [(16, 17), (384, 384)])
def test_warp_is_scipys_bilinear_interpolation_in_log_brightness(pattern, shape):
    """At the point rounded down to a phase, only the sample and its logarithm are rounded."""
    store, pyramid = stored(pattern(shape))
    rng, (height, width), seen = np.random.default_rng(1), shape, set()
    poses = [rng.normal(0, size, 6) + np.array([0, 0, width, 0, 0, height]) / 2 for size in np.geomspace(3, 600, 24)]
    poses = [np.clip(pose * POSE.one, POSE.least, POSE.most) for pose in poses]
    for pose in [*poses, [POSE.most] * 6, [POSE.least] * 6, [POSE.most, POSE.least, 0, POSE.most, POSE.most, 0]]:
        placement, out = placed(pose, PITCHES[0], PITCHES[1], 61, 40), np.empty((40, 61), np.int16)
        warp(store, width, height, placement, views.make_room().lines, out)
        level, (y, x) = placement[LEVEL], np.indices(out.shape)
        points = np.tensordot(placement[:LEVEL].reshape(2, 3)[::-1] / POSITION.one, [x, y, np.ones_like(x)], 1)
        points = np.floor((points / 2**level - 0.5) * PHASE.one) / PHASE.one
        grey = ndimage.map_coordinates(pyramid[level], points, float, order=1, mode="nearest")
        least, most = (np.log1p((grey + error / SAMPLE.one) / 8) * LOG.one for error in (-0.5, 0.5))
        assert np.all((least - 0.501 <= out) & (out <= most + 0.501))
        seen.add(level)
    assert len(seen) == LEVELS


def blurs(view):
    done = [view]
    for tap in (1, 2, 4):
        done.append(np.zeros_like(view))
        blur(done[-2], tap, np.zeros_like(view), done[-1])
    return done


def float_blurs(view):
    done = [view.astype(float)]
    for tap in (1, 2, 4):
        taps = np.zeros(2 * tap + 1)
        taps[::tap] = 0.25, 0.5, 0.25
        done.append(cv2.sepFilter2D(done[-1], -1, taps, taps))
    return done


@each_pattern
def test_each_blur_adds_at_most_one_unit_of_error(pattern):
    view = pattern((45, 58), LOG.most, np.int16)
    for count, (ours, theirs) in enumerate(zip(blurs(view), float_blurs(view), strict=True)):
        lost = 2**count - 1
        valid = ours[: 45 - 2 * lost, : 58 - 2 * lost]
        assert fits(valid, LOG)
        assert np.abs(valid - theirs[lost : 45 - lost, lost : 58 - lost]).max() <= count


@pytest.mark.parametrize("most", [300, LOG.most])
@pytest.mark.parametrize(("octave", "skip", "shift"), [(1, 0, 1), (1, 4, 0), (2, 0, 1)])
def test_a_band_is_the_difference_of_opencvs_blurs_and_saturates(most, octave, skip, shift):
    view = np.kron(noise((9, 12), most, np.int16), np.ones((5, 5), np.int16))
    ours, theirs, lost = blurs(view), float_blurs(view), 2 ** (octave + 1) - 1 + skip
    out = np.empty(np.subtract(view.shape, 2 * lost), np.uint8)
    bandpass(ours[octave], ours[octave + 1], 2**octave, skip, shift, out)
    expected = (theirs[octave] - theirs[octave + 1])[lost:-lost, lost:-lost] / 2**shift + 128
    assert np.abs(out - expected.clip(BAND.least, BAND.most)).max() <= 2
    assert (out.min(), out.max()) == (BAND.least, BAND.most) or most < LOG.most


def roots(sums):
    return np.minimum(np.sqrt(sums + NOISE) * ROOT.one, ROOT.most)


def normalized(cells, placement, width=PICTURE_SIDE, height=PICTURE_SIDE):
    out = np.empty(cells.shape, np.int16)
    normalize(cells, np.int32(placement), 4, width, height, np.empty(cells.shape[:2], np.int32), out)
    return out


@pytest.mark.parametrize("most", [0, 40, 1000, 8160, 65_280])
@pytest.mark.parametrize("filled", [1, 0.1])
def test_a_feature_is_the_root_of_a_bins_share_of_the_contrast_around_it(most, filled):
    """The bound is what an error of one unit in each root can do, and the last rounding."""
    cells = noise((20, 23, 8), most, np.uint16) * (np.random.default_rng(1).random((20, 23, 8)) < filled)
    around = ndimage.correlate(cells.sum(2, float), np.array([[1, 1, 1], [1, 8, 1], [1, 1, 1]]) / 16, mode="nearest")
    own, usual = roots(cells.astype(float)), roots(around + 7 * NOISE)[..., None]
    share = 4 * FEATURE.one * own / usual
    bound = 1 + np.minimum(share, FEATURE.most) * (1 / own + 1 / usual)
    out = normalized(cells, [STEP.one, 0, 0, 0, STEP.one, 0, 0])
    assert np.all(np.abs(out - (np.minimum(share, FEATURE.most) - TYPICAL)) <= bound)
    assert FEATURE.least < out.min() <= out.max() <= FEATURE.most  # `correlate` needs the first to be strict


def test_a_cell_whose_centre_is_outside_the_picture_has_no_features():
    cells = np.zeros((6, 7, 8), np.uint16)
    cells[..., 0] = 5000
    out = normalized(cells, [STEP.one, 0, -16 * POSITION.one, 0, STEP.one, -8 * POSITION.one - 1, 0], 24, 25)
    expected = np.zeros((6, 7), bool)
    expected[1:4, 1:4] = True  # the centres are at x = -8, 0, 8... and just before y = 0, 8, 16...
    assert np.array_equal(out.any(2), expected)


@pytest.mark.parametrize("gradients", ["faint", "any", "steepest"])
def test_overlapping_cells_are_the_roots_of_box_filtered_directions(gradients):
    most = 3 if gradients == "faint" else 1020
    g = noise((2, TILE_HEIGHT + 2, TILE_WIDTH + 2), 2 * most, np.int16) - most
    if gradients == "steepest":
        g = np.kron(np.sign(g[:, :13, :10]), np.full((12, 12), most, np.int16))[:, : g.shape[1], : g.shape[2]].copy()
    out = np.zeros((TILE_ROWS, 2 * TILE_COLUMNS, 8), np.uint8)
    overlap(*g, np.empty((8, RUN), np.int16), np.empty((2, 8, RUN // PITCH), np.uint16), TILE_COLUMNS, out)
    assert not out[:, :TILE_COLUMNS].any()

    steps = np.rint([[np.cos(angle), np.sin(angle)] for angle in np.arange(8) * np.pi / 4])
    for direction in range(8):
        bases = (np.transpose([steps[direction], steps[(direction + turn) % 8]]) for turn in (1, -1))
        along = np.minimum(*(np.tensordot(np.linalg.inv(basis)[0], g[:, 1:-1, 1:-1], 1) for basis in bases))
        sums = cv2.boxFilter(along.clip(0), -1, (8, 8), anchor=(0, 0), normalize=False)
        expected = roots(sums[PITCH::PITCH, PITCH::PITCH][:TILE_ROWS, :TILE_COLUMNS])
        assert np.abs(out[:, TILE_COLUMNS:, direction] - expected).max() <= 1
