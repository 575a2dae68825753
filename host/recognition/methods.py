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
from auricle.golden.kernel import kernel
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
        inside = _in_picture(ear.pose, _CELLS, width * UNIT * POSE.one, height * UNIT * POSE.one)
        cells = {
            channel: descriptor.padded(channel.cells(ear.outputs[channel.output], **self.settings), inside)
            for channel in set(self.channels)
        }
        return [cells[channel] for channel in self.channels], inside.reshape(detections.ROWS, -1)[2:-2, 2:-2].ravel()


@kernel
def _in_picture(pose: NDArray[np.int32], points: NDArray[np.int64], right: int, bottom: int) -> NDArray[np.bool_]:
    inside = np.empty(points.shape[1], np.bool_)
    for at in range(len(inside)):
        x = pose[0] * points[0, at] + pose[1] * points[1, at] + pose[2] * points[2, at]
        y = pose[3] * points[0, at] + pose[4] * points[1, at] + pose[5] * points[2, at]
        inside[at] = (x >= 0) & (y >= 0) & (x < right) & (y < bottom)
    return inside
