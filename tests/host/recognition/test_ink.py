"""Stamps, drawn otherwise than those that the network learned from, on ears that it never saw."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from auricle.golden import Config
from auricle.host import AuricleError, compare
from auricle.host.engines import GoldenEngine
from auricle.host.gallery import explanation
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


@pytest.mark.parametrize(("measured", "leaks"), [(0.25, False), (0.1, True)])
def test_a_seal_that_seemed_faint_at_enrolment_matches_no_plainly_sealed_stranger(
    enrolled, monkeypatch, measured, leaks
):
    pictures = [sealed(person, grey=255) for person in (1, 2, 3, 4, 6, 7, 8)]  # no pattern is seen in these
    with monkeypatch.context() as patch:
        patch.setattr(ink, "amount", lambda *_: measured)
        galleries = [enrolled({0: picture}) for picture in pictures]
    assert any(galleries[one].identify(pictures[other]) for one, other in combinations(range(7), 2)) == leaks


def test_an_ear_with_a_trace_of_ink_still_matches(enrolled, monkeypatch):
    monkeypatch.setattr(ink, "amount", lambda *_: 0.15)
    assert enrolled({0: ear(0)}).identify(ear(0, 1)).match == "0"


def test_a_seal_on_a_probe_alone_matches_no_stranger(eight):
    assert not any(eight.identify(sealed(person)) for person in range(100, 108))


@pytest.mark.parametrize("side", [64, 96, 128])
def test_the_creases_of_a_small_ear_are_not_ink(side):
    """Sharpening, as a camera's does, makes them as thin as strokes."""
    for person in range(8):
        small = cv2.resize(ear(person, size=LARGE), (side * 3 // 4, side), interpolation=cv2.INTER_AREA)
        sharp = cv2.addWeighted(small, 2, cv2.GaussianBlur(small, (0, 0), 1), -1, 0)
        assert ink.amount(sharp, side * np.array([[0.75, 0, 0.375], [0, 0.75, 0.5]])) <= ink.TRACE


def test_a_letter_is_judged_with_its_word():
    picture = cv2.putText(ear(0, size=LARGE), "COPY", (54, 212), cv2.FONT_HERSHEY_SIMPLEX, 2.3, 20, 7, cv2.LINE_AA)
    letter = np.array([[60.0, 0, 120], [0, 60, 190]])
    assert ink.amount(picture, letter) > max(ink.TRACE, ink.share(picture, letter))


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


def test_an_explanation_shows_the_pose_that_was_kept(enrolled, monkeypatch):
    recogniser = Recogniser(Method("fused", Config(), {}), shipped("fused"), GoldenEngine())
    probes = (recogniser.probe(whole(sealed(person))) for person in range(12))
    probe = next(each for each in probes if len(each.ears) == 3 and not each.flaw)
    _, dropped, kept = probe.ears
    monkeypatch.setattr(ink, "amount", lambda _, pose: float(np.array_equal(pose, dropped.matrix)))
    gallery, drawn, aligned = enrolled({0: probe.photo.picture}), [], explanation._aligned
    monkeypatch.setattr(explanation, "_aligned", lambda *args: drawn.append(args[1].pose.tolist()) or aligned(*args))
    monkeypatch.setattr(
        Recogniser, "similarities", lambda _, poses, stack: np.tile(np.arange(len(stack.bits), dtype=float), (2, 1))
    )
    gallery.explain(ear(1))
    assert kept.pose.tolist() in drawn
    assert dropped.pose.tolist() not in drawn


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
