"""A second top, as small as can be: it adds a number to each byte, and counts packets and writes."""

from myhdl import always, always_comb, block

from auricle.golden.contract.registers import Access, Field, Register
from auricle.hw.ip.description import Exchange, Ip
from auricle.hw.lib.signals import bit, word
from auricle.hw.ports import Axis
from auricle.hw.tools.verilog import convert

MAP = (
    Register("ID", 0x00, Access.CONSTANT, (Field("magic", 0, 32, "<a & b>"),)),
    Register("STEP", 0x04, Access.SETTING, (Field("addend", 8, 8, "Added to the offset by each write"),)),
    Register("STATUS", 0x08, Access.STICKY, (Field("done", 3, 1, "A packet has left", event="packet"),)),
    Register("INTERRUPTS", 0x0C, Access.SETTING, (Field("enabled", 3, 1, "STATUS raises irq"),)),
    Register("PACKETS", 0x10, Access.COUNTER, (Field("packet", 0, 32, "Packets since reset"),)),
)


@block
def toy(aclk, aresetn, s_axis, m_axis, settings_addend, written_step, events_packet):
    offset = word(8)

    @always(aclk.posedge)
    def step():
        events_packet.next = s_axis.tvalid and s_axis.tlast
        if written_step:
            offset.next = offset + settings_addend
        m_axis.tvalid.next = s_axis.tvalid or (m_axis.tvalid and not m_axis.tready)
        if s_axis.tvalid:
            m_axis.tdata.next = s_axis.tdata + offset
            m_axis.tlast.next = s_axis.tlast

    @always_comb
    def ready():
        s_axis.tready.next = aresetn

    return step, ready


def top():
    return toy(bit(), bit(), Axis(8), Axis(8), word(8), bit(), bit())


def describe():
    vectors = [
        Exchange({"addend": 2}, {"s_axis": [b"\x01"], "m_axis": [b"\x03"]}),
        Exchange({"addend": 5, "enabled": 1}, {"s_axis": [b"\x01"], "m_axis": [b"\x08"]}),
    ]
    return Ip(convert(top, name="toy"), "A: <toy> & no more", MAP, {"magic": 7}, vectors, silence=200)
