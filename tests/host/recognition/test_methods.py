"""Every row of the table, through a gallery."""

import numpy as np
import pytest
from PIL import Image

from auricle import golden
from auricle.golden import Config, Output
from auricle.host import AuricleError, Gallery, images
from auricle.host.recognition import GALLERY_METHODS, subject
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import shipped
from auricle.host.synthetic import ear
from auricle.host.synthetic.clutter import clutter

PEOPLE = range(6)


@pytest.fixture(scope="module", params=GALLERY_METHODS)
def gallery(request, enrolled):
    return enrolled({person: [ear(person, 0), ear(person, 1)] for person in PEOPLE}, method=request.param)


def test_people_are_matched_and_strangers_are_not(gallery):
    assert [gallery.identify(ear(person, 2)).match for person in PEOPLE] == list(map(str, PEOPLE))
    assert not any(gallery.identify(ear(stranger)) for stranger in range(100, 120))


def test_an_ear_is_known_in_a_loose_photo_at_any_turn_and_mirrored(gallery, pasted):
    for person in PEOPLE:
        scene = clutter((384, 320), np.random.default_rng(person))
        picture = ear(person, 2, size=(216, 288))[:, :: (-1) ** person]
        assert gallery.identify(pasted(scene, picture, 240, (170 + 9 * person, 160), 67 * person)).match == str(person)


def test_identify_verify_and_scores_agree(gallery):
    probe = ear(3, 2)
    scores = gallery.scores(probe)
    assert (
        {name: gallery.verify(name, probe).score for name in scores}
        == scores
        == dict(gallery.identify(probe, top=6).candidates)
    )


def test_sizes_aspects_and_strips_share_a_gallery(enrolled):
    sizes = [(144, 192), (320, 240), (96, 128), (384, 384)]
    strip = np.s_[20:172, 30:76]
    gallery = enrolled({person: ear(person, size=size) for person, size in enumerate(sizes)} | {4: ear(4)[strip]})
    probes = [ear(person, 1, size=sizes[person - 1]) for person in range(4)]
    probes += [ear(4, 1)[strip], np.rot90(ear(4, 1)[strip]), ear(4, 1)[strip].T]
    assert [gallery.identify(probe).candidates[0].id for probe in probes] == list("0123444")


def test_both_ears_may_share_a_name(enrolled):
    gallery = enrolled({person: [ear(person), np.fliplr(ear(20 + person))] for person in range(3)})
    assert [gallery.identify(ear(person, 1)).match for person in range(3)] == list("012")
    assert [gallery.identify(np.fliplr(ear(20 + person, 1))).match for person in range(3)] == list("012")


def test_plain_margins_change_nothing(eight):
    assert eight.scores(np.pad(ear(3, 2), ((0, 90), (100, 30)))) == eight.scores(ear(3, 2))


def test_a_turned_photos_plain_corners_are_filled_from_its_edges():
    picture = ear(3, 2, size=(288, 384))
    turned = np.asarray(Image.fromarray(picture).rotate(30, expand=True))
    result = subject.filled(images.whole(turned)).picture
    assert result[turned == 0].min() >= picture.min() > 0
    assert np.array_equal(result[150:-150, 150:-150], turned[150:-150, 150:-150])
    assert subject.filled(images.whole(picture)).picture is picture


def test_the_locator_chooses_the_bright_ear_of_two(enrolled):
    def beside_a_dim_one(person, picture):
        return np.hstack([ear(person, picture), np.full((192, 80), 3, np.uint8), ear(50, picture) // 4])

    gallery = enrolled({person: beside_a_dim_one(person, 0) for person in range(3)}, method="haar", locate=True)
    assert [gallery.identify(beside_a_dim_one(person, 1)).match for person in range(3)] == list("012")
    with pytest.raises(AuricleError, match="2 ears"):
        Gallery(method="haar").enroll("0", beside_a_dim_one(0, 0))


@pytest.mark.parametrize(
    ("name", "outputs"), [("fused", Output.ORIENTATION), ("cermb", Output.CHAINCODE), ("haar", Output.EQUALIZED)]
)
def test_a_method_describes_its_own_output_and_nothing_else(name, outputs):
    method, (one, other) = (
        Method(name, Config(), {}),
        (golden.read(ear(each), outputs=Output.ALL).ears[0] for each in (0, 1)),
    )

    def bits(**swapped):
        outputs = one.outputs | {Output[key]: other.outputs[Output[key]] for key in swapped}
        return shipped(name).describe(method, type(one)(one.pose, one.evidence, outputs), 144, 192).bits

    assert method.outputs == outputs
    assert [np.array_equal(bits(), bits(**{each.name: 1})) for each in Output] == [each != outputs for each in Output]


@pytest.mark.parametrize(
    ("method", "settings"),
    [("fused", {"chainlets": 1, "moments": 1}), ("haar", {"levels": 4, "blocks": 5, "overlap": 0.5})],
)
def test_other_settings_learn_a_prior_of_their_own(method, settings, enrolled):
    people = {person: ear(person) for person in range(3)}
    gallery, default = enrolled(people, method=method, settings=settings), enrolled(people, method=method)
    assert [gallery.identify(ear(person, 1)).match for person in range(3)] == list("012")
    assert not any(gallery.identify(ear(stranger)) for stranger in range(100, 110))
    assert gallery.scores(ear(0, 1)) != default.scores(ear(0, 1))


@pytest.mark.parametrize(
    "settings", [{"levels": 1}, {"levels": 4, "blocks": 16, "overlap": 0}, {"blocks": 3, "overlap": 1}]
)
def test_haar_has_cells_at_the_ends_of_its_settings(settings):
    found = golden.read(ear(0), outputs=Output.EQUALIZED).ears[0]
    [cells, _], _ = Method("haar", Config(), settings).cells(found, 144, 192)
    values = 3 * settings.get("levels", 3) + 1
    assert cells.shape[:2] == (68, 52)
    assert cells[..., :values].std(axis=(0, 1)).min() > 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "sift"}, "no method 'sift'"),
        ({"method": "cermb", "settings": {"levels": 2}}, "no setting 'levels'"),
        ({"method": "haar", "settings": {"levels": 9}}, "from 1 to 4"),
        ({"method": "haar", "settings": {"blocks": 4.5}}, "whole number"),
        ({"method": "haar", "settings": {"overlap": "wide"}}, "overlap must be a number"),
    ],
)
def test_a_bad_choice_is_named(options, cause):
    with pytest.raises(AuricleError, match=cause):
        Gallery(**options)
