"""`auricle identify`."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from auricle.host.cli import ERROR, options, printable, say

if TYPE_CHECKING:
    from auricle.host.gallery.results import Identification


@click.command("identify")
@options.gallery_argument
@options.photos_argument
@click.option(
    "--top", type=click.IntRange(1), metavar="K", help="List the K best candidates.  [default with --json: 5]"
)
@options.query_options
def command(
    path: str,
    photos: tuple[str, ...],
    top: int | None,
    as_json: bool,
    settings: dict[str, Any],
    engine: str,
    **search: Any,
) -> int:
    """Say whose ear each photo shows, or that it matches nobody in GALLERY.

    Exits with 0, strangers included, or with 2 after doing the rest if a photo could not be read.
    """
    from auricle.host import PictureError, batch, images
    from auricle.host.gallery.gallery import DEFAULT_TOP, Gallery

    gallery = Gallery(path, settings=settings, engine=engine, progress=True)
    files = images.find(photos)
    results = gallery.identify_many(files, top=top or DEFAULT_TOP, **search)
    status = 0
    # On a terminal the results are their own progress.
    for file, result in zip(
        files, batch.progress(results, "identifying", len(files), not sys.stdout.isatty()), strict=True
    ):
        if isinstance(result, PictureError):
            status = ERROR
            say(str(result))
            if as_json:
                click.echo(json.dumps({"image": str(file), "error": str(result)}))
        else:
            show(str(file), result, as_json, ranked=bool(top))
    return status


def show(image: str, result: "Identification", as_json: bool, ranked: bool) -> None:
    if as_json:
        candidates = [candidate._asdict() for candidate in result.candidates]
        click.echo(json.dumps({"image": image, **vars(result), "candidates": candidates}))
        return
    click.echo(printable(f"{image}: {result.verdict()}"))
    for rank, candidate in enumerate(result.candidates if ranked else [], 1):
        click.echo(f"{rank:4}. {candidate.score:8.3f}  {printable(candidate.id)}")
