"""The papers' methods as printed, and principal components."""

import numpy as np
import pytest
from PIL import Image

from auricle.host import AuricleError
from auricle.host.engines import GoldenEngine
from auricle.host.evaluation.experiment import Experiment
from auricle.host.synthetic import ear


@pytest.fixture
def saved(tmp_path):
    def save(picture):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.png"
        Image.fromarray(picture).save(path)
        return path

    return save


def enrolled(method, people, on_bad=pytest.fail):
    experiment = Experiment(method)
    gallery = experiment.new_gallery(GoldenEngine(experiment.recipe().config))
    gallery.enroll_many({str(person): files for person, files in enumerate(people)}, on_bad=on_bad)
    return lambda files: list(gallery.identify_many(files, top=9, false_match_rate=0.005))


def test_the_printed_kernel_ranks_everybody_alike_for_every_probe(saved):
    config = Experiment("cermb-paper").recipe().config
    assert (config.outside, config.bridge) == ("zero", "printed")
    people = [[saved(ear(person, picture)) for picture in range(2)] for person in range(4)]
    results = [result.candidates for result in enrolled("cermb-paper", people)([files[0] for files in people])]
    assert len({tuple(candidate.id for candidate in result) for result in results}) == 1
    assert len({candidate.score for result in results for candidate in result}) == 16


@pytest.mark.parametrize("method", ["haar-paper", "pca"])
def test_the_baselines_recognise_aligned_pictures(method, saved):
    identify = enrolled(method, [[saved(ear(person))] for person in range(5)])
    results = identify([saved(ear(person, size=(288, 384))) for person in range(5)])
    assert [result.match for result in results] == list("01234")


@pytest.mark.parametrize(("shape", "flaw"), [((96, 96), "it is featureless"), ((4, 4), "it is too small")])
def test_what_cannot_be_an_ear_is_neither_enrolled_nor_matched(saved, shape, flaw):
    blank, refusals = saved(np.full(shape, 128, np.uint8)), []
    (result,) = enrolled("pca", [[saved(ear(0))], [blank], [saved(ear(2))]], refusals.append)([blank])
    assert [str(error) for error in refusals] == [f"{blank}: cannot be enrolled, as {flaw}"]
    assert (result.match, result.flaw, sorted(dict(result.candidates))) == (None, flaw, ["0", "2"])


@pytest.mark.parametrize(
    ("method", "settings", "cause"),
    [
        ("sift", {}, "no method 'sift'"),
        ("cermb-paper", {"levels": 2}, "no setting 'levels'"),
        ("haar-paper", {"levels": 9}, "from 1 to 4"),
        ("haar-paper", {"blocks": 4.5}, "whole number"),
        ("haar-paper", {"overlap": "wide"}, "overlap must be a number"),
    ],
)
def test_a_bad_choice_is_named(method, settings, cause):
    with pytest.raises(AuricleError, match=cause):
        Experiment(method, settings=settings).recipe()
