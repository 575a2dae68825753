"""The stages one by one, on plain 2-D arrays, for benches and pictures. They run the kernels that `extract` runs.

A stage's kernel is in the file of its name. As an attribute of this package, that name is the function below.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from auricle.golden.config import DEFAULT, Config
from auricle.golden.contract.streams import BINS, Output, check_frames, frame_shape
from auricle.golden.kernel import kernel
from auricle.golden.stages.band import band as _band
from auricle.golden.stages.band import inside as _inside
from auricle.golden.stages.bridge import bridge as _bridge
from auricle.golden.stages.chaincode import chaincode as _chaincode
from auricle.golden.stages.clean import clean as _clean
from auricle.golden.stages.equalize import equalize as _equalize
from auricle.golden.stages.hysteresis import hysteresis as _hysteresis
from auricle.golden.stages.merge import merge as _merge
from auricle.golden.stages.nms import LANES
from auricle.golden.stages.nms import nms as _nms
from auricle.golden.stages.orientation import orientation as _orientation
from auricle.golden.stages.seams import seams as _seams
from auricle.golden.stages.smooth import smooth as _smooth
from auricle.golden.stages.sobel import SECTOR_BITS, SECTOR_MASK
from auricle.golden.stages.sobel import gradient as _gradient
from auricle.golden.stages.sobel import polar as _polar
from auricle.golden.stages.sobel import sobel as _sobel
from auricle.golden.stages.window import Plane

Array = NDArray[Any]
WEAK, STRONG = 1, 2


def trace(frame: Array, config: Config = DEFAULT) -> dict[str, Array]:
    """Return every stage's output for one frame, by name. Those from `band` to `seams` are `[bands, height, width]`."""
    check_frames(np.asarray(frame)[None])
    equalized = equalize(frame)
    lanes = [_trace_band(equalized, index, config) for index in range(config.bands)]
    banded = {name: np.stack([lane[name] for lane in lanes]) for name in lanes[0]}
    merged = merge(banded["seams"])
    smoothed = smooth(equalized)
    gx, gy = gradient(smoothed)
    return {
        "equalize": equalized,
        **banded,
        "merge": merged,
        "chaincode": chaincode(merged),
        "orientation_smooth": smoothed,
        "gx": gx,
        "gy": gy,
        "orientation": orientation(gx, gy),
    }


def _trace_band(equalized: Array, index: int, config: Config) -> dict[str, Array]:
    at = {}
    at["band"], at["inside"] = band(equalized, index, config)
    at["smooth"] = smooth(at["band"])
    at["magnitude"], at["sector"] = sobel(at["smooth"])
    at["nms"] = nms(at["magnitude"], at["sector"], config)
    at["hysteresis"] = hysteresis(at["nms"])
    at["clean"] = clean(at["hysteresis"])
    at["bridge"] = bridge(at["clean"], config)
    at["seams"] = seams(at["bridge"], at["inside"], config)
    return at


def equalize(frame: Array) -> Array:
    out = np.empty(frame_shape(Output.EQUALIZED, *frame.shape), np.uint8)
    _equalize(np.array(frame, np.uint8, order="C")[None], out[None])
    return out


def band(equalized: Array, index: int, config: Config = DEFAULT) -> tuple[Array, Array]:
    """Return band `index`'s values, and 1 where a pixel is inside it."""
    plane = _plane(equalized)
    values = _run(_band, plane, config.bands, index, config.top, config.outside == "zero")
    return values, _run(_inside, plane, config.bands, index) & 1


def smooth(frame: Array) -> Array:
    return _run(_smooth, _plane(frame, border="edge"))


def gradient(smoothed: Array) -> tuple[Array, Array]:
    """Return `gx` and `gy`."""
    plane = _plane(smoothed, border="edge")
    gx = np.empty(plane.shape, np.int16)
    gy = _run(_gradient, plane, gx, dtype=np.int16)
    return _frame(gx), gy


def polar(gx: Array, gy: Array) -> tuple[Array, Array]:
    """Return the magnitude and sector of any gradients, in arrays of any shape."""
    pairs = np.stack(np.broadcast_arrays(gx, gy)).astype(np.int16)
    words = np.empty(pairs.shape[1:], np.int16)
    _polar_each(pairs[0].ravel(), pairs[1].ravel(), words.ravel())
    return _split(words)


def sobel(smoothed: Array) -> tuple[Array, Array]:
    """Return the magnitude and sector."""
    return _split(_run(_sobel, _plane(smoothed, border="edge"), dtype=np.int16))


def nms(magnitude: Array, sector: Array, config: Config = DEFAULT) -> Array:
    """Return 0, `WEAK` or `STRONG` for each pixel."""
    words = _plane(magnitude.astype(np.int16) << SECTOR_BITS | sector, np.int16)
    peaks = _run(_nms, words, config.low, config.high, 0, dtype=np.uint16)
    return np.bitwise_count(peaks)


def hysteresis(grades: Array) -> Array:
    return _run(_hysteresis, _plane((grades >= WEAK) | (grades >= STRONG) << LANES, np.uint16))


def clean(edges: Array) -> Array:
    return _run(_clean, _plane(edges))


def bridge(edges: Array, config: Config = DEFAULT) -> Array:
    return _run(_bridge, _plane(edges), config.bridge == "printed")


def seams(edges: Array, inside: Array, config: Config = DEFAULT) -> Array:
    _check_alike(edges, inside)
    plane = _plane(edges)
    if config.seams == "remove":
        _seams(_plane(inside, border="edge"), plane)
    return _frame(plane)


def merge(edges: Array) -> Array:
    """Return the union of `[bands, height, width]`."""
    merged = np.zeros(edges.shape[1:], np.uint8)
    for one_band in edges:
        _merge(_plane(one_band), merged)
    return merged


def chaincode(edges: Array) -> Array:
    out = np.empty(frame_shape(Output.CHAINCODE, *edges.shape), np.uint8)
    _chaincode(np.array(edges != 0, np.uint8, order="C"), out)
    return out


def orientation(gx: Array, gy: Array) -> Array:
    _check_alike(gx, gy)
    out = np.empty(frame_shape(Output.ORIENTATION, *gx.shape), np.uint16)
    _orientation(_plane(gx, np.int16), _plane(gy, np.int16), np.empty((BINS, gx.shape[1]), np.int16), out)
    return out


@kernel
def _polar_each(gx: Array, gy: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = _polar(gx[i], gy[i])


def _split(words: Array) -> tuple[Array, Array]:
    return (words >> SECTOR_BITS).astype(np.uint16), (words & SECTOR_MASK).astype(np.uint8)


def _check_alike(first: Array, second: Array) -> None:
    if first.shape != second.shape:
        raise ValueError(f"a stage's inputs must have one shape, not {first.shape} and {second.shape}")


def _plane(frame: Array, dtype: DTypeLike = np.uint8, border: Any = "constant") -> Plane:
    if frame.ndim != 2 or not frame.size:
        raise ValueError(f"a stage takes one frame [height, width], not {list(frame.shape)}")
    return np.pad(np.ascontiguousarray(frame, dtype), 1, border).copy(order="C")


def _frame(plane: Plane) -> Array:
    return plane[1:-1, 1:-1].copy()


def _run(stage: Callable[..., None], plane: Plane, *arguments: Any, dtype: DTypeLike = np.uint8) -> Array:
    out = np.zeros(plane.shape, dtype)
    stage(plane, *arguments, out)
    return _frame(out)
