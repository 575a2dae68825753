"""`auricle export`."""

import click

from auricle.host.cli import options, printable


@click.command("export")
@options.gallery_argument
@click.option("-o", "--output", required=True, metavar="DIR", help="A folder that is new or empty.")
def command(path: str, output: str) -> None:
    """Write GALLERY's pictures as a folder a person, which enroll reads back. Only you can read them."""
    from auricle.host import Gallery

    for name, folder in Gallery(path, progress=True).export(output).items():
        click.echo(printable(f"{name}: {folder}"))
