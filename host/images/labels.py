"""Whose picture is it? A guess must never merge two people, so a doubtful one is refused."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from auricle.host import images
from auricle.host.errors import AuricleError, PictureError

MAX_NAME = 200  # characters

NUMBERED = re.compile(r"([0-9]{1,6})_")
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_YY, _MM, _DD = r"[1-3]\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_MMDD = _MM + _DD
_VIEW = "(?:left|right|front|back|side|profile|up|down|zoom)"
DATE = re.compile(
    rf"""(?: {_YEAR} [-_.] {_MONTH} [-_.] {_DAY} | {_DAY} [-_.] {_DAY} [-_.] {_YEAR} | {_YEAR} _? {_MMDD}
           | \d\d {_MMDD} _ \d{{4,6}} | {_YY} {_MMDD} (?=_) | {_YEAR} _ {_MM} (?=_)
           | {_DD} _ {_DD} _ {_YY} | {_YY} _ {_MM} _ {_DD}
         ) (?!\d)""",
    re.VERBOSE,
)
# Some cameras put their folder's number, 100 to 999, where others put IMG.
CAMERA_FILE = re.compile(r"[1-9]\d\d_\d{4}$")
CAMERA_FOLDER = re.compile(r"[1-9]\d\d(?!\d{5})[A-Z0-9_]{5}$|(?:19|20)\d\d[-_.]\d\d$")
SHARED_FOLDER = re.compile(
    r"""(?: dcim | camera(?:\ roll)? | (?:new|untitled)\ folder | desktop | documents | downloads | te?mp | data(?:set)?
          | (?:photo|picture|pic|image|img|ear|probe|scan)s? | people | gallery
          | enrol(?:l|led)? | train(?:ing)? | test(?:ing)? | val(?:idation)? | raw | cropped
          | (?:left|right)(?:[-_\ ]?ears?)? | front | side | visit | session | day | batch | part | set
        ) [-_\ (]* \d* \)? $""",
    re.VERBOSE | re.IGNORECASE,
)
WORD = re.compile(r"[^\W\d_][^\W_]*")
HASH = re.compile(r"(?=[a-f]*\d)[0-9a-f]{8,}(?:-[0-9a-f]{4,})*")
IMPERSONAL = re.compile(
    rf"""(?: {_VIEW} | ears? | im(?:age|g[ep]?) | (?:mv|c)img | dsc[fn]? | pxl | win | photo | pic(?:ture)?
           | frame | scan | (?:screen)?shot | whatsapp | at | [ap]m | wa | hdr | copy | of | edited | p ) \d*""",
    re.VERBOSE,
)

BY_NUMBER = r"--pattern '^(\d+)_' to go by the numbers"
BY_FIRST_WORD = "--pattern '^[^_.]+' to go by the files' names"
BY_FOLDER = "--pattern '([^/]+)/[^/]+$' to go by the folders"
BY_OUTER_FOLDER = "--pattern '([^/]+)/[^/]+/[^/]+$' to go by the folders above those"


def spelling(name: str) -> str:
    """Return the one form in which a name is stored."""
    return unicodedata.normalize("NFC", name).strip()


def sought(name: str) -> str:
    """Return the stored form of a name to look up, which may be one that `normalise` refuses for a new person."""
    if not isinstance(name, str):
        raise AuricleError(f"a name is a string, not {name!r}")
    return spelling(name)


def normalise(name: str) -> str:
    """Return the `spelling` of a name, or refuse one that cannot be shown on a line."""
    if not isinstance(name, str):
        raise AuricleError(f"a name is a string, not {name!r}")
    name = spelling(name)
    if not 0 < len(name) <= MAX_NAME:
        raise AuricleError(f"a name has 1 to {MAX_NAME} characters, not {len(name)}")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise AuricleError(f"the name {name!r} holds a control character or is not valid text")
    return name


def label(
    paths: Iterable[str | os.PathLike[str]],
    name: str | None = None,
    pattern: str | None = None,
    on_bad: Callable[[PictureError], None] | None = None,
) -> dict[str, list[Path]]:
    """Group the photos in `paths` by person: by `name` or `pattern`, else leading number, else folder.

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
        names = _guess(files, given)
    people: dict[str, list[Path]] = {}
    for person, file in zip(names, files, strict=True):
        people.setdefault(normalise(person), []).append(file)
    return people


def _present(file: Path, on_bad: Callable[[PictureError], None] | None) -> bool:
    try:
        if file.is_dir() or not file.exists():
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
            raise AuricleError(f"{file}: --pattern {pattern} finds no name here")
        names.append(found)
    return names


