"""`identify` beside ResNet-18 describing a decoded picture, on one thread: from a file, and from detections.

Needs what Auricle does not: `.venv/bin/pip install torch onnxruntime onnxscript`.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import onnxruntime
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from auricle import golden
from auricle.host import images
from auricle.host.engines import GoldenEngine
from auricle.host.gallery import learning
from auricle.host.recognition.templates import Stack, joined
from benchmarks.accuracy import enrolled
from benchmarks.conditions import REAL, files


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


def peers() -> list[Callable[[], object]]:
    """Return one pass in PyTorch, and one in ONNX Runtime."""
    network, image = resnet18(), torch.rand(1, 3, 224, 224)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    exported = torch.onnx.export(network, (image,), input_names=["image"], verbose=False)
    session = onnxruntime.InferenceSession(exported.model_proto.SerializeToString(), options)
    return [partial(torch.inference_mode()(network), image), partial(session.run, None, {"image": image.numpy()})]


def milliseconds(*groups: Sequence[Callable[[], object]], rounds: int = 5) -> list[float]:
    """Give each group's mean of its calls' least processor times. They take turns, so that load slows them alike."""

    def once(call: Callable[[], object]) -> float:
        start = time.process_time()
        call()
        return 1e3 * (time.process_time() - start)

    turns = [[list(map(once, group)) for group in groups] for _ in range(rounds)]
    return [float(np.min(times, axis=0).mean()) for times in zip(*turns, strict=True)]


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(ears: Path) -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    networks = [[peer] * 3 for peer in peers()]
    print(
        "| ms | whole query | host's part | PyTorch | ONNX Runtime | PyTorch / whole | ONNX / whole | PyTorch / host |"
    )
    print("| --- " * 8 + "|")
    for name in REAL:
        people, probes = files(ears, name)
        gallery, paths = enrolled(people), [path for theirs in probes.values() for path in theirs]
        packets = [golden.read(images.load(path)) for path in paths]
        queries = ([partial(gallery.identify, each) for each in some] for some in (paths, packets))
        with threadpool_limits(1):
            whole, host, eager, compiled = milliseconds(*queries, *networks)
        figures = (whole, host, eager, compiled, eager / whole, compiled / whole, eager / host)
        print(f"| {name} |", " | ".join(f"{figure:.2f}" for figure in figures), "|", flush=True)

    recogniser = learning.recogniser(gallery.recipe, GoldenEngine(), None)
    probes = [recogniser.probe(packet) for packet in packets[:128]]
    templates = joined([probe.templates[:1] for probe in probes])
    [each] = milliseconds([lambda: recogniser.compare(probes[0].poses[:1], Stack(templates))], rounds=50)
    print(f"\nOne elastic comparison, with its share of the batch's other work: {1e3 * each / len(templates):.2f} µs")


if __name__ == "__main__":
    main()
