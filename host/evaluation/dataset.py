"""Labelled pictures, from folders or lists, checked before any slow work starts."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from auricle.host import batch, images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.evaluation import lists
from auricle.host.gallery.records import digest
from auricle.host.images import labels

logger = logging.getLogger(__name__)

People = dict[str, list[Path]]


@dataclass(frozen=True)
class Dataset:
    """Each person's files, and how many files were left out. If `probes` are given, `people` are only enrolled."""

    name: str
    folder: Path
    """Holds all of the files."""
    people: People
    probes: People | None = None
    skipped: int = 0
    skip_bad: bool = False

    @property
    def strangers(self) -> list[str]:
        """Those who have probes, and nothing to enrol."""
        return [name for name in self.probes or () if name not in self.people]

    def title(self, file: Path) -> str:
        """Name a file without saying where the folder lies."""
        return Path(os.path.relpath(file, self.folder)).as_posix()


def read(
    source: str | os.PathLike[str],
    pattern: str | None = None,
    skip_bad: bool = False,
    *,
    probes: str | os.PathLike[str] | None = None,
) -> Dataset:
    """Label the pictures of a folder as `enroll` does, or those of a CSV list by its columns; and likewise `probes`.

    A file that cannot be read, or that two people share, is an error. `skip_bad` leaves those out, and later
    keeps the pictures that enrolment refuses out of each gallery.
    """
    sources = [Path(each) for each in (source, probes) if each is not None]
    given = [_labelled(each, pattern) for each in sources]
    if probes is not None:
        _refuse_misspelt(*given)
    kept = _checked(given, skip_bad)
    folders = {file.parent for people in given for files in people.values() for file in files}
    folders |= set(filter(images.is_folder, sources))
    return Dataset(
        " and ".join(each.resolve().name for each in sources),
        Path(os.path.commonpath(list(map(os.path.abspath, folders)))),
        kept[0],
        None if probes is None else kept[1],
        _count(given) - _count(kept),
        skip_bad,
    )


def _labelled(source: Path, pattern: str | None) -> People:
    if images.is_folder(source):
        return labels.label([source], pattern=pattern)
    if not source.exists():
        raise AuricleError(f"{images.title(source)}: no such folder or list")
    if source.suffix.lower() not in lists.SUFFIXES:
        raise AuricleError(f"{images.title(source)}: not a folder, nor a list saved as .csv")
    return lists.read(source, pattern)


def _refuse_misspelt(people: People, probes: People) -> None:
    """A spreadsheet turns 007 into 7, who would then count as a stranger."""
    enrolled = {name.casefold().lstrip("0"): name for name in people}
    for name in probes:
        if name not in people and (other := enrolled.get(name.casefold().lstrip("0"))):
            raise AuricleError(f"the probes have '{name}' and the gallery has '{other}': spell one person one way")


def _checked(given: list[People], skip_bad: bool) -> list[People]:
    """Read every file. Return those that can be used, with the people in order of name."""
    kept: list[People] = [{} for _ in given]
    entries = [
        (into, name, file)
        for into, people in zip(kept, given, strict=True)
        for name, files in people.items()
        for file in files
    ]
    originals: dict[object, tuple[str, Path]] = {}
    copies = []
    fingerprints = batch.in_parallel(_fingerprint, (file for _, _, file in entries))
    for (into, name, file), found in zip(entries, batch.progress(fingerprints, "reading", len(entries)), strict=True):
        fault, title = found if isinstance(found, PictureError) else None, images.title(file)
        if found in originals:
            owner, original = originals[found]
            if owner == name:
                copies.append(f"{title} repeats {images.title(original.name)}")
            else:
                fault = PictureError(f"{title}: the same picture as {images.title(original)}, who is someone else")
        if fault is None:
            originals.setdefault(found, (name, file))
            into.setdefault(name, []).append(file)
        elif skip_bad:
            logger.warning("skipped %s", fault)
        else:
            raise PictureError(f"{fault} (--skip-bad leaves it out)")
    if copies:
        logger.warning(
            "%s (%d such in all); a probe that repeats an enrolled picture is no test", copies[0], len(copies)
        )
    return [dict(sorted(people.items())) for people in kept]


def _fingerprint(file: Path) -> object:
    try:
        return digest(images.load(file))
    except PictureError as error:
        return error


def _count(groups: list[People]) -> int:
    return sum(len(files) for people in groups for files in people.values())
