import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from auricle.host import AuricleError, Gallery
from auricle.host.gallery import store
from auricle.host.gallery.records import BLOB_TABLES, Records, digest
from auricle.host.synthetic import ear

HERE = Path(__file__).parent
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
PROBE = ear(1, 2)


@pytest.fixture
def path(tmp_path):
    Gallery(tmp_path / "before", method="haar").enroll_many({f"00{n}": [ear(n, 0), ear(n, 1)] for n in (1, 2, 3)})
    return tmp_path / "before"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def contents(path):
    gallery = Gallery(path)
    return gallery.people() and (gallery.people(), gallery.scores(PROBE))


def pieces(path, step=32):
    """Every distinctive run of 32 bytes that the gallery's rows hold."""
    blobs = [data for table in BLOB_TABLES[:-1] for (data,) in sql(path, f"SELECT data FROM {table}")]
    blobs += [digest for (digest,) in sql(path, "SELECT digest FROM pictures")]
    runs = (blob[start : start + 32] for blob in blobs for start in range(0, len(blob), step))
    return {run for run in runs if step == 1 or (len(set(run)) > 12 and not run.isascii())}


def interrupted(path, change):
    command = [sys.executable, HERE / "interrupt.py", path.parent, change]
    output = subprocess.run(command, env=ONE_THREAD, capture_output=True, text=True, check=True).stdout
    return {name: int(status) for name, status in map(str.split, output.splitlines())}


def traces(path, runs):
    data = path.read_bytes()
    return len(runs.intersection(data[start : start + 32] for start in range(len(data))))


@pytest.mark.parametrize("change", ["create", "enroll", "remove", "remove a picture", "merge"])
def test_a_kill_or_a_full_disk_leaves_the_state_before_or_after(change, path):
    if change == "create":
        path.unlink()
    statuses = interrupted(path, change)
    journals = list(path.parent.glob("cut-*-journal"))
    assert len(journals) > 5, "the kills must land inside the commit"
    assert all(journal.stat().st_mode & 0o077 == 0 for journal in journals)
    assert {status for name, status in statuses.items() if name.startswith("full")} == {0, 2}

    before, after = contents(path), contents(path.parent / "after")
    assert before != after
    for name, status in statuses.items():
        trial = path.parent / name
        assert contents(trial) in ([after] if status == 0 else [before, after]), name
        if status == 2 and change in ("create", "enroll"):
            assert contents(trial) == before, name
            assert trial.exists() == path.exists(), name
        assert Gallery(trial, method="haar").enroll("next", ear(20)) == 1


def test_a_kill_or_a_full_disk_leaves_a_whole_export_or_none(path):
    def files(folder):
        return {file.relative_to(folder): file.read_bytes() for file in folder.glob("*/*")}

    statuses, whole = interrupted(path, "export"), files(path.parent / "after.out")
    assert {status for name, status in statuses.items() if name.startswith("full")} == {0, 2}
    for name, status in statuses.items():
        folder = path.parent / f"{name}.out"
        assert files(folder) == whole if folder.exists() else status != 0, name
    leftovers = list(path.parent.glob(".auricle-*"))
    assert 5 < len(leftovers) <= sum(status < 0 for status in statuses.values())
    assert all(folder.stat().st_mode & 0o077 == 0 for folder in leftovers)


