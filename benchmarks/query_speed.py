"""A whole `identify`, from the file to the decision, beside ResNet-18 describing a decoded picture. One thread.

Needs PyTorch, which Auricle does not: `.venv/bin/pip install torch`.
"""

import time
from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from auricle.host import Gallery
from auricle.host.images.labels import label


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.path = nn.Sequential(*_layer(inputs, outputs, 3, stride), nn.ReLU(), *_layer(outputs, outputs, 3, 1))
        self.shortcut = nn.Sequential(*_layer(inputs, outputs, 1, stride) if stride > 1 else [])

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return (self.path(maps) + self.shortcut(maps)).relu()


def _layer(inputs: int, outputs: int, side: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False), nn.BatchNorm2d(outputs)]


def resnet18() -> nn.Module:
    """Only the first three stages, whose map recognises ears best. The time does not depend on the weights."""
    widths = [64, 64, 64, 128, 128, 256, 256]
    blocks = map(Residual, widths[:-1], widths[1:])
    return nn.Sequential(*_layer(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1), *blocks).eval()


def milliseconds(call: Callable[[object], object], argument: object) -> float:
    start = time.process_time()
    call(argument)
    return 1e3 * (time.process_time() - start)


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--channel", type=click.Choice(["chainlets", "moments"]), help="Turn this channel on too.")
def main(ears: Path, channel: str | None) -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    network, image = resnet18(), torch.rand(1, 3, 224, 224)
    print("| folder | `identify`, ms | ResNet-18, ms | ratio |\n| --- | --- | --- | --- |")
    for folder in ("iitd-cropped", "iitd-raw", "ami"):
        people, gallery = label([ears / folder]), Gallery(settings={channel: 1} if channel else {})
        gallery.enroll_many({name: paths[:2] for name, paths in people.items()})
        probes = [path for paths in people.values() for path in paths[2:]]
        with threadpool_limits(1), torch.inference_mode():
            turns = [[milliseconds(gallery.identify, path) for path in probes] for _ in range(3)]
            ours, theirs = np.min(turns, axis=0).mean(), min(milliseconds(network, image) for _ in range(50))
        print(f"| {folder} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
