"""`auricle synth`"""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from auricle.host.cli.core_options import core_options
from auricle.host.cli.options import config_options, json_option
from auricle.hw.config import CoreConfig
from auricle.hw.tools.parts import DEFAULT_PART, XILINX, Ecp5

if TYPE_CHECKING:
    from auricle.golden import Config
    from auricle.hw.tools.synth import Report


@click.command("synth")
@click.option("--part", metavar="PART", help=f"An ECP5, or {XILINX} for 7-series counts.  [default: {DEFAULT_PART}]")
@click.option("--board", metavar="BOARD", help="Make a bitstream for ulx3s-25f or ulx3s-85f, at 1 pixel per clock.")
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
@core_options
@config_options
def command(
    part: str | None,
    board: str | None,
    board_version: str | None,
    output: Path | None,
    seed: int,
    as_json: bool,
    core: CoreConfig,
    config: "Config",
) -> None:
    """Synthesise the core with Yosys, route it with nextpnr, and print its speed and size.

    A first run takes some minutes; its result is cached.
    """
    if board is not None and part is not None:
        raise click.UsageError("give --part or --board, not both: a board has its own part")
    if output and board is None:
        raise click.UsageError("--output names a bitstream, so it needs --board")
    if board_version and board is None:
        raise click.UsageError("--board-version needs --board")
    if board is None:
        part, report = for_part(DEFAULT_PART if part is None else part, config, core, seed)
    else:
        if click.get_current_context().get_parameter_source("pixels_per_clock") is ParameterSource.DEFAULT:
            core = dataclasses.replace(core, pixels_per_clock=1)  # the serial link is the limit
        output = output or Path(f"{board}.bit")
        part, report = for_board(board, board_version or "3.1", output, config, core, seed)

    figures = {"part": part, "pixels_per_clock": core.pixels_per_clock, **dataclasses.asdict(report)}
    if output:
        figures["bitstream"] = str(output)
    if as_json:
        click.echo(json.dumps(figures))
        return
    labels = {"fmax_mhz": "Fmax, MHz", "luts": "LUT4" if report.fmax_mhz else "LUT6", "block_rams": "block RAMs"}
    labels["flip_flops"] = "flip-flops"
    for key, value in figures.items():
        if value is not None:
            click.echo(f"{labels.get(key, key.replace('_', ' ')):18}{value}")


def for_part(part: str, config: "Config", core: CoreConfig, seed: int) -> tuple[str, "Report"]:
    from auricle.hw.core import core_verilog
    from auricle.hw.tools import synth

    if part.lower() == XILINX:
        return XILINX, synth.xilinx_counts(core_verilog(config, core))
    device = Ecp5.named(part)
    device.check_frame_store(core)
    return device.name, synth.synthesize(core_verilog(config, core), device, seed=seed)


def for_board(
    board: str, version: str, output: Path, config: "Config", core: CoreConfig, seed: int
) -> tuple[str, "Report"]:
    from auricle.hw.board import ulx3s
    from auricle.hw.tools import synth

    if board not in ulx3s.BOARDS:
        raise click.UsageError(f"there is no board {board!r}: choose from {', '.join(ulx3s.BOARDS)}")
    if not output.parent.is_dir():
        raise click.UsageError(f"cannot write {output}: there is no folder {output.parent}")
    device = Ecp5.named(ulx3s.BOARDS[board])
    device.check_frame_store(core)
    verilog = ulx3s.verilog(config, core)
    report, bits = synth.bitstream(verilog, device, ulx3s.constraints(version), clock_mhz=ulx3s.CLOCK_MHZ, seed=seed)
    output.write_bytes(bits)
    return device.name, report
