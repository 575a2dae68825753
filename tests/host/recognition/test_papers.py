"""Both papers' methods and the baselines, through a gallery."""

import numpy as np
import pytest

from auricle.golden import Output
from auricle.host import AuricleError, Gallery, recognition
from auricle.host.engines import GoldenEngine
from auricle.host.recognition.impostors import Tail, fit_tail, tail_threshold
from auricle.host.synthetic import ear

PEOPLE = range(8)
STRANGERS = range(100, 115)
both = pytest.mark.parametrize("method", ["cermb", "haar"])


def enrolled(method, people, pictures=2, draw=ear, **options):
    gallery = Gallery(method=method, **options)
    gallery.enroll_many({str(person): [draw(person, picture) for picture in range(pictures)] for person in people})
    return gallery


def best(gallery, picture):
    return gallery.identify(picture).candidates[0].id


@pytest.fixture(scope="module", params=["cermb", "haar"])
def gallery(request):
    return enrolled(request.param, PEOPLE)


def test_people_are_matched_and_strangers_are_not(gallery):
    results = [gallery.identify(ear(person, 2)) for person in PEOPLE]
    assert [result.candidates[0].id for result in results] == list(map(str, PEOPLE))
    assert any(result.match for result in results)
    assert all(gallery.identify(ear(person, 1, size=(288, 384))).match == str(person) for person in PEOPLE)
    assert not any(gallery.identify(ear(person)).match for person in STRANGERS)


def test_a_score_does_not_depend_on_the_other_templates(gallery):
    method, model = gallery.method, gallery.model
    templates = [method.template(model, ear(person)) for person in range(3)] * 30
    probe = method.probe(model, ear(1, 3))
    together = method.score(model, probe, templates)
    assert together.tolist() == [method.score(model, probe, [template])[0] for template in templates[:3]] * 30


def test_the_embedding_puts_the_owner_near_the_top(gallery):
    method, model = gallery.method, gallery.model
    embeddings = np.stack([method.template(model, ear(person))["embedding"] for person in PEOPLE])
    for person in PEOPLE:
        likeness = (method.probe(model, ear(person, 2)).embeddings @ embeddings.T).max(axis=0)
        assert person in np.argsort(-likeness)[:2]


def test_a_blank_picture_scores_far_below_the_threshold(gallery):
    result = gallery.identify(np.full((192, 144), 90, np.uint8))
    assert result.candidates[0].score < result.threshold / 2


@both
def test_one_picture_of_one_person_is_enough(method):
    gallery = enrolled(method, [0], pictures=1)
    assert gallery.verify("0", ear(0, 1, size=(288, 384)))
    assert not any(gallery.verify("0", ear(person)) for person in STRANGERS)


@both
def test_strangers_from_a_camera_that_the_model_never_saw_are_not_matched(method):
    def sideways(person, picture=0):
        return np.rot90(ear(person, picture))

    gallery = enrolled(method, PEOPLE)
    model = gallery.model
    gallery.enroll_many({str(person): [sideways(person), sideways(person, 1)] for person in (20, 21, 22)})
    assert np.array_equal(gallery.model["mean"], model["mean"])
    assert [best(gallery, sideways(person, 2)) for person in (20, 21, 22)] == ["20", "21", "22"]
    results = [gallery.identify(sideways(person)) for person in STRANGERS]
    assert all(result.candidates[0].score < result.threshold for result in results)


def behind_a_wall(picture):
    """Show the middle half of a 144×192 picture through a hole in one textured wall."""
    scene = np.random.default_rng(0).integers(0, 256, (24, 18), np.uint8).repeat(8, 0).repeat(8, 1)
    scene[24:168, 22:122] = picture[24:168, 22:122]
    return scene


@both
def test_a_shared_background_matches_no_stranger(method):
    gallery = enrolled(method, range(5), draw=lambda person, picture: behind_a_wall(ear(person, picture)))
    assert not any(gallery.identify(behind_a_wall(ear(person))).match for person in STRANGERS)


