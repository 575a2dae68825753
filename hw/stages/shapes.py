"""What passes between the reader's stages, beside the rasters and channels of lib/stream.py.

Much of the reader is arithmetic on values that are *steady*: they do not change while a result is needed. Such a
block has no handshake. Its docstring gives the clocks after which its outputs have settled.
"""

from auricle.golden.contract.formats import EVIDENCE, FEATURE, PIXEL, POSE, POSITION, STEP, SUM
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.filters import ROWS
from auricle.golden.reader import ROUNDS, SLIDER_PITCH
from auricle.golden.stages.levels import LEVELS
from auricle.golden.views import ACROSS, DOWN, MOST_CELLS, MOST_SIDE
from auricle.hw.lib.records import Record
from auricle.hw.lib.signals import Wire, bit, counter, word

SIDE_BITS = max(PICTURE_SIDE, MOST_SIDE).bit_length()  # of a reduced picture or a view
CELL_BITS = (MOST_CELLS + 1).bit_length()
PITCH_BITS = max(SLIDER_PITCH, ACROSS, DOWN, int(ROUNDS[:, 0].max())).bit_length()
ROW_BITS = (ROWS - 1).bit_length()
PLACES = 2
"""Neighbouring places that slide together, and so share each row of the filters."""

SEARCH, FINE_TILE, BROAD_TILE, PICTURE = range(4)  # what a view is for
POSE_FIELDS = "abxcdy"


class Pairs(Record):
    """A picture, up to two pixels a clock, which nothing can stall. Only a line's last pair may lack its right half.

    `start` comes on a clock before the first pair. `last` ends a line, with its last pair or after it.
    """

    def __init__(self) -> None:
        self.left, self.right = word(PIXEL.bits), word(PIXEL.bits)
        self.has_left, self.has_right, self.last, self.start = bit(), bit(), bit(), bit()


class Size:
    """Of the reduced picture. Steady from a frame's start until its packet has left."""

    def __init__(self) -> None:
        self.width, self.height, self.longer = word(SIDE_BITS), word(SIDE_BITS), word(SIDE_BITS)
        self.x, self.y = word(POSE.bits), word(POSE.bits)  # its middle, as a pose gives it


class Posed(Record):
    def __init__(self) -> None:
        self.a, self.b, self.x, self.c, self.d, self.y = (word(POSE.bits, signed=True) for _ in POSE_FIELDS)

    def pose(self) -> dict[str, Wire]:
        return {name: getattr(self, name) for name in POSE_FIELDS}


class Candidate(Posed):
    def __init__(self) -> None:
        super().__init__()
        self.score, self.prior = word(EVIDENCE.bits, signed=True), word(EVIDENCE.bits, signed=True)


class View(Posed):
    """A rectangle to be warped. The pose's centre lies `back / 2` pixels right of its first, and `up / 2` below."""

    def __init__(self) -> None:
        super().__init__()
        self.across, self.down = word(PITCH_BITS), word(PITCH_BITS)
        self.back, self.up = word(SIDE_BITS + 1, signed=True), word(SIDE_BITS + 1, signed=True)
        self.width, self.height = word(SIDE_BITS), word(SIDE_BITS)
        self.kind = word(2)
        self.outputs = word(3)  # that the core is to give for a tile


class Course:
    """How one coordinate of the picture moves over a view."""

    def __init__(self) -> None:
        self.right, self.below = word(STEP.bits, signed=True), word(STEP.bits, signed=True)
        self.first = word(POSITION.bits, signed=True)


class Placement:
    def __init__(self) -> None:
        self.x, self.y, self.level = Course(), Course(), counter(LEVELS - 1)


class Features:
    """A search view's features, one a clock with gaps: cells in raster order, bin by bin."""

    def __init__(self) -> None:
        self.clear = bit()  # a new view is about to start
        self.rows, self.columns = word(CELL_BITS), word(CELL_BITS)  # steady from then on
        self.valid, self.value = bit(), word(FEATURE.bits, signed=True)
        self.room = bit()  # from their memory: the view may go on by a line


class Orders(Record):
    """What `correlate` is to do. Between pulses of `start`, the window and the first row of filters are steady."""

    def __init__(self) -> None:
        self.start = bit()  # add a window of features, times the filters from `first` on
        self.row, self.column, self.rows, self.columns = (word(CELL_BITS) for _ in range(4))
        self.first = word(ROW_BITS)
        self.add, self.value = bit(), word(FEATURE.bits, signed=True)  # add one more input, times the next row
        self.close = bit()  # give the sums and start again from 0; on a clock without an input


class Sums(Record):
    """One place's sums, filter by filter, with gaps."""

    def __init__(self) -> None:
        self.valid, self.value = bit(), word(SUM.bits, signed=True)


CANDIDATE_BITS, VIEW_BITS = Candidate().bits(), View().bits()
