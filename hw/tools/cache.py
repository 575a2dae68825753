"""The user's cache of everything that a tool has built. Any part of it can be deleted while nothing is running."""

import hashlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from auricle.hw import ToolError

PLAIN = re.compile(r"[\w/.+@-]+")


def folder(*parts: str, plain: bool = False) -> Path:
    """Return a folder in the cache, making it if need be.

    A `plain` path is one that make can use. If the cache's has a space or the like, a temporary folder stands in.
    """
    root = user_cache_path("auricle")
    if plain and not PLAIN.fullmatch(str(root.resolve())):
        root = _private_folder()
    path = root.joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
    return path


def _private_folder() -> Path:
    shared = Path(tempfile.gettempdir()).resolve()
    path = (shared if PLAIN.fullmatch(str(shared)) else Path("/tmp")) / f"auricle-{os.getuid()}"
    path.mkdir(mode=0o700, exist_ok=True)
    found = path.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:  # programs run from it
        raise ToolError(f"{path} is not yours alone; remove it, or set XDG_CACHE_HOME to a path without spaces")
    return path


def digest(*inputs: object) -> str:
    """Name a build by everything that goes into it.

    A `Path` counts by its name and content, `bytes` as they are, and anything else by its `repr`.
    """
    key = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path):
            content = item.name.encode() + b"\0" + item.read_bytes()
        else:
            content = item if isinstance(item, bytes) else repr(item).encode()
        key.update(hashlib.sha256(content).digest())
    return key.hexdigest()[:24]


def built(kind: str, key: str, build: Callable[[Path], object], *, plain: bool = False) -> Path:
    """Return the folder that `build` has filled, calling it on an empty one unless it has once finished for this key.

    Of the processes that want one key, one builds and the others wait. A failure's logs stay until the next attempt.
    """
    path = folder(kind, plain=plain) / key
    with FileLock(path.with_suffix(".lock")):
        if not (path / "done").exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            build(path)
            (path / "done").touch()
    return path
