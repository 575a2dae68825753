"""`auricle remove`."""

import click

from auricle.host.cli import options, printable


@click.command("remove")
@options.gallery_argument
@click.argument("name")
@click.option("--picture", type=int, metavar="N", help="Erase only this picture, as `list --pictures` numbers them.")
@options.engine_option
def command(path: str, name: str, picture: int | None, engine: str) -> None:
    """Erase NAME from GALLERY: their pictures, their templates and whatever was learned from them."""
    from auricle.host import Gallery

    left = Gallery(path, engine=engine, progress=True).remove(name, picture=picture)
    outcome = f"picture {picture} removed, {options.pictures(left)} left" if left else "removed"
    click.echo(f"{printable(name)}: {outcome}")
