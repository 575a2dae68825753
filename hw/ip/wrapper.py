"""The core with its settings and events behind AXI4-Lite registers."""

from collections.abc import Sequence
from pathlib import Path

from myhdl import always_comb, block

from auricle.golden import Config
from auricle.golden.contract import registers
from auricle.hw import ports
from auricle.hw.config import CoreConfig
from auricle.hw.ip.axi_lite import AxiLite
from auricle.hw.ip.bank import register_bank
from auricle.hw.lib.signals import Logic, Wire, bit
from auricle.hw.ports import Axis, Events, Settings
from auricle.hw.tools.identifiers import LONGEST
from auricle.hw.tools.verilog import convert

STREAMS = ("s_axis", "m_axis_chaincode", "m_axis_orientation", "m_axis_equalized")
SUFFIX = "_axi"


@block
def wrapper(
    aclk: Wire,
    aresetn: Wire,
    s_axi: AxiLite,
    s_axis: Axis,
    m_axis_chaincode: Axis,
    m_axis_orientation: Axis,
    m_axis_equalized: Axis,
    *,
    config: Config,
    build: CoreConfig,
) -> Logic:
    """Add no logic to the streams, and only registers to the core's other ports."""
    settings, events = Settings(), Events()
    streams = stream_ports((s_axis, m_axis_chaincode, m_axis_orientation, m_axis_equalized))
    for name, signal in streams.items():
        if is_output(name):
            signal.driven = "wire"
    shared = "".join(f"    .{name}({name}),\n" for name in ("aclk", "aresetn", *streams))
    return (
        register_bank(aclk, aresetn, s_axi, settings, events, initial=registers.after_reset(config, build)),
        core(**vars(settings), **vars(events), module=build.name, shared=shared),
    )


@block
def core(
    width: Wire,
    height: Wire,
    low: Wire,
    high: Wire,
    outputs: Wire,
    accepted: Wire,
    dropped: Wire,
    cause: Wire,
    *,
    module: str,
    shared: str,
) -> Logic:
    """Instantiate the bare core's module, so that the wrapper holds the very Verilog that the benches check."""
    accepted.driven = dropped.driven = cause.driven = "wire"
    width.read = height.read = low.read = high.read = outputs.read = True

    @always_comb
    def unconverted() -> None:  # MyHDL finds a block's names through its processes
        accepted.next = width

    return unconverted


core.verilog_code = """\
$module core (
$shared    .settings_width($width),
    .settings_height($height),
    .settings_low($low),
    .settings_high($high),
    .settings_outputs($outputs),
    .events_accepted($accepted),
    .events_dropped($dropped),
    .events_cause($cause)
);"""


def stream_ports(streams: Sequence[Axis]) -> dict[str, Wire]:
    """Name the signals of the four streams as the Verilog does."""
    named = zip(STREAMS, streams, strict=True)
    return {f"{prefix}_{name}": signal for prefix, stream in named for name, signal in vars(stream).items()}


def is_output(port: str) -> bool:
    """Tell whether the wrapper drives this AXI port."""
    answers = port.startswith(("s_axi_b", "s_axi_r"))
    return (port.startswith("m_") or answers) != port.endswith("ready")


def top(config: Config, build: CoreConfig) -> Logic:
    return wrapper(bit(), bit(), AxiLite(), *ports.streams(build), config=config, build=build)


def registers_top(config: Config, build: CoreConfig) -> Logic:
    """All of the wrapper's logic without the core, to be timed alone."""
    return register_bank(bit(), bit(), AxiLite(), Settings(), Events(), initial=registers.after_reset(config, build))


def wrapper_verilog(config: Config, build: CoreConfig) -> Path:
    """Return the wrapper's Verilog, which needs the bare core's beside it."""
    if len(build.name + SUFFIX) > LONGEST:
        raise ValueError(f"name must be at most {LONGEST - len(SUFFIX)} characters long, to leave room for {SUFFIX}")
    return convert(top, config, build, name=build.name + SUFFIX)
