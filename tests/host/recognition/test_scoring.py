"""Each part of the scoring, with and without it."""

import dataclasses

import cv2
import numpy as np
import pytest

from auricle import golden
from auricle.golden import Output, reader, views
from auricle.golden.contract.detections import SHAPES, Detection, Detections
from auricle.host import AuricleError
from auricle.host.gallery import index
from auricle.host.recognition import backdrop, ink, scoring
from auricle.host.synthetic import ear
from auricle.host.synthetic.clutter import scenery

LARGE = (288, 384)
STRANGERS = range(100, 116)


@pytest.fixture
def without(monkeypatch):
    """Change the calibration of galleries that are searched from now on."""

    def without(**changes):
        limits = scoring.calibration("fused")._replace(**changes)
        monkeypatch.setattr("auricle.host.recognition.recogniser.Recogniser.limits", property(lambda _: limits))

    return without


@pytest.fixture
def unscreened(monkeypatch):
    """Let ink be enrolled, as faint ink is."""
    monkeypatch.setattr(ink, "amount", lambda *_: 0)


def matched(gallery, pictures, **options):
    return sum(bool(gallery.identify(picture, **options)) for picture in pictures)


def scores(gallery, name, pictures):
    return np.array([gallery.verify(name, picture).score for picture in pictures])


def kin(person, picture=0, share=0.5):
    """Blend somebody's ear with one that a whole family has, in one pose."""
    own, family = (ear(each, size=LARGE, posed=False) for each in (person, 999))
    blend = cv2.addWeighted(own, 1 - share, family, share, 0)
    return np.roll(blend, np.random.default_rng([person, picture]).integers((-30, -18), (30, 18)), (0, 1))


def test_shaken_strangers_gain_nothing_from_the_shake(enrolled, without):
    def shaken(person, picture=0):
        return cv2.blur(ear(person, picture, size=LARGE), (29, 1))

    gallery, strangers = enrolled({0: shaken(0), 1: shaken(1)}), list(map(shaken, STRANGERS))
    assert gallery.identify(shaken(0, 1)).match == "0"
    assert matched(gallery, strangers) == 0
    without(per_blur=0)
    assert matched(gallery, strangers) > 0


def test_a_stamp_that_strangers_share_is_no_evidence(enrolled, monkeypatch, unscreened):
    def stamped(person):
        return cv2.putText(ear(person, size=LARGE), "COPY", (70, 230), cv2.FONT_HERSHEY_SIMPLEX, 1.6, 250, 3)

    gallery, strangers = enrolled({0: stamped(0)}), list(map(stamped, STRANGERS))
    assert matched(gallery, strangers) == 0
    discounted = scores(gallery, "0", strangers)
    monkeypatch.setattr(backdrop, "discounted", lambda agreed, *_: np.array([agreed, agreed]))
    assert scores(gallery, "0", strangers).mean() > discounted.mean() + 2


def test_an_ear_that_has_not_moved_is_no_backdrop(enrolled):
    def shot(grain):
        noise = np.random.default_rng(grain).normal(0, 2, LARGE[::-1])
        return (ear(0, size=LARGE, posed=False) + noise).astype(np.uint8)

    assert enrolled({0: shot(0)}).identify(shot(1))


@pytest.fixture
def faint(enrolled, pasted, unscreened):
    """A gallery of one scene in which something faintly like an ear is found, but not the tiny ear that it holds."""
    for seed in range(40):
        scene = scenery(384, np.random.default_rng(seed))
        ears = golden.read(pasted(scene, ear(0), 40, (40, 340))).ears
        if ears and -256 < ears[0].evidence < 256 and ears[0].height > 190:
            pictures = [pasted(scene, ear(person), 40, (40, 340)) for person in (0, *STRANGERS[:6])]
            return enrolled({0: pictures[0]}), pictures[1:]
    pytest.fail("no scene is faintly like an ear")


def test_a_shared_scene_without_a_clear_ear_matches_nobody_at_any_rate(faint, monkeypatch):
    gallery, strangers = faint
    assert matched(gallery, strangers, false_match_rate=0.2) == 0
    monkeypatch.setattr("auricle.host.recognition.templates.CONVINCING", -9999)
    assert matched(gallery, strangers) == len(strangers)


def test_two_faint_ears_must_be_more_alike_but_rank_as_they_are(faint, monkeypatch):
    gallery, strangers = faint
    doubted = scores(gallery, "0", strangers)
    monkeypatch.setattr(scoring, "CONVINCING", -9999)
    assert (scores(gallery, "0", strangers) > doubted + 0.2).all()


def test_very_typical_strangers_are_scored_like_others(enrolled, monkeypatch):
    gallery = enrolled({person: ear(person, posed=False, size=LARGE) for person in (0, 1)})
    strangers = [ear(person, posed=False, size=LARGE) for person in range(100, 140)]
    assert matched(gallery, strangers) == 0
    monkeypatch.setattr(scoring, "_PER_EVIDENCE", 0)
    assert matched(gallery, strangers) > 0


def test_a_less_likely_pose_has_to_match_better(eight, monkeypatch):
    [own], [other] = (golden.read(ear(person, 2)).ears[:1] for person in (3, 100))
    first = Detections(144, 192, (dataclasses.replace(own, evidence=1024),))
    second = Detections(144, 192, (dataclasses.replace(other, evidence=1280), *first.ears))
    assert eight.verify("3", first).score - eight.verify("3", second).score > 0.25
    monkeypatch.setattr(scoring, "_PER_SHORTFALL", 0)
    assert eight.verify("3", first).score - eight.verify("3", second).score < 0.1


