"""The one memory block, in the form that synthesis tools map to block RAM or LUT RAM."""

from collections import defaultdict
from collections.abc import Sequence

from myhdl import Signal, always, block, modbv

from auricle.hw.lib.signals import Logic, Wire, word


class Words(list[Wire]):
    """A list of signals that are made on first use. Conversion looks at one, and a frame store has up to millions."""

    def __init__(self, depth: int, bits: int) -> None:
        super().__init__([word(bits)])
        self.depth = depth
        self.made: defaultdict[int, Wire] = defaultdict(lambda: word(bits), enumerate(self))

    def __len__(self) -> int:
        return self.depth

    def __getitem__(self, address: Wire) -> Wire:
        return self.made[int(address)]


@block
def ram(
    clock: Wire,
    write: Wire,
    write_at: Wire,
    write_data: Wire,
    read: Wire,
    read_at: Wire,
    read_data: Wire,
    *,
    depth: int,
    contents: Sequence[int] = (),
) -> Logic:
    """Hold `depth` words. `read_data` follows `read`, which may be plain True, by one clock, and otherwise holds.

    A word that is read on the clock that writes it is undefined, as it is in most block RAM, and no caller uses one.
    Block RAM takes most of a clock to answer, so callers put `read_data` straight into a register. `contents` are its
    words at power-up, if they matter.
    """
    bits = len(read_data)
    # verilog.py finds memories by this name.
    ram_words = [Signal(modbv(value)[bits:]) for value in contents] or Words(depth, bits)

    @always(clock.posedge)
    def access() -> None:
        if write:
            ram_words[write_at].next = write_data
        if read:
            read_data.next = ram_words[read_at]

    return access
