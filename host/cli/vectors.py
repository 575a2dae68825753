"""`auricle vectors`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from auricle.host.cli import printable
from auricle.host.cli.core_options import core_options
from auricle.host.cli.options import config_options
from auricle.hw.config import CoreConfig, ReaderConfig

if TYPE_CHECKING:
    from auricle.golden import Config


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=Path)
@click.option("-o", "--output", "folder", required=True, metavar="DIR", type=Path, help="The folder to write.")
@core_options
@config_options
def command(paths: tuple[Path, ...], folder: Path, core: CoreConfig | ReaderConfig, config: "Config") -> None:
    """Write stimulus, every stage's expected output, the core and self-checking Verilog benches.

    Photos are reduced to fit the core. Without any, a synthetic ear and test patterns serve.
    For the reader, the expected output is each picture's packet, and the stages have cases of their own.
    """
    from auricle.host.cli.stimulus import frames
    from auricle.host.engines import announce_compilation
    from auricle.sim.benches import vectors

    announce_compilation()
    chosen = frames(paths, core)
    if isinstance(core, ReaderConfig):
        vectors.write_reader(folder, chosen, config, core)
    else:
        vectors.write(folder, chosen, config, core)
    count = f"{len(chosen)} frame{'s' * (len(chosen) > 1)}"
    click.echo(f"wrote vectors for {count} to {printable(str(folder))}; `make` there runs them on Icarus Verilog")
