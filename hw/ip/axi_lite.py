"""An AXI4-Lite slave, which turns transactions into accesses to a bank of registers."""

from myhdl import always, always_comb, block, modbv

from auricle.golden.contract.registers import ADDRESS_BITS, WORD_BYTES
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import joined

DATA_BITS = 8 * WORD_BYTES
OKAY, SLVERR = 0, 2


class AxiLite:
    """An AXI4-Lite port. It has no `awprot` or `arprot`, which a slave may leave out."""

    def __init__(self, address_bits: int = ADDRESS_BITS) -> None:
        self.awaddr, self.awvalid, self.awready = word(address_bits), bit(), bit()
        self.wdata, self.wstrb, self.wvalid, self.wready = word(DATA_BITS), word(WORD_BYTES), bit(), bit()
        self.bresp, self.bvalid, self.bready = word(2), bit(), bit()
        self.araddr, self.arvalid, self.arready = word(address_bits), bit(), bit()
        self.rdata, self.rresp, self.rvalid, self.rready = word(DATA_BITS), word(2), bit(), bit()


class Write:
    """On a clock with bit i of `chosen` high, register i takes the bits of `data` that `mask` selects."""

    def __init__(self, registers: int) -> None:
        self.chosen = word(registers)
        self.data = word(DATA_BITS)
        self.mask = word(DATA_BITS)


@block
def axi_lite(
    clock: Wire, resetn: Wire, port: AxiLite, write: Write, contents: list[Wire], *, writable: list[int]
) -> Logic:
    """Serve one read of `contents` and one write at a time, in three clocks each.

    An address past `contents`, or a write to an index not in `writable`, gets SLVERR. Every output is a register, and
    an address is registered before it is decoded: a master holds it until the ready that follows a clock later.
    """
    count, address_bits = len(contents), len(port.awaddr)
    writable_bits = sum(1 << index for index in writable)
    bank, size = joined(contents), DATA_BITS * count
    read_index, begin_write = word(address_bits - 2), bit()

    @always_comb
    def offered() -> None:
        begin_write.next = port.awvalid and port.wvalid and not port.awready and not port.bvalid

    @always(clock.posedge)
    def writes() -> None:
        port.awready.next = begin_write
        port.wready.next = begin_write
        write.data.next = port.wdata
        for i in range(DATA_BITS):
            write.mask.next[i] = port.wstrb[i >> 3]
        write.chosen.next = 0
        if begin_write:
            write.chosen.next = (1 << port.awaddr[address_bits:2]) & writable_bits
        if port.bready:
            port.bvalid.next = False
        if port.awready:
            port.bvalid.next = True
            port.bresp.next = OKAY if write.chosen != 0 else SLVERR
        if not resetn:
            port.awready.next = False
            port.wready.next = False
            port.bvalid.next = False
            port.bresp.next = OKAY

    @always(clock.posedge)
    def reads() -> None:
        port.arready.next = port.arvalid and not port.arready and not port.rvalid
        read_index.next = port.araddr[address_bits:2]
        if port.rready:
            port.rvalid.next = False
        if port.arready:
            port.rvalid.next = True
            port.rresp.next = OKAY if read_index < count else SLVERR
            port.rdata.next = 0
            rest = modbv(0)[size:]
            rest[:] = bank
            for i in range(count):
                if read_index == i:
                    port.rdata.next = rest[DATA_BITS:]
                rest[:] = rest >> DATA_BITS
        if not resetn:
            port.arready.next = False
            port.rvalid.next = False
            port.rresp.next = OKAY
            port.rdata.next = 0

    return offered, writes, reads
