"""The whole path on synthetic ears, with every bit of the engine checked against the golden model."""

import shlex
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from auricle.golden import Config, Features, Output
from auricle.golden.contract import readout
from auricle.golden.contract.detections import Detections
from auricle.host import engines
from auricle.host.cli import stage_picture
from auricle.host.errors import AuricleError
from auricle.host.gallery.gallery import Gallery
from auricle.host.images import labels
from auricle.host.recognition import GALLERY_METHODS
from auricle.host.synthetic import ear

PEOPLE = 4
ENROLLED = 4  # pictures of each person
SIZE = (288, 384)


class CheckedEngine:
    """Passes an engine's detections on, once they have been found equal to the golden model's."""

    def __init__(self, engine: engines.Engine) -> None:
        self.config = engine.config
        self.pictures = self.ears = 0
        """That have been checked."""
        self._engine, self._golden = engine, engines.GoldenEngine(engine.config)

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features:
        return self._engine(frames, outputs)

    def read(self, picture: NDArray[np.uint8], outputs: Output) -> Detections:
        found, expected = engines.read(self._engine, picture, outputs), self._golden.read(picture, outputs)
        if readout.encode(found, outputs) != readout.encode(expected, outputs):
            raise AuricleError("the engine's detections differ from the golden model's")
        self.pictures, self.ears = self.pictures + 1, self.ears + len(found.ears)
        return found


def run(folder: Path | None, engine_name: str) -> Iterator[str]:
    """Do the demonstration in a new or empty folder, and yield its report line by line."""
    folder = folder or _unused_folder()
    if folder.exists() and any(folder.iterdir()):
        raise AuricleError(f"{folder} is not empty: the demo needs a folder of its own")
    engines.accept(engine_name)
    yield f"These ears are synthetic. {PEOPLE} people are enrolled on the CPU, with {ENROLLED} pictures each."
    yield f"A new picture of each, and one of a stranger, is then identified through the {engine_name} engine."
    engine = CheckedEngine(engines.open_engine(engine_name, Config()))
    probes = _draw_ears(folder)

    yield ""
    yield _row("picture of", *list(probes)[:PEOPLE], "a stranger")
    for method in GALLERY_METHODS:
        path = folder / f"{method}.gallery"
        Gallery(path, method=method).enroll_many(labels.label([folder / "enrolled"]))
        results = map(Gallery(path, engine=engine).identify, probes.values())
        yield _row(method, *(result.match or f"nobody ({result.candidates[0].id})" for result in results))
    yield "In brackets: the nearest person, whose score is under the threshold that keeps strangers out."

    stage_picture.write(folder / "stages.png", ear(1, size=(128, 176)), engines.GoldenEngine())
    yield ""
    if engine_name != "golden":
        yield f"Every bit equalled the golden model's: {engine.pictures} pictures, {engine.ears} detections."
    yield f"Each stage's output is drawn in {folder / 'stages.png'}. Try the gallery:"
    yield "  " + shlex.join(["auricle", "identify", str(folder / "fused.gallery"), str(folder / "probes")])
    yield "For your own photos, give each person a folder (photos/NAME/), then:"
    yield "  auricle enroll my.gallery photos"
    yield "  auricle identify my.gallery new-photo.jpg"


def _unused_folder() -> Path:
    names = (Path("auricle-demo" if number == 1 else f"auricle-demo-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _draw_ears(folder: Path) -> dict[str, Path]:
    """Write `enrolled/` and `probes/`, and return each person's probe; the last is the stranger's."""
    for part in ("enrolled", "probes"):
        (folder / part).mkdir(parents=True)
    probes = {}
    for person in range(1, PEOPLE + 2):
        name = f"{person:03}"
        for picture in range(ENROLLED if person <= PEOPLE else 0):
            Image.fromarray(ear(person, picture, size=SIZE)).save(folder / "enrolled" / f"{name}_{picture}.png")
        probes[name] = folder / "probes" / f"{name}_{ENROLLED}.png"
        Image.fromarray(ear(person, ENROLLED, size=SIZE)).save(probes[name])
    return probes


def _row(*cells: str) -> str:
    return "".join(cell.ljust(14) for cell in cells).rstrip()
