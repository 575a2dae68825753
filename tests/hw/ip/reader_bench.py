"""A cocotb test of the reader in its wrapper, through the generated C driver. test_reader_package.py runs it."""

import ctypes
import logging

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles
from cocotbext import axi

from auricle.golden import Output
from auricle.golden.contract import readout, registers
from auricle.golden.contract.detections import Detections
from auricle.golden.filters import FILTER_WORDS, synthetic_filters
from auricle.hw.reader import RESET_CLOCKS

PICTURE = np.arange(24, dtype=np.uint8).reshape(4, 6)
DONE = registers.READER_STATUS.pack({"done": 1})
Read = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32)
Write = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_uint32)


class Bus(ctypes.Structure):
    _fields_ = (("read", Read), ("write", Write), ("context", ctypes.c_void_p))


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_packet_raises_the_interrupt_and_the_filters_load(dut):
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
    Clock(dut.aclk, 8, "ns").start()
    timing = dut.aclk, dut.aresetn, False
    bus = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axi"), *timing)
    source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis"), *timing)
    sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "m_axis"), *timing)
    for level, clocks in ((0, 2), (1, RESET_CLOCKS)):
        dut.aresetn.value = level
        await ClockCycles(dut.aclk, clocks)

    driver = ctypes.CDLL("./driver.so")
    read, write = resume(bus.read_dword), resume(bus.write_dword)
    handle = ctypes.byref(Bus(Read(lambda _, at: read(at)), Write(lambda _, at, word: write(at, word))))

    @bridge
    def call(name, *arguments):
        return getattr(driver, f"ears_{name}")(handle, *arguments)

    def settings(width):  # size, thresholds, outputs with the picture, and interrupts
        return (ctypes.c_uint32 * 9)(width, 4, 10, 20, 0, 1, 0, 1, DONE)

    assert [await call("probe"), await call("configure", settings(1921))] == [0, 2]
    assert await call("configure", settings(6)) == 0
    sink.pause = True
    await source.send(PICTURE.tobytes())
    await ClockCycles(dut.aclk, 400)
    assert (dut.irq.value, await call("frames"), await call("packets")) == (0, 1, 0)
    sink.pause = False
    assert bytes((await sink.recv()).tdata) == readout.encode(Detections(6, 4, ()), Output.ORIENTATION, PICTURE)
    await ClockCycles(dut.aclk, 8)
    assert (dut.irq.value, await call("packets"), await call("take_status")) == (1, 1, DONE | 1)
    await ClockCycles(dut.aclk, 4)
    assert dut.irq.value == 0

    # The driver's own writes are too many to simulate, so only the last few are played.
    writes, filters = [], ~synthetic_filters()
    recorder = Bus(Read(lambda *_: 0), Write(lambda _, at, word: writes.append((at, word))))
    driver.ears_load_filters(ctypes.byref(recorder), filters.tobytes())
    words = filters.view("<u4").ravel().tolist()
    assert writes == [(registers.FILTER_AT.offset, 0), *((registers.FILTER_DATA.offset, word) for word in words)]
    for at, word in [(registers.FILTER_AT.offset, FILTER_WORDS - 8), *writes[-8:]]:
        await bus.write_dword(at, word)
    await ClockCycles(dut.aclk, 16)
    rams = sorted((ram for ram in dut.bare if "_group" in ram._name and ram._name.endswith("words")), key=repr)
    assert [int(ram[len(filters) - 1].value) for ram in rams] == words[-8:]
    assert [int(ram[0].value) for ram in rams] == synthetic_filters()[0].view("<u4").tolist()
