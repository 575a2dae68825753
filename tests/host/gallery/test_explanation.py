import numpy as np
import pytest
from matplotlib.text import Text

from auricle.host import Gallery
from auricle.host.recognition.layout import CENTRES, FULL
from auricle.host.synthetic import EAR_HEIGHT, ear

NAME = r"$\oops$ 김"


@pytest.fixture(scope="module")
def gallery():
    gallery = Gallery()
    gallery.enroll_many({NAME: [ear(9), ear(1, posed=False)], "b": ear(2), "c": ear(3)})
    return gallery


def words(explanation):
    return " ".join(text.get_text() for text in explanation.figure().findobj(Text)).replace("\n", " ")


def test_the_ear_is_placed_in_the_photos_pixels_and_aligned_like_the_enrolled_one(gallery):
    photo = np.full((900, 1400), 90, np.uint8)
    photo[200:632, 700:1276] = np.rot90(ear(1, size=(432, 576), posed=False)[:, ::-1])
    explanation = gallery.explain(photo, crop=(600, 100, 800, 700), top=2)
    assert explanation.result == gallery.identify(photo, crop=(600, 100, 800, 700), top=2)
    np.testing.assert_allclose(explanation.pose[:, 1:], [[576 * EAR_HEIGHT, 988], [0, 416]], atol=60)
    best, other = explanation.likenesses
    assert (best.candidate.id, best.number) == (NAME, 2)
    alike = np.corrcoef([each.aligned[40:-40, 40:-40].ravel() for each in (explanation, best, other)])[0]
    assert alike[1] > 0.9 > alike[2]


def test_agreement_is_low_where_the_ears_differ(gallery):
    probe = ear(2, 1)
    probe[112:] = np.clip(probe[112:] + np.random.default_rng(0).normal(0, 25, (80, 144)), 0, 255)
    agreement, y = gallery.explain(probe).likenesses[0].agreement, CENTRES[1, FULL.places]
    assert np.nanmean(agreement[y < -800]) > np.nanmean(agreement[y > 1200]) + 0.25


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_a_name_is_drawn_as_text(ending, gallery, tmp_path):
    explanation = gallery.explain(ear(1, 1))
    explanation.save(tmp_path / f"why.{ending}")
    assert ending.encode() in (tmp_path / f"why.{ending}").read_bytes()[:200].lower()
    assert r"1. $\oops$" in words(explanation)
    assert f"threshold {explanation.result.threshold:.3f}" in words(explanation)


def test_a_refusal_is_drawn_with_its_reason(gallery):
    assert "it is featureless" in words(gallery.explain(np.zeros((99, 99), np.uint8)))
    assert "too small" in words(gallery.explain(np.zeros((1, 1), np.uint8)))
    two = gallery.explain(np.hstack([ear(1), ear(2)]))
    assert "it shows 2 ears" in words(two)
    assert sorted(box.get_x() > 100 for box in two.figure().axes[0].patches) == [False, True]
