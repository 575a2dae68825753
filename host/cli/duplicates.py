"""`auricle duplicates`."""

import json

import click

from auricle.host.cli import options, printable


@click.command("duplicates")
@options.gallery_argument
@options.false_match_rate_option
@options.json_option
@options.engine_option
def command(path: str, false_match_rate: float, as_json: bool, engine: str) -> None:
    """List the pairs of names in GALLERY that seem to be one person, likeliest first.

    Exits with 0 whether or not there are any.
    """
    from auricle.host import Gallery

    for pair in Gallery(path, engine=engine, progress=True).duplicates(false_match_rate=false_match_rate):
        text = printable(f"{pair.ids[1]} seems to be {pair.ids[0]} (score {pair.score:.3f})")
        click.echo(json.dumps(pair._asdict()) if as_json else text)
