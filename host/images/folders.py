"""Find the photos below a folder."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".pgm", ".ppm", ".pnm", ".gif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".webp", ".avif", ".jp2"),
}
HIDDEN = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")


def find(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Replace each folder by the photos below it, in order of name.

    Any other path passes through for `load` to judge, and so does a folder without photos or that cannot be read.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        found += (is_folder(path) and list(walk(path))) or [path]
    return found


def is_folder(path: str | os.PathLike[str]) -> bool:
    """Like `Path.is_dir`, but false for a path that is too long or may not be looked at, which `load` will explain."""
    return os.path.isdir(path)  # noqa: PTH112


def walk(folder: Path) -> Iterator[Path]:
    """Yield the photos below a folder, and each folder there that cannot be read."""
    return _walk(folder, set())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # a link back to a folder above
        return
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for path in paths:
        if path.name.startswith(HIDDEN):
            continue
        if is_folder(path):
            yield from _walk(path, seen)
        elif path.suffix.lower() in SUFFIXES:
            yield path
