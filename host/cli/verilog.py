"""`auricle verilog`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from auricle.host.cli import say
from auricle.host.cli.core_options import core_options
from auricle.host.cli.options import config_options
from auricle.hw.config import CoreConfig, ReaderConfig

if TYPE_CHECKING:
    from auricle.golden import Config


@click.command("verilog")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="The folder to write to.",
)
@core_options
@config_options
def command(folder: Path, core: CoreConfig | ReaderConfig, config: "Config") -> None:
    """Write the core or the reader as Verilog, ready for an FPGA design.

    DIR gets the bare module, its AXI4-Lite wrapper, an instantiation example, a C driver, a clock constraint, IP-XACT
    and FuseSoC descriptions, and a bench. With packet framing it also gets a script for a PYNQ board.
    """
    from auricle.host.engines import announce_compilation
    from auricle.host.serial import bundle
    from auricle.hw.ip import package
    from auricle.hw.ip.core import describe as describe_core
    from auricle.hw.ip.reader import describe as describe_reader
    from auricle.hw.tools.parts import frame_store_notice

    announce_compilation()
    notice = None
    if isinstance(core, ReaderConfig):
        files, plan = package.files(describe_reader(config, core)), bundle.reader_plan(core)
    else:
        files, plan = package.files(describe_core(config, core)), bundle.core_plan(core)
        notice = frame_store_notice(core)
    if core.framing == "packet":
        files[f"{core.name}_pynq.pyz"] = bundle.script(plan)
    for path in package.write(folder, files):
        click.echo(path)
    if notice:
        say(notice)
