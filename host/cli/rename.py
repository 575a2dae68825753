"""`auricle rename`."""

import click

from auricle.host.cli import options, printable


@click.command("rename")
@options.gallery_argument
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="If NEW is enrolled too, make one person of the two.")
@options.engine_option
def command(path: str, old: str, new: str, merge: bool, engine: str) -> None:
    """Give OLD's pictures in GALLERY the name NEW."""
    from auricle.host import Gallery

    held = Gallery(path, engine=engine, progress=True).rename(old, new, merge=merge)
    click.echo(printable(f"{old}: now {new}, with {options.pictures(held)}"))
