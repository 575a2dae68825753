"""`auricle compare`."""

import json
from typing import Any

import click

from auricle.host.cli import options, printable
from auricle.host.recognition import DEFAULT_METHOD, GALLERY_METHODS


@click.command("compare")
@click.argument("first", metavar="IMAGE")
@click.argument("second", metavar="IMAGE")
@options.false_match_rate_option
@click.option("--crop-first", type=options.Box(), help="Use only this part of the first photo, in its pixels.")
@click.option("--crop-second", type=options.Box(), help="Likewise for the second.")
@options.json_option
@click.option("--method", type=click.Choice(GALLERY_METHODS), default=DEFAULT_METHOD, show_default=True)
@options.locate_option
@options.settings_options
@options.engine_option
def command(first: str, second: str, as_json: bool, **choices: Any) -> int:
    """Say whether two photos show one person's ear.

    Exits with 0 for a match, 1 for no match and 2 on an error.
    """
    from auricle.host import compare

    result = compare(first, second, **choices)
    if as_json:
        click.echo(json.dumps({"images": [first, second], **vars(result)}))
    else:
        click.echo(printable(f"{second}: {'matches' if result else 'does not match'} {first} ({result.reason()})"))
    return 0 if result else 1