def _guess(files: list[Path], given: list[Path]) -> list[str]:
    folders = [_folder(file.parent) for file in files]
    numbers = [_number(file) for file in files]
    if len(set(folders)) == 1:
        if _counts_views(files):
            raise _doubt(files[0], "the numbers may count one person's pictures", BY_NUMBER)
        if all(numbers):
            return numbers
        # A lone folder may hold anybody, unless it was found inside another or its files repeat its name.
        inside = any(_folder(path) in folders[0].parents for path in given)
        if any(numbers) or not (inside or all(_repeats(file, folders[0].name) for file in files)):
            unnamed = files[numbers.index("")]
            raise _doubt(unnamed, _why_unnamed(unnamed))

    contents: dict[Path, list[Path]] = {}
    for file, folder in zip(files, folders, strict=True):
        contents.setdefault(folder, []).append(file)
    _check_folders(contents)
    partners: dict[Path | str, Path | str] = {}
    for file, folder, number in zip(files, folders, numbers, strict=True):
        if number and (partners.setdefault(folder, number), partners.setdefault(number, folder)) != (number, folder):
            raise _doubt(file, "the files' numbers and their folders disagree", BY_NUMBER, BY_FOLDER)
    return [folder.name for folder in folders]


def _check_folders(contents: dict[Path, list[Path]]) -> None:
    """Refuse unless each folder looks like one person's."""
    owners: dict[str, Path] = {}
    for folder, files in contents.items():
        if not folder.name or any(rule.match(folder.name) for rule in (DATE, CAMERA_FOLDER, SHARED_FOLDER)):
            reason = f"the folder {folder.name!r} is named like a date, a camera's or a shared one"
            raise _doubt(files[0], reason, BY_FOLDER, BY_OUTER_FOLDER)
        if owners.setdefault(folder.name, folder) != folder:
            raise _doubt(files[0], f"{owners[folder.name]} has the same name as its folder", BY_FOLDER, BY_OUTER_FOLDER)
        for parent in contents.keys() & folder.parents:
            raise _doubt(contents[parent][0], "it lies beside folders of pictures", BY_FOLDER)
        subjects = sorted({_subject(file, folder.name) for file in files} - {""})
        if len(subjects) > 1:
            reason = f"{subjects[0]!r} and {subjects[1]!r} in one folder may be two people"
            raise _doubt(files[0], reason, BY_FIRST_WORD, BY_FOLDER)


def _subject(file: Path, folder: str) -> str:
    """Return the words of a file's name that might be a person's: no counter, view, camera's word or hash."""
    stem = re.sub(r"\d+\)?$", "", HASH.sub("", file.stem.casefold()))
    own = WORD.findall(folder.casefold())
    words = (word for word in WORD.findall(stem) if word not in own)
    return " ".join(word for word in words if len(word) > 1 and not IMPERSONAL.fullmatch(word))


def _counts_views(files: list[Path]) -> bool:
    """Spot `1_left.jpg`, `2_right.jpg`: the numbers 1 to n, each with another view."""
    numbers, _, views = zip(*(file.stem.casefold().partition("_") for file in files), strict=True)
    counted = set(numbers) == {str(number + 1) for number in range(len(files))}
    return counted and len(set(views)) == len(files) > 1 and all(re.fullmatch(_VIEW, view) for view in views)


def _folder(path: Path) -> Path:
    """Spell a folder one way, keeping the name of a link, which is the one the user chose."""
    return Path(os.path.normpath(path.absolute()))


def _number(file: Path) -> str:
    match = NUMBERED.match(file.name)
    return match[1] if match and not DATE.match(file.name) and not CAMERA_FILE.match(file.stem) else ""


def _repeats(file: Path, name: str) -> bool:
    return re.fullmatch(rf"{re.escape(name)}[-_ ]\(?\d+\)?", file.stem, re.IGNORECASE) is not None


def _why_unnamed(file: Path) -> str:
    if DATE.match(file.name):
        return "its name is a date"
    return "its name is a camera's" if CAMERA_FILE.match(file.stem) else "its name does not start like 001_"


def _doubt(file: Path, reason: str, *patterns: str) -> AuricleError:
    choices = ", or ".join(patterns or ["--pattern REGEX for several", "keep one folder a person"])
    return AuricleError(
        f"{file}: cannot tell whose picture this is, as {reason}; give --id NAME for one person, or {choices}"
    )
