"""Learn each method's prior for its default settings, from synthetic ears, and write `host/recognition/priors/`."""

import click
import safetensors.numpy

from auricle.golden import Config
from auricle.host.recognition import GALLERY_METHODS, prior
from auricle.host.recognition.fitting import learn_prior
from auricle.host.recognition.methods import Method


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(GALLERY_METHODS))
def main(names: tuple[str, ...]) -> None:
    for name in names or GALLERY_METHODS:
        learned = learn_prior(Method(name, Config(), {}), people=192)
        safetensors.numpy.save_file(learned.arrays(), prior.FOLDER / f"{name}.safetensors")
        print(name, "weights", learned.weights, "strangers", learned.strangers)


if __name__ == "__main__":
    main()
