"""The user's cache of everything that a tool has built. Any part of it can be deleted while nothing is running."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def folder(*parts: str) -> Path:
    """Return a folder in the cache, making it if need be."""
    path = user_cache_path("auricle").joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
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


def built(kind: str, key: str, build: Callable[[Path], object]) -> Path:
    """Return the folder that `build` has filled, calling it on an empty one unless it has once finished for this key.

    Of the processes that want one key, one builds and the others wait. A failure's logs stay until the next attempt.
    """
    path = folder(kind) / key
    with FileLock(path.with_suffix(".lock")):
        if not (path / "done").exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            build(path)
            (path / "done").touch()
    return path
