"""The datasheet's measured tables: block RAM against frame size, and the wrapper routed with and without the core."""

import re
import tempfile
from pathlib import Path

from auricle.golden import Config
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.hw.ip.core import describe, registers_top
from auricle.hw.ip.wrapper import wrapper_verilog
from auricle.hw.tools import yowasp
from auricle.hw.tools.synth import Report, synthesize
from auricle.hw.tools.verilog import convert

FRAMES = ((48, 176), (256, 96), (320, 240), (640, 480))


def block_rams(build: CoreConfig) -> int:
    """Stop the ECP5 flow once it has placed the memories, which is most of a synthesis sooner."""
    script = (
        f"read_verilog top.v; synth_ecp5 -top {build.name} -run :map_ffram; tee -o count.txt select -count t:*DP16KD*"
    )
    folder = yowasp.cached("yosys", ["-q", "-p", script], {"top.v": core_verilog(Config(), build).read_bytes()})
    return int(re.findall(r"\d+", (folder / "count.txt").read_text())[0])


def memory() -> None:
    print("| largest frame | frame store, bytes | block RAMs in all |\n| --- | --- | --- |")
    for width, height in FRAMES:
        build = CoreConfig(max_width=width, max_pixels=width * height)
        store = build.ring_beats * build.pixels_per_clock
        print(f"| {width} × {height} | {store:,} | {block_rams(build)} |", flush=True)


def row(name: str, report: Report) -> None:
    print(f"| {name} | {report.fmax_mhz} | {report.luts:,} | {report.flip_flops:,} |", flush=True)


def wrapper() -> None:
    print("\n| | MHz | LUT4s | flip-flops |\n| --- | --- | --- | --- |")
    core, top = core_verilog(Config(), CoreConfig()), wrapper_verilog(describe(Config(), CoreConfig()))
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, top.name)
        whole.write_text(core.read_text() + top.read_text())
        row("registers alone", synthesize(convert(registers_top, Config(), CoreConfig(), name="bank"), clock="clock"))
        row("core in its wrapper", synthesize(whole))


if __name__ == "__main__":
    memory()
    wrapper()
