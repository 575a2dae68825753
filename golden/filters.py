"""The filters that find an ear: one table of 32 weights a row, as the hardware's RAM holds it.

The slider comes first, a row for each of its inputs. Each refiner follows with a row for each input and one for the
bias, and the same again for its second layer. Inputs are a window's cells in raster order, bin by bin.
`benchmarks/train_filters.py` learns the table from synthetic ears.
"""

from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.streams import BINS

FILTERS = 32
BIAS = 127
"""The input that a bias's row multiplies."""
FILE = Path(__file__).with_name("filters.npy")


class Window(NamedTuple):
    """A grid of cells centred on an ear that is `ear` pixels high."""

    ear: int
    rows: int
    columns: int

    @property
    def inputs(self) -> int:
        return self.rows * self.columns * BINS


SLIDER = Window(48, 7, 7)
REFINERS = (Window(52, 8, 5), Window(66, 9, 6), Window(88, 12, 8))
*STARTS, ROWS = accumulate((window.inputs + FILTERS + 2 for window in REFINERS), initial=SLIDER.inputs)
"""Each refiner's first row, and the table's length."""
FILTER_WORDS = ROWS * FILTERS // 4
"""The table's length as a host loads it, four weights to a register."""


@cache
def synthetic_filters() -> NDArray[np.int8]:
    """Return the table that Auricle ships."""
    return np.load(FILE)


def check_filters(filters: NDArray[np.int8]) -> None:
    """Raise ValueError unless `filters` is a table that the reader can load."""
    if not isinstance(filters, np.ndarray) or filters.dtype != np.int8 or filters.shape != (ROWS, FILTERS):
        raise ValueError(f"the filters must be an array int8[{ROWS}, {FILTERS}]")


def weights_of(filters: NDArray[np.int8] | None = None) -> NDArray[np.int16]:
    """Return a table, or else the shipped one, as the stages take it: in one line, and widened."""
    if filters is None:
        return _shipped_weights()
    check_filters(filters)
    return filters.astype(np.int16).ravel()


@cache
def _shipped_weights() -> NDArray[np.int16]:
    return weights_of(synthetic_filters())
