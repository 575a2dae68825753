import cv2
import numpy as np
import pytest

from auricle.host.recognition.screening import flaw
from auricle.host.synthetic import ear

Y, X = np.indices((192, 144))
NOISE = np.random.default_rng(0).standard_normal(X.shape)


def grey(values):
    return np.clip(values, 0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (X * 0 + 128, "featureless"),
        (128 + 2 * NOISE, "featureless"),
        (X + NOISE, "featureless"),
        (128 + 60 * NOISE, "noise"),
        (128 + 90 * np.sin((X + Y / 3) / 4), "stripes"),
        ((X // 20 + Y // 20) % 2 * 200, "drawn"),
        (128 + 90 * np.sin(np.hypot(X - 71.5, Y - 95.5) / 5), "drawn"),
    ],
)
def test_names_the_flaw(picture, cause):
    assert cause in flaw(grey(picture))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda picture: picture,
        lambda picture: picture * 0.15,
        lambda picture: picture + 20 * NOISE,
        lambda picture: cv2.GaussianBlur(picture, (0, 0), 3),
        lambda picture: cv2.resize(picture, (26, 36), interpolation=cv2.INTER_AREA),
        lambda picture: np.pad(picture, 150),
        lambda picture: np.hstack([128 + 60 * NOISE, picture]),
        lambda picture: np.hstack([128 + 120 * np.sin(X / 4), picture]),
    ],
)
def test_passes_poor_pictures_of_ears(spoil):
    assert [flaw(grey(spoil(ear(person)))) for person in range(5)] == [None] * 5
