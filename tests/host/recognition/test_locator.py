import cv2
import numpy as np
import pytest

from auricle.host.recognition.locator import locate, locate_as_printed


def scene(centre):
    """A lit oval that falls off into the dark, as under a flash."""
    y, x = np.ogrid[:240, :320]
    return (230 / (1 + ((x - centre[0]) / 50) ** 2 + ((y - centre[1]) / 60) ** 2)).astype(np.uint8)


@pytest.mark.parametrize("locator", [locate, locate_as_printed])
@pytest.mark.parametrize("centre", [(100, 110), (210, 130)])
def test_the_box_follows_the_bright_region(locator, centre):
    left, top, width, height = locator(scene(centre))
    assert (left + width / 2, top + height / 2) == pytest.approx(centre, abs=2)
    assert 130 < height < 220 and width < height


def test_a_glint_moves_only_the_printed_box():
    plain = scene((100, 110))
    glinting = cv2.circle(plain.copy(), (300, 20), 9, 255, -1)
    assert locate(glinting) == pytest.approx(locate(plain), abs=3)
    assert locate_as_printed(glinting)[2] > locate_as_printed(plain)[2] + 100


@pytest.mark.parametrize("shape", [(1, 1), (24, 384), (100, 100)])
def test_a_blank_picture_still_gets_a_box(shape):
    assert min(locate(np.zeros(shape, np.uint8))[2:]) > 0
