"""`auricle evaluate`, on synthetic ears."""

import base64
import csv
import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from score_analysis import Scores

from auricle.golden import Config, trace
from auricle.host import Gallery, images
from auricle.host.evaluation import dataset, mistakes, sweeps
from auricle.host.evaluation.experiment import Experiment, run
from auricle.host.evaluation.protocols import Protocol
from auricle.host.recognition.scoring import LOWEST
from auricle.host.synthetic import ear

QUICK = ["--method", "haar-paper", "--strangers", 0]


def save(folder, file, picture):
    (folder / file).parent.mkdir(exist_ok=True)
    Image.fromarray(picture).save(folder / file)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Six people with three pictures each. The last picture filed under 005 is of 000, so one probe must fail."""
    root = tmp_path_factory.mktemp("ears")
    for person, picture in np.ndindex(6, 3):
        shown = ear(0 if (person, picture) == (5, 2) else person, posed=False)
        save(root, f"{person:03}_{picture}.png", shown[picture:, person // 5 :])  # no two are the same picture
    return root


@pytest.fixture(scope="module")
def evaluate(auricle):
    def figures(*arguments):
        result = auricle("evaluate", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return figures


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text.append(data)

    def pictures(self, kind):
        found = [attrs for tag, attrs in self.tags if attrs.get("src", "").startswith(f"data:image/{kind}")]
        return [(attrs["alt"], base64.b64decode(attrs["src"].partition(",")[2])) for attrs in found]


def test_scores_are_those_of_enroll_and_identify(auricle, evaluate, folder, tmp_path):
    (figures,) = evaluate(folder, "--strangers", 0, "--scores", tmp_path / "scores.csv")
    auricle("enroll", tmp_path / "gallery", *sorted(folder.glob("*_[01].png")))
    answers = auricle("identify", tmp_path / "gallery", *sorted(folder.glob("*_2.png")), "--json", "--top", 6)
    expected = {
        (answer["image"][-9:], answer["image"][-9:-6], candidate["id"]): candidate["score"]
        for answer in map(json.loads, answers.stdout.splitlines())
        for candidate in answer["candidates"]
    }
    written = rows(tmp_path / "scores.csv")
    assert list(written[0]) == ["probe_template_id", "probe_subject_id", "bio_ref_subject_id", "score", "probe_key"]
    assert all(row["probe_key"] == row["probe_template_id"] for row in written)
    assert {tuple(row.values())[:3]: float(row["score"]) for row in written} == expected
    assert (figures["people"], figures["probes"], figures["rank1"]) == (6, 6, pytest.approx(500 / 6, abs=1e-4))


def test_verification_scores_are_verifys_in_galleries_that_never_saw_the_impostors(evaluate, folder, tmp_path):
    (figures,) = evaluate(folder, "--strangers", 0, "--verification-scores", tmp_path / "scores.csv")
    expected = {}
    for half in Protocol().halves(dataset.read(folder))[0]:
        gallery = Gallery()
        gallery.enroll_many(half.enrolled)
        for file, owner in half.probes.items():
            for claimed in [owner] if owner in gallery else gallery.people():
                expected[file.name, owner, claimed] = gallery.verify(claimed, file).score
    assert {tuple(row.values())[:3]: float(row["score"]) for row in rows(tmp_path / "scores.csv")} == expected
    assert (figures["genuine_scores"], figures["impostor_scores"]) == (6, 18)
    assert figures["operating_points"][-1]["threshold"] == gallery.threshold()

    scores = Scores.from_labels([key[1] == key[2] for key in expected], list(expected.values()))
    for point in figures["operating_points"]:
        rates = [100 * scores.fpr(point["threshold"]), 100 * scores.fnr(point["threshold"])]
        assert [point["far"], point["frr"]] == pytest.approx(rates, abs=1e-4)


def test_a_probes_scores_do_not_depend_on_the_other_probes(evaluate, folder, tmp_path):
    fewer = shutil.copytree(folder, tmp_path / "fewer", ignore=shutil.ignore_patterns("00[1-5]_2.png"))
    evaluate(folder, *QUICK, "--scores", tmp_path / "all.csv")
    evaluate(fewer, *QUICK, "--scores", tmp_path / "one.csv")
    assert rows(tmp_path / "one.csv") == rows(tmp_path / "all.csv")[:6]


@pytest.mark.parametrize("rate", [0.005, 0.9])
def test_open_set_rates_are_identifys_decisions_in_a_gallery_that_never_saw_the_strangers(evaluate, folder, rate):
    (split,) = Protocol().open(dataset.read(folder))
    gallery = Gallery(method="haar")
    gallery.enroll_many(split.enrolled)
    answers = [(owner, gallery.identify(file, false_match_rate=rate).match) for file, owner in split.probes.items()]
    strangers = [match is not None for owner, match in answers if owner not in gallery]
    missed = [match != owner for owner, match in answers if owner in gallery]

    figures = evaluate(folder, "--method", "haar", "--false-match-rate", rate)[0]["open_set"]
    assert (figures["stranger_searches"], figures["mated_searches"]) == (9, 3)
    assert [figures["fpir"], figures["fnir"]] == pytest.approx(100 * np.r_[np.mean(strangers), np.mean(missed)], 1e-4)


def test_two_people_are_enough(evaluate, folder, tmp_path):
    root = shutil.copytree(folder, tmp_path / "two", ignore=shutil.ignore_patterns("00[2-5]_*"))
    (figures,) = evaluate(root)
    assert [figures[key] for key in ("genuine_scores", "impostor_scores", "rank1", "eer")] == [2, 2, 100, 0]


@pytest.fixture(scope="module")
def apart(folder, tmp_path_factory):
    """000 to 004 in `gallery`. In `probes`, the stranger 005 shows 000's ear, and 001 has a blank picture too."""
    root = tmp_path_factory.mktemp("apart")
    shutil.copytree(folder, root / "gallery", ignore=shutil.ignore_patterns("*_2.png", "005_*"))
    shutil.copytree(folder, root / "probes", ignore=shutil.ignore_patterns("*_[01].png"))
    save(root, "probes/001_3.png", np.full((96, 96), 128, np.uint8))
    return root


