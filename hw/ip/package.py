"""Everything that an FPGA design needs of one top, as one folder."""

from importlib.metadata import version
from pathlib import Path

import jinja2

from auricle.golden.contract.registers import Access
from auricle.hw.ip import buses, stimulus
from auricle.hw.ip.description import Ip
from auricle.hw.ip.wrapper import SUFFIX, wrapper_verilog
from auricle.hw.tools import declarations

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=jinja2.select_autoescape(["xml.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
FILES = {
    "{}_example.v": "example.v.j2",
    "{}.h": "header.h.j2",
    "{}_driver.c": "driver.c.j2",
    "{}.sdc": "clock.sdc.j2",
    "{}_ooc.xdc": "clock.sdc.j2",
    "component.xml": "component.xml.j2",  # the name that Vivado looks for
    "{}.core": "fusesoc.core.j2",
    "{}_axi_bench.v": "bench.v.j2",
}


def files(ip: Ip) -> dict[str, bytes]:
    """Return the folder's files by name. The same description always gives the same bytes."""
    wrapper = wrapper_verilog(ip)
    ports = declarations.ports(wrapper)
    found = buses.find(ports)
    memories = stimulus.memories(ip, found)
    texts = {path.name: path.read_text() for path in (ip.verilog, wrapper)}
    for name, template in FILES.items():
        texts[name.format(ip.name)] = render(template, ip, ports=ports, buses=found, memories=memories)
    texts |= {memory.file: memory.text for memory in memories.values() if memory.words}
    return {name: text.encode() for name, text in texts.items()}


def write(folder: Path, contents: dict[str, bytes]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in contents]


def render(template: str, ip: Ip, **values: object) -> str:
    names = {"name": ip.name, "wrapper": ip.name + SUFFIX, "version": version("auricle")}
    common = {"ip": ip, "Access": Access, "Step": stimulus.Step, "unused": (), **names}
    return TEMPLATES.get_template(ip.templates.get(template, template)).render(common | dict(ip.values) | values)
