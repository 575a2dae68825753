"""How a core or a reader is built. No option changes the bits that it computes; `Config` holds those."""

from dataclasses import dataclass

from auricle.golden.contract.build import Build, ReaderBuild
from auricle.golden.contract.detections import PITCH, TILE_HEIGHT, TILE_WIDTH
from auricle.golden.contract.limits import CELL
from auricle.hw.tools.identifiers import check_module_name

TABLE_CLOCKS = 320  # at most, from a frame's last beat until it is first read back from the ring
RAM_DEPTH = 4096  # words in a block RAM that is four bits wide


@dataclass(frozen=True)
class CoreConfig(Build):
    """A `Build`, the name of its Verilog module, and the depths of the memories that follow from it."""

    name: str = "auricle_core"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_module_name(self.name)

    @property
    def line_beats(self) -> int:
        """Beats in the widest line: the depth of a line buffer."""
        return self.max_width // self.pixels_per_clock

    @property
    def frame_beats(self) -> int:
        """Beats in the largest frame."""
        return self.max_pixels // self.pixels_per_clock

    @property
    def ring_beats(self) -> int:
        """Depth of the frame store: the largest frame, and what arrives while its table is worked out."""
        needed = self.frame_beats + TABLE_CLOCKS
        return min(power_of_two(needed), -(-needed // RAM_DEPTH) * RAM_DEPTH)

    @property
    def orientation_side(self) -> int:
        """Pixels along the side of a cell of the orientation output."""
        return CELL

    def cell_fifo_depth(self, side: int = CELL) -> int:
        """Four rows of cells. A row leaves only after later lines have entered, so room for one would deadlock."""
        return power_of_two(max(32, 4 * self.max_width // side))

    @property
    def pixel_fifo_depth(self) -> int:
        """Two lines, and the beats that are between the frame store and the port."""
        return power_of_two(max(2 * self.line_beats, self.line_beats + 32))


@dataclass(frozen=True)
class TileConfig(CoreConfig):
    """The core inside the reader."""

    @property
    def orientation_side(self) -> int:
        """Quarters of cells, which `overlap` adds up."""
        return PITCH

    @property
    def ring_beats(self) -> int:
        """Tiles can wait, so the store is kept shallow enough to need no multiplexer."""
        return power_of_two(self.frame_beats + CELL + 1)


@dataclass(frozen=True)
class ReaderConfig(ReaderBuild):
    """A `ReaderBuild`, and the name of its Verilog module."""

    name: str = "auricle_reader"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_module_name(self.name)

    @property
    def core(self) -> TileConfig:
        return TileConfig(1, TILE_WIDTH, TILE_WIDTH * TILE_HEIGHT, "packet", chainlets=self.chainlets)


def power_of_two(least: int) -> int:
    """Round up to a power of two."""
    return 1 << (least - 1).bit_length()
