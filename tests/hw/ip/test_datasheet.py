"""The datasheet says what the hardware does."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from auricle.golden import Config, Output
from auricle.golden.contract import streams
from auricle.golden.contract.build import PIXELS_PER_CLOCK
from auricle.hw import timing
from auricle.hw.config import CoreConfig
from auricle.hw.ip import package
from auricle.hw.ip.core import describe
from auricle.hw.ip.wrapper import wrapper_verilog
from auricle.hw.tools import declarations
from auricle.sim.engine import RtlEngine

PAGE = (Path(__file__).parents[3] / "docs" / "datasheet.md").read_text()


def printed(config, build, width, height):
    """Evaluate the page's timing formulas."""
    names = {"P": build.pixels_per_clock, "width": width, "height": height, "seams": config.seams}
    exec(re.search(r"## Timing.*?```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return {output: names[name] for output, name in streams.FIELDS.items()}, names["period"]


def test_the_register_table_is_the_generated_one():
    table = package.render("registers.md.j2", describe(Config(), CoreConfig()))
    assert f"\n\n{table}\n" in PAGE, f"docs/datasheet.md should have this table:\n{table}"


def test_every_port_is_listed_with_its_width():
    ip = describe(Config(), CoreConfig())
    ports = declarations.ports(ip.verilog) + declarations.ports(wrapper_verilog(ip))
    widths = {port.name: port.bits for port in ports if not port.name.startswith("s_axi_")}
    listed = {}
    for names, bits in re.findall(r"^\| (`.*?`) \|(?: in | out | )\| (\d+P?|P) \|", PAGE, re.MULTILINE):
        for pattern in re.findall(r"`(.*?)`", names):
            matching = (name for name in widths if re.fullmatch(pattern.replace("*", ".*"), name))
            listed |= dict.fromkeys(matching, {"8P": 32, "P": 4}.get(bits) or int(bits))
    assert listed == widths


@pytest.mark.parametrize(("width", "height"), [(48, 176), (176, 128), (256, 16), (8, 512), (24, 160)])
def test_the_formulas_give_the_simulated_clocks(width, height):
    engine = RtlEngine(Config())
    capture = engine.capture(np.random.default_rng(0).integers(0, 256, (8, height, width), np.uint8))
    latencies = {output: capture.sent[output][0] - capture.received[0] for output in Output.ALL}
    assert printed(engine.config, engine.core, width, height) == (latencies, capture.cycles_per_frame)


def test_the_formulas_are_the_cores_own_for_every_build():
    sizes = (8, 16, 40, 256)
    for lanes, seams, width, height in itertools.product(PIXELS_PER_CLOCK, ("keep", "remove"), sizes, sizes):
        config, build = Config(seams=seams), CoreConfig(lanes)
        latencies = {output: timing.latency(config, build, width, height, output) for output in Output.ALL}
        assert printed(config, build, width, height) == (latencies, timing.frame_period(build, width, height))


def test_the_frame_store_column_is_right():
    rows = re.findall(r"^\| (\d+) × (\d+) \| ([\d,]+) \|", PAGE, re.MULTILINE)
    assert len(rows) == 4
    for width, height, store in rows:
        build = CoreConfig(max_width=int(width), max_pixels=int(width) * int(height))
        assert store == f"{build.ring_beats * build.pixels_per_clock:,}"
