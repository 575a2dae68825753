import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from auricle.golden import Config
from auricle.host import AuricleError, Gallery, PictureError, batch, recognition
from auricle.host.engines import GoldenEngine
from auricle.host.gallery import index
from auricle.host.recognition.method import Probe
from auricle.host.synthetic import ear

BLANK = np.full((96, 72), 128, np.uint8)


def crowd(people, pictures=2):
    return {f"{person:03}": [ear(person, picture) for picture in range(pictures)] for person in people}


class Thumbnails:
    """A method that costs nothing and counts its work."""

    shortlist = 3

    def __init__(self):
        self.samples, self.described, self.scored = [], 0, 0

    def fit(self, people):
        self.samples.append([len(pictures) for pictures in people])
        return {"mean": np.mean([picture[::8, ::8] for pictures in people for picture in pictures], axis=0)}

    def embed(self, model, picture):
        vector = (picture[::8, ::8] - 0.9 * model["mean"]).astype(np.float32).ravel()
        return vector / np.linalg.norm(vector)

    def template(self, model, picture):
        self.described += 1
        return {"embedding": self.embed(model, picture)}

    def probe(self, model, picture):
        return Probe(self.embed(model, picture)[None], {})

    def score(self, model, probe, templates):
        self.scored += len(templates)
        return np.array([template["embedding"] @ probe.embeddings[0] for template in templates])

    def threshold(self, model, pair_rate):
        return 1 - pair_rate


@pytest.fixture
def counted(monkeypatch):
    method = Thumbnails()
    monkeypatch.setattr(recognition, "create", lambda *_, **__: method)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return method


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
        with pytest.raises(PictureError, match="cannot be an ear"):
            gallery.enroll("b", picture)
        found = gallery.identify(picture, false_match_rate=0.999)
        checked = gallery.verify("a", picture, false_match_rate=0.999)
        assert (found.match, bool(found), bool(checked)) == (None, False, False)
        assert found.flaw
        assert np.isfinite(checked.score)


def test_the_model_learns_from_a_bounded_sample_and_each_newcomer_costs_one_template(counted):
    gallery = Gallery()
    gallery.enroll("000", [ear(0, picture) for picture in range(6)])
    for person in range(1, 70):
        gallery.enroll(f"{person:03}", ear(person))
    assert [len(sample) for sample in counted.samples] == [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64]
    assert counted.samples[-1] == [4] + [1] * 63

    counted.samples, counted.described = [], 0
    gallery.enroll("newcomer", ear(99))
    gallery.enroll("000", ear(0, 6))
    gallery.remove("065")
    gallery.identify(ear(5, 1))
    assert (counted.samples, counted.described) == ([], 2)

    gallery.remove("001")
    assert (len(counted.samples), counted.described) == (1, 2 + sum(gallery.people().values()))


def test_a_search_scores_only_the_shortlist_and_top_widens_it(counted, monkeypatch):
    monkeypatch.setattr(index, "CACHED_BYTES", 5000)
    monkeypatch.setattr(index, "SCORED_AT_ONCE", 5)
    gallery = Gallery()
    gallery.enroll_many(crowd(range(12)))
    gallery.enroll("004", ear(4, 5))
    everybody = sorted(gallery.scores(ear(4, 5)).items(), key=lambda item: -item[1])
    for top, templates in (1, 7), (8, 17), (99, 25):
        counted.scored = 0
        result = gallery.identify(ear(4, 5), top=top)
        assert (result.match, result.candidates, counted.scored) == ("004", everybody[:top], templates)


def test_the_threshold_counts_the_templates_searched(counted):
    gallery = Gallery()
    gallery.enroll_many(crowd(range(5)))
    assert gallery.identify(ear(1), false_match_rate=0.1).threshold == pytest.approx(1 - 0.1 / 10)
    assert gallery.verify("001", ear(1), false_match_rate=0.1).threshold == pytest.approx(1 - 0.1 / 2)
    assert gallery.threshold("001") < gallery.threshold()
    assert gallery.verify("001", ear(1))
    assert not gallery.verify("002", ear(1))
    assert gallery.identify(ear(77)).match is None


