"""`auricle extract`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from auricle.host.cli import options

if TYPE_CHECKING:
    from auricle.golden import Config


@click.command("extract")
@options.photos_argument
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.npz")
@click.option(
    "--size",
    type=options.Size(),
    help="The frame, in multiples of 8.  [default: the first photo's, fitted to the core]",
)
@click.option("--aligned", is_flag=True, help="Find the ears: write their poses, aligned pictures and features.")
@options.crop_option
@options.config_options
@options.engine_option
def command(
    photos: tuple[str, ...],
    output: Path,
    size: tuple[int, int] | None,
    aligned: bool,
    crop: tuple[int, int, int, int] | None,
    config: "Config",
    engine: str,
) -> None:
    """Write the engine's output for each photo: the arrays chaincode, orientation, equalized and paths."""
    from auricle.host import engines, images
    from auricle.host.cli import extraction

    if aligned and size:
        raise click.UsageError("an aligned ear has one size: give --aligned or --size, not both")
    files = images.find(photos)
    if aligned:
        ears, flawed = extraction.write_aligned(output, files, engines.open_engine(engine, config), crop)
        counts = f"{ears} detection{'s' * (ears != 1)} in {len(files)} photo{'s' * (len(files) != 1)}"
        click.echo(f"{output}: {counts}" + f"; {flawed} without a usable ear (see the array flaws)" * bool(flawed))
        return
    width, height = extraction.write(output, files, engines.open_engine(engine, config), size, crop)
    click.echo(f"{output}: {len(files)} frame{'s' * (len(files) != 1)} of {width}x{height}")
