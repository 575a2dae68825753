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
from auricle.host import Gallery, cli, images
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
        assert line == {"image": str(probe), "match": expected.match, "candidates": candidates}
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
    assert list(usual) == ["image", "id", "match", "score", "threshold"]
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
        ("enroll new blank.png --id x", "cannot be an ear"),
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
    assert not heavy.intersection(modules_after("identify", enrolled, photos / "probes/001_2.png"))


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
