"""`auricle explain`."""

from pathlib import Path
from typing import Any

import click

from auricle.host.cli import identify, options


@click.command("explain")
@options.gallery_argument
@click.argument("image")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.png")
@click.option(
    "--top", type=click.IntRange(1, 10), default=3, show_default=True, metavar="K", help="Candidates to draw."
)
@options.query_options
def command(
    path: str, image: str, output: Path, as_json: bool, settings: dict[str, Any], engine: str, **search: Any
) -> None:
    """Draw why IMAGE matches somebody in GALLERY, or nobody, as PNG, SVG or PDF.

    Prints what identify does, and exits with 0 whatever the answer.
    """
    from auricle.host import Gallery

    explanation = Gallery(path, settings=settings, engine=engine, progress=True).explain(image, **search)
    for what, source in ("photo", image), ("gallery", path):
        if output.exists() and output.samefile(source):
            raise click.UsageError(f"{output} is the {what} itself: name another file for the output")
    explanation.save(output)
    identify.show(image, explanation.result, as_json, ranked=True)
