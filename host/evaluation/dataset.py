"""A folder of labelled pictures, checked before any slow work starts."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from auricle.host import batch, images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.gallery.records import digest
from auricle.host.images import labels

logger = logging.getLogger(__name__)

People = dict[str, list[Path]]


@dataclass(frozen=True)
class Dataset:
    """Each person's files in order of name, and how many files were left out."""

    folder: Path
    people: People
    skipped: int = 0
    skip_bad: bool = False

    def title(self, file: Path) -> str:
        """Name a file without saying where the folder lies."""
        return file.relative_to(self.folder).as_posix()


def read(folder: str | os.PathLike[str], pattern: str | None = None, skip_bad: bool = False) -> Dataset:
    """Label a folder's pictures as `enroll` does.

    A file that cannot be read, or that two people share, is an error. `skip_bad` leaves those out, and later
    keeps the pictures that enrolment refuses out of each gallery.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise AuricleError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
    owners = {file: name for name, files in labels.label([folder], pattern=pattern).items() for file in files}

    def fingerprint(file: Path) -> object:
        try:
            picture = images.load(file)
        except PictureError as error:
            return error
        return digest(picture)

    people: People = {}
    originals: dict[object, Path] = {}
    copies = []
    fingerprints = batch.progress(batch.in_parallel(fingerprint, owners), "reading", len(owners))
    for (file, name), found in zip(owners.items(), fingerprints, strict=True):
        original = originals.setdefault(found, file)
        if owners[original] != name:
            found = PictureError(f"{file}: the same picture as {original}, who is someone else")  # noqa: PLW2901
        if isinstance(found, PictureError):
            if not skip_bad:
                raise PictureError(f"{found} (--skip-bad leaves it out)")
            logger.warning("skipped %s", found)
            continue
        people.setdefault(name, []).append(file)
        if original != file:
            copies.append(f"{file} repeats {original.name}")
    if copies:
        logger.warning(
            "%s (%d such in all); a probe that repeats an enrolled picture is no test", copies[0], len(copies)
        )
    return Dataset(folder, dict(sorted(people.items())), len(owners) - sum(map(len, people.values())), skip_bad)