def test_the_report_shows_the_strangers_matched_and_the_people_refused(evaluate, apart, tmp_path):
    (figures,) = evaluate(apart / "gallery", "--probes", apart / "probes", "--report", tmp_path / "r.html")
    counts = [figures[key] for key in ("people", "probes", "strangers", "screened", "impostor_scores")]
    assert counts[:4] == [5, 6, 1, 1] and counts[4] in (19, 20)  # 001 is in the half of two people, or of three
    assert [figures["open_set"][key] for key in ("fpir", "fnir")] == pytest.approx([100, 100 / 6], abs=1e-3)
    text = " ".join("".join(Page(tmp_path / "r.html").text).split())
    matched, refused = text.split("Strangers who were matched")[1].split("People who were refused")
    assert "1 of 1." in matched and "probes/005_2.png 005 000 (" in matched
    assert "1 of 6." in refused and "probes/001_3.png 001 it is featureless" in refused


def test_lists_give_what_their_folders_do(evaluate, apart, tmp_path):
    for name in ("gallery", "probes"):
        lines = [f"{file.name[:3]};{file}\r\n" for file in sorted((apart / name).iterdir())]
        (tmp_path / f"{name}.csv").write_text("".join(["Subject;Path\r\n", *lines]), "utf-8-sig")
    listed = evaluate(tmp_path / "gallery.csv", "--probes", tmp_path / "probes.csv", *QUICK)
    assert listed == evaluate(apart / "gallery", "--probes", apart / "probes", *QUICK)


def test_a_name_that_lost_its_zeros_is_no_stranger(auricle, apart, tmp_path):
    (tmp_path / "probes.csv").write_text(f"file,person\n{apart}/probes/002_2.png,2\n")
    result = auricle("evaluate", apart / "gallery", "--probes", tmp_path / "probes.csv")
    assert "the probes have '2' and the gallery has '002'" in result.stderr


