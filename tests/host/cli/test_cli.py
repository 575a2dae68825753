import json
import os
import pty
import shutil
import subprocess
import sys
import termios

import numpy as np
import pytest
from PIL import Image

from auricle import golden
from auricle.host import Gallery, cli, compare, images
from auricle.host.synthetic import ear

COMMANDS = [name for section in cli.SECTIONS.values() for name in section]


@pytest.fixture(scope="module")
def enrolled(auricle, photos, tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "g"
    result = auricle("enroll", path, photos / "enrolled")
    assert result.stdout.splitlines() == [f"00{n}: 2 pictures added" for n in range(1, 7)], result.stderr
    return path


@pytest.fixture
def here(enrolled, photos, tmp_path, monkeypatch):
    """Work in a folder that holds the gallery `g`, the probes, and some files that are no good."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(enrolled, "g")
    shutil.copytree(photos / "probes", "probes")
    shutil.copy(photos / "enrolled/001_0.png", "known.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "known.png").read_bytes()[:900])
    Image.new("L", (99, 99)).save("blank.png")
    Image.fromarray(ear(50)).save("stranger.png")
    return tmp_path


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def modules_after(*arguments):
    script = "import atexit, sys, auricle.host.cli as c; atexit.register(lambda: print(*sys.modules)); c.main()"
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    ).stdout.split()


def test_identify_prints_what_python_returns(auricle, here):
    result = auricle("identify", "g", "probes", "--json", "--top", 3)
    assert result.exit_code == 0
    for line, probe in zip(objects(result), images.find(["probes"]), strict=True):
        expected = Gallery("g").identify(probe, top=3)
        candidates = [{"id": name, "score": score} for name, score in expected.candidates]
        assert line == {
            "image": str(probe),
            "match": expected.match,
            "candidates": candidates,
            "threshold": expected.threshold,
            "flaw": None,
        }
        assert candidates[0]["id"] == probe.name[:3]


def test_strangers_are_no_error(auricle, here):
    result = auricle("identify", "g", "known.png", "stranger.png", "blank.png")
    assert result.exit_code == 0
    starts = ["known.png: 001 (score", "stranger.png: no match (score", "blank.png: no match (it is"]
    assert all(line.startswith(start) for line, start in zip(result.stdout.splitlines(), starts, strict=True))
    assert len(auricle("identify", "g", "known.png", "--top", 4).stdout.splitlines()) == 5


def test_identify_reports_a_bad_file_and_does_the_rest(auricle, here):
    (here / "empty").mkdir()
    result = auricle("identify", "g", "empty", "cut.png", "known.png", "missing.png", "--json")
    empty, cut, known, missing = objects(result)
    assert empty["error"] == "empty: no pictures in this folder"
    assert (result.exit_code, known["match"]) == (2, "001")
    assert (set(cut), missing["error"]) == ({"image", "error"}, "missing.png: No such file or directory")
    assert "cut.png: cut off" in result.stderr


def test_verify_answers_by_exit_status_and_the_rate_moves_its_threshold(auricle, here):
    statuses = [auricle("verify", "g", name, "known.png").exit_code for name in ("001", "002", "nobody")]
    assert statuses == [0, 1, 2]
    [loose], [usual], [strict] = (
        objects(auricle("verify", "g", "001", "known.png", "--json", *rate))
        for rate in (["--false-match-rate", 0.1], [], ["--false-match-rate", "1e-6"])
    )
    assert list(usual) == ["image", "id", "match", "score", "threshold", "flaw"]
    assert usual["match"] is True
    assert loose["threshold"] < usual["threshold"] < strict["threshold"]


def test_enrol_list_and_remove(auricle, here):
    name = "Zoë'); DROP TABLE people; --"
    result = auricle("enroll", "h", "cut.png", "known.png", "--id", name, "--skip-bad", "--method", "haar")
    assert (result.exit_code, result.stdout) == (0, f"{name}: 1 picture added\n")
    assert "skipped cut.png" in result.stderr
    assert auricle("enroll", "h", "known.png", "--id", name).stdout == f"{name}: 0 pictures added (1 in all)\n"
    assert objects(auricle("list", "h", "--json")) == [{"id": name, "images": 1}]
    assert auricle("remove", "h", name).exit_code == 0
    assert auricle("list", "h").stdout == ""
    assert auricle("identify", "h", "known.png").stdout == "known.png: no match (nobody is enrolled)\n"


def test_json_gives_the_reason_for_a_refusal(auricle, here):
    for words in ["identify", "g"], ["verify", "g", "001"], ["explain", "g", "-o", "why.png"]:
        [line] = objects(auricle(*words, "blank.png", "--json"))
        assert (bool(line["match"]), line["flaw"]) == (False, "it is featureless")


def test_a_person_enrolled_twice_is_noticed_listed_and_merged(auricle, here):
    result = auricle("enroll", "g", "probes/003_2.png", "cut.png", "--id", "cy", "--skip-bad", "--json")
    skipped, enrolled = objects(result)
    [known] = enrolled.pop("resembles")
    assert (result.exit_code, enrolled, known["id"]) == (0, {"id": "cy", "added": 1, "images": 1}, "003")
    assert "cut.png: cut off" in skipped["error"]
    assert "cy seems to be 003" in result.stderr

    listed = auricle("duplicates", "g", "--json")
    assert (listed.exit_code, objects(listed)) == (
        0,
        [{"ids": ["003", "cy"], "score": Gallery("g").duplicates()[0].score}],
    )
    assert auricle("duplicates", "g").stdout.startswith("cy seems to be 003 (score")
    assert auricle("rename", "g", "003", "cy", "--merge").stdout == "003: now cy, with 3 pictures\n"
    assert auricle("duplicates", "g").stdout == ""


def test_pictures_are_listed_removed_and_exported(auricle, here):
    Image.fromarray(ear(1, 3, size=(150, 200))[:, ::-1]).save("left.png")
    auricle("enroll", "g", "left.png", "--id", "001")
    assert auricle("remove", "g", "001", "--picture", 1).stdout == "001: picture 1 removed, 2 pictures left\n"
    lines = ["001: 2 pictures", "   1. 144x192, right ear", "   2. 150x200, left ear", "002: 2 pictures"]
    assert auricle("list", "g", "--pictures").stdout.splitlines()[:4] == lines
    first = objects(auricle("list", "g", "--pictures", "--json"))[0]
    assert first["pictures"][1] == {"number": 2, "width": 150, "height": 200, "side": "left"}
    assert auricle("export", "g", "-o", "out").stdout.startswith("001: out/001\n")
    np.testing.assert_array_equal(images.load("out/001/2.png"), images.load("left.png"))
    assert auricle("enroll", "h", "out").exit_code == 0
    assert Gallery("h").scores("known.png") == Gallery("g").scores("known.png")


def test_compare_answers_by_exit_status(auricle, here):
    others = "probes/001_2.png", "stranger.png", "blank.png"
    results = [auricle("compare", "known.png", other) for other in others]
    assert [result.exit_code for result in results] == [0, 1, 1]
    assert results[0].stdout.startswith("probes/001_2.png: matches known.png (score")
    assert results[2].stdout == "blank.png: does not match known.png (the second picture: it is featureless)\n"
    [line] = objects(auricle("compare", "known.png", others[0], "--json", "--method", "haar"))
    assert line == {"images": ["known.png", others[0]], **vars(compare("known.png", others[0], method="haar"))}


def test_explain_draws_and_prints_what_identify_does(auricle, here):
    result = auricle("explain", "g", "stranger.png", "-o", "why.png")
    assert (result.exit_code, result.stdout) == (0, auricle("identify", "g", "stranger.png", "--top", 3).stdout)
    assert (Image.open("why.png").format, (here / "why.png").stat().st_mode & 0o777) == ("PNG", 0o600)


def test_skip_bad_passes_over_a_missing_file_before_labelling(auricle, here):
    result = auricle("enroll", "h", "probes/001_2.png", "missing.png", "--skip-bad", "--method", "haar")
    assert (result.exit_code, result.stdout) == (0, "001: 1 picture added\n")
    assert "skipped missing.png" in result.stderr


def test_a_crop_picks_out_a_small_ear(auricle, here):
    photo = Image.new("L", (1200, 900), 70)
    photo.paste(Image.open("known.png"), (800, 100))
    photo.paste(Image.open("stranger.png"), (100, 600))
    photo.save("wide.png")
    assert auricle("verify", "g", "001", "wide.png", "--crop", "800,100,144,192").exit_code == 0
    assert auricle("verify", "g", "001", "wide.png", "--crop", "100,600,144,192").exit_code == 1
    assert "0 pictures added" in auricle("enroll", "g", "wide.png", "--id", "001", "--crop", "800,100,144,192").stdout


@pytest.mark.parametrize(("options", "size"), [([], (128, 176)), (["--size", "48x176"], (48, 176))])
def test_extract_writes_the_golden_models_arrays(options, size, auricle, here):
    assert auricle("extract", "probes", "blank.png", "-o", "out.npz", "--bands", 3, *options).exit_code == 0
    with np.load("out.npz") as archive:
        assert archive["paths"].tolist() == [*map(str, images.find(["probes"])), "blank.png"]
        frames = np.stack([images.resize(images.load(str(path)), *size) for path in archive["paths"]])
        expected = golden.extract(frames, config=golden.Config(bands=3))
        for name in "chaincode", "orientation", "equalized":
            np.testing.assert_array_equal(archive[name], getattr(expected, name), strict=True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("enrol g probes", "no command 'enrol'"),
        ("enroll g", "Missing argument"),
        ("enroll g stranger.png cut.png --id x", "cut.png: cut off"),
        ("enroll g known.png --id x", "already 001's"),
        ("enroll g stranger.png", "--id NAME"),
        ("enroll g probes --id x --pattern .", "not both"),
        ("enroll g missing.png", "No such file"),
        ("enroll g probes --bands 3", "made with bands=4"),
        ("enroll new blank.png --id x", "cannot be enrolled, as"),
        ("enroll new probes --bands 11", "from 1 to 10"),
        ("enroll new probes --bands 2 --set bands=3", "set twice"),
        ("enroll new probes --set low", "KEY=VALUE"),
        ("enroll new probes --set engine=3", "no setting 'engine'"),
        ("enroll new probes --method haar --set levels=many", "levels"),
        ("enroll new probes --method pca", "'pca' is not one of"),
        ("enroll new probes --engine fpga", "no engine"),
        ("enroll new probes --crop 1,2,3", "X,Y,W,H"),
        ("enroll new probes --crop 0,0,999,999", "does not lie within"),
        ("enroll nowhere/new probes", "cannot create nowhere/new"),
        ("enroll probes known.png --id x", "probes is a folder"),
        ("enroll known.png probes", "known.png is not a gallery"),
        ("identify new probes", "new does not exist"),
        ("identify g probes --top 0", "--top"),
        ("identify g probes --false-match-rate 1", "--false-match-rate"),
        ("identify g probes --false-match-rate nan", "between 0 and 1"),
        ("verify g 001 probes", "probes: Is a directory"),
        ("verify new 001 known.png", "new does not exist"),
        ("list new", "new does not exist"),
        ("remove new 001", "new does not exist"),
        ("remove g 1", "nobody named '1'"),
        ("remove g 001 --picture 3", "numbered from 1 to 2"),
        ("remove g 001 --picture 0", "numbered from 1 to 2"),
        ("remove g 001 --picture -1", "numbered from 1 to 2"),
        ("list new --pictures", "new does not exist"),
        ("rename new a b", "new does not exist"),
        ("rename g nobody b", "nobody named 'nobody'"),
        ("rename g 001 002", "give --merge"),
        ("rename g 001 001 --merge", "has that name already"),
        ("rename g 001 a\u200b", "invisible character"),
        ("duplicates new", "new does not exist"),
        ("duplicates g --false-match-rate nan", "between 0 and 1"),
        ("export new -o out", "new does not exist"),
        ("export g -o probes", "probes is in use"),
        ("export g -o g", "g is in use"),
        ("export g -o nowhere/out", "cannot write nowhere/out"),
        ("compare known.png cut.png", "cut.png: cut off"),
        ("compare blank.png missing.png", "missing.png: No such file"),
        ("compare probes known.png", "probes: Is a directory"),
        ("compare known.png known.png --crop-second 0,0,999,999", "does not lie within"),
        ("explain new known.png -o out.png", "new does not exist"),
        ("explain g cut.png -o out.png", "cut.png: cut off"),
        ("explain g known.png -o known.png", "the photo itself"),
        ("explain g known.png -o g", "the gallery itself"),
        ("explain g known.png -o out.txt", "must end in .png"),
        ("explain g known.png -o nowhere/out.png", "cannot write nowhere/out.png"),
        ("extract probes cut.png -o out.npz", "cut.png: cut off"),
        ("extract probes -o known.png", ".npz"),
        ("extract probes -o out.npz --size 50x180", "multiples of 8"),
        ("extract probes -o out.npz --size 80000x80000", "up to 4096"),
        ("extract probes -o out.npz --set levels=2", "no setting 'levels'"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(line, cause, auricle, here):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in here.rglob("*")}

    before = files()
    result = auricle(*line.split())
    errors = [error for error in result.stderr.splitlines() if "compiling" not in error]
    assert (result.exit_code, result.stdout, len(errors)) == (2, "", 1), result.stderr
    assert cause in errors[0]
    assert files() == before


def test_a_files_name_cannot_steer_the_terminal(auricle, here):
    name = os.fsdecode(b"\x1b[2J\n\xff.png")
    shutil.copy("known.png", name)
    assert auricle("identify", "g", name).stdout.startswith(r"\x1b[2J\n\udcff.png: 001")
    assert objects(auricle("identify", "g", name, "--json"))[0]["image"] == name


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, auricle):
    assert command in auricle("--help").stdout
    assert f"Usage: auricle {command}" in auricle(command, "--help").stdout


def test_help_and_identify_import_only_what_they_need(enrolled, photos):
    assert "numpy" not in modules_after("--help")
    heavy = {"sklearn", "matplotlib", "myhdl", "cocotb"}
    words = "identify", enrolled, photos / "probes/001_2.png"
    assert not heavy.intersection(modules_after(*words))
    assert not {"scipy.linalg", "regex"}.intersection(modules_after(*words))  # now that nothing is left to compile


def test_progress_shows_on_a_terminal_only():
    script = "import time; from auricle.host import batch; [time.sleep(0.35) for _ in batch.progress('ab', 'working')]"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""
    terminal, its_other_end = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([sys.executable, "-c", script], stderr=its_other_end, check=True)
    os.close(its_other_end)
    assert b"working" in os.read(terminal, 4096)
    os.close(terminal)


def test_a_run_that_compiles_says_so_once():
    script = """
import logging, numba
from auricle.host import engines
logging.basicConfig(level="INFO")
engines.announce_compilation()
numba.njit(lambda: 1)(), numba.njit(lambda: 2)()
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr.count(b"compiling") == 1
    )
