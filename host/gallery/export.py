"""Write a gallery's pictures as a folder a person, from which `enroll` makes the same gallery."""

import io
import logging
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from auricle.host import batch
from auricle.host.errors import AuricleError
from auricle.host.gallery.records import Records
from auricle.host.gallery.store import OWNER_ONLY
from auricle.host.images import Picture, nameplates
from auricle.host.text import printable

_LONGEST = 60  # characters of up to four bytes, of the 255 that a folder's name may have
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # on Windows
_OWN_FOLDER = 0o700

logger = logging.getLogger(__name__)


def write(records: Records, target: Path, shown: bool) -> dict[str, Path]:
    """Make `target` whole or not at all, and return each person's folder."""
    names = list(records.people())
    folders = dict(zip(names, _folder_names(names), strict=True))
    try:
        final = target.resolve()
        if final.exists() and (not final.is_dir() or any(final.iterdir()) or final == Path.cwd()):
            raise AuricleError(f"{target} is in use: name a new folder for the export")
        with tempfile.TemporaryDirectory(dir=final.parent, prefix=".auricle-") as scratch:
            (root := Path(scratch, "export")).mkdir(_OWN_FOLDER)
            people = (
                (
                    root / folders[name],
                    nameplates.Nameplate(at, name),
                    [*map(records.picture, records.pictures_of(name))],
                )
                for at, name in enumerate(names, 1)
            )
            list(batch.progress(batch.in_parallel(_write_person, people), "exporting", len(names), shown))
            root.replace(final)
    except OSError as error:
        raise AuricleError(f"cannot write {target}: {error.strerror}") from None
    for name in names:
        if printable(name) != name:
            logger.warning("`enroll` will refuse the name '%s', for its invisible character: rename them", name)
    return {name: target / folder for name, folder in folders.items()}


def _folder_names(names: Iterable[str]) -> Iterator[str]:
    """Keep only letters and digits, and keep names apart on a disk that ignores case."""
    import regex  # here, since it would add to every command's start

    taken: dict[str, int] = {}
    for name in names:
        plain = regex.sub(r"[^\p{L}\p{M}\p{N} -]+", "_", printable(name))[:_LONGEST].strip("_- ") or "person"
        count = taken[plain.casefold()] = taken.get(plain.casefold(), 0) + 1
        yield f"{plain}~{count}" if count > 1 or _DEVICE.fullmatch(plain) else plain


def _write_person(person: tuple[Path, nameplates.Nameplate, list[Picture]]) -> None:
    folder, plate, pictures = person
    folder.mkdir(_OWN_FOLDER)
    write_private(folder / nameplates.FILE, plate.encoded())
    for number, picture in enumerate(pictures, 1):
        Image.fromarray(picture).save(png := io.BytesIO(), "PNG", compress_level=1)
        write_private(folder / f"{number:0{len(str(len(pictures)))}}.png", png.getvalue())


def write_private(path: Path, data: bytes) -> None:
    """Make a file that only its owner can read."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, OWNER_ONLY)) as file:
        file.write(data)
