"""The command line in a process of its own, with real pipes and encodings."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from auricle.host import Gallery


@pytest.fixture
def gallery(photos, tmp_path):
    people = {"김민수": "001", "Zoë": "002"}
    Gallery(tmp_path / "g", method="haar").enroll_many(
        {name: sorted(photos.glob(f"enrolled/{number}_*")) for name, number in people.items()}
    )
    return tmp_path / "g"


def run(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **environment):
    command = [sys.executable, "-c", "from auricle.host.cli import main; main()", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=stderr, env=os.environ | environment, check=False)


def test_the_exit_status_survives_a_reader_who_left(gallery, photos):
    outlet, inlet = os.pipe()
    os.close(outlet)
    photo = photos / "enrolled/001_0.png"
    with os.fdopen(inlet, "wb") as unread:
        answers = [run("verify", gallery, name, photo, stdout=unread) for name in ("김민수", "Zoë")]
        answers += [run("identify", gallery, photo, stdout=unread), run("--help", stdout=unread)]
        assert [(answer.returncode, answer.stderr) for answer in answers] == [(0, b""), (1, b""), (141, b""), (0, b"")]
        assert run("list", "missing", stdout=unread, stderr=unread).returncode == 2


def test_a_full_disk_under_the_output_is_an_error(gallery):
    with Path("/dev/full").open("wb") as full:
        answer = run("list", gallery, stdout=full)
    assert (answer.returncode, answer.stderr) == (2, b"auricle: [Errno 28] No space left on device\n")


@pytest.mark.parametrize(("encoding", "zoe"), [("cp1252", b"Zo\xeb"), ("ascii", rb"Zo\xeb")])
def test_what_the_output_cannot_encode_is_escaped(gallery, encoding, zoe):
    answer = run("list", gallery, PYTHONIOENCODING=encoding)
    assert answer.returncode == 0
    assert [line.split(b":")[0] for line in answer.stdout.splitlines()] == [rb"\uae40\ubbfc\uc218", zoe]


def test_a_stored_name_with_an_invisible_character_is_shown_escaped_and_found_so(auricle, gallery, photos):
    with closing(sqlite3.connect(gallery)) as connection, connection:
        connection.execute("UPDATE people SET name = ? WHERE name = 'Zoë'", ("Zoë\u202e",))
    shown = r"Zoë\u202e"
    assert auricle("list", gallery).stdout.splitlines()[1].startswith(f"{shown}:")
    assert f"matches {shown}" in auricle("verify", gallery, shown, photos / "enrolled/002_0.png").stdout
    assert auricle("remove", gallery, shown).exit_code == 0
    assert list(Gallery(gallery).people()) == ["김민수"]


@pytest.mark.parametrize(("error", "cause"), [(EOFError, "ended too soon"), (MemoryError, "not enough memory")])
def test_a_failure_outside_a_picture_is_neither_silent_nor_a_traceback(auricle, monkeypatch, error, cause):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Gallery, "__init__", fail)
    result = auricle("identify", "g", "a.png")
    [line] = result.stderr.strip().splitlines()
    assert (result.exit_code, cause in line) == (2, True)
