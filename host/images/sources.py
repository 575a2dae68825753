"""The forms in which a photo may be given: how each is named, and opened."""

import io
import os
import re
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from auricle.host.errors import PictureError
from auricle.host.images.folders import is_folder, walk
from auricle.host.text import printable

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Encoded = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
"""A photo's file: its path, its bytes, or the file opened."""

Source = Encoded | NDArray[Any] | Image.Image
"""A photo's file, or its pixels: `[height, width]`, or `[height, width, channels]` in RGB(A) order."""

LONGEST_TITLE = 300  # characters; anything longer is likely a picture's content, given as its path
_URL = re.compile(r"data:[^,]{0,60},|https?:/")


class _Copy(io.BytesIO):
    """An open file's content, under its name."""

    name: Any


def is_encoded(source: object) -> "TypeIs[Encoded]":
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(source, "read")


def is_single(source: object) -> "TypeIs[Source]":
    """Tell one picture from a collection, although arrays, bytes and open files can all be iterated."""
    return isinstance(source, np.ndarray | Image.Image) or is_encoded(source)


def title(source: Source, unnamed: str = "the picture") -> str:
    """Name a source in a message: briefly, and with no character that a terminal would obey."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if not isinstance(path, str | os.PathLike):
        return unnamed
    name = os.fsdecode(path)
    if len(name) > LONGEST_TITLE or (name.startswith("data:") and len(name) > 80):
        name = f"{name[:30]}...{name[-40:]}"
    return printable(name)


def opened(source: Encoded) -> IO[bytes]:
    """Give a file that can seek and is ours to close. One that the caller opened is copied from its start."""
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(bytes(source))
    if not isinstance(source, str | os.PathLike):
        return _copy(source)
    file = _open(os.fsdecode(source))
    if file.seekable():
        return file
    with file:
        return _copy(file)


def _open(path: str) -> IO[bytes]:
    try:
        return open(path, "rb")  # noqa: PTH123  making a Path takes as long as opening the file
    except (OSError, ValueError) as error:
        if _URL.match(path):
            raise PictureError("a URL, not a file: give the picture's bytes or its path") from None
        if is_folder(path) and all(file == Path(path) for file in walk(Path(path))) and os.access(path, os.R_OK):
            raise PictureError("no pictures in this folder") from None
        raise PictureError(getattr(error, "strerror", None) or "not a valid path") from None


def _copy(file: IO[bytes]) -> IO[bytes]:
    if getattr(file, "closed", False):
        raise PictureError("the file is closed")
    if isinstance(file, io.TextIOBase):
        raise PictureError("the file is open as text: open it with 'rb'")
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0)
    copy = _Copy(file.read())
    copy.name = getattr(file, "name", None)
    return copy
