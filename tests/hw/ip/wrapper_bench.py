"""cocotb tests of the AXI4-Lite wrapper, driven by cocotbext-axi's bus models. test_wrapper.py runs them."""

import ctypes
import functools
import logging
import random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext import axi

from auricle.golden import Config, Output, extract
from auricle.golden.contract import registers, streams
from auricle.golden.contract.build import Cause
from auricle.golden.contract.registers import ERRORS, FRAMES, OUTPUTS, SIZE, STATUS, THRESHOLDS, Access
from auricle.host.dma import DmaEngine
from auricle.hw.config import CoreConfig

CONFIG = Config(bands=1, bridge="printed", low=40, high=90)
BUILD = CoreConfig(pixels_per_clock=2, max_width=32, max_pixels=512, name="ears")
INITIAL = registers.after_reset(CONFIG, BUILD)


def pauses(seed, share=0.3):
    chance = random.Random(seed)
    while True:
        yield chance.random() < share


def noise(seed, height, width):
    return np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)


class Bench:
    def __init__(self, dut):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        self.dut = dut
        timing = dut.aclk, dut.aresetn, False
        self.bus = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axi"), *timing)
        self.source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis"), *timing)
        self.sinks = {
            output: axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, f"m_axis_{name}"), *timing)
            for output, name in streams.FIELDS.items()
        }
        writer, reader = self.bus.write_if, self.bus.read_if
        channels = writer.aw_channel, writer.w_channel, writer.b_channel, reader.ar_channel, reader.r_channel
        for seed, channel in enumerate([*channels, self.source, *self.sinks.values()]):
            channel.set_pause_generator(pauses(seed))

    async def reset(self, clocks=1):
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, clocks)
        self.dut.aresetn.value = 1
        await RisingEdge(self.dut.aclk)

    async def read(self, register):
        answer = await self.bus.read(register.offset, 4)
        assert answer.resp == axi.AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, register, word):
        assert (await self.bus.write(register.offset, registers.to_bytes([word]))).resp == axi.AxiResp.OKAY

    async def configure(self, frame, config=CONFIG, outputs=Output.ALL):
        fields = registers.settings(config, frame.shape[1], frame.shape[0], outputs)
        for register in registers.SETTINGS:
            await self.write(register, register.pack(fields))

    async def send(self, lines, start=True):
        for number, line in enumerate(lines):
            first = [int(start and number == 0)] * BUILD.pixels_per_clock
            await self.source.send(axi.AxiStreamFrame(bytes(line), tuser=[*first, 0]))
        await self.source.wait()

    async def expect(self, frame, config=CONFIG, outputs=Output.ALL):
        features = extract(frame[None], config=config, outputs=outputs)
        for output in outputs:
            assert await self.receive(output, len(frame)) == streams.encode(output, features[output]), output

    async def receive(self, output, height):
        """Pixels come as video, a packet a line. The sink leaves out any byte that `tkeep` does not mark."""
        packets = [await self.sinks[output].recv() for _ in range(height if output is Output.EQUALIZED else 1)]
        return b"".join(bytes(packet.tdata) for packet in packets)

    async def expect_reset_values(self):
        for register in registers.MAP:
            assert await self.read(register) == register.pack(INITIAL), register.name


def case(body):
    """Run a test from reset. It must break no rule of any channel, and leave no output unread."""

    @cocotb.test(timeout_time=200, timeout_unit="us")
    @functools.wraps(body)
    async def test(dut):
        bench = Bench(dut)
        Clock(dut.aclk, 10, "ns").start(start_high=False)
        await bench.reset(4)
        await body(bench)
        await ClockCycles(dut.aclk, 20)
        assert all(sink.empty() and sink.idle() for sink in bench.sinks.values())
        assert dut.violations.value == 0

    return test


@case
async def identity_and_reset_values(bench):
    await bench.expect_reset_values()
    found = registers.identify((await bench.bus.read(0, 4 * len(registers.IDENTITY))).data)
    assert (found["bands"], found["bridge"], found["framing"], found["max_pixels"]) == (1, "printed", "video", 512)


