"""What a method knows of ears in general. It comes from synthetic ears, so a template owes nothing to its gallery."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from auricle.golden.contract.detections import Detection
from auricle.golden.contract.formats import POSE
from auricle.host.recognition import variation
from auricle.host.recognition.descriptor import Space, sign_bits
from auricle.host.recognition.layout import BYTES, COLUMNS, FULL, ROWS, UNIT, USED
from auricle.host.recognition.methods import Method
from auricle.host.recognition.templates import TEMPLATE, UNSEEN, Descriptor, Stack, Templates, joined

Arrays = dict[str, NDArray[Any]]

FOLDER = Path(__file__).with_name("priors")
_KEPT = np.isin(np.arange(ROWS * COLUMNS), FULL.places)
_AWAY = ((10, 0), (-10, 0), (0, 10), (0, -10))  # places
_RIM = 12  # cells
_TIGHT = 0.85  # of the picture's longer side, for the ear's height


@dataclass(frozen=True)
class Prior:
    spaces: tuple[Space, ...]  # by channel
    weights: NDArray[np.int32]  # of the zones
    strangers: NDArray[np.float64]  # the mean agreement of two synthetic people, and its standard deviation
    blur: NDArray[np.float64]  # a synthetic ear's usual smoothness and flatness

    def describe(self, method: Method, ear: Detection, width: int, height: int) -> Descriptor:
        """Describe a detection in a picture of this size. The channels share a block's bytes equally."""
        cells, inside = method.cells(ear, width, height)
        bits = self._bits(cells, inside & USED)
        template = np.zeros(1, TEMPLATE)
        template["bits"], template["seen"] = bits[FULL.places], inside[FULL.places]
        template["pose"] = ear.pose * np.int64(UNIT) // (POSE.one * np.repeat([width, height], 3))
        template["evidence"], template["tight"] = ear.evidence, ear.height > _TIGHT * max(width, height)
        template["blur"] = (_smoothness(bits, inside), _flatness(cells[1])) - self.blur
        return Descriptor(bits, template)

    def variants(self, method: Method, ear: Detection, width: int, height: int, template: Templates) -> Templates:
        """Return a detection's template again for each small error that its pose may have."""
        cells, inside = method.cells(ear, width, height)
        found = joined([template] * len(variation.CHANGES))
        for change, varied in zip(variation.CHANGES, found, strict=True):
            seen = variation.varied_places(inside, change) & _KEPT
            varied["bits"] = self._bits([variation.varied_cells(each, change) for each in cells], seen)[FULL.places]
            varied["seen"], varied["pose"] = seen[FULL.places], variation.varied_pose(varied["pose"], change)
        return found

    def repetition(self, probe: Descriptor) -> float:
        """Return a pose's similarity to itself beyond the match's reach, which only a repeating pattern gives."""
        moved = joined([probe.template] * len(_AWAY))
        for template, (down, right) in zip(moved, _AWAY, strict=True):
            template["bits"] = probe.bits[(FULL.places + down * COLUMNS + right) % len(probe.bits)]
        stack, (mean, deviation) = Stack(moved), self.strangers
        return float((stack.agreement(stack.regions(probe), self.weights).mean() - mean) / deviation)

    def _bits(self, cells: Sequence[NDArray[np.int16]], wanted: NDArray[np.bool_]) -> NDArray[np.uint8]:
        bits = UNSEEN.copy()
        for each, space, part in zip(cells, self.spaces, _shares(len(cells)), strict=True):
            sign_bits(each, space, wanted, bits[:, part])
        return bits

    def similarity(self, probe: Descriptor, stack: Stack) -> NDArray[np.float64]:
        """Give `[2, templates]`: the likely and the sure agreement, in standard deviations of synthetic strangers'."""
        mean, deviation = self.strangers
        return (stack.agreement(stack.discounted(probe), self.weights) - mean) / deviation

    def arrays(self) -> Arrays:
        spaces = {name: [getattr(space, name) for space in self.spaces] for name in Space._fields}
        named = {f"{name}.{index}": each for name, arrays in spaces.items() for index, each in enumerate(arrays)}
        return named | {"weights": self.weights, "strangers": self.strangers, "blur": self.blur}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Prior":
        channels = range(sum(name.startswith("centre.") for name in arrays))
        spaces = (Space(*(arrays[f"{name}.{index}"] for name in Space._fields)) for index in channels)
        return cls(tuple(spaces), arrays["weights"], arrays["strangers"], arrays["blur"])


@cache
def _shares(channels: int) -> list[slice]:
    return [slice(part[0], part[-1] + 1) for part in np.array_split(range(BYTES), channels)]


def _smoothness(bits: NDArray[np.uint8], inside: NDArray[np.bool_]) -> float:
    """Return the agreement of blocks with their neighbours to the right and below."""
    words, places = bits.view("<u8"), FULL.places[inside[FULL.places]]
    differing = np.bitwise_count(words[places] ^ words[places + np.array([[1], [COLUMNS]])]).sum()
    return 1 - int(differing) / (8 * BYTES * max(len(places), 1))


def _flatness(cells: NDArray[np.int16]) -> float:
    """Return minus the mean cell of the ear's middle, on the scale of smoothness. Blur leaves fewer edges."""
    middle = cells[_RIM:-_RIM, _RIM:-_RIM]
    return -int(middle.sum()) / (140 * middle.size)


@cache
def shipped(name: str) -> Prior:
    """Load a method's prior for its default settings. `benchmarks/train_priors.py` writes these."""
    return Prior.from_arrays(safetensors.numpy.load_file(FOLDER / f"{name}.safetensors"))
