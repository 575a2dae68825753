"""Everything that an FPGA design needs from Auricle, as one folder."""

from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jinja2

from auricle.golden import BINS, CELL, Config, Output
from auricle.golden.contract import registers
from auricle.golden.contract.streams import FIELDS, frame_bytes
from auricle.hw import ports
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.hw.ip.axi_lite import AxiLite
from auricle.hw.ip.wrapper import SUFFIX, is_output, stream_ports, wrapper_verilog

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


class Port(NamedTuple):
    name: str
    bits: int
    is_output: bool


def write(folder: Path, config: Config, build: CoreConfig) -> list[Path]:
    """Write the IP's files and return their paths. The same settings always give the same bytes."""
    wrapper, core = wrapper_verilog(config, build), core_verilog(config, build)
    texts = {core.name: core.read_text(), wrapper.name: wrapper.read_text()}
    for suffix, template in {"_example.v": "example.v.j2", ".h": "header.h.j2", ".core": "fusesoc.core.j2"}.items():
        texts[build.name + suffix] = render(template, config, build)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    return [folder / name for name in texts]


def render(template: str, config: Config, build: CoreConfig) -> str:
    """Fill a template from the register map and the wrapper's ports."""
    return TEMPLATES.get_template(template).render(
        name=build.name,
        wrapper=build.name + SUFFIX,
        version=version("auricle"),
        config=config,
        build=build,
        registers=registers,
        initial=registers.after_reset(config, build),
        ports=wrapper_ports(build),
        cell=CELL,
        bins=BINS,
        cell_bytes={FIELDS[output]: frame_bytes(output, CELL, CELL) for output in Output.ALL},
    )


def wrapper_ports(build: CoreConfig) -> list[Port]:
    """List the wrapper's ports, in the Verilog's order."""
    signals = {f"s_axi_{name}": signal for name, signal in vars(AxiLite()).items()} | stream_ports(ports.streams(build))
    axi = [Port(name, len(signal), is_output(name)) for name, signal in signals.items()]
    return [Port("aclk", 1, False), Port("aresetn", 1, False), *axi]
