"""Standard output and error, made safe for any name, any encoding and a reader who leaves."""

import errno
import io
import os
import re
from collections.abc import Callable
from typing import TextIO

from auricle.host.text import printable

READER_LEFT = (errno.EPIPE, errno.EINVAL)  # the second on Windows
BETWEEN_CONTROLS = re.compile(r"[^\t\n\r\x1b]+")  # which lay out lines and progress bars, and no name can hold


class Guarded(io.TextIOBase):
    """Escapes what would not show or cannot be encoded. If the reader leaves, calls `on_left` and drops the rest."""

    def __init__(self, stream: TextIO | None, on_left: Callable[[], None] = lambda: None) -> None:
        self._stream = stream or io.StringIO()  # None when the process was started without it
        self._on_left = on_left

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding or "utf-8"

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()

    def write(self, text: str) -> int:
        shown = BETWEEN_CONTROLS.sub(lambda match: printable(match[0]), text)
        if not shown:  # click tests a stream so, and ignores the error
            return 0
        try:
            self._stream.write(shown.encode(self.encoding, "backslashreplace").decode(self.encoding))
            self._stream.flush()
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())  # or Python would fail again, flushing at exit
            if error.errno not in READER_LEFT:
                raise
            self._on_left()
        return len(text)
