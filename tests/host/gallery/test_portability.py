import multiprocessing
import pickle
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
