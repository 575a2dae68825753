"""The revision, worked out afresh in an edited copy of the source."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from auricle import golden, host

CHANGES_A_TEMPLATE = {
    "golden/stages/sobel.py": True,
    "golden/contract/limits.py": True,
    "host/recognition/screening.py": True,
    "host/synthetic/ears.py": True,
    "host/gallery/learning.py": True,
    "golden/contract/registers.py": False,
    "host/recognition/calibration.json": True,
    "host/gallery/duplicates.py": False,
    "host/images/decoding.py": False,
    "host/gallery/store.py": False,
    "host/estimators.py": False,
    "host/cli/enroll.py": False,
}


@pytest.fixture
def copy(tmp_path):
    for package in (golden, host):
        source = Path(package.__file__).parent
        shutil.copytree(source, tmp_path / "auricle" / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "auricle"


def revision(copy):
    code = "from auricle.host.gallery.recipe import revision; print(revision())"
    return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=copy.parent)


def test_the_revision_follows_only_what_can_change_a_template(copy):
    last = revision(copy)
    for name, counts in CHANGES_A_TEMPLATE.items():
        (copy / name).write_text((copy / name).read_text() + "\n")
        previous, last = last, revision(copy)
        assert (last != previous) == counts, name


def test_the_revision_descends_into_folders(copy):
    before = revision(copy)
    (copy / "host/recognition/new/deep").mkdir(parents=True)
    (copy / "host/recognition/new/deep/step.py").write_text("STEP = 1\n")
    assert revision(copy) != before
