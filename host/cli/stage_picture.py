"""Draw what each stage makes of one picture: the reader's, and the core's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import CELL, Output, reader
from auricle.golden.contract.detections import BROAD, FINE, TILES, Detection
from auricle.golden.contract.formats import EVIDENCE
from auricle.host import engines, images
from auricle.host.cli import reader_trace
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
_HEADING = 0.35  # inches above a section
_BEST, _OTHER = "#ffd400", "#56b4e9"
_ROUND = np.linspace(0, 2 * np.pi, 49)
# In ear coordinates: a line from the centre to the top, and then all the way round.
_OUTLINE = np.array([np.r_[0, 0.3 * np.sin(_ROUND)], np.r_[0, -0.5 * np.cos(_ROUND)], np.ones(len(_ROUND) + 1)])


def write(path: Path, picture: NDArray[np.uint8], engine: Engine) -> None:
    """Save the picture of `draw` in the format that the path's ending names."""
    if path.suffix.lower() not in FORMATS:
        raise AuricleError(f"{path}: the picture's name must end in {' or '.join(FORMATS)}")
    draw(picture, engine).savefig(path, dpi=100)


def draw(picture: NDArray[np.uint8], engine: Engine) -> Figure:
    """Lay out the reader's search, its likeliest ear, and the core's stages for the whole picture as one frame.

    The detections and the three outputs are the engine's. It gives nothing else, so the rest is the golden model's.
    """
    picture = reader.reduced(picture)
    aspect = np.clip(picture.shape[1] / picture.shape[0], 0.5, 2)
    width, height = np.sqrt(_PANEL_AREA * aspect), np.sqrt(_PANEL_AREA / aspect) + _TITLE
    sections = {
        "The reader looks for ears": 1,
        "The likeliest one is aligned, and passes through the core in tiles": 1,
        "Inside the core, with the whole picture as one frame": 1 + engine.config.bands,
    }
    heights = [_HEADING + rows * height for rows in sections.values()]
    figure = Figure((len(_BAND_STAGES) * width, sum(heights)))
    grids = []
    for index, (heading, rows) in enumerate(sections.items()):
        top, bottom = sum(heights[index:]), sum(heights[index + 1 :])
        figure.text(0.005, (top - 0.12) / sum(heights), heading, fontsize=13, weight="bold", va="top")
        spacing = {"wspace": 0.04, "hspace": _TITLE / (height - _TITLE), "left": 0.005, "right": 0.995}
        margins = {"bottom": (bottom + 0.04) / sum(heights), "top": (top - _HEADING - _TITLE) / sum(heights)}
        grids.append(figure.subplots(rows, len(_BAND_STAGES), squeeze=False, gridspec_kw=spacing | margins))
    for panel in figure.axes:
        panel.set_axis_off()

    ears = engines.read(engine, picture, Output.ALL).ears
    _search(grids[0][0], picture, ears)
    _ear(grids[1][0], picture, ears)
    _core(grids[2], images.frame(picture), engine)
    return figure


def _search(panels: Sequence[Axes], picture: NDArray[np.uint8], ears: Sequence[Detection]) -> None:
    _show(panels[0], "reduce", picture, 255)
    _outlines(panels[7], "detect", picture, [ear.matrix for ear in ears])
    for ear in ears[::-1]:
        box = {"color": _BEST if ear is ears[0] else _OTHER, "pad": 1}
        x, y = ear.matrix[:, 2]
        panels[7].text(x, y, f"{ear.evidence / EVIDENCE.one:.1f}", fontsize=9, bbox=box, clip_on=True)
    search = reader_trace.search(picture, ears[0].height if ears else max(picture.shape) / 2)
    if search is None:
        return
    pyramid, top = np.full_like(picture, 255), 0
    for level in search.levels[1:]:
        pyramid[top : top + level.shape[0], : level.shape[1]] = level
        top += level.shape[0]
    _show(panels[1], "levels", pyramid, 255)
    _show(panels[2], "warp", search.warp - search.warp.min(), max(int(np.ptp(search.warp)), 1))
    _show(panels[3], "bandpass", search.bandpass, 255)
    _rays(panels[4], "normalize", np.maximum(search.normalize, 0), _EIGHTHS)
    _outlines(panels[5], "slide", picture, list(search.slide[: reader.PLAN[0][1]]))
    _outlines(panels[6], "refine", picture, list(search.refine))


def _ear(panels: Sequence[Axes], picture: NDArray[np.uint8], ears: Sequence[Detection]) -> None:
    if not ears:
        panels[0].text(0, 0.5, "nothing like an ear was found", fontsize=11)
        return
    (_, _, bands), *_ = reader.find(picture)
    outputs = ears[0].outputs
    _show(panels[0], "fine band", bands[FINE], 255)
    _show(panels[1], "broad band", bands[BROAD], 255)
    _show(panels[2], "equalized tiles", _tiled(outputs[Output.EQUALIZED]), 255)
    _rays(panels[3], "tiles' chaincode", _tiled(outputs[Output.CHAINCODE][0]), -_EIGHTHS)
    # Cells overlap by half, so every second one covers the ear.
    _rays(panels[4], "fine orientation", outputs[Output.ORIENTATION][FINE, ::2, ::2].astype(int) ** 2, _EIGHTHS)
    _rays(panels[5], "broad orientation", outputs[Output.ORIENTATION][BROAD, ::2, ::2].astype(int) ** 2, _EIGHTHS)


def _tiled(tiles: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.vstack([np.hstack(list(row)) for row in np.split(tiles, TILES)])


def _outlines(panel: Axes, title: str, picture: NDArray[np.uint8], poses: list[NDArray[np.float64]]) -> None:
    """Draw each pose over the picture, the first in its own colour and on top."""
    _show(panel, title, picture, 255)
    panel.set_autoscale_on(False)
    for index, pose in reversed(list(enumerate(poses))):
        panel.plot(*(pose @ _OUTLINE - 0.5), color=_OTHER if index else _BEST, linewidth=0.7 if index else 1.5)


def _core(panels: NDArray[Any], frame: NDArray[np.uint8], engine: Engine) -> None:
    """Fill the top row with what follows from all bands together, and each other row with one band."""
    stages, features = golden.trace(frame, engine.config), engine(frame[None], Output.ALL)
    top, *lanes = panels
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


def _show(panel: Axes, title: str, values: NDArray[Any], white: float) -> None:
    panel.imshow(values, cmap="gray", vmin=0, vmax=white)
    panel.set_title(title, fontsize=11, pad=4, y=1)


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
