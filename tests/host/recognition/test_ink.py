"""Stamps, drawn otherwise than those that the network learned from, on ears that it never saw."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from auricle.golden import Config
from auricle.host import AuricleError, compare
from auricle.host.engines import GoldenEngine
from auricle.host.images import whole
from auricle.host.recognition import ink
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import shipped
from auricle.host.recognition.recogniser import Recogniser
from auricle.host.synthetic import ear
from auricle.host.synthetic.stamps import stamp

LARGE = (288, 384)


def sealed(person, grey=20, radius=110, width=4):
    """Each person's seal lies somewhere else, as a hand would put it."""
    x, y = np.random.default_rng(person).integers((124, 172), (164, 212)).tolist()
    picture = ear(person, size=LARGE)
    for ring in (radius, radius * 3 // 4):
        cv2.ellipse(picture, (x, y), (ring * 4 // 5, ring), 0, 0, 360, grey, width, cv2.LINE_AA)
    return cv2.putText(picture, "SEEN", (x - radius // 2, y + 12), cv2.FONT_HERSHEY_SIMPLEX, radius / 80, grey, width)


@pytest.mark.parametrize("method", ["fused", "cermb", "haar"])
@pytest.mark.parametrize("seal", [{}, {"grey": 255}, {"radius": 60}, {"width": 8}], ids=str)
def test_an_ear_under_a_seal_is_not_enrolled(enrolled, method, seal):
    for person in range(4):
        with pytest.raises(AuricleError, match="cannot be enrolled"):
            enrolled({person: sealed(person, **seal)}, method=method)


def test_the_refusal_names_the_stamp(enrolled):
    with pytest.raises(AuricleError, match="a stamp or writing lies across its ear"):
        enrolled({0: sealed(0, radius=60)})


def test_strangers_under_one_seal_would_match(monkeypatch):
    pictures = [sealed(person, grey=255) for person in range(1, 8)]

    def matched():
        return sum(bool(compare(*pair)) for pair in combinations(pictures, 2))

    assert matched() == 0
    monkeypatch.setattr(ink, "amount", lambda *_: 0)
    assert matched() > 0


@pytest.mark.parametrize(("measured", "leaks"), [(0.2, False), (0.1, True)])
def test_a_seal_that_seemed_faint_at_enrolment_matches_no_plainly_sealed_stranger(
    enrolled, monkeypatch, measured, leaks
):
    pictures = [sealed(person, grey=255) for person in (1, 2, 3, 4, 6, 7, 8)]  # no pattern is seen in these
    with monkeypatch.context() as patch:
        patch.setattr(ink, "amount", lambda *_: measured)
        galleries = [enrolled({0: picture}) for picture in pictures]
    assert any(galleries[one].identify(pictures[other]) for one, other in combinations(range(7), 2)) == leaks


def test_an_ear_with_a_trace_of_ink_still_matches(enrolled, monkeypatch):
    monkeypatch.setattr(ink, "amount", lambda *_: 0.2)
    assert enrolled({0: ear(0)}).identify(ear(0, 1)).match == "0"


def test_a_seal_on_a_probe_alone_matches_no_stranger(eight):
    assert not any(eight.identify(sealed(person)) for person in range(100, 108))


def test_a_caption_beside_the_ear_does_no_harm(enrolled):
    def captioned(picture):
        return cv2.putText(ear(0, picture, size=LARGE), "2 JAN 14:05", (8, 376), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 255, 2)

    assert enrolled({0: captioned(0)}).identify(captioned(1)).match == "0"


def test_a_less_likely_pose_under_ink_is_left_out(monkeypatch):
    recogniser = Recogniser(Method("fused", Config(), {}), shipped("fused"), GoldenEngine())
    probe = recogniser.probe(whole(sealed(0)))
    assert len(probe.ears) > 1
    monkeypatch.setattr(ink, "amount", lambda _, pose: float(np.array_equal(pose, probe.ears[1].matrix)))
    kept = recogniser.enrolment(probe.photo)
    assert kept.flaw is None
    assert kept.templates["pose"].tolist() == np.delete(probe.templates["pose"], 1, axis=0).tolist()


@pytest.mark.parametrize("size", [(24, 24), (24, 384), (384, 384)])
@pytest.mark.parametrize("height", [32, 500])
@pytest.mark.parametrize("centre", [(-300, 10), (12, 12), (900, 900)])
def test_a_blank_picture_has_no_ink_wherever_the_pose_is(size, height, centre):
    assert ink.share(np.full(size, 90, np.uint8), np.c_[height * np.eye(2), centre]) < 0.05


def test_the_shipped_network_knows_its_own_kind_of_stamp():
    pose, clean = np.array([[240.0, 0, 144], [0, 240, 192]]), [ear(person, size=LARGE) for person in range(12)]
    stamped = [stamp(each, pose[:, 2], 240, np.random.default_rng(seed)) for seed, each in enumerate(clean)]
    assert max(ink.share(each, pose) for each in clean) < 0.1
    assert np.median([ink.share(each, pose) for each in stamped]) > 0.2
