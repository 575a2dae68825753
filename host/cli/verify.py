"""`auricle verify`."""

import json
from typing import Any

import click

from auricle.host.cli import options, printable


@click.command("verify")
@options.gallery_argument
@click.argument("name")
@click.argument("image")
@options.query_options
def command(
    path: str, name: str, image: str, as_json: bool, settings: dict[str, Any], engine: str, **check: Any
) -> int:
    """Say whether IMAGE shows the ear of NAME in GALLERY.

    Exits with 0 for a match, 1 for no match and 2 on an error.
    """
    from auricle.host import Gallery

    result = Gallery(path, settings=settings, engine=engine, progress=True).verify(name, image, **check)
    if as_json:
        click.echo(json.dumps({"image": image, **vars(result)}))
    else:
        click.echo(printable(f"{image}: {'matches' if result else 'does not match'} {result.id} ({result.reason()})"))
    return 0 if result else 1
