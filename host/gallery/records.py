"""The tables of a gallery, within one transaction. docs/gallery.md describes the format."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from auricle.host.images import Picture

Arrays = dict[str, NDArray[Any]]

# Each holds checksummed blobs. The first three are keyed by picture; the last two have the one row `ONLY`.
BLOB_TABLES = ("pixels", "templates", "embeddings", "model", "state")
ONLY = 1
# Part of the format, to the letter.
SCHEMA = (
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE pictures (id INTEGER PRIMARY KEY, person INTEGER NOT NULL, digest BLOB NOT NULL UNIQUE)",
    "CREATE INDEX pictures_by_person ON pictures (person)",
    *(
        f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, crc INTEGER NOT NULL, data BLOB NOT NULL)"
        for table in BLOB_TABLES
    ),
)


class DamageError(Exception):
    """The file does not hold what was written."""


@dataclass
class State:
    """What a gallery knows about itself."""

    choices: dict[str, Any]  # of its recipe
    revision: str = ""  # of the code that made the model and the templates
    sample: str = ""  # digest of the cohort's pictures
    stamp: str = ""  # new at every change
    unswept: bool = False  # something was erased, and the file has not been rewritten since


def digest(picture: Picture) -> bytes:
    """Identify a picture by its pixels."""
    return hashlib.sha256(b"%d %d\n" % picture.shape + picture.tobytes()).digest()


class Records:
    """People, their pictures, and what was made from them. People and pictures are numbered as they arrive."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._run = connection.execute

    def create(self, state: State) -> None:
        for statement in SCHEMA:
            self._run(statement)
        self.put_state(state)

    def state(self) -> State:
        return State(**json.loads(self._get("state", ONLY)))

    def put_state(self, state: State) -> None:
        self._put("state", ONLY, json.dumps(asdict(state)).encode())

    def people(self) -> dict[str, int]:
        """Count each person's pictures, in the order of `pictures`."""
        query = "SELECT name, count(*) FROM pictures JOIN people ON person = people.id GROUP BY person ORDER BY person"
        return dict(self._run(query))

    def pictures(self) -> list[int]:
        """Number every picture, person by person."""
        return [number for (number,) in self._run("SELECT id FROM pictures ORDER BY person, id")]

    def pictures_of(self, name: str) -> list[int]:
        query = "SELECT pictures.id FROM pictures JOIN people ON person = people.id WHERE name = ? ORDER BY pictures.id"
        return [number for (number,) in self._run(query, (name,))]

    def first_pictures(self, people: int) -> list[tuple[int, bytes]]:
        """Give the number and digest of the first picture of each of the first people."""
        query = "SELECT min(id), digest FROM pictures GROUP BY person ORDER BY person LIMIT ?"
        return self._run(query, (people,)).fetchall()

    def is_first(self, number: int, people: int) -> bool:
        """Tell whether a picture is among `first_pictures`."""
        query = """SELECT id = (SELECT min(id) FROM pictures WHERE person = this.person)
            AND person IN (SELECT id FROM people ORDER BY id LIMIT ?) FROM pictures AS this WHERE id = ?"""
        return bool(self._run(query, (people, number)).fetchall()[0][0])

    def name(self, number: int) -> str:
        query = "SELECT name FROM pictures JOIN people ON person = people.id WHERE pictures.id = ?"
        return self._run(query, (number,)).fetchall()[0][0]

    def owner(self, digest: bytes) -> str | None:
        query = "SELECT name FROM pictures JOIN people ON person = people.id WHERE digest = ?"
        return next((name for (name,) in self._run(query, (digest,))), None)

    def add_picture(self, name: str, picture: Picture, digest: bytes) -> int:
        self._run("INSERT OR IGNORE INTO people (name) VALUES (?)", (name,))
        query = "INSERT INTO pictures (person, digest) SELECT id, ? FROM people WHERE name = ?"
        self._run(query, (digest, name))
        [(number,)] = self._run("SELECT last_insert_rowid()")  # RETURNING needs SQLite 3.35
        self._put_arrays("pixels", number, {"pixels": picture})
        return number

    def remove_picture(self, number: int) -> None:
        """Delete a picture, and with their last one a person."""
        [(person,)] = self._run("SELECT person FROM pictures WHERE id = ?", (number,))
        for table in ("pixels", "templates", "embeddings", "pictures"):
            self._run(f"DELETE FROM {table} WHERE id = ?", (number,))
        self._run("DELETE FROM people WHERE id = ? AND id NOT IN (SELECT person FROM pictures)", (person,))

    def rename(self, old: str, new: str) -> None:
        """If both are enrolled, they become one person, in the place of the earlier."""
        [(first, last)] = self._run("SELECT min(id), max(id) FROM people WHERE name IN (?, ?)", (old, new))
        if first != last:
            self._run("UPDATE pictures SET person = ? WHERE person = ?", (first, last))
            self._run("DELETE FROM people WHERE id = ?", (last,))
        self._run("UPDATE people SET name = ? WHERE id = ?", (new, first))

    def picture(self, number: int) -> Picture:
        return self._get_arrays("pixels", number)["pixels"]

    def templates(self, number: int) -> bytes:
        return self.templates_and_variants(number)[0]

    def templates_and_variants(self, number: int) -> tuple[bytes, bytes]:
        arrays = self._get_arrays("templates", number)
        return arrays["templates"].tobytes(), arrays["variants"].tobytes()

    def put_templates(self, number: int, templates: bytes, variants: bytes) -> None:
        parts = {"templates": templates, "variants": variants}
        self._put_arrays("templates", number, {name: np.frombuffer(part, np.uint8) for name, part in parts.items()})

    def put_sketch(self, number: int, sketch: bytes) -> None:
        self._put("embeddings", number, sketch)

    def sketches(self, numbers: Sequence[int]) -> NDArray[np.uint8]:
        """Stack the sketches of all pictures, in the order of `numbers`."""
        size = len(self._get("embeddings", numbers[0]))
        matrix = np.empty((len(numbers), size), np.uint8)
        cells = matrix.reshape(-1).data
        offsets = {number: row * size for row, number in enumerate(numbers)}
        for number, crc, data in self._run("SELECT id, crc, data FROM embeddings"):
            if (offset := offsets.pop(number, None)) is not None:
                cells[offset : offset + size] = _checked("embeddings", number, crc, data)
        if offsets:
            raise DamageError(f"row {min(offsets)} of its embeddings is missing")
        return matrix

    def model(self) -> Arrays:
        return self._get_arrays("model", ONLY)

    def put_model(self, model: Arrays) -> None:
        self._put_arrays("model", ONLY, model)

    def check(self, whole: bool = True) -> None:
        """Raise at the first damage in the file; or only in who owns which picture, which no checksum covers."""
        if not {text for (text,) in self._run("SELECT sql FROM sqlite_schema")}.issuperset(SCHEMA):
            raise DamageError("its tables are not as they were made")
        for scope in ["1"] if whole else ["people", "pictures"]:
            verdict = self._run(f"PRAGMA integrity_check({scope})").fetchall()[0][0]
            if verdict != "ok":
                raise DamageError(verdict.splitlines()[-1])
        for table in BLOB_TABLES if whole else ():
            for row in self._run(f"SELECT id, crc, data FROM {table}"):
                _checked(table, *row)

    def _get(self, table: str, number: int) -> bytes:
        rows = self._run(f"SELECT crc, data FROM {table} WHERE id = ?", (number,)).fetchall()
        if not rows:
            raise DamageError(f"row {number} of its {table} is missing")
        return _checked(table, number, *rows[0])

    def _put(self, table: str, number: int, data: bytes) -> None:
        self._run(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", (number, zlib.crc32(data, number), data))

    def _get_arrays(self, table: str, number: int) -> Arrays:
        return safetensors.numpy.load(self._get(table, number))

    def _put_arrays(self, table: str, number: int, arrays: Arrays) -> None:
        contiguous = {key: np.asarray(array, order="C") for key, array in arrays.items()}
        self._put(table, number, safetensors.numpy.save(contiguous))


def _checked(table: str, number: int, crc: int, data: bytes) -> bytes:
    if not isinstance(data, bytes) or zlib.crc32(data, number) != crc:
        raise DamageError(f"row {number} of its {table} fails its checksum")
    return data
