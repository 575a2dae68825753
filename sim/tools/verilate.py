"""Compiles Verilog and a C++ clock loop into a shared library, once for each distinct input."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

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


def digest(files: Sequence[Path], *settings: object) -> str:
    """Name a build by everything that goes into it."""
    inputs = [(file.name, file.read_bytes()) for file in files]
    return hashlib.sha256(repr((inputs, settings)).encode()).hexdigest()[:20]


def shared_library(sources: Sequence[Path], top: str, *, flags: Sequence[str] = ()) -> Path:
    """Return a library, for `ctypes.CDLL`, built from Verilog and C++ `sources`.

    The C++ sees module `top` as class `Vtop`, in `Vtop.h`. `flags` go to Verilator.
    """
    toolchain.ensure("verilator")
    tools = (toolchain.version("verilator"), BUILDING, flags)
    folder = toolchain.cache("verilated") / digest(sources, top, OPTIMIZE, tools)
    library = folder.with_suffix(".so")
    with FileLock(folder.with_suffix(".lock")):
        if not library.exists():
            toolchain.announce(NOTICE)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for source in sources:  # make cannot quote the paths that it is given
                shutil.copy(source, folder)
            command = ["verilator", *BUILDING, "--top-module", top, "-MAKEFLAGS", f"OPT_FAST={OPTIMIZE}", *flags]
            with shared_runtime(folder, tools):
                toolchain.run([*command, *(source.name for source in sources)], folder)
            (folder / "top.so").rename(library)
            shutil.rmtree(folder)
    return library


@contextmanager
def shared_runtime(folder: Path, settings: object) -> Iterator[None]:
    """Pass Verilator's own objects from one build to the next: they take longer to compile than a stage does."""
    runtime = toolchain.cache("verilated", f"runtime-{digest([], settings)}")
    tomorrow = time.time() + 86_400  # so that make finds them newer than the makefile that Verilator is about to write
    for file in runtime.glob("verilated*.o"):
        os.utime(shutil.copy(file, folder), (tomorrow, tomorrow))
    yield
    for file in folder.glob("verilated*.o"):
        file.replace(runtime / file.name)
