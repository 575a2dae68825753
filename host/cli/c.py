"""`auricle c`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from auricle.host.cli import printable
from auricle.host.cli.options import config_options

if TYPE_CHECKING:
    from auricle.golden import Config
    from auricle.hw.tools.c.vectors import Picture


def pictures(paths: Sequence[Path]) -> dict[str, "Picture"]:
    """Return each photo as the reader takes it; or without any, synthetic ones that take each of its paths."""
    import numpy as np

    from auricle.golden.contract.limits import CAMERA_SIDE
    from auricle.host import images, synthetic

    if paths:
        return {str(path): images.load(path, longest=CAMERA_SIDE) for path in images.find(paths)}
    return {
        "synthetic ear": synthetic.ear(0),
        "tight crop": synthetic.ear(1, size=(60, 180)),
        "small left ear on its side": np.pad(synthetic.ear(2).T, ((40, 201), (500, 77)), "edge"),
    }


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=Path)
@click.option("-o", "--output", "folder", required=True, metavar="DIR", type=Path, help="The folder to write.")
@config_options
def command(paths: tuple[Path, ...], folder: Path, config: "Config") -> None:
    """Write the golden model as C99, with a check of every stage on the given photos.

    Without any, synthetic ears and test patterns serve. The settings are the check's: the C takes any when it runs.
    """
    from auricle.host.cli.stimulus import frames
    from auricle.host.engines import announce_compilation
    from auricle.hw.config import CoreConfig
    from auricle.hw.tools.c import package

    announce_compilation()
    package.write(folder, frames(paths, CoreConfig()), pictures(paths), config)
    click.echo(f"wrote C to {printable(str(folder))}; `make check` there compares it with the golden model")
