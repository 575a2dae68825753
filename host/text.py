"""Characters that do not show, or that a terminal would obey, and the escapes that stand for them."""

import functools
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_HIDDEN = r"[[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[\x20\u3000]]"
# Where such a character changes how its neighbours are drawn, it is part of the spelling.
_SPELLING = r"""
    (?<=\p{ccc=Virama}) [\u200c\u200d] | (?<=\p{L}) \u200d (?=\p{ccc=Virama})   # Indic conjuncts
  | (?<=[\p{jt=D}\p{jt=L}]\p{Mn}*) \u200c (?=[\p{jt=D}\p{jt=R}])                # Persian letters kept apart
  | (?<=\p{Han}) [\ufe00-\ufe02\U000e0100-\U000e01ef]                           # variants of an ideograph
  | (?<=[\u1820-\u18aa]) [\u180b-\u180f]                                        # forms of a Mongolian letter
  | (?<=\p{Extended_Pictographic}) \ufe0f                                       # emoji
  | (?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?) \u200d (?=\p{Extended_Pictographic})
"""
_ESCAPE = re.compile(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")


@functools.cache
def _hidden() -> "regex.Pattern[str]":
    import regex  # only for text outside ASCII, since it would add to every command's start

    return regex.compile(f"(?={_HIDDEN}) (?!{_SPELLING}) .", regex.VERBOSE | regex.VERSION1 | regex.DOTALL)


def printable(text: str) -> str:
    """Escape control, zero-width and direction-changing characters, and the undecodable bytes of a file's name."""
    if text.isascii() and text.isprintable():
        return text
    return _hidden().sub(lambda match: ascii(match[0])[1:-1], text)


def unescaped(text: str) -> str:
    """Undo `printable`'s numeric escapes. Any other backslash stands for itself."""

    def restore(match: re.Match[str]) -> str:
        character = chr(int(match[0][2:], 16))
        return character if printable(character) == match[0] else match[0]

    return _ESCAPE.sub(restore, text)
