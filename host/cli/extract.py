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
@options.crop_option
@options.config_options
@options.engine_option
def command(
    photos: tuple[str, ...],
    output: Path,
    size: tuple[int, int] | None,
    crop: tuple[int, int, int, int] | None,
    config: "Config",
    engine: str,
) -> None:
    """Write the engine's output for each photo: the arrays chaincode, orientation, equalized and paths."""
    from auricle.host import engines, images
    from auricle.host.cli import extraction

    files = images.find(photos)
    width, height = extraction.write(output, files, engines.open_engine(engine, config), size, crop)
    click.echo(f"{output}: {len(files)} frame{'s' * (len(files) != 1)} of {width}x{height}")
