"""The two layouts in which files say whose they are: numbered files in one folder, or a folder a person.

A guess must not merge two people, so anything else is refused, with the options that would settle it.
"""

import os
import re
from pathlib import Path

from auricle.host.errors import AuricleError
from auricle.host.images.names import spelling
from auricle.host.images.sources import title

# How one person's pictures are told apart: by a view, a counter, or the name that a camera gave.
_VIEW = "left|right|front|back|side|profile|up|down|zoom"
_PICTURE = "(?:ear|photo|picture|pic|image|img|scan|frame|shot)s?|copy|edited"
_DATE = r"(?:19|20)\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?[0-3]\d"
SHOT_WORD = re.compile(rf"(?:{_VIEW}|{_PICTURE})+\d*")
CAMERA_NAME = re.compile(
    rf"""(?: _? (?:img[ep]?|img_e|mvimg|cimg|dsc[fn]?|pxl|win|photo|screenshot|whatsapp\ image) [-_ ]? \d{{4}}
           | p\d{{7}} | {_DATE} (?=[-_ t]\d{{2}}[-_.:]?\d{{2}}|$)
         ) (?: [-_.:~()\d ] | t | at | [ap]m | wa | hdr | mp | pro | copy | edited )*
       | (?=\d*[a-f]) (?=[a-f]*\d) (?: [0-9a-f]{{10,}} | [0-9a-f]{{8}} (?:-[0-9a-f]{{4,}})+ )
       | [0-9a-f]{{8}} (?:-[0-9a-f]{{4}}){{3}} -[0-9a-f]{{12}}""",
    re.VERBOSE,
)
SEPARATORS = re.compile(r"[-_.,()\s]+")

# How a person is numbered. Only a serial number, such as 017, may be followed by anything at all.
NUMBER = re.compile(r"([0-9]{1,6})_")
SERIAL = re.compile(r"0\d\d|00\d+")
YEAR_OR_DAY = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])?|[1-3]\d(?:0[1-9]|1[0-2])[0-3]\d")

# How a person's folder is named: in words, by a code, or both.
PERSON = re.compile(
    rf"""\D+ | (?!{_DATE}$|(?:19|20)\d\d$) \d+
       | (?: [^\W\d]{{1,2}} | [A-Z]{{3}} | (?i:person|subject|subj?|patient|participant|user) ) [-_ ]? \d[-\d]*
       | (?!(?:19|20)\d\d\D) \d+ [-_. ] \D+ | \D+ [-_ ] \d{{3,}}""",
    re.VERBOSE,
)
SPLIT = re.compile(r"train(?:ing)?|test(?:ing)?|val(?:idation)?|gallery|enrolled|probes?", re.IGNORECASE)

BY_NUMBER = r"--pattern '^(\d+)_' to go by the numbers"
BY_FIRST_WORD = "--pattern '^[^_.]+' to go by the files' names"
BY_SECOND_WORD = "--pattern '_([^_.]+)' to go by what follows them"
BY_FOLDER = "--pattern '([^/]+)/[^/]+$' to go by the folders"
BY_OUTER_FOLDER = "--pattern '([^/]+)/[^/]+/[^/]+$' to go by the folders above those"


def guess(files: list[Path], given: list[Path]) -> list[str]:
    """Name the person in each of `files`, which were found in the paths `given`."""
    folders = [_folder(file.parent) for file in files]
    if len(set(folders)) == 1:
        unnumbered = [file for file in files if not NUMBER.match(file.name)]
        if not unnumbered:
            return _by_number(files)
        # A lone folder may hold anybody, unless it was found inside another or its files repeat its name.
        inside = any(_folder(path) in folders[0].parents for path in given)
        repeated = all(_after(folders[0].name, file) is not None for file in files)
        if len(unnumbered) < len(files) or not (inside or repeated):
            raise _doubt(unnumbered[0], "its name does not start like 001_")
    return _by_folder(files, folders)


