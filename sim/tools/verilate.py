"""Compiles Verilog and a C++ clock loop into a shared library, once for each distinct input."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from auricle.hw.tools import cache
from auricle.sim.tools import toolchain

NOTICE = "compiling the Verilog with Verilator (once for these settings)"
OPTIMIZE = "-O1"  # -O0 compiles little faster, and runs many times slower
BUILDING = [
    *("--cc", "--exe", "-Mdir", ".", "--prefix", "Vtop", "-o", "top.so", "-O3", "-Wno-fatal", "--no-timing"),
    *("--build", "-j", "0", "-MAKEFLAGS", "OPT_GLOBAL=-O0", "--x-assign", "fast", "--x-initial", "fast"),
    *("--output-split", "0", "--output-split-cfuncs", "500"),  # one file of short functions compiles fastest
    # The library carries its own C++ runtime, since Verilator's compiler may be newer than the one that built Python.
    *("-CFLAGS", "-fPIC", "-LDFLAGS", "-shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL"),
]


def shared_library(sources: Sequence[Path], top: str, *, flags: Sequence[str] = ()) -> Path:
    """Return a library, for `ctypes.CDLL`, built from Verilog and C++ `sources`.

    The C++ sees module `top` as class `Vtop`, in `Vtop.h`. `flags` go to Verilator.
    """
    toolchain.ensure("verilator")
    tools = (toolchain.version("verilator"), BUILDING, flags)

    def build(folder: Path) -> None:
        toolchain.announce(NOTICE)
        work = folder / "work"
        work.mkdir()
        for source in sources:  # make cannot quote the paths that it is given
            shutil.copy(source, work)
        command = ["verilator", *BUILDING, "--top-module", top, "-MAKEFLAGS", f"OPT_FAST={OPTIMIZE}", *flags]
        with shared_runtime(work, tools):
            toolchain.run([*command, *(source.name for source in sources)], work)
        (work / "top.so").rename(folder / "top.so")
        shutil.rmtree(work)

    return cache.built("verilated", cache.digest(top, OPTIMIZE, tools, *sources), build, plain=True) / "top.so"


@contextmanager
def shared_runtime(folder: Path, settings: object) -> Iterator[None]:
    """Pass Verilator's own objects from one build to the next: they take longer to compile than a stage does."""
    runtime = cache.folder("verilated", f"runtime-{cache.digest(settings)}")
    tomorrow = time.time() + 86_400  # so that make finds them newer than the makefile that Verilator is about to write
    for file in runtime.glob("verilated*.o"):
        os.utime(shutil.copy(file, folder), (tomorrow, tomorrow))
    yield
    for file in folder.glob("verilated*.o"):
        file.replace(runtime / file.name)
