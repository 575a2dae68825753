"""Runs cocotb tests against Verilog, on Icarus or Verilator."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from auricle.hw import ToolError
from auricle.hw.tools import cache
from auricle.sim.tools import toolchain, verilate

WAVE_SUFFIXES = {"icarus": ".fst", "verilator": ".vcd"}
# Benches are short, so compiling quickly beats running quickly.
BUILD_FLAGS = {
    "icarus": [],
    "verilator": ["-Wno-fatal", "-CFLAGS", "-O0", "--output-split", "0", "--trace-max-array", "64"],
}
# Icarus frees megabytes of the reader's threads on every clock. Unless glibc keeps them, half its time is page faults.
KEEP_HEAP = {"MALLOC_TOP_PAD_": str(1 << 24)}


def run(
    sources: Sequence[Path], top: str, test_module: str, simulator: str, folder: Path, *, waves: Path | None = None
) -> None:
    """Run every test of the importable `test_module` against module `top`, with `folder` as its working folder.

    `waves` is a waveform file to write, in the format of `WAVE_SUFFIXES`. A failure raises `ToolError`.
    """
    toolchain.require("cocotb")
    toolchain.ensure(simulator)
    from cocotb_tools.check_results import get_results
    from cocotb_tools.runner import get_runner

    build = _build(sources, top, simulator, traced=waves is not None)
    log, results = folder / "simulation.log", folder.absolute() / "results.xml"
    dump = f"waves{WAVE_SUFFIXES[simulator]}"
    try:
        get_runner(simulator).test(
            test_module,
            top,
            hdl_toplevel_lang="verilog",
            build_dir=build,
            test_dir=folder,
            results_xml=str(results),
            log_file=log,
            waves=waves is not None,
            test_args=["--trace-file", dump] if waves and simulator == "verilator" else [],
            plusargs=[f"+dumpfile_path={dump}"] if waves else [],
            extra_env={"COCOTB_REWRITE_ASSERTION_FILES": "", **KEEP_HEAP},
            seed=0,
        )
        tests, failures = get_results(results)
    except (RuntimeError, SystemExit):  # how the runner reports a crash, and under pytest a failed test too
        tests, failures = 0, 0
    if failures or not tests:
        kept = shutil.copy(log, build)
        ending = " ".join(log.read_text().partition("*****")[0].split())[-600:]  # up to cocotb's table of results
        raise ToolError(f"{test_module} failed on {simulator}: ... {ending} (see {kept})")
    if waves:
        shutil.move(folder / dump, waves)


def _build(sources: Sequence[Path], top: str, simulator: str, *, traced: bool) -> Path:
    import cocotb
    from cocotb_tools.runner import get_runner

    flags = BUILD_FLAGS[simulator]
    # A Verilated bench links against the cocotb that built it, by path.
    tools = (simulator, toolchain.version(simulator), cocotb.__version__, cocotb.__file__)

    def build(folder: Path) -> None:
        if simulator == "verilator":
            toolchain.announce(verilate.NOTICE)
        log = folder / "build.log"
        try:
            with verilate.shared_runtime(folder, (flags, traced, tools)):
                get_runner(simulator).build(
                    sources=[shutil.copy(source, folder) for source in sources],  # make cannot quote a path
                    hdl_toplevel=top,
                    build_dir=folder,
                    build_args=flags,
                    timescale=("1ns", "1ps"),
                    waves=traced,
                    always=True,
                    log_file=log,
                )
        except RuntimeError as error:
            raise ToolError(f"{simulator} cannot compile {top} (see {log})") from error
        for bulky in [*folder.glob("*.gch"), *folder.glob("*.[oa]")]:
            bulky.unlink()

    return cache.built("benches", cache.digest(top, flags, traced, tools, *sources), build, plain=True)
