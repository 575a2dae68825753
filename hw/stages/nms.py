"""Non-maximum suppression, and Canny's two thresholds."""

from myhdl import always, block

from auricle.golden.config import MAGNITUDE_BITS
from auricle.hw.lib.signals import Logic, Wire, word, words
from auricle.hw.lib.stream import VALID, Raster, delay
from auricle.hw.lib.window import Window, window
from auricle.hw.stages.sobel import FALLING, HORIZONTAL, POLAR_BITS, VERTICAL

NONE, WEAK, STRONG = range(3)  # grades


@block
def nms(clock: Wire, reset: Wire, source: Raster, sink: Raster, low: Wire, high: Wire, *, depth: int) -> Logic:
    """Grade each pixel that is a peak along its gradient, in 2 bits. Latency: one line and 6 clocks.

    Of two equal neighbours, the earlier in reading order is the peak.
    """
    lanes = source.lanes
    taps = Window(source)
    before, centre, after = (words(lanes, MAGNITUDE_BITS) for _ in range(3))
    over_before, under_after, over_low, over_high = (words(lanes, 1) for _ in range(4))
    own_low, own_high = word(MAGNITUDE_BITS), word(MAGNITUDE_BITS)

    @always(clock.posedge)
    def suppress() -> None:
        if source.marks[VALID]:  # the enable keeps synthesis from merging every band's copy into one distant register
            own_low.next = low
            own_high.next = high
        for i in range(lanes):
            centre[i].next = taps.middle[i + 1][MAGNITUDE_BITS:]
            if taps.middle[i + 1][POLAR_BITS:MAGNITUDE_BITS] == HORIZONTAL:
                before[i].next = taps.middle[i][MAGNITUDE_BITS:]
                after[i].next = taps.middle[i + 2][MAGNITUDE_BITS:]
            elif taps.middle[i + 1][POLAR_BITS:MAGNITUDE_BITS] == FALLING:
                before[i].next = taps.north[i][MAGNITUDE_BITS:]
                after[i].next = taps.south[i + 2][MAGNITUDE_BITS:]
            elif taps.middle[i + 1][POLAR_BITS:MAGNITUDE_BITS] == VERTICAL:
                before[i].next = taps.north[i + 1][MAGNITUDE_BITS:]
                after[i].next = taps.south[i + 1][MAGNITUDE_BITS:]
            else:
                before[i].next = taps.north[i + 2][MAGNITUDE_BITS:]
                after[i].next = taps.south[i][MAGNITUDE_BITS:]

            over_before[i].next = centre[i] > before[i]
            under_after[i].next = centre[i] < after[i]
            over_low[i].next = centre[i] > own_low
            over_high[i].next = centre[i] > own_high

            sink.data[i].next = NONE
            if over_before[i] == 1 and under_after[i] == 0:
                if over_high[i]:
                    sink.data[i].next = STRONG
                elif over_low[i]:
                    sink.data[i].next = WEAK

    return suppress, window(clock, reset, source, taps, depth=depth), delay(clock, taps.marks, sink.marks, clocks=3)
