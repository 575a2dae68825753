import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from auricle import golden
from auricle.golden import Config, Output
from auricle.host import AuricleError, Gallery, PictureError, batch, recognition
from auricle.host.engines import GoldenEngine
from auricle.host.gallery import index, learning
from auricle.host.recognition import fitting, prior
from auricle.host.synthetic import ear

BLANK = np.full((96, 72), 128, np.uint8)


def crowd(people, pictures=2):
    return {f"{person:03}": [ear(person, picture) for picture in range(pictures)] for person in people}


class Counting:
    """An engine that holds a reader, and counts the pictures that it is asked about."""

    config, asked = Config(), 0

    def read(self, picture, outputs):
        self.asked += 1
        return golden.read(picture, self.config, outputs)


class CountingCore:
    """The same for a bare core."""

    config, asked = Config(), 0

    def __call__(self, frames, outputs):
        self.asked += 1
        return golden.extract(frames, outputs=outputs)


def spy(monkeypatch, owner, name):
    """Return a list of the arguments of each call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or original(*arguments))
    return calls


@pytest.mark.parametrize("method", recognition.GALLERY_METHODS)
def test_scores_depend_only_on_the_pictures_held_and_their_order(method, tmp_path):
    at_once, by_steps = Gallery(method=method), Gallery(tmp_path / "g", method=method)
    at_once.enroll_many(crowd([1, 3]))
    by_steps.enroll_many(crowd([1, 2]))
    by_steps.enroll_many(crowd([3]))
    by_steps.remove("002")
    assert Gallery(tmp_path / "g").identify(ear(3, 2)) == by_steps.identify(ear(3, 2)) == at_once.identify(ear(3, 2))


@pytest.mark.parametrize("method", recognition.GALLERY_METHODS)
def test_what_is_no_ear_is_not_enrolled_and_matches_nobody(method):
    gallery = Gallery(method=method)
    gallery.enroll("a", ear(1))
    for picture in BLANK, np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8), BLANK[:1, :1]:
        with pytest.raises(PictureError, match="cannot be enrolled, as"):
            gallery.enroll("b", picture)
        found = gallery.identify(picture, false_match_rate=0.999)
        checked = gallery.verify("a", picture, false_match_rate=0.999)
        assert (found.match, bool(found), bool(checked)) == (None, False, False)
        assert found.flaw
        assert np.isfinite(checked.score)


def test_the_cohort_seldom_changes_and_each_newcomer_costs_one_template(monkeypatch):
    models, engine = spy(monkeypatch, learning.Records, "put_model"), Counting()
    gallery, refits = Gallery(engine=engine), []
    for person in range(70):
        gallery.enroll(f"{person:03}", ear(person))
        refits += [person + 1] * (len(models) - len(refits))
    assert refits == [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64]
    assert len(models[-1][1]["bits"]) == 32

    models.clear()
    engine.asked = 0
    gallery.enroll("newcomer", ear(99))
    gallery.enroll("000", ear(0, 6))
    gallery.remove("065")
    gallery.rename("000", "first")
    assert (models, engine.asked) == ([], 2)

    gallery.remove("002")
    assert (len(models), engine.asked) == (1, 2 + 32)
    at_once = Gallery()
    at_once.enroll("first", [ear(0), ear(0, 6)])
    at_once.enroll_many(crowd([1, *range(3, 65), *range(66, 70)], 1) | {"newcomer": ear(99)})
    assert gallery.scores(ear(68, 1)) == at_once.scores(ear(68, 1))


@pytest.mark.parametrize("kind", [Counting, CountingCore])
def test_an_engine_is_asked_once_for_a_picture(kind):
    engine = kind()
    gallery = Gallery(engine=engine, method="cermb")
    gallery.enroll_many(crowd(range(4)))
    assert engine.asked == 8
    gallery.enroll("001", ear(1, 2))
    gallery.enroll_many({"new": ear(9), "002": ear(2, 2)}, guessed=True)
    assert engine.asked == 8 + 3 + 4  # the cohort grows, and its four earlier pictures are read again
    assert gallery.identify(ear(3, 2)).match == "003"
    assert gallery.verify("003", ear(3, 2))
    assert engine.asked == 15 + 2


def test_a_readers_detections_stand_for_their_picture():
    engine = Counting()
    gallery = Gallery(engine=engine)
    gallery.enroll_many(crowd(range(3), 1))
    found = golden.read(ear(1, 2))
    answers = gallery.identify(found), gallery.verify("001", found), gallery.scores(found)
    assert (answers[0].match, engine.asked) == ("001", 3)
    assert answers == (gallery.identify(ear(1, 2)), gallery.verify("001", ear(1, 2)), gallery.scores(ear(1, 2)))
    assert list(gallery.identify_many([found, ear(1, 2)])) == [answers[0]] * 2
    with pytest.raises(AuricleError, match="cannot be cropped"):
        gallery.identify(found, crop=(0, 0, 99, 99))
    with pytest.raises(AuricleError, match="needs detections with the outputs ORIENTATION"):
        gallery.identify(golden.read(ear(1, 2), outputs=Output.CHAINCODE))
    with pytest.raises(PictureError, match="a gallery keeps the picture"):
        gallery.enroll("new", found)


def test_a_search_scores_only_the_shortlist_and_top_widens_it(monkeypatch):
    for name, value in {
        "CACHED_BYTES": 5000,
        "SCORED_AT_ONCE": 5,
        "SHORTLIST_PICTURES": 7,
        "SHORTLIST_PEOPLE": 3,
        "HEAD_PICTURES": 5,
        "HEAD_PEOPLE": 2,
    }.items():
        monkeypatch.setattr(index, name, value)
    gallery = Gallery()
    gallery.enroll_many(crowd(range(12)))
    gallery.enroll("004", ear(4, 5))
    everybody, scored = gallery.scores(ear(4, 6)), spy(monkeypatch, index.Index, "score")
    for top, pictures in (1, 7), (8, 17), (99, 25):
        result = gallery.identify(ear(4, 6), top=top)
        assert (result.match, len(result.candidates), len(scored.pop()[-1])) == ("004", min(top, 12), pictures)
        assert dict(result.candidates).items() <= everybody.items()
    last = min(everybody, key=everybody.get)
    assert gallery.verify(last, ear(4, 6)).score == everybody[last]


def test_identify_and_verify_share_a_score_and_a_threshold():
    gallery = Gallery()
    gallery.enroll_many(crowd(range(5)))
    found, checked = (
        gallery.identify(ear(1, 2), false_match_rate=0.1),
        gallery.verify("001", ear(1, 2), false_match_rate=0.1),
    )
    assert (found.candidates[0], found.threshold) == (("001", checked.score), checked.threshold)
    assert found.threshold == gallery.threshold(false_match_rate=0.1) < gallery.threshold() == gallery.threshold("001")
    assert gallery.verify("001", ear(1, 2))
    assert not gallery.verify("002", ear(1, 2))
    assert gallery.identify(ear(77)).match is None


def test_a_picture_is_enrolled_once_and_under_one_name(tmp_path):
    gallery = Gallery(tmp_path / "g")
    assert gallery.enroll("a", [ear(1), ear(1)]) == 1
    before = (tmp_path / "g").read_bytes()
    assert gallery.enroll("a", ear(1)) == 0
    with pytest.raises(PictureError, match="already a's"):
        gallery.enroll("b", [ear(2), ear(1)])
    assert (tmp_path / "g").read_bytes() == before


@pytest.mark.parametrize("name", [None, "g"])
def test_enrolment_is_all_or_nothing(name, tmp_path):
    gallery = Gallery(name and tmp_path / name)
    people = {"a": ear(1), "b": [ear(2), tmp_path / "missing.png"], "c": BLANK}
    with pytest.raises(PictureError, match=r"missing\.png: No such file"):
        gallery.enroll_many(people)
    assert (gallery.people(), list(tmp_path.iterdir())) == ({}, [])
    skipped = []
    assert gallery.enroll_many(people, on_bad=skipped.append) == {"a": 1, "b": 1}
    assert len(skipped) == 2


def test_pictures_come_singly_stacked_in_folders_or_from_generators(photos):
    gallery = Gallery()
    assert gallery.enroll("colour", np.dstack([ear(10)] * 3)) == 1
    assert gallery.enroll("stack", np.stack([ear(11, 0), ear(11, 1), ear(11, 2)])) == 3
    assert gallery.enroll("folder", str(photos / "probes")) == 6
    assert gallery.enroll_many(("lazy", ear(12, picture)) for picture in range(2)) == {"lazy": 2}
    assert (len(gallery), "stack" in gallery, "nobody" in gallery) == (4, True, False)
    with pytest.raises(AuricleError, match="no usable picture"):
        gallery.enroll("nobody", [])


def test_a_folder_is_labelled_by_the_commands_rules(photos):
    gallery = Gallery()
    assert gallery.enroll_many(photos / "enrolled") == {f"00{person}": 2 for person in range(1, 7)}
    assert [name in gallery for name in ("001", "", 1)] == [True, False, False]


@pytest.mark.parametrize("pillow", [False, True])
def test_a_camera_loop_may_reuse_its_buffer(pillow, monkeypatch):
    monkeypatch.setattr(batch, "cores", lambda: 2)

    def frames():
        buffer = Image.fromarray(ear(0)).copy() if pillow else ear(0)
        for person in range(5):
            buffer.paste(Image.fromarray(ear(person))) if pillow else np.copyto(buffer, ear(person))
            yield buffer

    gallery, names = Gallery(), list("abcde")
    gallery.enroll_many(zip(names, frames(), strict=True))
    assert [gallery.identify(ear(person)).candidates[0].id for person in range(5)] == names
    assert [result.candidates[0].id for result in gallery.identify_many(frames())] == names


def test_a_long_lived_gallery_sees_other_writers_and_a_restored_copy(tmp_path):
    reader, writer = Gallery(tmp_path / "g"), Gallery(tmp_path / "g")
    with pytest.raises(AuricleError, match="does not exist"):
        reader.identify(ear(1))
    writer.enroll("a", ear(1))
    shutil.copy(tmp_path / "g", tmp_path / "copy")
    assert reader.identify(ear(1)).match == "a"
    writer.remove("a")
    assert reader.identify(ear(1)).candidates == []
    writer.enroll("b", ear(2))
    assert reader.identify(ear(2)).match == "b"
    (tmp_path / "copy").replace(tmp_path / "g")
    assert reader.identify(ear(1)).match == "a"


def test_a_person_removed_during_a_search_is_not_found(
    tmp_path,
):
    engine = Counting()
    gallery = Gallery(tmp_path / "g", engine=engine)
    gallery.enroll_many(crowd([1, 2]))

    def interrupted(*arguments):
        del engine.read
        Gallery(tmp_path / "g").remove("001")
        return engine.read(*arguments)

    engine.read = interrupted
    assert gallery.scores(ear(1)) == Gallery(tmp_path / "g").scores(ear(1))


def test_batches_and_threads_give_the_answers_of_single_calls(tmp_path):
    gallery = Gallery(tmp_path / "g")
    gallery.enroll_many(crowd(range(3)))
    probes = [ear(person, 2) for person in range(6)]
    expected = [gallery.identify(probe) for probe in probes]
    error, *results = Gallery(tmp_path / "g").identify_many([tmp_path / "missing.png", *probes])
    assert isinstance(error, PictureError)
    with ThreadPoolExecutor(3) as pool:
        assert results == list(pool.map(Gallery(tmp_path / "g").identify, probes)) == expected


def test_a_prior_for_other_settings_is_learned_once(tmp_path, monkeypatch):
    learned, learn = [], fitting.learn_prior
    monkeypatch.setattr(fitting, "learn_prior", lambda method: learned.append(method) or learn(method, 16))
    first = Gallery(tmp_path / "g", method="haar", settings={"levels": 2})
    first.enroll_many(crowd([1, 2]))
    expected = first.scores(ear(1, 2))
    assert max(expected, key=expected.get) == "001"
    for name in "001", "002":
        Gallery(tmp_path / "g").remove(name)
    for name, pictures in crowd([1, 2]).items():
        Gallery(tmp_path / "g").enroll(name, pictures)
    assert Gallery(tmp_path / "g").scores(ear(1, 2)) == expected
    assert [method.settings for method in learned] == [{"levels": 2}]


def test_the_first_enrolment_fixes_the_recipe(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "learn_prior", lambda _: prior.shipped("haar"))
    path = tmp_path / "g"
    Gallery(path, method="haar", settings={"overlap": 0.25}, engine=GoldenEngine(Config(bands=3))).enroll("a", ear(1))
    recipe = Gallery(path, locate=False, settings={"bands": 3, "blocks": 9}).recipe
    assert (recipe.method, recipe.config, recipe.settings) == ("haar", Config(bands=3), {"overlap": 0.25})
    for choice, cause in [
        ({"method": "cermb"}, "made with method=haar"),
        ({"locate": True}, "made with locate=False"),
        ({"settings": {"overlap": 0.2}}, "made with overlap=0.25"),
        ({"engine": GoldenEngine()}, "made with bands=3"),
        ({"engine": GoldenEngine(), "settings": {"bands": 3}}, "the engine has bands=4"),
        ({"settings": {"level": 3}}, "no setting 'level'"),
        ({"engine": "fpga"}, "no engine 'fpga'"),
    ]:
        with pytest.raises(AuricleError, match=cause):
            Gallery(path, **choice)
