"""A command's standard input and output, with as much of a serial port's interface as the engine uses."""

import contextlib
import select
import shlex
import socket
import subprocess

from auricle.host.errors import AuricleError

CHUNK_BYTES = 1 << 16
PARTING_SECONDS = 2


class Pipe:
    """No shell reads `command`. What it writes on standard error reaches the user."""

    in_waiting = CHUNK_BYTES  # `read` returns what there is

    def __init__(self, command: str, timeout: float) -> None:
        self._words, self._timeout = shlex.split(command), timeout
        self._unsent = bytearray()
        self.is_open = False
        if not self._words:
            raise AuricleError("exec: must be followed by a command")

    def open(self) -> None:
        self._socket, far = socket.socketpair()
        with far:
            try:
                self._process = subprocess.Popen(self._words, stdin=far.fileno(), stdout=far.fileno())
            except OSError as error:
                self._socket.close()
                raise AuricleError(f"cannot run {self._words[0]}: {error.strerror}") from error
        self._socket.setblocking(False)
        self._unsent.clear()
        self.is_open = True

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._socket.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(PARTING_SECONDS)
            self._process.kill()
            self._process.wait()

    def write(self, data: bytes | bytearray) -> None:
        """Leave the sending to `read`, so that neither end can wait for the other to read."""
        self._unsent += data

    def read(self, size: int) -> bytes:
        readable, writable, _ = select.select([self._socket], [self._socket] * bool(self._unsent), [], self._timeout)
        with contextlib.suppress(ConnectionError):
            if writable:
                del self._unsent[: self._socket.send(self._unsent)]
            if not readable:
                return b""
            if data := self._socket.recv(size):
                return data
        self.close()
        raise AuricleError(f"{self._words[0]} has ended, with status {self._process.returncode}")
