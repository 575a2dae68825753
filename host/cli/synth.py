"""`auricle synth`"""

import dataclasses
import json
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from auricle.host.cli.core_options import build_for, top_options
from auricle.host.cli.options import config_options, json_option
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.tools.parts import DEFAULT_PART, XILINX, Ecp5

if TYPE_CHECKING:
    from auricle.golden import Config
    from auricle.hw.tools.synth import Report

PHOTOS, PHOTO_SIZE = 9, (384, 288)


@click.command("synth")
@click.option("--part", metavar="PART", help=f"An ECP5, or {XILINX} for 7-series counts.  [default: {DEFAULT_PART}]")
@click.option("--board", metavar="BOARD", help="Make a bitstream: ulx3s-25f for the core, ulx3s-85f for the reader.")
@click.option(
    "--board-version",
    type=click.Choice(["3.1", "3.0"]),
    help="As printed on the board; 3.0 serves 2.x too.  [default: 3.1]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="The bitstream.  [default: BOARD.bit]",
)
@click.option("--seed", type=click.IntRange(1, 2**31 - 1), default=1, metavar="N", help="For placement.  [default: 1]")
@json_option
@top_options
@config_options
def command(
    part: str | None,
    board: str | None,
    board_version: str | None,
    output: Path | None,
    seed: int,
    as_json: bool,
    top: str | None,
    given: dict[str, Any],
    config: "Config",
) -> None:
    """Synthesise the core or the reader with Yosys, route it with nextpnr, and print its speed and size.

    A first run takes some minutes; its result is cached.
    """
    if board is not None and part is not None:
        raise click.UsageError("give --part or --board, not both: a board has its own part")
    if output and board is None:
        raise click.UsageError("--output names a bitstream, so it needs --board")
    if board_version and board is None:
        raise click.UsageError("--board-version needs --board")
    if board is None:
        core = build_for(top or "core", given)
        part, report = for_part(DEFAULT_PART if part is None else part, config, core, seed)
    else:
        core = board_build(board, top, given)
        output = output or Path(f"{board}.bit")
        part, report = for_board(board, board_version or "3.1", output, config, core, seed)

    figures: dict[str, Any] = {"part": part, "pixels_per_clock": core.pixels_per_clock, **dataclasses.asdict(report)}
    if isinstance(core, ReaderConfig) and board is None:
        figures["clocks_per_picture"] = clocks_per_picture(core)
        figures["pictures_per_second"] = report.fmax_mhz and round(
            report.fmax_mhz * 1e6 / figures["clocks_per_picture"]
        )
    if output:
        figures["bitstream"] = str(output)
    if as_json:
        click.echo(json.dumps(figures))
        return
    labels = {"fmax_mhz": "Fmax, MHz", "luts": "LUT4" if report.fmax_mhz else "LUT6", "block_rams": "block RAMs"}
    labels["flip_flops"] = "flip-flops"
    for key, value in figures.items():
        if value is not None:
            click.echo(f"{labels.get(key, key.replace('_', ' ')):20}{value}")


def clocks_per_picture(build: ReaderConfig) -> int:
    """Count the median over some synthetic photos, in simulation."""
    from auricle.golden import Config
    from auricle.host.synthetic import ear
    from auricle.sim.engine import RtlEngine

    engine = RtlEngine(Config(), reader=build)
    return statistics.median_high(engine.packet(ear(person, 0, size=PHOTO_SIZE))[1] for person in range(PHOTOS))


def for_part(part: str, config: "Config", core: CoreConfig | ReaderConfig, seed: int) -> tuple[str, "Report"]:
    from auricle.hw.core import core_verilog
    from auricle.hw.reader import reader_verilog
    from auricle.hw.tools import synth

    device = None if part.lower() == XILINX else Ecp5.named(part)
    if device:
        device.check_memory(core)
    verilog = reader_verilog(config, core) if isinstance(core, ReaderConfig) else core_verilog(config, core)
    if device is None:
        return XILINX, synth.xilinx_counts(verilog)
    return device.name, synth.synthesize(verilog, device, seed=seed)


def board_build(board: str, top: str | None, given: dict[str, Any]) -> CoreConfig | ReaderConfig:
    from auricle.hw.board import ulx3s

    if board not in ulx3s.BOARDS:
        raise click.UsageError(f"there is no board {board!r}: choose from {', '.join(ulx3s.BOARDS)}")
    top = top or ("reader" if board in ulx3s.WITH_READER else "core")
    return build_for(top, {"pixels_per_clock": 1} | given)  # the serial link is the limit


def for_board(
    board: str, version: str, output: Path, config: "Config", core: CoreConfig | ReaderConfig, seed: int
) -> tuple[str, "Report"]:
    from auricle.hw.board import ulx3s
    from auricle.hw.tools import synth

    if not output.parent.is_dir():
        raise click.UsageError(f"cannot write {output}: there is no folder {output.parent}")
    device = Ecp5.named(ulx3s.BOARDS[board])
    device.check_memory(core)
    verilog = ulx3s.verilog(config, core)
    report, bits = synth.bitstream(verilog, device, ulx3s.constraints(version), clock_mhz=ulx3s.CLOCK_MHZ, seed=seed)
    output.write_bytes(bits)
    return device.name, report
