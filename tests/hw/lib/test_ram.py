import re

import numpy as np

from auricle.golden import Config
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.sim.benches.bench import Cocotb
from auricle.sim.benches.core_bench import TRAFFIC, CoreBench, core_design
from auricle.sim.benches.patterns import few_greys, waves

ACCESS = re.compile(r"if \((.+)\) begin\n +(\w+ram_words)\[(\w+)\] <= .+\n +end\n.+\n +\S+ <= (?=\2\[(\w+)\])")


def test_the_core_relies_on_neither_the_first_contents_nor_a_collision(tmp_path):
    """Real RAM promises neither, so here both are unknown."""
    config, build = Config(bands=1, seams="remove"), CoreConfig(8, max_width=32, max_pixels=512)
    text = core_verilog(config, build).read_text()
    harsh, memories = ACCESS.subn(r"\g<0>(\1 && \3 == \4) ? 'bx : ", text)
    assert memories == text.count("no_rw_check") > 0
    verilog = tmp_path / "harsh.v"
    verilog.write_text("`define SYNTHESIS\n" + harsh)

    bench, rng = CoreBench(config, build, core_design(verilog, build)), np.random.default_rng(0)
    frames = [few_greys(rng, 16, 32), waves(rng, 24, 8), waves(rng, 16, 24)]
    script = bench.script([bench.beats(bench.frame(pixels), TRAFFIC["stalls"]) for pixels in frames])
    assert bench.run(script, Cocotb()).pixels == sum(pixels.size for pixels in frames)
