"""The engine: frames in, cell histograms out.

equalize -+-> band 1..N -> smooth -> sobel -> nms -> hysteresis -> clean -> bridge -> seams -> merge -> chaincode
          +-> smooth -> gradient -> orientation
          +-> equalised pixels
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden.config import DEFAULT, Config
from auricle.golden.contract.streams import BINS, CELL, Features, Output, check_frames
from auricle.golden.kernel import kernel
from auricle.golden.stages.band import band, inside
from auricle.golden.stages.bridge import bridge
from auricle.golden.stages.chaincode import chaincode
from auricle.golden.stages.clean import clean
from auricle.golden.stages.equalize import equalize
from auricle.golden.stages.hysteresis import hysteresis
from auricle.golden.stages.merge import merge
from auricle.golden.stages.nms import LANES, nms
from auricle.golden.stages.orientation import orientation
from auricle.golden.stages.seams import seams
from auricle.golden.stages.smooth import smooth
from auricle.golden.stages.sobel import gradient, sobel
from auricle.golden.stages.window import shaped, surround

PLANES = 4
"""Of 16 bits, that the stages work in."""


def extract(frames: NDArray[np.uint8], config: Config = DEFAULT, outputs: Output = Output.ALL) -> Features:
    """Compute the chosen outputs for `uint8[n, height, width]`, whose width and height are multiples of 8."""
    check_frames(frames)
    count, height, width = frames.shape
    cells = (count, height // CELL, width // CELL, BINS)
    codes: Any = np.empty(cells, np.uint8) if Output.CHAINCODE in outputs else None
    directions: Any = np.empty(cells, np.uint16) if Output.ORIENTATION in outputs else None
    equalized = np.empty(frames.shape, np.uint8)
    # One block, which malloc keeps for the next call. Several it returns to the system, and page faults are slow.
    room = np.empty((PLANES, height + 2, width + 2), np.int16)
    # A strided or read-only array would have numba compile a second version.
    run_core(frames if frames.flags.carray else frames.copy(), config, room, equalized, codes, directions)
    return Features(codes, directions, equalized if Output.EQUALIZED in outputs else None)


def run_core(
    frames: NDArray[np.uint8],
    config: Config,
    room: NDArray[np.int16],
    equalized: NDArray[np.uint8],
    codes: NDArray[np.uint8] | None,
    directions: NDArray[np.uint16] | None,
) -> None:
    """Write the equalised frames, and each other output that has an array. `room` is `PLANES` planes.

    This stays in Python, so that an output which nobody asks for is neither compiled nor loaded.
    """
    equalize(frames, equalized)
    if codes is not None:
        low, high = int(config.low), int(config.high)  # numba dispatches slowly on a subclass
        zero, printed, remove = config.outside == "zero", config.bridge == "printed", config.seams == "remove"
        _chaincodes(equalized, config.bands, config.top, low, high, zero, printed, remove, room, codes)
    if directions is not None:
        _orientations(equalized, room, directions)


@kernel
def _chaincodes(
    frames: NDArray[np.uint8],
    bands: int,
    top: int,
    low: int,
    high: int,
    zero_outside: bool,
    printed_bridge: bool,
    remove_seams: bool,
    room: NDArray[np.int16],
    out: NDArray[np.uint8],
) -> None:
    count, height, width = frames.shape
    narrow = room[2:].ravel().view(np.uint8).reshape((4, height + 2, width + 2))
    equalized, a, b = narrow[0], narrow[1], narrow[2]  # the stages take turns to write `a` and `b`
    gradients, peaks = room[0], room[1].view(np.uint16)
    merged = shaped(narrow[3].ravel(), height, width)
    for index in range(count):
        surround(frames[index], equalized)
        merged.fill(0)
        for first in range(0, bands, LANES):
            for lane in range(min(LANES, bands - first)):
                band(equalized, bands, first + lane, top, zero_outside, a)
                smooth(a, b)
                sobel(b, gradients)
                nms(gradients, low, high, lane, peaks)
            hysteresis(peaks, a)
            clean(a, b)
            bridge(b, printed_bridge, a)
            if remove_seams:
                inside(equalized, bands, first, b)
                seams(b, a)
            merge(a, merged)
        chaincode(merged, out[index])


@kernel
def _orientations(frames: NDArray[np.uint8], room: NDArray[np.int16], out: NDArray[np.uint16]) -> None:
    count, height, width = frames.shape
    narrow = room[2].ravel().view(np.uint8).reshape((2, height + 2, width + 2))
    equalized, smoothed, gx, gy = narrow[0], narrow[1], room[0], room[1]
    columns = shaped(room[3].ravel(), BINS, width)
    for index in range(count):
        surround(frames[index], equalized)
        smooth(equalized, smoothed)
        gradient(smoothed, gx, gy)
        orientation(gx, gy, columns, out[index])
