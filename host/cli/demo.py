"""`auricle demo`."""

from pathlib import Path

import click


@click.command("demo")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new or empty folder.  [default: auricle-demo, or auricle-demo-2 and so on]",
)
@click.option("--engine", default="rtl", show_default=True, metavar="NAME", help="golden, rtl or serial:PORT.")
def command(output: Path | None, engine: str) -> None:
    """Enrol synthetic ears and identify others with each method, through the reader's generated Verilog.

    Every bit that the engine streams is compared with the golden model's.
    """
    from auricle.host.cli import demonstration

    for line in demonstration.run(output, engine):
        click.echo(line)
