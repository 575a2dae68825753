import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from auricle.hw.tools import cache


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_of_several_who_want_a_build_one_makes_it():
    calls = []

    def build(folder):
        calls.append(folder)
        time.sleep(0.1)
        (folder / "result").write_text("whole")

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda _: (cache.built("kind", "key", build) / "result").read_text(), range(3))
    assert (list(results), len(calls)) == (3 * ["whole"], 1)


def test_a_failure_keeps_its_log_until_the_next_attempt():
    def fail(folder):
        (folder / "log").touch()
        raise RuntimeError

    with pytest.raises(RuntimeError):
        cache.built("kind", "key", fail)
    assert (cache.folder("kind", "key") / "log").exists()
    assert not (cache.built("kind", "key", lambda _: None) / "log").exists()


def test_a_digest_follows_a_files_content_and_where_inputs_divide(tmp_path):
    file = tmp_path / "top.v"
    file.write_text("one")
    before = cache.digest(file)
    file.write_text("two")
    assert cache.digest(file) != before
    assert cache.digest(b"ab", b"c") != cache.digest(b"a", b"bc")
