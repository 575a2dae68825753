"""Each stage against another library, or against its definition written out pixel by pixel."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import exposure

from auricle.golden import Config, stages

RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
NEIGHBOURHOODS = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(np.uint8).reshape(512, 3, 3)


def pictures():
    rng = np.random.default_rng(1)
    soft = ndimage.gaussian_filter(rng.normal(size=(72, 104)), 3)
    return {
        "soft": np.interp(soft, (soft.min(), soft.max()), (20, 230)).astype(np.uint8),
        "noise": rng.integers(0, 256, (40, 24), np.uint8),
        "binary": rng.integers(0, 2, (64, 64), np.uint8) * 255,
        "checkerboard": (np.indices((8, 8)).sum(0) % 2 * 255).astype(np.uint8),
        "black": np.zeros((8, 16), np.uint8),
        "white": np.full((16, 8), 255, np.uint8),
    }


@pytest.fixture(params=pictures())
def picture(request):
    return pictures()[request.param]


@pytest.fixture
def bits():
    """All 512 neighbourhoods side by side, above random bits that touch three borders."""
    return np.vstack([np.hstack(NEIGHBOURHOODS), np.random.default_rng(2).random((9, 1536)) < 0.3]).astype(np.uint8)


def test_equalize_is_scikit_image_rounded_down(picture):
    expected = np.floor(255 * exposure.equalize_hist(picture).astype(float) + 1e-6)
    np.testing.assert_array_equal(stages.equalize(picture), expected)


@pytest.mark.parametrize("shape", [(8, 8), (8, 24), (120, 136), (1024, 1032)])
def test_equalize_is_exact_at_any_pixel_count(shape):
    frame = np.random.default_rng(3).integers(0, 256, shape, np.uint8)
    cdf = np.bincount(frame.ravel(), minlength=256).cumsum()
    np.testing.assert_array_equal(stages.equalize(frame), (255 * cdf // frame.size)[frame])


@pytest.mark.parametrize("bands", range(1, 11))
def test_bands_split_the_grey_scale_evenly_and_stretch_each_part(bands):
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    owner = np.digitize(levels, np.linspace(0, 256, bands + 1)) - 1
    for index in range(bands):
        config = Config(bands=bands)
        clamped, inside = stages.band(levels, index, config)
        zeroed, _ = stages.band(levels, index, Config(bands=bands, outside="zero"))
        ramp = np.interp(levels, (256 * index / bands, 256 * (index + 1) / bands), (0, 256))
        np.testing.assert_array_equal(inside, owner == index)
        np.testing.assert_array_equal(clamped, np.minimum(ramp.round(), config.top))
        np.testing.assert_array_equal(zeroed, clamped * inside)


def test_smooth_is_at_most_1_75_below_the_exact_filter(picture):
    taps = np.array([1, 6, 1]) / 8
    error = cv2.sepFilter2D(picture, cv2.CV_64F, taps, taps, borderType=cv2.BORDER_REPLICATE) - stages.smooth(picture)
    assert 0 <= error.min() <= error.max() <= 1.75


def test_smooth_rounds_down_after_the_columns_and_again_after_the_rows(picture):
    columns = ndimage.correlate1d(picture.astype(int), [1, 6, 1], 0, mode="nearest") // 8
    np.testing.assert_array_equal(stages.smooth(picture), ndimage.correlate1d(columns, [1, 6, 1], mode="nearest") // 8)


@pytest.mark.parametrize(("name", "bound"), [("soft", 2), ("binary", 17)])
def test_smooth_is_near_a_gaussian_of_sigma_one_half(name, bound):
    picture = pictures()[name]
    gaussian = cv2.GaussianBlur(picture.astype(float), (3, 3), 0.5, borderType=cv2.BORDER_REPLICATE)
    assert abs(gaussian - stages.smooth(picture)).max() <= bound


def test_sobel_equals_opencv(picture):
    gx, gy = (cv2.Sobel(picture, cv2.CV_16S, *order, borderType=cv2.BORDER_REPLICATE) for order in [(1, 0), (0, 1)])
    magnitude, sector = stages.sobel(picture)
    np.testing.assert_array_equal(stages.gradient(picture), (gx, gy))
    np.testing.assert_array_equal(2 * magnitude, abs(gx) + abs(gy))
    np.testing.assert_array_equal(sector, stages.polar(gx, gy)[1])


def test_every_gradient_is_within_26_6_degrees_of_its_sector():
    gx, gy = np.meshgrid(np.arange(-1020, 1021), np.arange(-1020, 1021))
    _, sector = stages.polar(gx, gy)
    off = abs((np.degrees(np.arctan2(gy, gx)) - 45.0 * sector + 90) % 180 - 90)
    assert off[sector % 2 == 0].max() == pytest.approx(np.degrees(np.arctan(1 / 2)))  # a tie goes to the axis
    assert off[sector % 2 == 1].max() < 45 - np.degrees(np.arctan(1 / 2))


def test_nms_follows_its_tie_rule_and_thresholds():
    rng = np.random.default_rng(4)
    magnitude, sector = rng.choice([0, 1, 2, 3, 4, 765], (48, 48)), rng.integers(0, 4, (48, 48))
    padded, expected = np.pad(magnitude, 1), np.zeros_like(magnitude)
    for (y, x), m in np.ndenumerate(magnitude):
        dy, dx = [(0, 1), (1, 1), (1, 0), (1, -1)][sector[y, x]]
        if padded[1 + y - dy, 1 + x - dx] < m >= padded[1 + y + dy, 1 + x + dx]:
            expected[y, x] = int(m > 1) + int(m > 3)
    np.testing.assert_array_equal(stages.nms(magnitude, sector, Config(low=1, high=3)), expected)


def test_edges_differ_from_opencvs_canny_on_under_a_tenth_of_edge_pixels():
    """OpenCV's sectors part at 22.5°, and it drops both pixels of a diagonal tie."""
    picture = stages.equalize(pictures()["soft"])
    ours = stages.nms(*stages.sobel(picture), Config(low=40, high=40)) > 0
    theirs = cv2.Canny(picture, 80, 80) > 0
    assert theirs.sum() > 500
    assert (ours != theirs).sum() < 0.1 * theirs.sum()