def test_a_refused_picture_stays_out_of_the_gallery_and_its_owners_probes_fail(auricle, folder, tmp_path):
    root = shutil.copytree(folder, tmp_path / "ears", ignore=shutil.ignore_patterns("00[2-5]_*", "*_1.png"))
    save(root, "001_0.png", np.full((96, 96), 128, np.uint8))
    assert (
        "001_0.png: cannot be enrolled, as it is featureless (--skip" in auricle("evaluate", root, "--enroll", 1).stderr
    )

    outcome = run(dataset.read(root, skip_bad=True), Experiment(protocol=Protocol(enroll=1, strangers=0)))
    assert outcome.left_out == {root / "001_0.png": "cannot be enrolled, as it is featureless"}
    assert outcome.comparisons.scores[:, 1].tolist() == [LOWEST, LOWEST]
    assert [outcome.figures[key] for key in ("skipped", "probes", "rank1")] == [1, 2, 50]
    assert [answer.file.name for answer in mistakes.people_refused(outcome)] == ["001_2.png"]


def test_a_flawed_probe_fails_verification_however_it_scores(apart):
    pictures = dataset.read(apart / "gallery", skip_bad=True, probes=apart / "probes")
    outcome = run(pictures, Experiment("pca"))
    row = outcome.claims.files.index(apart / "probes/001_3.png")
    assert np.nanmax(outcome.claims.scores[row]) < np.nanmin(np.delete(outcome.claims.scores, row, 0))
    assert (outcome.figures["skipped"], outcome.figures["genuine_scores"]) == (0, 6)


def test_random_splits_are_pooled_and_repeatable(evaluate, folder, tmp_path):
    (figures,) = evaluate(folder, *QUICK, "--splits", 3, "--enroll", 1, "--scores", tmp_path / "scores.csv")
    assert (figures["probes"], figures["genuine_scores"], len(figures["by_split"])) == (12, 36, 3)
    assert figures["rank1"] == pytest.approx(np.mean([split["rank1"] for split in figures["by_split"]]), abs=1e-3)
    assert len({row["probe_template_id"] for row in rows(tmp_path / "scores.csv")}) == 36
    assert evaluate(folder, *QUICK, "--splits", 3, "--enroll", 1) == [figures]


def test_each_point_of_a_sweep_equals_its_own_run(evaluate, folder, tmp_path):
    points = evaluate(folder, *QUICK, "--sweep", "levels=1,2", "--sweep", "enroll=1,2", "--scores", tmp_path / "s.csv")
    assert [tuple(point["sweep"].values()) for point in points] == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert [points[2] | {"sweep": {}}] == evaluate(folder, *QUICK, "--set", "levels=2", "--enroll", 1)
    assert len({path.read_bytes() for path in tmp_path.glob("s-levels=?,enroll=?.csv")}) == 4


def test_the_band_sweep_plots_energy_and_features_and_recommends_by_accuracy(auricle, folder, tmp_path):
    arguments = ["--method", "cermb-paper", "--strangers", 0, "--sweep", "bands=1,4", "--report", tmp_path / "r.html"]
    lines = auricle("evaluate", folder, *arguments).stdout.splitlines()
    assert lines[0].split()[-2:] == ["energy", "features"]
    best = min((line.split() for line in lines[1:3]), key=lambda row: (-float(row[1]), float(row[6])))
    assert f"Best by rank-1, then EER: {best[0]}" in lines
    assert "Eigenvector energy and feature count" in dict(Page(tmp_path / "r.html").pictures("svg"))


def test_energy_is_the_sum_of_the_eigenvalues(tmp_path):
    save(tmp_path, "001_0.png", ear(1, size=(80, 104)))
    config = Config(low=50, high=100)
    traced = trace(images.load(tmp_path / "001_0.png"), config)
    energy = np.mean([np.linalg.eigvalsh(np.cov(edges, rowvar=False)).sum() for edges in traced["seams"]])
    expected = {"eigenvector_energy": energy, "features": traced["seams"].any(0).sum()}
    assert energy > 0
    assert sweeps.edge_statistics(dataset.read(tmp_path), config) == pytest.approx(expected, abs=1e-4)


