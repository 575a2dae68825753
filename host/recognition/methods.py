"""The methods, each a row of one table: its channels, and how their zones are combined."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Config, Output
from auricle.golden.contract import detections
from auricle.golden.contract.detections import Detection
from auricle.golden.contract.formats import POSE
from auricle.host.recognition import descriptor, method_settings
from auricle.host.recognition.channels import CHAINLETS, CREASES, FOLDS, MOMENTS, Channel
from auricle.host.recognition.layout import UNIT, centres

# A channel gives 64 bits. One that stands twice is whitened along two sets of axes.
TABLE = {
    "fused": ((CREASES, FOLDS), "pairwise SVM"),
    "cermb": ((CHAINLETS, CHAINLETS), "pairwise SVM"),
    "haar": ((MOMENTS, MOMENTS), "nearest neighbour"),
}
_EXTRAS = {"chainlets": CHAINLETS, "moments": MOMENTS}
_CELLS = centres(detections.ROWS, detections.COLUMNS)
_CORNERS = _CELLS[:, [0, detections.COLUMNS - 1, -detections.COLUMNS, -1]]


@dataclass(frozen=True)
class Method:
    """A row of the table, with the engine's settings and its own."""

    name: str
    config: Config
    settings: Mapping[str, Any] = field(hash=False)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return (*TABLE[self.name][0], *(channel for key, channel in _EXTRAS.items() if self.settings.get(key)))

    @property
    def outputs(self) -> Output:
        return reduce(operator.or_, (channel.output for channel in self.channels))

    @property
    def uses_svm(self) -> bool:
        return TABLE[self.name][1] == "pairwise SVM"

    @property
    def is_default(self) -> bool:
        """Whether its templates are those of the default settings. Only chain codes depend on the engine's."""
        defaults = method_settings(self.name)
        return {**defaults, **self.settings} == defaults and (
            Output.CHAINCODE not in self.outputs or self.config == Config()
        )

    def cells(self, ear: Detection, width: int, height: int) -> tuple[list[NDArray[np.int16]], NDArray[np.bool_]]:
        """Return each channel's padded cells for an ear in a picture of this size, and which places lie in it."""

        def in_picture(points: NDArray[np.int64]) -> NDArray[np.bool_]:
            x, y = ear.pose.reshape(2, 3) @ points
            return (x >= 0) & (y >= 0) & (x < width * UNIT * POSE.one) & (y < height * UNIT * POSE.one)

        inside = np.ones(_CELLS.shape[1], bool) if in_picture(_CORNERS).all() else in_picture(_CELLS)
        cells = {
            channel: descriptor.padded(channel.cells(ear.outputs[channel.output], **self.settings), inside)
            for channel in set(self.channels)
        }
        return [cells[channel] for channel in self.channels], inside.reshape(detections.ROWS, -1)[2:-2, 2:-2].ravel()
