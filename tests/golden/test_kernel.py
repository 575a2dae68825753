"""The cache of compiled kernels, from fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from auricle import golden

CALLER = """
from auricle.golden.kernel import kernel
from callee import step

@kernel
def twice(x):
    return step(step(x))
"""
CALLEE = """
from auricle.golden.kernel import inline

@inline
def step(x):
    return x + {}
"""
RUN = "import sys, caller; print(caller.twice(0), len(caller.twice.stats.cache_hits), 'scipy.linalg' in sys.modules)"


def test_the_cache_loads_without_the_compiler_and_notices_an_edit_to_another_file(tmp_path):
    def run():
        return subprocess.check_output([sys.executable, "-B", "-c", RUN], cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert run()[:2] == ["2", "0"]
    assert run() == ["2", "1", "False"]
    (tmp_path / "callee.py").write_text(CALLEE.format(10))
    assert run()[:2] == ["20", "0"]


def test_a_kernels_name_follows_its_whole_package_and_the_golden_model(tmp_path):
    def name():
        code = "from package.inner.caller import twice; print(twice.__qualname__)"
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, text=True)

    copy = tmp_path / "auricle" / "golden"
    shutil.copytree(Path(golden.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in ("package", "package/inner", "package/other"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "__init__.py").touch()
    (tmp_path / "package/inner/caller.py").write_text(CALLER.replace("callee", "package.other.callee"))
    callee = tmp_path / "package/other/callee.py"
    callee.write_text(CALLEE.format(1))

    names = {name()}
    for file in (callee, next(copy.rglob("window.py"))):
        file.write_text(file.read_text() + "# edited\n")
        names.add(name())
    assert len(names) == 3


@pytest.fixture
def run(tmp_path):
    """Give the kernel's result, its number of cache hits, and the warnings."""
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))

    def run(before=""):
        environment = os.environ | {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "caller.py")}
        command = [sys.executable, "-B", "-c", before + RUN]
        done = subprocess.run(command, cwd=tmp_path, env=environment, text=True, capture_output=True, check=True)
        return *done.stdout.split()[:2], done.stderr

    return run


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbi", 40), ("nbc", 100)])
def test_a_damaged_cache_mends_itself(run, tmp_path, suffix, kept):
    run()
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [run(), run()] == [("2", "0", ""), ("2", "1", "")]


@pytest.mark.parametrize("fault", ["no folder", "no room"])
def test_a_cache_that_cannot_be_written_costs_one_warning(run, tmp_path, fault):
    if fault == "no folder":
        (tmp_path / "__pycache__").touch()
    result, _, warnings = run("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (9, 9)); " * (fault == "no room"))
    assert (result, warnings.count("\n"), "NUMBA_CACHE_DIR" in warnings) == ("2", 1, True)
