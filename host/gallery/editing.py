"""Look through a person's pictures, and mend what was enrolled by mistake."""

from auricle.host.errors import AuricleError
from auricle.host.gallery.namesakes import is_right
from auricle.host.gallery.records import Records
from auricle.host.gallery.results import StoredPicture
from auricle.host.recognition.templates import joined


def pictures(records: Records, name: str) -> list[StoredPicture]:
    found = []
    for number, stored in enumerate(records.pictures_of(name), 1):
        (height, width), templates = records.picture(stored).shape, joined([records.templates(stored)])
        side = ("right" if is_right(templates)[0] else "left") if len(templates) else None
        found.append(StoredPicture(number, width, height, side))
    return found


def remove(records: Records, name: str, picture: int | None) -> int:
    theirs = records.pictures_of(name)
    if picture is not None and (isinstance(picture, bool) or picture not in range(1, len(theirs) + 1)):
        raise AuricleError(f"{name} has no picture {picture!r}: theirs are numbered from 1 to {len(theirs)}")
    for number in theirs if picture is None else [theirs[int(picture) - 1]]:
        records.remove_picture(number)
    return len(records.pictures_of(name))


def rename(records: Records, old: str, new: str, merge: bool) -> int:
    if old == new:
        raise AuricleError(f"{old} has that name already")
    if records.pictures_of(new) and not merge:
        raise AuricleError(f"{new} is enrolled already: give --merge if {old} is the same person")
    records.rename(old, new)
    return len(records.pictures_of(new))
