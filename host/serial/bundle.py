"""Packs the PYNQ board's server, with the plan of one top, into a file that Python runs as it is."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from auricle.golden import CELL
from auricle.golden.contract import packets, registers
from auricle.golden.contract.build import Build, ReaderBuild
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.contract.readout import packet_bytes
from auricle.golden.contract.streams import FIELDS, frame_bytes
from auricle.host.serial import link, pynq_server
from auricle.host.serial.pynq_server import Answer, Plan, Route


def core_plan(core: Build) -> Plan:
    cells = core.max_pixels // CELL**2
    answers = tuple(
        Answer(
            output.value,
            f"dma_{FIELDS[output]}",
            cells * frame_bytes(output, CELL, CELL),
            enable=(registers.OUTPUTS.offset, output.value),
        )
        for output in core.outputs
    )
    frame = Route(tuple(register.offset for register in registers.SETTINGS), "dma_pixels", core.max_pixels, answers)
    return _plan(frame)


def reader_plan(build: ReaderBuild) -> Plan:
    """The engine reduces a picture before it sends it."""
    answer = Answer(packets.Kind.READOUT.value, "dma_packets", packet_bytes(build.outputs, pixels=PICTURE_SIDE**2))
    settings = tuple(register.offset for register in registers.READER_SETTINGS)
    return _plan(Route(settings, "dma_pixels", PICTURE_SIDE**2 * build.pixel_bytes, (answer,)))


def _plan(frame: Route) -> Plan:
    identity = tuple(register.offset for register in registers.IDENTITY)
    return Plan(identity, registers.STATUS.offset, {packets.Kind.FRAME.value: frame})


def script(plan: Plan) -> bytes:
    """Return a zip application. The plan must hold plain numbers, not enumerations."""
    files = {"__main__.py": f"from {pynq_server.__name__} import Answer, Plan, Route, main\n\nmain({plan!r})\n"}
    for module in packets, link, pynq_server:
        path = PurePosixPath(module.__name__.replace(".", "/") + ".py")
        files |= {str(package / "__init__.py"): "" for package in path.parents[:-1]}
        files[str(path)] = Path(str(module.__file__)).read_text("utf-8")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, text in files.items():
            zipped.writestr(zipfile.ZipInfo(name), text)  # undated, so that the bytes are always the same
    return archive.getvalue()
