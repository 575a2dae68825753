"""A list of pictures and their people, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from auricle.host import images
from auricle.host.errors import AuricleError
from auricle.host.images import labels
from auricle.host.text import printable

SUFFIXES = (".csv", ".tsv", ".txt")
# Each column's headings, in lower case and without separators.
HEADINGS = {
    "file": ("file", "path", "filename", "filepath", "image", "picture", "photo"),
    "person": ("person", "personid", "subject", "subjectid", "id", "name"),
}
_ENCODINGS = ["utf-8", "cp1252"]  # unless a byte order mark names one; a few accents are too little for any guess
_DELIMITERS = ",;\t|"

Rows = Iterator[tuple[int, list[str]]]


def read(path: Path, pattern: str | None = None) -> dict[str, list[Path]]:
    """Group the listed files by person, in the list's order. A relative path starts at the list's folder.

    With `pattern`, or with no column of people, the files are labelled as `enroll` does.
    """
    try:
        header, rows = _table(path)
        columns = _columns(header)
        if pattern is not None:
            columns = {"file": columns["file"]}
        elif "person" not in columns and sum(map(bool, header)) > 1:
            raise AuricleError("no column is headed 'person': head one so, or give --pattern")
        owners: dict[Path, str] = {}
        for line, row in rows:
            try:
                if any(row[len(header) :]):
                    raise AuricleError("it has more cells than the headings: put quotes around a name with a comma")
                file, name = _entry(row, columns)
                if (owner := owners.setdefault(path.parent / file, name)) != name:
                    raise AuricleError(f"{printable(file)} is already listed as {owner}'s")
            except AuricleError as error:
                raise AuricleError(f"line {line}: {error}") from None
        if not owners:
            raise AuricleError("it lists no picture")
    except (AuricleError, csv.Error) as error:
        raise AuricleError(f"{images.title(path)}: {error}") from None
    if "person" not in columns:
        return labels.label(owners, pattern=pattern)
    people: dict[str, list[Path]] = {}
    for listed, name in owners.items():
        people.setdefault(name, []).append(listed)
    return people


def _table(path: Path) -> tuple[list[str], Rows]:
    """Find the header, below any title. Return it, and the rows after it with their line numbers."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=_ENCODINGS).unicode_markup or ""
    found = []
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        header = next((row for _, row in rows if _places(row, "file")), [])
        found.append((header, rows))
    header, rows = max(found, key=lambda table: len(table[0]))
    if not header:
        raise AuricleError("no column is headed 'file': the list needs a row of headings, such as file,person")
    return header, rows


def _columns(header: list[str]) -> dict[str, int]:
    columns = {}
    for key in HEADINGS:
        places = _places(header, key)
        exact = [at for at in places if header[at].lower() == key]
        if len(exact or places) > 1:
            headings = " and ".join(repr(header[at]) for at in exact or places)
            raise AuricleError(f"{headings} may each be the {key}: head only one column '{key}'")
        if places:
            columns[key] = (exact or places)[0]
    return columns


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip())


def _places(row: list[str], key: str) -> list[int]:
    return [at for at, cell in enumerate(row) if re.sub(r"[\s_-]", "", cell).lower() in HEADINGS[key]]


def _entry(row: list[str], columns: dict[str, int]) -> tuple[str, str]:
    """Return a row's file, and its person if the list has such a column."""
    for key, at in columns.items():
        if not any(row[at : at + 1]):
            raise AuricleError(f"the {key} is missing")
    person = labels.normalise(row[columns["person"]]) if "person" in columns else ""
    return row[columns["file"]].replace("\\", "/"), person
