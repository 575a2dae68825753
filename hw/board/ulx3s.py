"""The top level for the Radiona ULX3S. It runs straight from the board's oscillator, since the link is the limit."""

from fractions import Fraction
from pathlib import Path

from myhdl import always, block

from auricle.golden import Config
from auricle.golden.contract.packets import BAUD
from auricle.hw.board.link import link
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.lib.signals import Logic, Wire, bit, counter
from auricle.hw.tools import cache
from auricle.hw.tools.verilog import convert

BOARDS = {"ulx3s-25f": "LFE5U-25F-6", "ulx3s-85f": "LFE5U-85F-6"}
WITH_READER = ("ulx3s-85f",)  # the boards that have the RAM for it
CLOCK_MHZ = 25
CONSTRAINTS = Path(__file__).with_suffix(".lpf")
WIFI_GPIO0 = {"3.1": "F1", "3.0": "L2"}  # by the board's version; 2.x is as 3.0
MODULE = "auricle_ulx3s"

CLOCKS_PER_BIT = Fraction(CLOCK_MHZ * 1_000_000, BAUD)
POWER_UP_CLOCKS = 15


@block
def ulx3s(
    clk_25mhz: Wire,
    ftdi_txd: Wire,
    ftdi_rxd: Wire,
    led: Wire,
    wifi_gpio0: Wire,
    *,
    config: Config,
    build: CoreConfig | ReaderConfig,
    clocks_per_bit: Fraction,
) -> Logic:
    """The serial pins are named from the USB bridge's side. `led` is lit during a session."""
    age, reset, in_session = counter(POWER_UP_CLOCKS), bit(True), bit()

    @always(clk_25mhz.posedge)
    def power_up() -> None:
        reset.next = age != POWER_UP_CLOCKS
        if age != POWER_UP_CLOCKS:
            age.next = age + 1
        led.next = in_session
        wifi_gpio0.next = True  # left low, it lets the ESP32 reset the FPGA

    return power_up, link(
        clk_25mhz, reset, ftdi_txd, ftdi_rxd, in_session, config=config, build=build, clocks_per_bit=clocks_per_bit
    )


def top(config: Config, build: CoreConfig | ReaderConfig, clocks_per_bit: Fraction) -> Logic:
    pins = bit(), bit(True), bit(True), bit(), bit(True)
    return ulx3s(*pins, config=config, build=build, clocks_per_bit=clocks_per_bit)


def constraints(version: str) -> Path:
    """Return the pins of one version of the board. No pin serves both: each is another of the ESP32's on the other."""
    text = CONSTRAINTS.read_text().replace(f'SITE "{WIFI_GPIO0["3.1"]}"', f'SITE "{WIFI_GPIO0[version]}"')
    return cache.built("pins", cache.digest(text), lambda empty: (empty / "pins.lpf").write_text(text)) / "pins.lpf"


def verilog(config: Config, build: CoreConfig | ReaderConfig, clocks_per_bit: Fraction = CLOCKS_PER_BIT) -> Path:
    """Return the top's Verilog. Only a simulation has a reason to change `clocks_per_bit`."""
    return convert(top, config, build, clocks_per_bit, name=MODULE)
