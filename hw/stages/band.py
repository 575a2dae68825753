"""One of N equal ranges of grey, stretched to fill the scale."""

from myhdl import always, block, modbv

from auricle.golden import Config
from auricle.hw.lib.signals import Logic, Wire, word, words
from auricle.hw.lib.stream import MARKS, Raster, delay, own_copy


def zero_bits(config: Config) -> int:
    """Return how many low bits are 0 in every band value: as many as in the number of bands."""
    return (config.bands & -config.bands).bit_length() - 1


@block
def band(clock: Wire, source: Raster, values: Raster, inside: Raster, *, index: int, config: Config) -> Logic:
    """Give 8-bit values, and beside them whether each pixel lies in band `index`. Latency 2."""
    lanes, bands = source.lanes, config.bands
    brighter = config.top if config.outside == "clamp" else 0
    scaled = words(lanes, 12)  # the band's number over the value
    marks = word(MARKS)

    @always(clock.posedge)
    def stretch() -> None:
        product = modbv(0)[12:]
        term = modbv(0)[12:]
        for i in range(lanes):
            product[:] = 0
            term[:] = source.data[i]
            for shift in range(4):  # shifts and adds, since a `*` would take a multiplier
                if (bands >> shift) & 1 == 1:
                    product[:] = product + term
                term[:] = term << 1
            scaled[i].next = product

            inside.data[i].next = scaled[i][12:8] == index
            if scaled[i][12:8] == index:
                values.data[i].next = scaled[i][8:]
            elif scaled[i][12:8] > index:
                values.data[i].next = brighter
            else:
                values.data[i].next = 0

    # The bands run in step, so synthesis would give them one set of marks and addresses, wired across the whole chip.
    return stretch, own_copy(clock, source.marks, marks), delay(clock, marks, values.marks, clocks=1)
