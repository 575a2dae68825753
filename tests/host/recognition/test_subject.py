"""What is in the picture: no ear, a poor one, or two."""

import re

import cv2
import numpy as np
import pytest

from auricle.golden.contract.detections import Detection, Detections
from auricle.host import Gallery, PictureError
from auricle.host.recognition import GALLERY_METHODS, recogniser, subject
from auricle.host.synthetic import ear
from auricle.host.synthetic.clutter import clutter

WALL = clutter((768, 480), np.random.default_rng(2))
LARGE = (288, 384)


def meshed(picture):
    y, x = np.indices(picture.shape)
    return np.where((x % 30 < 2) | (y % 30 < 2), picture * 0.6, picture).astype(np.uint8)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (ear(0)[:20], "too small: each side"),
        (np.full((96, 72), 128, np.uint8), "featureless"),
        (WALL, "no ear was found"),
        (ear(0, size=(27, 36)), "its ear is too small"),
        (cv2.GaussianBlur(ear(0, size=LARGE), (0, 0), 14), "too blurred"),
    ],
    ids=["sliver", "blank", "wall", "tiny", "blurred"],
)
def test_a_poor_picture_is_refused_with_its_reason_and_matches_nobody(picture, cause, eight):
    with pytest.raises(PictureError, match=cause):
        Gallery().enroll("0", picture)
    for result in (eight.identify(picture, false_match_rate=0.999), eight.verify("0", picture, false_match_rate=0.999)):
        assert not result
        assert re.search(cause, result.flaw)


def test_a_pattern_across_the_ear_is_refused_since_strangers_would_match_it(monkeypatch, enrolled):
    first, *strangers = (meshed(ear(person, size=LARGE)) for person in range(12))
    with pytest.raises(PictureError, match="a pattern"):
        enrolled({0: first})
    monkeypatch.setattr(recogniser, "_MOST_REPETITION", 99)
    assert any(map(enrolled({0: first}).identify, strangers))


@pytest.mark.parametrize("method", GALLERY_METHODS)
def test_two_ears_of_a_size_are_refused_with_a_crop_that_chooses_each(method, enrolled, pasted):
    gallery = enrolled({person: ear(person, size=LARGE) for person in (1, 2)}, method=method)
    photo = pasted(
        pasted(WALL, ear(1, 1, size=LARGE), 400, (200, 240)), np.fliplr(ear(2, 1, size=LARGE)), 370, (570, 250)
    )
    result = gallery.identify(photo)
    crops = [tuple(map(int, crop.split(","))) for crop in re.findall(r"--crop ([\d,]+)", result.flaw)]
    assert not result
    assert [gallery.identify(photo, crop=crop).match for crop in sorted(crops)] == ["1", "2"]
    with pytest.raises(PictureError, match="2 ears"):
        gallery.enroll("1", photo)


@pytest.mark.parametrize("person", range(4))
def test_a_bystander_is_never_taken_for_the_subject(person, enrolled, pasted):
    photo = pasted(
        pasted(WALL, ear(person, size=LARGE), 450, (200, 240)), ear(9, size=LARGE, posed=False), 300, (600, 250)
    )
    gallery = enrolled({"subject": photo})
    assert gallery.identify(ear(person, 1, size=LARGE)).match == "subject"
    assert not gallery.identify(ear(9, 1, size=LARGE))


def found(*ears):
    """Each is upright in a picture of 384 by 288: its height, its centre's x and its evidence."""
    poses = [(np.array([height, 0, x, 0, height, 144], np.int32) * 64, round(256 * odds)) for height, x, odds in ears]
    return Detections(384, 288, tuple(Detection(pose, evidence, {}) for pose, evidence in poses))


@pytest.mark.parametrize(
    ("ears", "taken"),
    [
        ([(120, 300, 7), (200, 100, 3)], [200]),  # the larger, though the smaller is plainer
        ([(200, 100, 3), (190, 110, 2)], [200, 190]),  # two poses of one ear
        ([(120, 300, 7), (200, 100, 0)], None),  # the larger may be the subject, but is too faint to enrol
        ([(200, 100, 5), (170, 300, 0)], None),
        ([(460, 192, 2), (180, 200, 1.8)], [180]),  # a guide, with the ear as its concha
        ([(50, 100, -1)], None),  # as faint as a large ear may be
        ([(250, 190, -1)], [250]),
    ],
)
def test_which_detections_are_the_subject(ears, taken):
    poses, flaw = subject.choose(found(*ears), None)
    assert (None if flaw else [pose.height for pose in poses]) == taken
