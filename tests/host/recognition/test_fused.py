import cv2
import numpy as np
import pytest

from auricle.golden import Config, Output, extract
from auricle.host import Gallery
from auricle.host.engines import GoldenEngine
from auricle.host.recognition import GALLERY_METHODS
from auricle.host.recognition.fused import alignment, backdrop, caution, elastic, poses, views
from auricle.host.recognition.fused.blocks import UNIT
from auricle.host.recognition.fused.layouts import REACH, STRIP, WHOLE
from auricle.host.recognition.fused.mean_ear import learn_mean_ear
from auricle.host.synthetic import EAR_HEIGHT, ear
from auricle.host.synthetic.clutter import clutter

pytestmark = pytest.mark.xdist_group("fused")

ENGINE = GoldenEngine(Config())
PEOPLE = range(8)


def in_clutter(picture, seed, mirrored=False):
    """Return a scene, and the pose of the picture's ear in it."""
    random = np.random.default_rng(seed)
    change = random.uniform([-0.3, -0.2, -0.35, -0.5, 0, 0], [0.3, 0.2, 0.35, 0, 0, 0])
    pose = poses.placed(190, 190, 180, 150) @ poses.moved(change) @ (poses.MIRROR if mirrored else np.eye(3))
    height, width = picture.shape
    own = poses.placed(EAR_HEIGHT * height, EAR_HEIGHT * height, width / 2, height / 2)
    scene = clutter((360, 300), random)
    cv2.warpAffine(picture, (pose @ np.linalg.inv(own))[:2], (360, 300), scene, borderMode=cv2.BORDER_TRANSPARENT)
    return scene, pose


def through_a_ring(picture):
    y, x = np.ogrid[-1:1:192j, -1:1:144j]
    return np.where(np.hypot(x, y) < 0.72, picture, clutter((144, 192), np.random.default_rng(3)))


def strip(picture):
    return picture[20:172, 30:76]


def gallery_of(people, **options):
    gallery = Gallery(**options)
    gallery.enroll_many({str(name): pictures for name, pictures in people.items()})
    return gallery


@pytest.fixture(scope="module")
def gallery():
    return gallery_of({person: [ear(person, 0), ear(person, 1)] for person in PEOPLE})


@pytest.mark.parametrize("seed", range(6))
def test_the_synthetic_mean_finds_an_ear_in_clutter(seed):
    scene, pose = in_clutter(ear(100 + seed, posed=False), seed, mirrored=seed % 2)
    found = alignment.align(ENGINE, learn_mean_ear(ENGINE, []), views.Pyramid(scene))[0]
    assert poses.is_mirrored(found) == seed % 2
    outline = np.array([[0, 0, 0.25, -0.25], [0.5, -0.5, 0, 0], [1, 1, 1, 1]])
    assert np.abs(np.linalg.solve(pose, found) @ outline - outline).max() < 0.12


def test_names_loosely_framed_probes_and_no_strangers(gallery):
    assert [gallery.identify(in_clutter(ear(p, 2), p)[0]).match for p in PEOPLE] == [str(p) for p in PEOPLE]
    assert [gallery.identify(ear(stranger, 2)).match for stranger in range(50, 70)] == [None] * 20


def test_a_score_depends_on_neither_the_command_nor_the_other_templates(gallery):
    probe = ear(3, 2)
    assert {name: gallery.verify(name, probe).score for name in gallery.people()} == gallery.scores(probe)


def test_both_ears_under_one_name_and_a_mirror_image_is_another_ear():
    gallery = gallery_of({person: [ear(person), np.fliplr(ear(20 + person))] for person in range(3)})
    for person in range(3):
        assert gallery.identify(ear(person, 1)).match == str(person)
        assert gallery.identify(np.fliplr(ear(20 + person, 1))).match == str(person)
        assert gallery.identify(np.fliplr(ear(person))).match is None


def test_one_picture_each_in_mixed_sizes_and_aspects():
    sizes = [(144, 192), (320, 240), (72, 96), (384, 384)]
    people = {person: ear(person, size=size) for person, size in enumerate(sizes)} | {4: strip(ear(4))}
    gallery = gallery_of(people)
    probes = [ear(person, 1, size=sizes[person - 1]) for person in range(4)] + [strip(ear(4, 1))]
    assert [gallery.identify(probe).match for probe in probes] == ["0", "1", "2", "3", "4"]


def test_plain_margins_change_nothing(gallery):
    assert gallery.scores(np.pad(ear(3, 2), ((0, 90), (100, 30)))) == gallery.scores(ear(3, 2))


