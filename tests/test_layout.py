"""Imports run `golden <- hw <- sim` and `golden <- host`, and a wheel holds every package."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "golden": {"golden"},
    "hw": {"golden", "hw"},
    "sim": {"golden", "hw", "sim"},
    "host": {"golden", "host"},
}
REACH_THE_HARDWARE = ("host/cli/", "host/engines.py")


def imported(path):
    """Yield the dotted name of everything that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_run_one_way(part):
    for path in (ROOT / part).rglob("*.py"):
        if not path.relative_to(ROOT).as_posix().startswith(REACH_THE_HARDWARE):
            reached = {name.split(".")[1] for name in imported(path) if name.startswith("auricle.")}
            assert reached <= MAY_IMPORT[part], path


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for part in MAY_IMPORT for path in (ROOT / part).rglob("*.py")}
    assert set(listed) == {".".join(("auricle", *folder.parts)) for folder in folders}