@pytest.mark.parametrize("exists", [True, False])
def test_writers_and_readers_at_once_lose_nothing(exists, path):
    if not exists:
        path.unlink()
    before = Gallery(path).people()
    writer = """
import sys
from auricle.host import Gallery
from auricle.host.synthetic import ear
gallery, first = Gallery(sys.argv[1], method="haar"), int(sys.argv[2])
print(flush=True), input()
for person in range(first, first + 6):
    gallery.enroll(str(person), [ear(person, 0), ear(person, 1)])
gallery.remove(str(first))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": ONE_THREAD}
    writers = [subprocess.Popen([sys.executable, "-c", writer, path, first], **pipes) for first in ("10", "20")]
    for process in writers:
        process.stdout.readline()
    done = threading.Event()

    def read():
        gallery, searches = Gallery(path), 0
        while not done.wait(0.01):
            if people := gallery.people():
                assert set(people.values()) == {2}
                searches += bool(gallery.identify(PROBE).candidates)
        return searches

    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        list(pool.map(lambda process: process.communicate(b"\n"), writers))
        done.set()
    assert [process.returncode for process in writers] == [0, 0]
    assert all(reader.result() for reader in readers)
    assert set(Gallery(path).people()) == {*before, *map(str, [*range(11, 16), *range(21, 26)])}


def test_a_writer_waits_its_turn_and_outlives_a_creator_that_fails(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(store, "PATIENCE", 0.02)
    caplog.set_level("INFO", "auricle")
    first, second = Gallery(tmp_path / "g", method="haar"), Gallery(tmp_path / "g", method="haar")
    with ThreadPoolExecutor(1) as pool:
        waiting = []

        def people():
            waiting.append(pool.submit(second.enroll, "b", ear(2)))
            while "waiting for another user" not in caplog.text and not waiting[0].done():
                threading.Event().wait(0.01)
            yield "a", tmp_path / "missing.png"

        with pytest.raises(AuricleError, match="missing"):
            first.enroll_many(people())
        assert waiting[0].result() == 1
    assert Gallery(tmp_path / "g").people() == {"b": 1}


def test_only_the_owner_can_read_it(tmp_path):
    previous = os.umask(0)
    try:
        (tmp_path / "empty").touch()
        for name in "new", "empty":
            gallery = Gallery(tmp_path / name, method="haar")
            gallery.enroll_many({"a": ear(1), "b": ear(2)})
            gallery.remove("a")
            assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
    finally:
        os.umask(previous)


@pytest.mark.parametrize("position", [0, 2, 9])
def test_removal_erases_a_person_down_to_the_bytes(position, tmp_path):
    people = [(f"person-{n:03}", [ear(n, 0), ear(n, 1)]) for n in range(10)]
    name = people[position][0]
    Gallery(tmp_path / "never", method="haar").enroll_many(people[:position] + people[position + 1 :])
    gallery = Gallery(tmp_path / "g", method="haar")
    theirs = set()
    for person in people:
        gallery.enroll(*person)
        theirs |= pieces(tmp_path / "g")
    theirs -= pieces(tmp_path / "never", 1)
    assert traces(tmp_path / "g", theirs) > 500
    gallery.remove(name)
    assert traces(tmp_path / "g", theirs) == 0
    assert name.encode() not in (tmp_path / "g").read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["g", "never"]


@pytest.mark.parametrize("number", [1, 2])
def test_removal_erases_one_picture_down_to_the_bytes(number, path, tmp_path):
    never = Gallery(tmp_path / "never", method="haar")
    never.enroll_many({"001": [ear(1, 0), ear(1, 1)], "002": ear(2, 2 - number), "003": [ear(3, 0), ear(3, 1)]})
    theirs = pieces(path) - pieces(tmp_path / "never", 1)
    assert traces(path, theirs) > 500
    assert Gallery(path).remove("002", picture=number) == 1
    assert (traces(path, theirs), contents(path)) == (0, contents(tmp_path / "never"))


@pytest.mark.parametrize("new", ["bo", "001"])
def test_renaming_erases_the_old_name(new, path):
    Gallery(path).enroll("Ann Onymous", ear(4))
    assert b"Onymous" in path.read_bytes()
    Gallery(path).rename("Ann Onymous", new, merge=True)
    assert b"Onymous" not in path.read_bytes()


def test_the_next_change_finishes_an_interrupted_erasure(path, monkeypatch):
    size = path.stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(store.FileStore, "sweep", lambda _: None)
        Gallery(path).remove("002")
    assert path.stat().st_size >= size
    with pytest.raises(AuricleError, match="nobody named '002'"):
        Gallery(path).remove("002")
    assert path.stat().st_size < size * 0.8


def flip(path, needle):
    data = bytearray(path.read_bytes())
    data[data.index(needle)] ^= 1
    path.write_bytes(data)


SPOILED = {
    "text": (lambda path: path.write_text("notes\n" * 99), "is not a gallery"),
    "one byte": (lambda path: path.write_text("\n"), "is not a gallery"),
    "another program's": (lambda path: sql(path, "PRAGMA application_id = 0"), "is not a gallery"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 2"), "has format 2.*upgrade"),
    "cut off": (lambda path: os.truncate(path, path.stat().st_size // 2), "is damaged"),
    "a pixel": (lambda path: flip(path, ear(2)[90, 40:72].tobytes()), "is damaged"),
    "a setting": (lambda path: flip(path, b'4, "outside"'), "is damaged"),
    "a name": (lambda path: flip(path, b"003"), "is damaged"),
    "the schema": (lambda path: flip(path, b"digest BLOB"), "is damaged"),
    "a table": (lambda path: sql(path, "DROP TABLE model"), "is damaged"),
}


@pytest.mark.parametrize("how", SPOILED)
def test_a_foreign_damaged_or_newer_file_is_refused_and_untouched(how, path, auricle, photos):
    spoil, cause = SPOILED[how]
    spoil(path)
    before = path.read_bytes(), path.stat().st_mode
    with pytest.raises(AuricleError, match=cause):
        Gallery(path)
    probe = photos / "probes/001_2.png"
    for command, *rest in [
        *(["enroll", probe], ["identify", probe], ["verify", "001", probe], ["list"], ["remove", "001"]),
        *(
            ["explain", probe, "-o", f"{path}.png"],
            ["duplicates"],
            ["rename", "001", "a"],
            ["export", "-o", f"{path}-out"],
        ),
    ]:
        result = auricle(command, path, *rest)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1), command
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("checked_whole", [0, store.CHECKED_WHOLE])
def test_no_flipped_bit_gives_a_wrong_score(checked_whole, path, monkeypatch):
    monkeypatch.setattr(store, "CHECKED_WHOLE", checked_whole)
    whole, expected = path.read_bytes(), list(Gallery(path).scores(PROBE).values())
    random = np.random.default_rng(0)
    refused = 0
    for trial in range(120):
        data = bytearray(whole)
        # The tables' first pages hold the structure, at their two ends.
        offset = (
            random.integers(len(data)) if trial % 3 == 0 else random.integers(1, 11) * 4096 + random.integers(-80, 16)
        )
        data[offset] ^= 1 << random.integers(8)
        path.write_bytes(data)
        try:
            assert list(Gallery(path).scores(PROBE).values()) == expected, offset
        except AuricleError:
            refused += 1
    assert refused > 15


@pytest.mark.parametrize("writable", [True, False])
def test_a_gallery_of_format_1_opens_whatever_became_of_the_methods(writable, tmp_path, monkeypatch, caplog):
    path = Path(shutil.copy(HERE / "format-1.gallery", tmp_path))
    if not writable:  # a file's mode would not stop root
        connect = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", lambda name, *a, **k: connect(name.replace("=rw", "=ro"), *a, **k))
    caplog.set_level("INFO", "auricle")
    gallery = Gallery(path)
    assert gallery.people() == {"001": 2, "002": 1, "Zoë": 1}
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        pictures = [Records(connection).picture(number) for number in (1, 3, 4)]
    assert [gallery.identify(picture).candidates[0].id for picture in pictures] == ["001", "002", "Zoë"]
    assert caplog.text.count("rebuilding") == 1
    if writable:
        Gallery(path).identify(PROBE)
        assert caplog.text.count("rebuilding") == 1
    else:
        assert path.read_bytes() == (HERE / "format-1.gallery").read_bytes()
        with pytest.raises(AuricleError, match="read-only"):
            gallery.enroll("new", PROBE)


def test_old_pictures_and_names_that_would_now_be_refused_stay(tmp_path, auricle):
    path = Path(shutil.copy(HERE / "format-1.gallery", tmp_path))
    noise = np.random.default_rng(0).integers(0, 256, (96, 96), np.uint8)
    refused = {"two": np.hstack([ear(41), ear(42)]), "noise": noise, "ann\u200b": np.hstack([ear(43), ear(44)])}
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, picture in [*refused.items(), ("ann\u200b", ear(45))]:
            Records(connection).add_picture(name, picture, digest(picture))
    before = sql(path, "SELECT * FROM pixels")

    listed = auricle("list", path, "--pictures")
    assert listed.stderr.count("stays, but will match nobody") == 3
    assert listed.stdout.splitlines()[-3:] == [
        r"ann\u200b: 2 pictures",
        "   1. 288x192, no usable ear: matches nobody",
        "   2. 144x192, right ear",
    ]
    gallery = Gallery(path)
    for probe in *refused.values(), ear(41), ear(42), ear(43):
        assert not any(gallery.verify(name, probe) for name in refused)
        assert gallery.scores(probe)["two"] == gallery.scores(probe)["noise"] == -99
    assert gallery.explain(ear(45, 1), top=9).likenesses[0][:2] == (gallery.identify(ear(45, 1)).candidates[0], 2)
    assert gallery.duplicates() == []
    assert "`enroll` will refuse the name 'ann\\u200b'" in auricle("export", path, "-o", tmp_path / "out").stderr
    assert gallery.enroll("two", refused["two"]) == 0
    assert gallery.rename(r"ann\u200b", "ann") == 2
    assert gallery.identify(ear(45, 1)).match == "ann"
    assert (sql(path, "SELECT * FROM pixels"), sql(path, "PRAGMA user_version")) == (before, [(1,)])
