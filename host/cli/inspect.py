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

    The detections and the three outputs come from the engine, and the stages before them from the golden model.
    """
    from auricle.host import engines, images
    from auricle.host.cli import stage_picture
    from auricle.host.gallery import learning
    from auricle.host.gallery.recipe import Recipe
    from auricle.host.recognition import DEFAULT_METHOD

    whole = images.read(photo, crop)
    if output.exists() and output.samefile(photo):
        raise click.UsageError(f"{output} is the photo itself: name another file for the output")
    opened = engines.open_engine(engine, config)
    probe = learning.recogniser(Recipe(DEFAULT_METHOD, bool(locate), config, {}), opened, None).probe(whole)
    picture = (probe.photo or whole).picture
    stage_picture.write(output, picture, opened)
    remark = f"; it would match nobody, as {probe.flaw}" if probe.flaw else ""
    click.echo(f"{output}: the stages of a {picture.shape[1]}x{picture.shape[0]} picture{remark}")
