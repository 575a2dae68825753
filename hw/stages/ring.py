"""The frame store: a ring that holds each frame until its table is ready."""

from myhdl import always, block, modbv

from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import joined
from auricle.hw.stages.framing import Arrival

SLICE = 4  # bits in each RAM: narrow, deep block RAMs need no multiplexer behind them
SLACK = 8  # beats that may still come after `room` has been worked out


@block
def ring(clock: Wire, reset: Wire, arrival: Arrival, read: Wire, beat: Wire, *, depth: int) -> Logic:
    """Store arriving beats and forget an aborted frame's. `beat` is the oldest one, 3 clocks after `read`."""
    last, limit = depth - 1, depth - SLACK
    head, frame_start, tail = counter(last), counter(last), counter(last)
    used = counter(depth)
    bits = len(used)
    change, written, was_read = word(bits), bit(), bit()
    write_at, read_at, written_data = counter(last), counter(last), word(len(beat))
    slices = [word(SLICE) for _ in range(len(beat) // SLICE)]
    fetched = joined(slices)

    @always(clock.posedge)
    def step() -> None:
        if arrival.valid:
            head.next = head + 1
            if head == last:
                head.next = 0
        if arrival.commit:
            frame_start.next = head
        if arrival.abort:
            head.next = frame_start
        if read:
            tail.next = tail + 1
            if tail == last:
                tail.next = 0

        # The RAMs are spread over the chip, so their inputs have registers of their own.
        written.next = arrival.valid
        written_data.next = arrival.data
        write_at.next = head
        was_read.next = read
        read_at.next = tail
        beat.next = fetched

        freed = modbv(0)[bits:]
        if arrival.abort:
            freed[:] = arrival.beats
        gained = modbv(0)[bits:]
        gained[:] = arrival.valid
        gained -= freed
        gained -= was_read
        change.next = gained
        used.next = used + change
        arrival.room.next = used < limit
        if reset:
            head.next = 0
            frame_start.next = 0
            tail.next = 0
            used.next = 0

    return step, [
        ram(clock, written, write_at, written_data(SLICE * (k + 1), SLICE * k), True, read_at, part, depth=depth)
        for k, part in enumerate(slices)
    ]