def test_the_runners_up_keep_out_a_stranger_who_is_like_many(enrolled, without):
    gallery, strangers = enrolled({person: kin(person) for person in range(8)}), list(map(kin, STRANGERS))
    assert [gallery.identify(kin(person, 1)).match for person in range(4)] == list("0123")
    assert matched(gallery, strangers) <= 3  # each is half the same ear
    without(crowd=-99)
    assert matched(gallery, strangers) > 6


def test_the_floor_keeps_out_a_stranger_who_is_like_one_that_has_no_peers(enrolled, without):
    def from_elsewhere(person):
        return cv2.resize(ear(person, size=(54, 72)), LARGE, interpolation=cv2.INTER_CUBIC)

    gallery = enrolled({person: ear(person, size=LARGE) for person in range(16)} | {"late": from_elsewhere(20)})
    strangers = list(map(from_elsewhere, range(100, 130)))
    assert matched(gallery, strangers) == 0
    without(floor=-99)
    assert matched(gallery, strangers) > 0


def test_a_cohort_like_the_template_lets_its_person_return_under_another_camera(enrolled, without):
    def grainy(person):
        noise = np.random.default_rng(person).normal(0, 14, LARGE[::-1])
        return np.clip(ear(person, 1, size=LARGE) + noise, 0, 255).astype(np.uint8)

    gallery = enrolled({person: kin(person, share=0.3) for person in range(32)})
    assert matched(gallery, map(grainy, STRANGERS)) == 0
    accepted = sum(gallery.identify(grainy(person)).match == str(person) for person in range(32))
    without(relief=-99)
    assert matched(gallery, map(grainy, range(32))) < accepted - 3


def test_an_ear_that_is_like_everybodys_does_not_lead_every_search(enrolled, monkeypatch):
    people = {person: kin(person, share=0.35) for person in range(31)} | {"hub": kin(0, share=1)}
    gallery, strangers = enrolled(people), [kin(person, share=0.35) for person in range(100, 130)]

    def leads():
        return sum(gallery.identify(picture).candidates[0].id == "hub" for picture in strangers)

    lowered = leads()
    monkeypatch.setattr(scoring, "_HUBNESS", 0)
    assert leads() > lowered


def test_several_pictures_that_agree_outrank_one_that_is_a_little_nearer(enrolled, monkeypatch):
    lucky = [kin(0, 1, share=0.2), ear(30, size=LARGE), ear(31, size=LARGE)]
    gallery = enrolled({"steady": [kin(0, picture, share=0.35) for picture in (2, 3, 4)], "lucky": lucky})
    assert gallery.identify(kin(0, 9, share=0)).candidates[0].id == "steady"
    monkeypatch.setattr(scoring, "_PICTURES", (1,))
    assert gallery.identify(kin(0, 9, share=0)).candidates[0].id == "lucky"


def test_one_picture_must_clear_the_runners_up_by_more_than_two_must(enrolled, without):
    gallery = enrolled({person: [kin(person, picture) for picture in range(1 + person % 2)] for person in range(8)})

    def both():
        return np.array([gallery.verify(str(person), kin(person, 5)).score for person in (0, 1)])

    before = both()
    without(per_share=0)
    one, two = both() - before
    assert one > 1.5 * two > 0


def test_somebody_under_two_names_is_still_matched(enrolled):
    for others in (0, 6):
        gallery = enrolled({"a": ear(0, 0), "b": ear(0, 1)} | {person: ear(person) for person in range(1, 1 + others)})
        assert gallery.identify(ear(0, 2)).match in ("a", "b")


def test_variants_make_up_for_a_pose_that_is_off(enrolled, monkeypatch):
    def too_narrow(person):
        pose, evidence, bands = reader.find(ear(person, 1))[0]
        pose = (pose * [1.25, 1, 1, 1.25, 1, 1]).astype(np.int32)
        views.align(reader.own_room(), 144, 192, np.r_[pose, 0, 0].astype(np.int32), bands)
        cells = np.empty(SHAPES[Output.ORIENTATION], np.uint8)
        views.orientations(reader.own_room(), golden.extract(reader.frames(bands, Output.ORIENTATION)).equalized, cells)
        return Detections(144, 192, (Detection(pose, evidence, {Output.ORIENTATION: cells}),))

    gallery = enrolled({person: ear(person) for person in range(2)})
    monkeypatch.setattr(index, "CLEAR", 99)
    probes = list(map(too_narrow, range(2)))
    varied = np.array([gallery.identify(probe).candidates[0].score for probe in probes])
    monkeypatch.setattr(index, "leading", lambda *_: np.empty(0, int))
    assert (varied > [gallery.identify(probe).candidates[0].score + 1 for probe in probes]).all()


def test_a_cut_off_probe_gets_no_relief_for_what_it_lacks(enrolled, monkeypatch):
    gallery = enrolled({person: kin(person, share=0.3) for person in range(32)})
    strip = ear(0, 1, size=LARGE)[40:344, 60:152]
    monkeypatch.setattr(index, "CLEAR", 99)
    cautious = gallery.verify("0", strip).score
    monkeypatch.setattr(scoring, "_WHOLE", 0)
    assert gallery.verify("0", strip).score > cautious + 0.5


def test_a_stricter_rate_raises_the_threshold_and_changes_no_score(eight):
    lax, strict = (eight.identify(ear(2, 2), false_match_rate=rate) for rate in (0.02, 1e-4))
    assert lax.threshold < eight.threshold() < strict.threshold
    assert lax.candidates == strict.candidates
    with pytest.raises(AuricleError, match="between 0 and 1"):
        eight.identify(ear(2, 2), false_match_rate=1)
