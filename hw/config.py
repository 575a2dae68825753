"""How a core is built. Nothing here changes the bits that it computes; the golden model's `Config` holds that."""

from dataclasses import dataclass

from auricle.golden.contract.build import Build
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
    def cell_fifo_depth(self) -> int:
        """Four rows of cells. A row leaves only after later lines have entered, so room for one would deadlock."""
        return power_of_two(max(32, 4 * self.max_width // CELL))

    @property
    def pixel_fifo_depth(self) -> int:
        """Two lines, and the beats that are between the frame store and the port."""
        return power_of_two(max(2 * self.line_beats, self.line_beats + 32))


def power_of_two(least: int) -> int:
    """Round up to a power of two."""
    return 1 << (least - 1).bit_length()
