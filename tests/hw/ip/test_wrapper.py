import importlib
from pathlib import Path

import jinja2
import pytest

from auricle.hw.ip import package
from auricle.hw.ip.core import describe
from auricle.hw.ip.wrapper import wrapper_verilog
from auricle.hw.tools import declarations
from auricle.sim.benches.harness import CHECKER
from auricle.sim.tools import cosimulation, toolchain

# The wrapper, with a protocol checker on each of its nine channels. A master's payload counts only while it is valid.
WATCHED = jinja2.Template("""\
`timescale 1ns / 1ps
module watched (
{% for port in ports %}    {{ "output" if port.is_output else "input" }} [{{ port.bits - 1 }}:0] {{ port.name }},
{% endfor %}    output reg [{{ 3 * channels | length - 1 }}:0] violations = 0
);
    wire [{{ 3 * channels | length - 1 }}:0] faults;
    always @(posedge aclk) violations <= violations | faults;
    ears_axi dut ({% for port in ports %}.{{ port.name }}({{ port.name }}){{ "" if loop.last else ", " }}{% endfor %});
{% for prefix, payload in channels.items() %}
    stream_checker #({{ payload | sum("bits") }}) {{ prefix }}checker (
        aclk, aresetn, {{ prefix }}valid, {{ prefix }}ready,
        {{ "1" if payload[0].is_output else prefix ~ "valid" }} ? { {{ payload | join(", ", "name") }} } : 0,
        faults[{{ 3 * loop.index0 }} +: 3]
    );
{% endfor %}endmodule
""")


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
def test_wrapper_bench(simulator, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    bench = importlib.import_module("wrapper_bench")
    ip = describe(bench.CONFIG, bench.BUILD)
    package.write(tmp_path, package.files(ip))
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    toolchain.run([toolchain.compiler(), *strict, "-shared", "-fPIC", "-o", "driver.so", "ears_driver.c"], tmp_path)
    ports = declarations.ports(wrapper_verilog(ip))
    payloads = [port for port in ports if not port.name.endswith(("valid", "ready"))]
    prefixes = [port.name.removesuffix("valid") for port in ports if port.name.endswith("valid")]
    channels = {prefix: [port for port in payloads if port.name.startswith(prefix)] for prefix in prefixes}
    assert len(channels) == 9
    (tmp_path / "watched.v").write_text(WATCHED.render(ports=ports, channels=channels).replace(" [0:0]", ""))
    sources = [
        ip.verilog,
        wrapper_verilog(ip),
        CHECKER,
        tmp_path / "watched.v",
    ]
    cosimulation.run(sources, "watched", "wrapper_bench", simulator, tmp_path)