def test_strangers_from_a_camera_that_the_model_never_saw_do_not_match(monkeypatch):
    def other_camera(person, picture):
        return cv2.GaussianBlur(ear(person, picture), (0, 0), 2)

    gallery = gallery_of({person: ear(person) for person in range(16)} | {"late": other_camera(40, 0)})
    assert gallery.verify("late", other_camera(40, 1))
    strangers = [other_camera(person, 1) for person in range(50, 60)]
    assert not any(gallery.verify("late", picture) for picture in strangers)
    monkeypatch.setattr(caution, "tempered", lambda layout, scores, *_: scores)
    assert any(gallery.verify("late", picture) for picture in strangers)


def test_a_shared_backdrop_is_no_evidence(monkeypatch):
    gallery = gallery_of({0: through_a_ring(ear(0))})
    assert [gallery.identify(through_a_ring(ear(0, picture))).match for picture in range(3)] == ["0"] * 3
    strangers = [through_a_ring(ear(person, 1)) for person in range(30, 42)]
    discounted = [gallery.scores(picture)["0"] for picture in strangers]
    assert max(discounted) < gallery.threshold()
    monkeypatch.setattr(backdrop, "on_backdrop", lambda probe, scenes, tiles: np.zeros(tiles.shape, bool))
    assert np.mean([gallery.scores(picture)["0"] for picture in strangers]) > np.mean(discounted) + 1


def test_a_strip_on_its_side_is_turned_not_mirrored():
    gallery = gallery_of({0: strip(ear(0))})
    probe = strip(ear(0, 1))
    assert [gallery.identify(lying).match for lying in (np.rot90(probe), np.rot90(probe, 3), probe.T)] == [
        "0",
        "0",
        None,
    ]


@pytest.mark.parametrize("method", GALLERY_METHODS)
def test_an_enrolled_scene_without_an_ear_matches_nothing(method, caplog):
    scene = clutter((144, 192), np.random.default_rng(1))
    gallery = gallery_of({"wall": scene, "0": ear(0)}, method=method)
    assert ["wall" in message for message in caplog.messages if "hardly" in message] == [True]
    for result in (gallery.identify(scene, false_match_rate=0.1), gallery.verify("wall", scene)):
        assert not result
        assert "no ear" in result.flaw
    assert gallery.identify(ear(0)).match == "0"


def test_the_svm_weighs_every_channel():
    people = {person: [ear(person, 0), ear(person, 1)] for person in PEOPLE}
    gallery = gallery_of(people, settings={"chainlets": 1, "moments": 1})
    weights = np.unique(gallery.model["whole.weights"])
    assert len(weights) == 4  # two of the constants are equal
    assert weights.sum() == pytest.approx(1)
    assert gallery.identify(ear(5, 2)).match == "5"


def test_the_rtl_engine_gives_the_same_scores():
    people = {person: ear(person, size=(96, 128)) for person in range(2)}
    probe = ear(1, 1, size=(96, 128))
    assert gallery_of(people, engine="rtl").scores(probe) == gallery_of(people).scores(probe)


@pytest.mark.parametrize("layout", [WHOLE, STRIP], ids=lambda layout: layout.name)
def test_elastic_matching_follows_a_shift_within_reach_only(layout):
    blocks = np.random.default_rng(0).normal(size=(*layout.grid, 64))
    blocks = np.rint(UNIT * blocks / np.linalg.norm(blocks, axis=2, keepdims=True)).astype(np.int8)
    shifts = [(0, 0), (2, -3), (0, REACH + 2)]
    templates = np.array([np.roll(blocks, shift, (0, 1))[layout.kept] for shift in shifts])
    still, near, far = elastic.similarities(layout, blocks, np.ones(64, np.float32), templates)
    assert still == pytest.approx(1, abs=0.005)
    assert 0.98 < near < still
    assert far < 0.3


def test_frames_too_large_for_a_core_go_in_tiles():
    frames = np.random.default_rng(0).integers(0, 256, (2, 272, 328), np.uint8)
    sizes = []

    def engine(tiles, outputs):
        sizes.append(tiles.shape[1:])
        return ENGINE(tiles, outputs)

    cells = views.streamed(engine, frames, Output.ORIENTATION)
    [(height, width)] = sizes
    assert width <= 256
    assert height * width <= 24_576
    assert cells.shape == (2, 34, 41, 8)
    second_row = extract(frames[1:, height : 2 * height, :width]).orientation[0]
    assert np.array_equal(cells[1, height // 8 : height // 4, : width // 8], second_row)
