"""Draw what each stage makes of one frame."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import CELL, Output
from auricle.host.engines import Engine
from auricle.host.errors import AuricleError
from auricle.host.evaluation.moments import mosaic, sub_bands

FORMATS = (".png", ".svg", ".pdf")

_PANEL_AREA = 3.0  # square inches
_TITLE = 0.3  # inches above a panel
_LARGEST_MAGNITUDE = 765
# Each band's stages: the trace's name, the title and the value drawn as white.
_BAND_STAGES = (
    ("band", "band", 255),
    ("smooth", "smooth", 255),
    ("magnitude", "sobel", _LARGEST_MAGNITUDE),
    ("nms", "nms", 2),
    ("hysteresis", "hysteresis", 1),
    ("clean", "clean", 1),
    ("bridge", "bridge", 1),
    ("seams", "seams", 1),
)
_EIGHTHS = np.arange(golden.BINS) * np.pi / 4


def write(path: Path, frame: NDArray[np.uint8], engine: Engine) -> None:
    """Save the picture of `draw` in the format that the path's ending names."""
    if path.suffix.lower() not in FORMATS:
        raise AuricleError(f"{path}: the picture's name must end in {' or '.join(FORMATS)}")
    draw(frame, engine).savefig(path, dpi=100)


def draw(frame: NDArray[np.uint8], engine: Engine) -> Figure:
    """Lay out the frame's stages on the top row, and each band's on a row below.

    The three outputs are the engine's. An engine streams nothing else, so the other stages are the golden model's.
    """
    stages, features = golden.trace(frame, engine.config), engine(frame[None], Output.ALL)
    rows, columns = 1 + engine.config.bands, len(_BAND_STAGES)
    aspect = np.clip(frame.shape[1] / frame.shape[0], 0.5, 2)
    width, height = np.sqrt(_PANEL_AREA * aspect), np.sqrt(_PANEL_AREA / aspect) + _TITLE
    figure = Figure((columns * width, rows * height))
    spacing = {"wspace": 0.04, "hspace": _TITLE / (height - _TITLE)}
    margins = {"left": 0.005, "right": 0.995, "bottom": 0.005, "top": 1 - _TITLE / (rows * height)}
    top, *lanes = figure.subplots(rows, columns, gridspec_kw=spacing | margins)

    equalized = features[Output.EQUALIZED]
    _show(top[0], "frame", frame, 255)
    _show(top[1], "equalize", equalized[0], 255)
    _show(top[2], "merge", stages["merge"], 1)
    # Freeman codes count anticlockwise along an edge; orientation bins count clockwise, across it.
    _rays(top[3], "chaincode", features[Output.CHAINCODE][0], -_EIGHTHS)
    _show(top[4], "smooth", stages["orientation_smooth"], 255)
    _show(top[5], "sobel", np.abs(stages["gx"]) + np.abs(stages["gy"]), _LARGEST_MAGNITUDE)
    _rays(top[6], "orientation", features[Output.ORIENTATION][0], _EIGHTHS)
    bands = [np.abs(band) for band in sub_bands(equalized, 3)]
    for values in bands:
        values[...] /= max(np.quantile(values, 0.99), 1)
    _show(top[7], "haar (host)", mosaic(bands)[..., 0], 1)
    for band, lane in enumerate(lanes):
        for panel, (name, title, white) in zip(lane, _BAND_STAGES, strict=True):
            _show(panel, f"{title} {band + 1}", stages[name][band], white)
    return figure


def _show(panel: Axes, title: str, values: NDArray[Any], white: float) -> None:
    panel.imshow(values, cmap="gray", vmin=0, vmax=white)
    panel.set_title(title, fontsize=11, pad=4, y=1)
    panel.set_axis_off()


def _rays(panel: Axes, title: str, cells: NDArray[Any], angles: NDArray[np.float64]) -> None:
    """Draw each bin as a ray from its cell's centre, as bright as the bin is full."""
    _show(panel, title, np.zeros((cells.shape[0] * CELL, cells.shape[1] * CELL)), 1)
    row, column, direction = np.nonzero(cells)
    if len(row):
        counts = cells[row, column, direction]
        order = np.argsort(counts)  # the brightest on top
        centres = np.stack([column, row], axis=1) * CELL + (CELL - 1) / 2
        tips = centres + CELL / 2 * np.stack([np.cos(angles[direction]), np.sin(angles[direction])], axis=1)
        rays = LineCollection(list(np.stack([centres, tips], axis=1)[order]), cmap="gray", linewidths=1)
        rays.set(array=counts[order], clim=(0, np.quantile(counts, 0.97)))
        panel.add_collection(rays, autolim=False)