def test_hysteresis_is_one_dilation_of_the_strong_peaks(bits):
    grades = np.where(bits, stages.STRONG, np.random.default_rng(5).integers(0, 2, bits.shape))
    expected = ndimage.binary_dilation(bits, np.ones((3, 3)), mask=grades > 0)
    np.testing.assert_array_equal(stages.hysteresis(grades), expected)


def test_clean_removes_the_components_of_one_pixel(bits):
    labels, _ = ndimage.label(bits, np.ones((3, 3)))
    np.testing.assert_array_equal(stages.clean(bits), bits & (np.bincount(labels.ravel())[labels] > 1))


def test_printed_bridge_counts_neighbours(bits):
    expected = bits | (ndimage.correlate(bits, RING, mode="constant") >= 2)
    np.testing.assert_array_equal(stages.bridge(bits, Config(bridge="printed")), expected)


def test_unconnected_bridge_counts_groups_of_neighbours(bits):
    groups = np.array([ndimage.label(window * RING, np.ones((3, 3)))[1] for window in NEIGHBOURHOODS])
    window = ndimage.correlate(bits.astype(int), 1 << np.arange(9).reshape(3, 3), mode="constant")
    np.testing.assert_array_equal(stages.bridge(bits, Config(bridge="unconnected")), bits | (groups[window] >= 2))


def test_seams_keeps_edges_in_the_eroded_band(bits):
    edges, inside = (np.random.default_rng(6).random(bits.shape) < 0.9).astype(np.uint8), 1 - bits
    expected = edges & ndimage.binary_erosion(inside, np.ones((3, 3)), border_value=1)
    np.testing.assert_array_equal(stages.seams(edges, inside, Config(seams="remove")), expected)
    np.testing.assert_array_equal(stages.seams(edges, inside, Config(seams="keep")), edges)


@pytest.mark.parametrize("bands", [1, 4, 10])
def test_merge_is_the_union(bands):
    edges = (np.random.default_rng(7).random((bands, 16, 72)) < 0.1).astype(np.uint8)
    np.testing.assert_array_equal(stages.merge(edges), edges.any(0))


@pytest.mark.parametrize("width", [8, 24, 32, 40, 64, 72, 200])
def test_orientation_splits_each_gradient_between_the_directions_beside_it(width):
    steps = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
    gx, gy = np.random.default_rng(8).integers(-1020, 1021, (2, 16, width))
    expected = np.zeros((2, width // 8, 8))
    for y, x in np.ndindex(gx.shape):
        beside = (int(np.arctan2(gy[y, x], gx[y, x]) // (np.pi / 4)) + np.arange(2)) % 8
        expected[y // 8, x // 8, beside] += np.linalg.solve(steps[beside].T, (gx[y, x], gy[y, x]))
    np.testing.assert_array_equal(stages.orientation(gx, gy), expected.round())


def test_the_fullest_orientation_bin_fits_16_bits():
    steepest = np.full((8, 8), -1020)
    assert stages.orientation(steepest, 0 * steepest).ravel().tolist() == [0, 0, 0, 0, 65280, 0, 0, 0]


def test_stages_refuse_arrays_that_their_kernels_would_overrun():
    small, large = np.zeros((8, 8), np.uint8), np.zeros((16, 16), np.uint8)
    with pytest.raises(ValueError, match="one shape"):
        stages.orientation(large, small)
    with pytest.raises(ValueError, match="multiples of 8"):
        stages.chaincode(large[:12])
    with pytest.raises(ValueError, match="one frame"):
        stages.clean(small[:0])