def _by_number(files: list[Path]) -> list[str]:
    numbers, _, rests = zip(*(file.stem.casefold().partition("_") for file in files), strict=True)
    counted = set(numbers) == {str(count + 1) for count in range(len(files))}
    if counted and len(set(rests)) == len(files) > 1 and all(re.fullmatch(_VIEW, rest) for rest in rests):
        raise _doubt(files[0], "the numbers may count one person's pictures", BY_NUMBER)

    serial_widths = {len(number) for number in numbers if SERIAL.fullmatch(number)}
    subjects: dict[str, str] = {}
    for file, number, rest in zip(files, numbers, rests, strict=True):
        if len(number) in serial_widths:
            continue
        counters = [word for word in _words(rest) if word.isdecimal()]
        if YEAR_OR_DAY.fullmatch(number) or len(counters) > 1 or any(len(counter) > 3 for counter in counters):
            raise _doubt(file, f"{number} may be a date or a camera's number", BY_NUMBER, BY_SECOND_WORD)
        if subjects.setdefault(number, _subject(rest)) != _subject(rest):
            raise _doubt(file, f"the files that start with {number} may be two people's", BY_NUMBER, BY_SECOND_WORD)
    return list(numbers)


def _by_folder(files: list[Path], folders: list[Path]) -> list[str]:
    contents: dict[Path, list[Path]] = {}
    for file, folder in zip(files, folders, strict=True):
        contents.setdefault(folder, []).append(file)
    splits = {folder for folder in contents if SPLIT.fullmatch(folder.name)}
    owners: dict[str, Path] = {}
    for folder, (first, *others) in contents.items():
        if not _names_a_person(folder) or (folder in splits and len(splits) > 1):
            raise _doubt(first, f"the folder {folder.name!r} is not named like a person", BY_FOLDER, BY_OUTER_FOLDER)
        if (owner := owners.setdefault(spelling(folder.name), folder)) != folder:
            raise _doubt(first, f"{title(owner)} has the same name as its folder", BY_FOLDER, BY_OUTER_FOLDER)
        for parent in contents.keys() & folder.parents:
            raise _doubt(contents[parent][0], "it lies beside folders of pictures", BY_FOLDER)
        subject = _subject_in(folder, first)
        for other in others:
            if _subject_in(folder, other) != subject:
                raise _doubt(first, f"it and {other.name!r} may be two people's", BY_FIRST_WORD, BY_FOLDER)

    homes: dict[str, Path] = {}
    for file, folder in zip(files, folders, strict=True):
        number = NUMBER.match(file.name)
        if number and _subject_in(folder, file) and homes.setdefault(number[1], folder) != folder:
            raise _doubt(file, "the files' numbers and their folders disagree", BY_NUMBER, BY_FOLDER)
    return [folder.name for folder in folders]


def _names_a_person(folder: Path) -> bool:
    """A folder named like a picture, such as `left` or `photos`, is nobody's; nor is one in a camera's `DCIM`."""
    in_camera = "DCIM" in (folder.name, folder.parent.name)
    return (
        bool(PERSON.fullmatch(folder.name)) and not in_camera and not all(map(SHOT_WORD.fullmatch, _words(folder.name)))
    )


def _subject_in(folder: Path, file: Path) -> str:
    rest = _after(folder.name, file)
    return _subject(file.stem.casefold() if rest is None else rest)


def _subject(stem: str) -> str:
    """Return what a file's name says besides which of a person's pictures it is."""
    if CAMERA_NAME.fullmatch(stem):
        return ""
    words = _words(stem)
    if words and words[-1].isdecimal():  # the counter, so any other number may be a person's
        return " ".join(word for word in words[:-1] if not (word.isalpha() and SHOT_WORD.fullmatch(word)))
    return " ".join(word for word in words if not SHOT_WORD.fullmatch(word))


def _after(name: str, file: Path) -> str | None:
    """Return what follows `name` in a file's name, if that starts with it."""
    words = _words(name)
    start = SEPARATORS.pattern.join(map(re.escape, words))
    match = re.fullmatch(rf"{start}((?:[-_.,(\s]|(?<!\d)\d).*|)", spelling(file.stem).casefold())
    return match[1] if match and words else None


def _words(text: str) -> list[str]:
    return [word for word in SEPARATORS.split(spelling(text).casefold()) if word]


def _folder(path: Path) -> Path:
    """Spell a folder one way, keeping the name of a link, which is the one the user chose."""
    return Path(os.path.normpath(path.absolute()))


def _doubt(file: Path, reason: str, *patterns: str) -> AuricleError:
    choices = ", or ".join(patterns or ["--pattern REGEX for several", "keep one folder a person"])
    return AuricleError(
        f"{title(file)}: cannot tell whose picture this is, as {reason}; give --id NAME for one person, or {choices}"
    )
