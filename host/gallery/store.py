"""The gallery's SQLite file: transactions that happen whole or not at all, and the refusal of other files."""

import logging
import os
import secrets
import sqlite3
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from auricle.host.errors import AuricleError
from auricle.host.gallery.records import DamageError, Records, State

APPLICATION_ID = int.from_bytes(b"Auri")
FORMAT = 1
OWNER_ONLY = 0o600
CHECKED_WHOLE = 32 << 20  # bytes; a larger file has each record checked as it is read
UNSPILLED = 256 << 10  # KiB of changes that a writer holds in memory, during which readers go on
PATIENCE = 2.0  # seconds between looks at a lock, and so the longest that Ctrl-C waits

logger = logging.getLogger(__name__)


class UnwritableError(AuricleError):
    """The gallery's file is read-only, or its disk is full."""


class FileStore:
    """A gallery on disk. Each transaction has a connection of its own, so threads and processes are alike."""

    def __init__(self, path: Path) -> None:
        self.title = str(path)
        self.path = path.resolve()
        self._checked = False

    @contextmanager
    def reading(self) -> Iterator[Records | None]:
        """Hold the gallery still; gives None while there is none. Never creates a file."""
        if self._status() is None:
            yield None
            return
        with self._translated(), closing(self._connect()) as connection:
            connection.execute("BEGIN")
            self._await(connection, "SELECT count(*) FROM sqlite_schema")
            yield self._recognise(connection)

    @contextmanager
    def writing(self, first: Callable[[], State]) -> Iterator[Records]:
        """Change the gallery, which starts from `first()` if it is new. An exception undoes everything."""
        created = self._status() is None
        try:
            with self._translated(), closing(self._lock()) as connection:
                connection.execute(f"PRAGMA cache_size = -{UNSPILLED}")
                records = self._recognise(connection)
                if records is None:
                    self.path.chmod(OWNER_ONLY)
                    records = _initialise(connection, first())
                changes = connection.total_changes
                yield records
                if connection.total_changes != changes:
                    _restamp(records)
                    self._await(connection, "COMMIT")
        finally:
            if created:
                self._discard_if_empty()

    def sweep(self) -> None:
        """Rewrite the file if somebody was removed: SQLite zeroes what it deletes, but not copies of rows it moved."""
        with self.reading() as records:
            state = records.state() if records else None
        if state and state.unswept:
            with self._translated(), closing(self._connect()) as connection:
                self._await(connection, "VACUUM")
            with self.writing(lambda: state) as records:
                if records.state() == state:
                    state.unswept = False
                    records.put_state(state)

    def _status(self) -> os.stat_result | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise AuricleError(f"{self.title} is {kind}, not a gallery file")
        return status

    def _connect(self) -> sqlite3.Connection:
        # Readers too ask to write, or they could not roll back after a killed writer. SQLite settles for less.
        connection = sqlite3.connect(f"{self.path.as_uri()}?mode=rw", PATIENCE, isolation_level=None, uri=True)
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _lock(self) -> sqlite3.Connection:
        """Become the only writer, of a file that is created if need be."""
        while True:
            try:
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, OWNER_ONLY))
            except FileExistsError:
                pass
            except OSError as error:
                raise UnwritableError(f"cannot create {self.title}: {error.strerror}") from None
            before = self._status()
            connection = self._connect()
            try:
                self._await(connection, "PRAGMA synchronous = EXTRA")
                self._await(connection, "BEGIN IMMEDIATE")
            except BaseException:
                connection.close()
                if self._still(before):
                    raise
                continue
            if self._still(before):
                return connection
            connection.close()  # its creator failed meanwhile, and took the empty file away

    def _still(self, before: os.stat_result | None) -> bool:
        now = self._status()
        return before is not None and now is not None and os.path.samestat(before, now)

    def _discard_if_empty(self) -> None:
        with suppress(sqlite3.Error, OSError), closing(self._connect()) as connection:
            if self.path.stat().st_size == 0:
                connection.execute("PRAGMA journal_mode = MEMORY")  # the disk may be full
                connection.execute("BEGIN IMMEDIATE")
                if self.path.stat().st_size == 0:
                    self.path.unlink()

    def _await(self, connection: sqlite3.Connection, statement: str) -> None:
        waiting = False
        while True:
            try:
                connection.execute(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            except UnicodeDecodeError:  # in SQLite's message, which quotes the schema
                raise DamageError("its schema is not text") from None
            if not waiting:
                logger.info("waiting for another user of %s", self.title)
            waiting = True

    def _recognise(self, connection: sqlite3.Connection) -> Records | None:
        status = self._status()
        if status is None or status.st_size == 0:  # as a first enrolment leaves it, until it commits
            return None
        [(application,)] = connection.execute("PRAGMA application_id")
        [(version,)] = connection.execute("PRAGMA user_version")
        if application != APPLICATION_ID:
            raise AuricleError(f"{self.title} is not a gallery")
        if version > FORMAT:
            raise AuricleError(f"{self.title} has format {version}, and this Auricle reads up to {FORMAT}: upgrade it")
        records = Records(connection)
        if not self._checked:
            records.check(whole=status.st_size <= CHECKED_WHOLE)
        self._checked = True
        return records

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (DamageError, sqlite3.DatabaseError) as error:
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_NOTADB:
                    raise AuricleError(f"{self.title} is not a gallery") from None
                case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                    raise UnwritableError(f"{self.title}: the disk is full or failing ({error})") from None
                case sqlite3.SQLITE_READONLY:
                    raise UnwritableError(f"{self.title} or its folder is read-only") from None
                case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                    raise UnwritableError(f"cannot open {self.title}: check its permissions and its disk") from None
            raise AuricleError(f"{self.title} is damaged ({error}): restore it from a copy") from None


class MemoryStore:
    """A gallery that lasts as long as this object, and starts as a copy of `original` if that is given."""

    title = "the gallery"

    def __init__(self, original: Records | None = None) -> None:
        self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._turn = threading.RLock()
        if original:
            original.connection.backup(self._connection)

    @contextmanager
    def reading(self) -> Iterator[Records | None]:
        with self._turn:
            [(application,)] = self._connection.execute("PRAGMA application_id")
            yield Records(self._connection) if application else None

    @contextmanager
    def writing(self, first: Callable[[], State]) -> Iterator[Records]:
        with self.reading() as existing, self._transaction():
            records = existing or _initialise(self._connection, first())
            yield records
            _restamp(records)

    def sweep(self) -> None:
        pass

    def _transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        self._connection.execute("BEGIN")
        return self._connection


def existing(records: Records | None, title: str) -> Records:
    """Refuse to go on without a gallery."""
    if records is None:
        raise AuricleError(f"{title} does not exist yet: enrol somebody first")
    return records


def _initialise(connection: sqlite3.Connection, state: State) -> Records:
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")
    records = Records(connection)
    records.create(state)
    return records


def _restamp(records: Records) -> None:
    state = records.state()
    state.stamp = secrets.token_hex(8)
    records.put_state(state)