@case
async def random_accesses_match_a_model(bench):
    """Writes of one to four bytes to every address, mapped or not, each racing a read of another."""
    chance = random.Random(1)
    mapped = {register.offset: register for register in registers.MAP}
    model = {offset: register.pack(INITIAL) for offset, register in mapped.items()}
    offsets = list(range(0, 1 << registers.ADDRESS_BITS, 4))

    async def check(offset):
        answer = await bench.bus.read(offset, 4)
        assert answer.resp == (axi.AxiResp.OKAY if offset in mapped else axi.AxiResp.SLVERR)
        assert int.from_bytes(answer.data, "little") == model.get(offset, 0)

    for offset in offsets * 2 + [register.offset for register in registers.SETTINGS] * 12:
        first = chance.randrange(4)
        data = chance.randbytes(chance.randint(1, 4 - first))
        racing = cocotb.start_soon(check(chance.choice([other for other in offsets if other != offset])))
        answer = await bench.bus.write(offset + first, data)
        access = mapped[offset].access if offset in mapped else None
        assert answer.resp == (axi.AxiResp.OKAY if access in (Access.SETTING, Access.STICKY) else axi.AxiResp.SLVERR)
        if access is Access.SETTING:
            word = bytearray(registers.to_bytes([model[offset]]))
            word[first : first + len(data)] = data
            model[offset] = int.from_bytes(word, "little") & mapped[offset].mask
        await racing
        await check(offset)


@case
async def accesses_queue_behind_stalled_responses(bench):
    bench.bus.write_if.b_channel.set_pause_generator(pauses(0, share=0.9))
    bench.bus.read_if.r_channel.set_pause_generator(pauses(1, share=0.9))
    words = [0x12345678, 0x01550022, 0x00000005]
    answer = await bench.bus.write(SIZE.offset - 4, registers.to_bytes([0, *words]))
    assert answer.resp == axi.AxiResp.SLVERR  # for the first of the four
    assert await bench.bus.read_dwords(SIZE.offset, 3) == words


@case
async def registers_set_size_thresholds_and_outputs(bench):
    strict = Config(bands=1, bridge="printed", low=250, high=330)
    for seed, (shape, config, outputs) in enumerate(
        [((16, 8), strict, Output.CHAINCODE), ((8, 24), CONFIG, Output.ORIENTATION), ((8, 8), CONFIG, Output.EQUALIZED)]
    ):
        frame = noise(seed, *shape)
        await bench.configure(frame, config, outputs)
        await bench.send(frame)
        await bench.expect(frame, config, outputs)
    assert [await bench.read(register) for register in (FRAMES, ERRORS, STATUS)] == [3, 0, 1]


@case
async def settings_written_inside_a_frame_wait_for_the_next(bench):
    first, second = noise(0, 16, 32), noise(1, 8, 16)  # the first has the size that a reset leaves
    strict = Config(bands=1, bridge="printed", low=250, high=330)
    await bench.send(first[:3])
    await bench.configure(second, strict, Output.CHAINCODE)
    await bench.send(first[3:], start=False)
    await bench.send(second)
    await bench.expect(first)
    await bench.expect(second, strict, Output.CHAINCODE)


@case
async def each_drop_is_counted_and_sticks_until_cleared(bench):
    frame = noise(0, 8, 8)
    await bench.configure(frame)
    status = 0

    async def expect_status(cause, count):
        nonlocal status
        status |= STATUS.pack({cause.name.lower(): 1})
        await ClockCycles(bench.dut.aclk, 30)
        assert (await bench.read(STATUS), await bench.read(ERRORS)) == (status, count), cause

    await bench.send(frame[:2], start=False)
    await ClockCycles(bench.dut.aclk, 700)  # the core clears its histograms first
    await expect_status(Cause.NO_START, 1)
    await bench.send([frame[0], frame[1, :4]])
    await expect_status(Cause.SHORT, 2)
    await bench.send([frame[0], [*frame[1], *frame[2]]])
    await expect_status(Cause.LONG, 3)
    await bench.write(SIZE, 0xFFFF_FFFF)
    await bench.send(frame)
    await expect_status(Cause.SIZE, 4)
    await bench.configure(frame)
    await bench.send(frame[:4])
    await bench.send(frame)
    await bench.expect(frame)
    status |= STATUS.pack({"good": 1})
    await expect_status(Cause.EARLY_START, 5)
    assert await bench.read(FRAMES) == 1

    await bench.write(STATUS, 0b001010)
    assert await bench.read(STATUS) == 0b110101
    await bench.bus.write(STATUS.offset + 1, b"\xff")
    assert await bench.read(STATUS) == 0b110101
    await bench.write(STATUS, 0xFFFF_FFFF)
    assert (await bench.read(STATUS), await bench.read(ERRORS)) == (0, 5)


