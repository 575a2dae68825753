"""cocotb tests of the ULX3S top at its real clock and baud rate, against cocotbext-uart. test_ulx3s.py runs them."""

import logging

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import Timer
from cocotbext.uart import UartSink, UartSource

from auricle.golden import Config, Output, extract
from auricle.golden.contract import registers, streams
from auricle.golden.contract.packets import BAUD, Kind
from auricle.host.serial.link import Decoder, Packet, encode
from auricle.hw.config import CoreConfig

CONFIG = Config(bands=1, low=40, high=90)
BUILD = CoreConfig(pixels_per_clock=2, max_width=8, max_pixels=64)


@cocotb.test(timeout_time=2, timeout_unit="ms")
@cocotb.parametrize(error=[-0.02, 0.02])
async def a_frame_crosses_the_link_with_the_baud_rate_off(dut, error):
    logging.getLogger("cocotb").setLevel(logging.WARNING)
    source = UartSource(dut.ftdi_txd, baud=BAUD * (1 + error))
    Clock(dut.clk_25mhz, 40, "ns").start()
    await Timer(1013, "ns")
    sink, decoder = UartSink(dut.ftdi_rxd, baud=BAUD * (1 + error)), Decoder()

    async def ask(packet):
        await source.write(encode(packet))
        while not (answers := decoder.feed(bytes(await sink.read()))):
            pass
        return answers[0]

    greeting = await ask(Packet(Kind.HELLO, 0))
    assert registers.identify(greeting.body)["pixels_per_clock"] == 2
    assert (dut.led.value, dut.wifi_gpio0.value) == (1, 1)

    frames = np.random.default_rng(0).integers(0, 256, (1, 8, 8), np.uint8)
    fields = registers.settings(CONFIG, 8, 8, Output.ORIENTATION)
    header = registers.to_bytes(register.pack(fields) for register in registers.SETTINGS)
    answer = await ask(Packet(Kind.FRAME, 1, header + frames.tobytes()))
    assert answer == (
        Kind.ORIENTATION,
        1,
        streams.encode(Output.ORIENTATION, extract(frames, config=CONFIG).orientation),
    )