@both
def test_an_identical_border_does_not_make_up_for_the_centre(method):
    picture = behind_a_wall(ear(0))
    other = picture.copy()
    other[48:144, 36:108] = picture[48:144, 36:108][::-1, ::-1]
    gallery = Gallery(method=method)
    gallery.enroll("0", picture)
    assert gallery.verify("0", picture)
    assert gallery.verify("0", other).score < gallery.threshold() - 0.15


@both
def test_pictures_may_have_any_size_and_aspect(method):
    sizes = [(144, 192), (300, 400), (100, 150), (120, 128), (384, 384)]
    gallery = enrolled(method, range(5), draw=lambda person, picture: ear(person, picture, size=sizes[person]))
    assert [best(gallery, ear(person, 2, size=sizes[person])) for person in range(5)] == list("01234")


def test_the_locator_finds_ears_that_the_search_alone_cannot_reach():
    def in_the_dark(person, picture):
        left = (10, 10, 170)[picture]
        return np.pad(ear(person, picture), ((20, 20), (left, 180 - left)), constant_values=3)

    located, plain = (enrolled("haar", range(6), draw=in_the_dark, locate=locate) for locate in (True, False))
    assert [best(located, in_the_dark(person, 2)) for person in range(6)] == list("012345")
    assert not any(plain.identify(in_the_dark(person, 2)).match for person in range(6))


@pytest.mark.parametrize(("method", "output"), [("cermb", Output.CHAINCODE), ("haar", Output.EQUALIZED)])
def test_a_method_sees_only_what_the_engine_streams(method, output):
    def one_scene(frames, outputs):
        assert outputs == output
        return GoldenEngine()(np.stack([ear(9, size=frames.shape[:0:-1])] * len(frames)), outputs)

    blind = recognition.create(method, one_scene)
    model = blind.fit([[ear(0)]])
    assert np.array_equal(blind.template(model, ear(1))["blocks"], blind.template(model, ear(2))["blocks"])


@pytest.mark.parametrize("settings", [{"levels": 1}, {"levels": 4, "blocks": 16}, {"blocks": 3}, {"overlap": 1}])
def test_haar_works_at_the_ends_of_its_settings(settings):
    gallery, default = (enrolled("haar", range(3), pictures=1, settings=chosen) for chosen in (settings, {}))
    probes = [ear(person, size=(288, 384)) for person in range(3)]
    assert [best(gallery, probe) for probe in probes] == list("012")
    assert gallery.scores(probes[0]) != default.scores(probes[0])


def test_the_printed_kernel_ranks_everybody_alike_for_every_probe():
    gallery = enrolled("cermb-paper", range(4))
    assert (gallery.recipe.config.outside, gallery.recipe.config.bridge) == ("zero", "printed")
    results = [gallery.identify(ear(person, 0)).candidates for person in range(4)]
    assert len({tuple(candidate.id for candidate in result) for result in results}) == 1
    assert len({candidate.score for result in results for candidate in result}) == 16


@pytest.mark.parametrize("method", ["haar-paper", "pca"])
def test_the_baselines_recognise_aligned_pictures(method):
    gallery = enrolled(method, range(5), pictures=1)
    assert [best(gallery, ear(person, size=(288, 384))) for person in range(5)] == list("01234")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("sift", {}, "no method 'sift'"),
        ("cermb", {"levels": 2}, "no setting 'levels'"),
        ("haar", {"levels": 9}, "from 1 to 4"),
        ("haar", {"blocks": 4.5}, "whole number"),
        ("haar", {"overlap": "wide"}, "overlap must be a number"),
        ("fused", {"locate": True}, "by itself"),
    ],
)
def test_a_bad_choice_is_named(name, options, cause):
    with pytest.raises(AuricleError, match=cause):
        recognition.create(name, GoldenEngine(), **options)


def test_the_threshold_moves_from_the_worst_case_to_the_scores_seen():
    scores, worst = np.random.default_rng(0).normal(0.1, 0.05, 100_000), Tail(0.5, 0.1)
    thresholds = [tail_threshold(fit_tail(scores, people, worst), 0.01) for people in (1, 5, 64, 100_000)]
    assert thresholds == sorted(thresholds, reverse=True)
    assert thresholds[0] == pytest.approx(0.733, abs=1e-3)
    assert 0 < np.mean(scores > thresholds[-1]) < 0.011
