"""`auricle inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from auricle.host.cli import options

if TYPE_CHECKING:
    from auricle.golden import Config


@click.command("inspect")
@click.argument("photo", metavar="IMAGE")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.png")
@options.crop_option
@options.locate_option
@options.config_options
@options.engine_option
def command(
    photo: str, output: Path, crop: tuple[int, int, int, int] | None, locate: bool, config: "Config", engine: str
) -> None:
    """Draw every stage's output for one picture, as PNG, SVG or PDF.

    The three outputs come from the engine, and the stages between them from the golden model.
    """
    from auricle.host import engines, images
    from auricle.host.cli import stage_picture
    from auricle.host.recognition import locator, views

    picture = images.load(photo, crop)
    if output.exists() and output.samefile(photo):
        raise click.UsageError(f"{output} is the photo itself: name another file for the output")
    if locate:
        box = locator.locate(picture)
        picture = views.views(picture, box, (round(box[2]) or 1, round(box[3]) or 1), views.pose_grid())[0]
    frame = images.frame(picture)
    stage_picture.write(output, frame, engines.open_engine(engine, config))
    click.echo(f"{output}: the stages of a {frame.shape[1]}x{frame.shape[0]} frame")
