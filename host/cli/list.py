"""`auricle list`."""

import json
from pathlib import Path

import click

from auricle.host.cli import options


@click.command("list")
@options.gallery_argument
@options.json_option
def command(path: str, as_json: bool) -> None:
    """Show who is in GALLERY, in order of enrolment, and with how many pictures."""
    from auricle.host.gallery.store import FileStore, existing

    store = FileStore(Path(path))
    with store.reading() as records:
        people = existing(records, store.title).people()
    for name, count in people.items():
        click.echo(
            json.dumps({"id": name, "images": count}) if as_json else f"{name}: {count} picture{'s' * (count != 1)}"
        )