@case
async def a_reset_of_one_clock_restores_everything(bench):
    frame = noise(0, 8, 8)
    await bench.write(THRESHOLDS, 0)
    await bench.write(OUTPUTS, 0)
    await bench.write(SIZE, SIZE.pack({"width": 8, "height": 8}))
    for delay in range(4, 14):  # so that the frame's event meets the reset on each clock of its way
        await bench.send(frame)
        await ClockCycles(bench.dut.aclk, delay + 1)
        await bench.reset()
        await bench.expect_reset_values()
        await bench.configure(frame)
    await bench.send(frame)
    await bench.expect(frame)


WORD = ctypes.c_uint32
READ, WRITE = ctypes.CFUNCTYPE(WORD, ctypes.c_void_p, WORD), ctypes.CFUNCTYPE(None, ctypes.c_void_p, WORD, WORD)


class Bus(ctypes.Structure):
    _fields_ = (("read", READ), ("write", WRITE), ("context", ctypes.c_void_p))


class Settings(ctypes.Structure):
    _fields_ = tuple((field.name, WORD) for register in registers.SETTINGS for field in register.fields)


@case
async def the_c_driver_drives_the_wrapper(bench):
    driver = ctypes.CDLL("./driver.so")
    driver.ears_defaults.restype, driver.ears_mapped.restype = Settings, Bus
    read, write = resume(bench.bus.read_dword), resume(bench.bus.write_dword)
    bus = Bus(READ(lambda _, offset: read(offset)), WRITE(lambda _, offset, word: write(offset, word)))

    @bridge
    def call(function, *arguments, bus=bus):
        return getattr(driver, f"ears_{function}")(*map(ctypes.byref, (bus, *arguments)))

    assert await call("probe") == 0
    for wrong in {"width": 12}, {"width": 40}, {"height": 0}, {"height": 24}, {"low": 1024}, {"equalized": 2}, {}:
        settings = driver.ears_defaults()
        for name, value in wrong.items():
            setattr(settings, name, value)
        assert await call("configure", settings) == (2 if wrong else 0), wrong
    await bench.expect_reset_values()

    frame, config = noise(0, 8, 16), Config(bands=1, bridge="printed", low=200, high=300)
    assert await call("configure", Settings(**registers.settings(config, 16, 8, Output.CHAINCODE))) == 0
    await bench.send(frame[:2], start=False)
    await bench.send(frame)
    await bench.expect(frame, config, Output.CHAINCODE)
    status = STATUS.pack({"good": 1, "no_start": 1})
    assert [await call(name) for name in ("frames", "errors", "take_status", "take_status")] == [1, 1, status, 0]

    memory = (WORD * 16)(*(register.pack(INITIAL) for register in registers.MAP))
    assert await call("probe", bus=driver.ears_mapped(memory)) == 0
    memory[registers.VERSION.index] ^= 1 << 16
    assert await call("probe", bus=driver.ears_mapped(memory)) == 1


@case
async def the_dma_engine_drives_the_wrapper(bench):
    @resume
    async def transfer(frames, request):
        for offset, word in request.registers.items():
            await bench.bus.write_dword(offset, word)
        captured = dict.fromkeys(request.lengths, b"")
        for frame in frames:
            await bench.send(frame)
            for name, length in request.lengths.items():
                packet = await bench.receive(Output[name.upper()], len(frame))
                assert len(packet) == length
                captured[name] += packet
        return captured

    config, frames = Config(bands=1, bridge="printed", low=200, high=300), np.stack([noise(n, 16, 8) for n in (0, 1)])
    engine = bridge(DmaEngine(transfer, config, BUILD).__call__)
    for outputs in Output.ALL, Output.CHAINCODE:
        features = await engine(frames, outputs)
        for output in outputs:
            assert np.array_equal(features[output], extract(frames, config=config)[output])
