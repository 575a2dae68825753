"""What a method knows of ears in general. It comes from synthetic ears, so a template owes nothing to its gallery."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from auricle.golden.contract.detections import Detection
from auricle.golden.contract.formats import POSE
from auricle.host.recognition.channels import CREASES
from auricle.host.recognition.descriptor import Space, sign_bits
from auricle.host.recognition.layout import BYTES, COLUMNS, FULL, UNIT
from auricle.host.recognition.methods import Method
from auricle.host.recognition.templates import TEMPLATE, UNSEEN, Descriptor, Stack

Arrays = dict[str, NDArray[Any]]

FOLDER = Path(__file__).with_name("priors")
_RIM = 12  # cells
_TIGHT = 0.85  # of the picture's longer side, for the ear's height


@dataclass(frozen=True)
class Prior:
    spaces: tuple[Space, ...]  # by channel
    weights: NDArray[np.int32]  # of the zones
    strangers: NDArray[np.float64]  # the mean agreement of two synthetic people, and its standard deviation
    blur: NDArray[np.float64]  # [1]: a synthetic ear's usual smoothness or flatness

    def describe(self, method: Method, ear: Detection, width: int, height: int) -> Descriptor:
        """Describe a detection in a picture of this size. The channels share a block's bytes equally."""
        cells, inside = method.cells(ear, width, height)
        bits = UNSEEN.copy()
        for each, space, part in zip(cells, self.spaces, np.array_split(bits, len(cells), axis=1), strict=True):
            sign_bits(each, space, inside, part)
        template = np.zeros(1, TEMPLATE)
        template["bits"], template["seen"] = bits[FULL.places], inside[FULL.places]
        template["pose"] = ear.pose * np.int64(UNIT) // (POSE.one * np.repeat([width, height], 3))
        template["evidence"], template["tight"] = ear.evidence, ear.height > _TIGHT * max(width, height)
        template["blur"] = (
            _smoothness(bits, inside) if CREASES in method.channels else _flatness(cells[0])
        ) - self.blur
        return Descriptor(bits, template)

    def similarity(self, probe: Descriptor, stack: Stack) -> NDArray[np.float64]:
        """Give `[2, templates]`: the likely and the sure agreement, in standard deviations of synthetic strangers'."""
        agreed, (mean, deviation) = stack.regions(probe), self.strangers
        return (stack.agreement(agreed - stack.backdrop(probe, agreed), self.weights) - mean) / deviation

    def arrays(self) -> Arrays:
        spaces = {name: [getattr(space, name) for space in self.spaces] for name in Space._fields}
        named = {f"{name}.{index}": each for name, arrays in spaces.items() for index, each in enumerate(arrays)}
        return named | {"weights": self.weights, "strangers": self.strangers, "blur": self.blur}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Prior":
        channels = range(sum(name.startswith("centre.") for name in arrays))
        spaces = (Space(*(arrays[f"{name}.{index}"] for name in Space._fields)) for index in channels)
        return cls(tuple(spaces), arrays["weights"], arrays["strangers"], arrays["blur"])


def _smoothness(bits: NDArray[np.uint8], inside: NDArray[np.bool_]) -> float:
    """Return the agreement of blocks with their neighbours to the right and below."""
    words, places = bits.view("<u8"), FULL.places[inside[FULL.places]]
    differing = np.bitwise_count(words[places] ^ words[places + np.array([[1], [COLUMNS]])]).sum()
    return 1 - int(differing) / (8 * BYTES * max(len(places), 1))


def _flatness(cells: NDArray[np.int16]) -> float:
    """Return minus the mean cell of the ear's middle. In the broad band, blur shows as fewer edges, not smoother bits."""
    middle = cells[_RIM:-_RIM, _RIM:-_RIM]
    return -int(middle.sum()) / (100 * middle.size)


@cache
def shipped(name: str) -> Prior:
    """Load a method's prior for its default settings. `benchmarks/train_priors.py` writes these."""
    return Prior.from_arrays(safetensors.numpy.load_file(FOLDER / f"{name}.safetensors"))
