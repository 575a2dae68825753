"""What a person may be called."""

import unicodedata

from auricle.host.errors import AuricleError
from auricle.host.text import printable, unescaped

MAX_NAME = 200  # characters


def spelling(name: str) -> str:
    """Return the one form in which a name is stored."""
    return unicodedata.normalize("NFC", name).strip()


def sought(name: str) -> str:
    """Return the stored form of a name to look up.

    A gallery may hold a name that `normalise` refuses. It is found as it is, or with the escapes that it is shown with.
    """
    if not isinstance(name, str):
        raise AuricleError(f"a name is a string, not {name!r}")
    name = spelling(unescaped(name))
    if not 0 < len(name) <= MAX_NAME:
        raise AuricleError(f"a name has 1 to {MAX_NAME} characters, not {len(name)}")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise AuricleError(f"the name '{printable(name)}' holds a control character or is not valid text")
    return name


def normalise(name: str) -> str:
    """Return the `spelling` of a name to store, or refuse one that would look like another."""
    name = sought(name)
    if printable(name) != name:
        raise AuricleError(f"the name '{printable(name)}' holds an invisible character: type it again without that")
    return name
