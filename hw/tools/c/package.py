"""The folder that `auricle c` writes: the translated model, its interface, and a check against golden vectors."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from auricle.golden import BINS, CELL, Config, Output, pipeline, reader
from auricle.golden.config import DEFAULT, RANGES, READINGS
from auricle.golden.contract import detections
from auricle.golden.contract.formats import FORMATS
from auricle.golden.contract.limits import CAMERA_SIDE
from auricle.golden.contract.streams import FIELDS
from auricle.golden.filters import weights_of
from auricle.golden.stages.choose import CANDIDATE, SCORE
from auricle.golden.stages.reduce import reduction
from auricle.hw.tools.c.arrays import ONE, Array, side
from auricle.hw.tools.c.body import words, wrapped
from auricle.hw.tools.c.constants import initialiser
from auricle.hw.tools.c.program import Program
from auricle.hw.tools.c.scalars import INTEGERS, binary, literal, variable
from auricle.hw.tools.c.source import comment
from auricle.hw.tools.c.values import Record, Value
from auricle.hw.tools.c.vectors import Picture, Recorder, settings

FILES = ("auricle.h", "auricle.c", "auricle_constants.h", "auricle_filters.c", "check.c", "Makefile")
LONGEST_FRAME_SIDE = 16384  # so that a frame's room can be addressed in 32 bits

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "comment": lambda text: "\n".join(comment(text)),
    "statement": lambda text: "\n".join(wrapped(text, 1)),
}


def support(functions: Sequence[str]) -> str:
    """Return the includes, macros and small functions that some translated functions need."""
    return _TEMPLATES.get_template("support.c.j2").render(used=set(words("\n".join(functions))), integers=INTEGERS)


def _entry_points(config: Record, memory: Record, ears: Record) -> dict[str, tuple[Any, list[Value]]]:
    """Return the functions that the interface calls, with their arguments as it names them."""
    width, height = side("width"), side("height")
    cells = (ONE, *(binary("/", each, literal(CELL)) for each in (height, width)), literal(BINS))
    planes = (literal(pipeline.PLANES), *(binary("+", each, literal(2)) for each in (height, width)))
    frame, equalized = (Array(name, "uint8", (ONE, height, width)) for name in ("frame", "equalized"))
    outputs = equalized, Array("chaincode", "uint8", cells), Array("orientation", "uint16", cells)
    picture, filters = (
        Array("picture", "uint8", (height, width)),
        Array("filters", "int16", (literal(weights_of().size),)),
    )
    return {
        "extract": (pipeline.run_core, [frame, config, Array("room", "int16", planes), *outputs]),
        "read": (reader.run_reader, [picture, config, variable("outputs", "int32"), filters, memory, ears]),
        "reduction": (reduction, [width, height]),
    }


@cache
def translation() -> tuple[Program, dict[str, str]]:
    """Return the translated model, and the text of each of `FILES`."""
    config, memory = Record("config", DEFAULT), Record("memory", reader.make_memory())
    program, ears = Program(), Record("ears", reader.make_ears())
    calls = {
        name: program.function(function, arguments).call(arguments)
        for name, (function, arguments) in _entry_points(config, memory, ears).items()
    }
    constants, functions = program.needed(" ".join(calls.values()))
    facts = {
        "calls": calls,
        "support": support(functions),
        "constants": constants,
        "functions": functions,
        "config": config,
        "records": [memory.fields["room"], memory, ears],
        "defaults": settings(DEFAULT),
        "ranges": RANGES | {name: (0, len(choices) - 1) for name, choices in READINGS.items()},
        "readings": READINGS,
        "outputs": {FIELDS[output]: (output.value, detections.SHAPES[output]) for output in Output.ALL},
        "formats": FORMATS,
        "filters": initialiser(weights_of()),
        "numbers": {
            "CELL": CELL,
            "BINS": BINS,
            "PLANES": pipeline.PLANES,
            "LONGEST_FRAME_SIDE": LONGEST_FRAME_SIDE,
            "CAMERA_SIDE": CAMERA_SIDE,
            "MOST_DETECTIONS": detections.MOST_DETECTIONS,
            "CANDIDATE": CANDIDATE,
            "SCORE": SCORE,
            "WEIGHTS": weights_of().size,
        },
    }
    return program, {name: _TEMPLATES.get_template(f"{name}.j2").render(facts) for name in FILES}


def write(folder: Path, frames: Mapping[str, Picture], pictures: Mapping[str, Picture], config: Config) -> None:
    """Write the C, with vectors of `frames` for `extract` and of `pictures` for `read`. The keys name them."""
    program, files = translation()
    (folder / "vectors").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "ascii")
    for stale in (folder / "vectors").glob("*-*.gray"):
        stale.unlink()
    recorder, sources = Recorder(program.written(), config), []
    lines: list[str] = []
    for job, inputs in ((recorder.extract, frames), (recorder.read, pictures)):
        for number, (name, pixels) in enumerate(inputs.items()):
            file = f"vectors/{job.__name__}-{number}.gray"
            (folder / file).write_bytes(pixels.tobytes())
            lines += job(file, pixels)
            sources.append(f"{file} {name!a}")
    for name, text_lines in (("expected.txt", lines), ("sources.txt", sources)):
        (folder / "vectors" / name).write_text("".join(f"{line}\n" for line in text_lines), "ascii")
