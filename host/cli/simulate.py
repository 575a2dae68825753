"""`auricle simulate`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from auricle.host.cli import printable
from auricle.host.cli.core_options import core_options
from auricle.host.cli.options import config_options
from auricle.hw.config import CoreConfig, ReaderConfig

if TYPE_CHECKING:
    from auricle.golden import Config

WAVES = Path("waves")
MISMATCH = 1


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=Path)
@click.option("--simulator", type=click.Choice(["icarus", "verilator"]), help="[default: icarus; reader: verilator]")
@click.option("--waves", is_flag=True, help=f"Write each bench's waveforms into the folder {WAVES}.")
@click.option("--stage", "stages", multiple=True, metavar="NAME", help="Run only this stage, or the top. Repeatable.")
@core_options
@config_options
def command(
    paths: tuple[Path, ...],
    simulator: str | None,
    waves: bool,
    stages: tuple[str, ...],
    core: CoreConfig | ReaderConfig,
    config: "Config",
) -> None:
    """Check the generated Verilog against the golden model: each stage alone, then the whole top.

    Photos are reduced to fit it. Without any, a synthetic ear and test patterns serve.
    Exits with 1 on a mismatch.
    """
    from auricle.host.cli.stimulus import frames
    from auricle.host.engines import announce_compilation
    from auricle.sim.benches.simulation import simulate

    announce_compilation()
    simulator = simulator or ("verilator" if isinstance(core, ReaderConfig) else "icarus")
    chosen = frames(paths, core)
    for number, (name, pixels) in enumerate(chosen.items()):
        click.echo(f"frame {number}: {printable(name)}, {pixels.shape[1]}x{pixels.shape[0]}")
    if waves:
        WAVES.mkdir(exist_ok=True)
    failed = False
    for bench, mismatch in simulate(chosen, config, core, simulator, WAVES if waves else None, stages):
        click.echo(f"{bench:<12} {f'MISMATCH in {printable(str(mismatch))}' if mismatch else 'ok'}")
        failed |= mismatch is not None
    if waves:
        click.echo(f"waveforms are in {WAVES}/")
    if failed:
        raise click.exceptions.Exit(MISMATCH)
    click.echo(f"every bit equals the golden model's, on {simulator}")
