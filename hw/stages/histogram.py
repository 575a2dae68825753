"""Each frame's histogram of grey levels. One bank counts while the other is read out and cleared."""

from myhdl import always, block, concat, modbv

from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, word, words
from auricle.hw.lib.stream import connect, delay, joined
from auricle.hw.lib.totals import totals, tree_latency
from auricle.hw.stages.framing import Arrival

LEVELS = 256
TALLY_LATENCY = 3


class Counts:
    """A good frame's histogram: levels 0 to 255 on consecutive clocks."""

    def __init__(self, bits: int) -> None:
        self.valid = bit()
        self.count = word(bits)
        self.pixels = word(bits)  # in the frame; steady until `done`
        self.wanted = bit()  # from the reader: a histogram may start
        self.done = bit()  # from the reader: a pulse when it has finished with one


class Scan:
    """Whose turn it is."""

    def __init__(self) -> None:
        self.filling = bit()  # the bank that counts
        self.bank = bit()  # the bank that is cleared next
        self.clearing = bit()
        self.reading = bit()  # clearing, and the frame is good
        self.level = word(8)


@block
def histogram(clock: Wire, reset: Wire, arrival: Arrival, counts: Counts) -> Logic:
    """Count the frames that arrive, with a RAM for each lane of each bank."""
    lanes, bits = len(arrival.data) // 8, len(arrival.beats)
    scan, bank = Scan(), bit()
    found = [word(bits) for _ in range(2 * lanes)]
    every_count, size = joined(found), lanes * bits
    lane_counts, total = words(lanes, bits), words(1, len(counts.count))

    @always(clock.posedge)
    def choose() -> None:
        rest = modbv(0)[size + 1 :]
        rest[:] = every_count[size:]
        if bank:
            rest[:] = every_count[2 * size : size]
        for i in range(lanes):
            lane_counts[i].next = rest[bits:]
            rest[:] = rest >> bits

    return (
        choose,
        turns(clock, reset, arrival, counts, scan),
        [tally(clock, arrival, scan, count, bank=k // lanes, lane=k % lanes) for k, count in enumerate(found)],
        delay(clock, scan.bank, bank, clocks=TALLY_LATENCY),
        totals(clock, lane_counts, total),
        connect(total[0], counts.count),
        delay(clock, scan.reading, counts.valid, clocks=TALLY_LATENCY + 1 + tree_latency(lanes)),
    )


@block
def turns(clock: Wire, reset: Wire, arrival: Arrival, counts: Counts, scan: Scan) -> Logic:
    """Scan each bank once its frame has ended. An aborted frame's, and both after a reset, are cleared unread."""
    shift = (len(arrival.data) // 8).bit_length() - 1
    last_level = LEVELS - 1
    full, good = word(2), word(2)  # a bit for each bank
    beats_0, beats_1 = word(len(arrival.beats)), word(len(arrival.beats))
    due, busy = bit(), bit()

    @always(clock.posedge)
    def step() -> None:
        ended = arrival.commit or arrival.abort
        if ended:
            scan.filling.next = not scan.filling
            full.next[int(scan.filling)] = True
            good.next[int(scan.filling)] = arrival.commit
            if scan.filling:
                beats_1.next = arrival.beats
            else:
                beats_0.next = arrival.beats
        arrival.vacant.next = not full[int(scan.filling)] and not ended

        due.next = not busy and full[int(scan.bank)] and (counts.wanted or not good[int(scan.bank)])
        scan.level.next = 0
        if scan.clearing:
            scan.level.next = scan.level + 1
            if scan.level == last_level:
                scan.clearing.next = False
                scan.reading.next = False
        elif busy:
            if counts.done or not good[int(scan.bank)]:
                busy.next = False
                full.next[int(scan.bank)] = False
                scan.bank.next = not scan.bank
        elif due:
            busy.next = True
            scan.clearing.next = True
            scan.reading.next = good[int(scan.bank)]
        counts.pixels.next = beats_0 << shift
        if scan.bank:
            counts.pixels.next = beats_1 << shift

        if reset:
            scan.filling.next = False
            scan.bank.next = False
            scan.clearing.next = False
            scan.reading.next = False
            full.next = 3
            good.next = 0
            due.next = False
            busy.next = False

    return step


@block
def tally(clock: Wire, arrival: Arrival, scan: Scan, count: Wire, *, bank: int, lane: int) -> Logic:
    """Count one lane's levels, one a clock whatever they are. While scanned, give each count and clear it.

    A count is written three clocks after it is read. Equal levels in between are added on, and one that is read just
    as it is written is taken from the adder. Counting and scanning are at least 4 clocks apart.
    """
    bits, start, end = len(count), 8 * lane, 8 * lane + 8
    level, level_1, level_2, level_3 = (word(8) for _ in range(4))  # a suffix counts clocks of delay
    counting, clearing, write = word(4), word(3), bit()  # bit k is k clocks late
    repeats, increment, collided = word(3), word(2), bit()
    fetched, updated, updated_1, updated_2 = (word(bits) for _ in range(4))

    @always(clock.posedge)
    def step() -> None:
        level.next = arrival.data[end:start]
        if scan.clearing and scan.bank == bank:
            level.next = scan.level
        level_1.next = level
        level_2.next = level_1
        level_3.next = level_2
        counting.next = concat(counting[3:], arrival.valid and scan.filling == bank)
        clearing.next = concat(clearing[2:], scan.clearing and scan.bank == bank)
        repeats.next = concat(
            counting[3] and level == level_3, counting[2] and level == level_2, counting[1] and level == level_1
        )

        count.next = fetched
        increment.next = concat(repeats[0] or repeats[1], repeats[0] == repeats[1])  # 1 more than the two repeats
        collided.next = repeats[2]

        known = modbv(0)[bits:]
        known[:] = count
        if collided:
            known[:] = updated_2
        updated.next = known + increment
        if clearing[2]:
            updated.next = 0
        write.next = counting[2] or clearing[2]
        updated_1.next = updated
        updated_2.next = updated_1

    return step, ram(clock, write, level_3, updated, True, level, fetched, depth=LEVELS)
