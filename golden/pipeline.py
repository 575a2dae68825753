"""The engine: frames in, cell histograms out.

equalize -+-> band 1..N -> smooth -> sobel -> nms -> hysteresis -> clean -> bridge -> seams -> merge -> chaincode
          +-> smooth -> gradient -> orientation
          +-> equalised pixels
"""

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
from auricle.golden.stages.window import planes, surround


def extract(frames: NDArray[np.uint8], config: Config = DEFAULT, outputs: Output = Output.ALL) -> Features:
    """Compute the chosen outputs for `uint8[n, height, width]`, whose width and height are multiples of 8."""
    check_frames(frames)
    count, height, width = frames.shape
    cells = (count, height // CELL, width // CELL, BINS)
    codes = directions = None

    equalized = np.empty(frames.shape, np.uint8)
    # A strided or read-only array would have numba compile a second version.
    equalize(frames if frames.flags.carray else frames.copy(), equalized)
    if Output.CHAINCODE in outputs:
        codes = np.empty(cells, np.uint8)
        readings = config.outside == "zero", config.bridge == "printed", config.seams == "remove"
        thresholds = int(config.low), int(config.high)  # numba dispatches slowly on a subclass
        _chaincodes(equalized, config.bands, config.top, *thresholds, *readings, codes)
    if Output.ORIENTATION in outputs:
        directions = np.empty(cells, np.uint16)
        _orientations(equalized, directions)
    return Features(codes, directions, equalized if Output.EQUALIZED in outputs else None)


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
    out: NDArray[np.uint8],
) -> None:
    count, height, width = frames.shape
    narrow, wide = planes(height, width, 4, 2)
    equalized, a, b = narrow[0], narrow[1], narrow[2]  # the stages take turns to write `a` and `b`
    gradients, peaks = wide[0], wide[1].view(np.uint16)
    merged = narrow[3].ravel()[: height * width].reshape(height, width)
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
def _orientations(frames: NDArray[np.uint8], out: NDArray[np.uint16]) -> None:
    count, height, width = frames.shape
    narrow, wide = planes(height, width, 2, 2)
    equalized, smoothed, gx, gy = narrow[0], narrow[1], wide[0], wide[1]
    columns = np.empty((BINS, width), np.int16)
    for index in range(count):
        surround(frames[index], equalized)
        smooth(equalized, smoothed)
        gradient(smoothed, gx, gy)
        orientation(gx, gy, columns, out[index])
