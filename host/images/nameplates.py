"""A file in a person's folder that states their name, which the folder's own name may be unable to hold."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from auricle.host.errors import AuricleError
from auricle.host.images.sources import title

FILE = "auricle-person.json"


class Nameplate(NamedTuple):
    position: int  # in the order of enrolment
    id: str

    def encoded(self) -> bytes:
        return json.dumps(self._asdict(), ensure_ascii=False).encode() + b"\n"


def read(folder: Path) -> Nameplate | None:
    """Return the folder's nameplate, if it has one."""
    if not os.path.isfile(path := folder / FILE):  # noqa: PTH113  Path.is_file may raise
        return None
    try:
        plate = Nameplate(**json.loads(path.read_bytes()))
        if (type(plate.position), type(plate.id)) == (int, str):
            return plate
    except OSError as error:
        raise AuricleError(f"{title(path)}: {error.strerror}") from None
    except (ValueError, TypeError):
        pass
    raise AuricleError(f'{title(path)}: it must hold {{"position": NUMBER, "id": "NAME"}}: mend it, or delete it')