def test_the_report_is_self_contained_and_shows_ears_only_on_request(evaluate, folder, tmp_path):
    (figures,) = evaluate(folder, "--method", "haar", "--report", tmp_path / "plain.html")
    page = Page(tmp_path / "plain.html")
    assert list(dict(page.pictures("svg"))) == ["CMC", "Score distributions", "DET", "ROC", "Open-set ROC"]
    assert {f"{figures['rank1']:.2f}", "005_2.png"} <= set(page.text)
    assert len([tag for tag, attrs in page.tags if {"src", "href"} & set(attrs)]) == 5

    evaluate(folder, *QUICK, "--report", tmp_path / "ears.html", "--error-pictures")
    assert len(Page(tmp_path / "ears.html").pictures("jpeg")) >= 5
    assert (tmp_path / "ears.html").stat().st_mode & 0o077 == 0


def test_names_stay_text_in_the_page_and_in_the_spreadsheet(evaluate, folder, tmp_path):
    names = ["=1+1", "'=1+1", '@a,"b"', "-é", "{{ 7 }} $x^$", "<script>alert(1)<b>"]
    root = tmp_path / "<i>ears"
    root.mkdir()
    for file in folder.iterdir():
        save(root, f"{names[int(file.name[:3])]}/picture{file.name[4:]}", images.load(file))
    outputs = ["--report", tmp_path / "r.html", "--scores", tmp_path / "s.csv"]
    evaluate(root, *QUICK, "--pattern", "([^/]+)/picture", *outputs)

    page, written = Page(tmp_path / "r.html"), rows(tmp_path / "s.csv")
    assert {names[5], names[0], root.name} <= set(page.text)
    assert not {"script", "b", "i"} & {tag for tag, _ in page.tags}
    assert not any(cell.startswith(tuple("=+-@")) for row in written for cell in list(row.values())[:3])
    assert {row["bio_ref_subject_id"].removeprefix("'") for row in written} == set(names)


def test_a_bad_file_stops_the_run_unless_it_may_be_skipped(auricle, evaluate, folder, tmp_path):
    root = shutil.copytree(folder, tmp_path / "ears")
    (root / "001_3.png").write_bytes(b"")
    shutil.copy(root / "002_0.png", root / "003_3.png")
    assert "001_3.png: the file is empty (--skip-bad" in auricle("evaluate", root, *QUICK).stderr
    assert evaluate(root, *QUICK, "--skip-bad") == [evaluate(folder, *QUICK)[0] | {"skipped": 2}]
    (root / "001_3.png").unlink()
    assert "003_3.png: the same picture as" in auricle("evaluate", root, *QUICK).stderr
    (root / "003_3.png").rename(root / "002_3.png")
    result = auricle("evaluate", root, *QUICK)
    assert "002_3.png repeats 002_0.png" in result.stderr
    assert "7 probes" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--enroll", 3], "leaves no probe: try --enroll 2"),
        (["--sweep", "bands"], "--sweep takes KEY=A,B"),
        (["--sweep", "bands=4,11"], "from 1 to 10, not 11"),
        (["--sweep", "levels=3,0"], "levels"),
        (["--sweep", "enroll=1,two"], "not 'two'"),
        (["--sweep", "locate=no"], "true or false"),
        (["--sweep", "colour=1,2"], "no setting 'colour'"),
        (["--sweep", "bands=1", "--sweep", "bands=2"], "swept twice"),
        (["--sweep", "bands=1,2", "--bands", 3], "both set and swept"),
        ([f"--sweep={key}={','.join(map(str, range(40)))}" for key in ("low", "high")], "1600 points"),
        (["--splits", 10**7], "360,000,000 scores, and the limit"),
        (["--report", "missing/page.html"], "missing is no folder"),
        (["--scores", "000_0.png"], "ends in .csv"),
        (["--report", "ears.gallery"], "ends in .html"),
        (["--scores", "s.csv", "--verification-scores", "./s.csv"], "would overwrite s.csv"),
        (["--probes", "p.csv", "--scores", "p.csv"], "would overwrite p.csv"),
        (["--probes", "p.csv"], "p.csv: no such folder or list"),
        (["--error-pictures"], "needs --report"),
        (["--engine", "gpu"], "no engine 'gpu'"),
    ],
)
def test_a_bad_option_gets_one_line_before_any_result(auricle, folder, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    result = auricle("evaluate", folder, *QUICK, "--json", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
