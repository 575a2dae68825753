"""Whose picture is it? The user says, by a name or a pattern, or else the files' layout does."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from auricle.host import images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.images import layouts, nameplates
from auricle.host.images.names import normalise, sought, spelling

__all__ = ["label", "normalise", "sought", "spelling"]


def label(
    paths: Iterable[str | os.PathLike[str]],
    name: str | None = None,
    pattern: str | None = None,
    on_bad: Callable[[PictureError], None] | None = None,
) -> dict[str, list[Path]]:
    """Group the photos in `paths` by person: by `name` or `pattern`. With neither, by nameplates, or a guess.

    A path that leads to no file is an error, unless `on_bad` is there to be told of it.
    """
    if name is not None and pattern is not None:
        raise AuricleError("give either --id or --pattern, not both")
    given = [Path(path) for path in paths]
    files = [file for file in dict.fromkeys(images.find(given)) if _present(file, on_bad)]
    if name is not None:
        names = [name] * len(files)
    elif pattern is not None:
        names = _by_pattern(files, pattern)
    else:
        plates = {folder: nameplates.read(folder) for folder in dict.fromkeys(file.parent for file in files)}
        stated = sorted((plate, file) for file in files if (plate := plates[file.parent]))
        others = [file for file in files if not plates[file.parent]]
        names = [plate.id for plate, _ in stated] + layouts.guess(others, given)
        files = [file for _, file in stated] + others
    people: dict[str, list[Path]] = {}
    for person, file in zip(names, files, strict=True):
        people.setdefault(normalise(person), []).append(file)
    return people


def _present(file: Path, on_bad: Callable[[PictureError], None] | None) -> bool:
    try:
        if images.is_folder(file) or not os.path.exists(file):  # noqa: PTH110  Path.exists may raise
            images.load(file)  # words the cause
    except PictureError as error:
        if on_bad is None:
            raise
        on_bad(error)
        return False
    return True


def _by_pattern(files: list[Path], pattern: str) -> list[str]:
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise AuricleError(f"--pattern {pattern} is not a regular expression: {error}") from None
    matches = [search(file.name) for file in files]
    if not any(matches):
        matches = [search(file.as_posix()) for file in files]
    names = []
    for file, match in zip(files, matches, strict=True):
        found = match and match[match.re.groupindex.get("id", min(1, match.re.groups))]
        if not found:
            raise AuricleError(f"{images.title(file)}: --pattern {pattern} finds no name here")
        names.append(found)
    return names
