import importlib
from pathlib import Path

from lxml import etree

from auricle.hw.ip import package
from auricle.sim.tools import toolchain

WATCH = 'always @(posedge irq) $display("irq after %0d", received);\nendmodule'


def test_another_top_is_packaged_from_its_description_alone(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    ip = importlib.import_module("toy").describe()
    package.write(tmp_path, package.files(ip))
    bench = tmp_path / "toy_axi_bench.v"
    bench.write_text(bench.read_text().replace("endmodule", WATCH))

    toolchain.ensure("icarus")
    toolchain.run(["iverilog", "-g2005", bench.name, "toy_axi.v", "toy.v"], tmp_path)
    assert toolchain.run(["vvp", "-n", "a.out"], tmp_path) == "irq after 1\nPASS axi\n"
    toolchain.run([toolchain.compiler(), "-std=c99", "-Wall", "-Werror", "-c", "toy_driver.c"], tmp_path)
    toolchain.run(["verilator", "--lint-only", "toy_example.v", "toy_axi.v", "toy.v"], tmp_path)
    component = etree.parse(tmp_path / "component.xml")
    assert component.findtext("{*}description") == ip.summary
    buses = [bus.findtext("{*}name") for bus in component.iter("{*}busInterface")]
    assert buses == ["s_axi", "s_axis", "m_axis", "aclk", "aresetn", "irq"]
