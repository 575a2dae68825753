"""`auricle list`."""

import json
from pathlib import Path

import click

from auricle.host.cli import options, printable


@click.command("list")
@options.gallery_argument
@click.option("--pictures", "detailed", is_flag=True, help="Show each picture's number, size and side too.")
@options.json_option
def command(path: str, detailed: bool, as_json: bool) -> None:
    """Show who is in GALLERY, in order of enrolment, and with how many pictures."""
    from auricle.host.gallery.store import FileStore, existing

    pictures = {}
    if detailed:
        from auricle.host import Gallery

        pictures = Gallery(path, progress=True).pictures()
        people = {name: len(theirs) for name, theirs in pictures.items()}
    else:  # without loading the recogniser
        store = FileStore(Path(path))
        with store.reading() as records:
            people = existing(records, store.title).people()
    for name, count in people.items():
        if as_json:
            details = {"pictures": [picture._asdict() for picture in pictures[name]]} if detailed else {}
            click.echo(json.dumps({"id": name, "images": count, **details}))
            continue
        click.echo(f"{printable(name)}: {options.pictures(count)}")
        for number, width, height, side in pictures.get(name, []):
            click.echo(f"{number:4}. {width}x{height}, {f'{side} ear' if side else 'no usable ear: matches nobody'}")