def test_a_picture_is_enrolled_once_and_under_one_name(counted, tmp_path):
    gallery = Gallery(tmp_path / "g")
    assert gallery.enroll("a", [ear(1), ear(1)]) == 1
    before = (tmp_path / "g").read_bytes()
    assert gallery.enroll("a", ear(1)) == 0
    with pytest.raises(PictureError, match="already a's"):
        gallery.enroll("b", [ear(2), ear(1)])
    assert (tmp_path / "g").read_bytes() == before


@pytest.mark.parametrize("name", [None, "g"])
def test_enrolment_is_all_or_nothing(counted, name, tmp_path):
    gallery = Gallery(name and tmp_path / name)
    people = {"a": ear(1), "b": [ear(2), tmp_path / "missing.png"], "c": BLANK}
    with pytest.raises(PictureError, match=r"missing\.png: No such file"):
        gallery.enroll_many(people)
    assert (gallery.people(), list(tmp_path.iterdir())) == ({}, [])
    skipped = []
    assert gallery.enroll_many(people, on_bad=skipped.append) == {"a": 1, "b": 1}
    assert len(skipped) == 2


def test_pictures_come_singly_stacked_in_folders_or_from_generators(counted, photos):
    gallery = Gallery()
    assert gallery.enroll("colour", np.dstack([ear(10)] * 3)) == 1
    assert gallery.enroll("stack", np.stack([ear(11, 0), ear(11, 1), ear(11, 2)])) == 3
    assert gallery.enroll("folder", str(photos / "probes")) == 6
    assert gallery.enroll_many(("lazy", ear(12, picture)) for picture in range(2)) == {"lazy": 2}
    assert (len(gallery), "stack" in gallery, "nobody" in gallery) == (4, True, False)
    with pytest.raises(AuricleError, match="no usable picture"):
        gallery.enroll("nobody", [])


def test_a_folder_is_labelled_by_the_commands_rules(counted, photos):
    gallery = Gallery()
    assert gallery.enroll_many(photos / "enrolled") == {f"00{person}": 2 for person in range(1, 7)}
    assert [name in gallery for name in ("001", "", 1)] == [True, False, False]


@pytest.mark.parametrize("pillow", [False, True])
def test_a_camera_loop_may_reuse_its_buffer(pillow, counted, monkeypatch):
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


def test_a_long_lived_gallery_sees_other_writers_and_a_restored_copy(counted, tmp_path):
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


def test_a_person_removed_during_a_search_is_not_found(counted, tmp_path, monkeypatch):
    gallery = Gallery(tmp_path / "g")
    gallery.enroll_many(crowd([1, 2]))

    def interrupted(model, picture):
        monkeypatch.delattr(counted, "probe")
        Gallery(tmp_path / "g").remove("001")
        return counted.probe(model, picture)

    counted.probe = interrupted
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


def test_the_first_enrolment_fixes_the_recipe(counted, tmp_path):
    path = tmp_path / "g"
    Gallery(path, method="haar", settings={"levels": 2}, engine=GoldenEngine(Config(bands=3))).enroll("a", ear(1))
    recipe = Gallery(path, locate=False, settings={"bands": 3, "blocks": 9}).recipe
    assert (recipe.method, recipe.config, recipe.settings) == ("haar", Config(bands=3), {"levels": 2})
    for choice, cause in [
        ({"method": "cermb"}, "made with method=haar"),
        ({"locate": True}, "made with locate=False"),
        ({"settings": {"levels": 3}}, "made with levels=2"),
        ({"engine": GoldenEngine()}, "made with bands=3"),
        ({"engine": GoldenEngine(), "settings": {"bands": 3}}, "the engine has bands=4"),
        ({"settings": {"level": 3}}, "no setting 'level'"),
        ({"engine": "fpga"}, "no engine 'fpga'"),
    ]:
        with pytest.raises(AuricleError, match=cause):
            Gallery(path, **choice)
