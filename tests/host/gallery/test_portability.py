import multiprocessing
import pickle
import re
import sqlite3
from concurrent.futures import ProcessPoolExecutor

import pytest

from auricle.host import Gallery


def test_a_gallery_on_a_file_goes_to_another_process(photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gallery = Gallery("g", method="haar")
    gallery.enroll_many(photos / "enrolled")
    monkeypatch.chdir(photos)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(gallery.identify, "probes/001_2.png").result() == gallery.identify("probes/001_2.png")


def test_a_gallery_in_memory_says_why_it_cannot():
    with pytest.raises(TypeError, match="give it a path"):
        pickle.dumps(Gallery())


def test_no_statement_needs_a_newer_sqlite_than_3_34(photos, tmp_path, monkeypatch):
    def traced(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda statement: words.update(re.findall("[A-Z]{6,}", statement)))
        return connection

    words = set()
    monkeypatch.setattr(sqlite3, "connect", traced)
    gallery = Gallery(tmp_path / "g", method="haar")
    gallery.enroll_many(photos / "enrolled")
    gallery.remove("002")
    assert gallery.identify(photos / "enrolled/001_0.png").match == "001"
    assert words & {"INSERT", "RETURNING", "STRICT", "MATERIALIZED"} == {"INSERT"}
