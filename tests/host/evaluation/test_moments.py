import numpy as np
import pytest
import pywt

from auricle.host.evaluation.moments import haar_moments, mosaic, printed_moments, sub_bands

FRAMES = np.random.default_rng(0).integers(0, 256, (2, 96, 48), np.uint8)


def reference_bands(frame, levels):
    low, *details = pywt.wavedec2(frame.astype(float), "haar", level=levels)
    return [band for down, across, diagonal in details[::-1] for band in (across, down, diagonal)] + [low]


@pytest.mark.parametrize("levels", [1, 3, 4])
def test_sub_bands_equal_pywavelets(levels):
    for ours, theirs in zip(sub_bands(FRAMES, levels), reference_bands(FRAMES[1], levels), strict=True):
        np.testing.assert_allclose(ours[..., 1], theirs, atol=1e-3)


def test_the_mosaic_has_the_usual_layout():
    theirs, _ = pywt.coeffs_to_array(pywt.wavedec2(FRAMES[0].astype(float), "haar", level=3))
    np.testing.assert_allclose(mosaic(sub_bands(FRAMES, 3))[..., 0], theirs, atol=1e-3)


def test_moments_follow_the_formula_in_every_sub_band():
    moments = haar_moments(FRAMES, levels=2, blocks=3, overlap=0)
    assert moments.shape == (2, 7, 3, 3)
    for ours, band in zip(moments[1], reference_bands(FRAMES[1], 2), strict=True):
        blocks = [np.hsplit(strip, 3) for strip in np.vsplit(band, 3)]
        theirs = [[np.mean(np.abs(block - block.mean()) ** 0.75) for block in strip] for strip in blocks]
        np.testing.assert_allclose(ours, theirs, rtol=1e-4)


def test_the_printed_moment_is_signed_and_its_blocks_overlap():
    # The middle one of 3×3 blocks of 32×16, grown by a quarter of its side all round.
    block = mosaic(sub_bands(FRAMES, 3))[24:72, 12:36, 0].astype(float)
    deviations = block - block.mean()
    theirs = np.mean(np.sign(deviations) * np.abs(deviations) ** 0.75)
    assert printed_moments(FRAMES, blocks=3, overlap=0.25)[0, 1, 1] == pytest.approx(theirs, abs=1e-3)


def test_a_frame_that_cannot_be_halved_often_enough_is_refused():
    with pytest.raises(ValueError, match="multiples of 32"):
        sub_bands(FRAMES, 5)
