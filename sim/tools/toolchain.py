"""Finds Icarus Verilog and Verilator, or installs them into the user's cache.

`python -m auricle.sim.tools.toolchain` does so ahead of time and prints where they are.
"""

import asyncio
import functools
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from auricle.hw import ToolError
from auricle.hw.tools import cache


@dataclass(frozen=True)
class Simulator:
    programs: tuple[str, ...]  # the first one reports the version
    version_flag: str
    oldest: tuple[int, int]
    package: str  # on conda-forge

    @property
    def folder(self) -> str:
        return self.package.replace("=", "-")


SIMULATORS = {
    "icarus": Simulator(("iverilog", "vvp"), "-V", (11, 0), "iverilog=13"),
    # cocotb 2 does not compile against an older Verilator.
    "verilator": Simulator(("verilator", "verilator_coverage"), "--version", (5, 36), "verilator=5.052"),
}


@functools.cache
def announce(message: str) -> None:
    """Explain a wait, once, on standard error so that results stay parseable."""
    print(f"auricle: {message}", file=sys.stderr, flush=True)


def require(module: str, extra: str = "sim") -> None:
    """Refuse, with the cure, when a module of an optional extra is missing."""
    if importlib.util.find_spec(module) is None:
        raise ToolError(f"{module} is not installed; in Auricle's source folder, run: pip install '.[{extra}]'")


def run(command: Sequence[str | Path], folder: Path) -> str:
    """Run a tool in `folder` and return what it printed. A failure names the first error and keeps the log."""
    done = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode:
        name = Path(command[0]).name
        log = folder / f"{name}.log"
        log.write_text(done.stdout)
        errors = (line.strip() for line in done.stdout.splitlines() if re.search("error|%warning", line, re.IGNORECASE))
        raise ToolError(f"{name} failed: {next(errors, f'exit status {done.returncode}')} (see {log})")
    return done.stdout


def version(name: str) -> tuple[int, int] | None:
    """Return the version of the simulator that is first on PATH."""
    simulator = SIMULATORS[name]
    if shutil.which(simulator.programs[0]) is None:
        return None
    banner = subprocess.run([simulator.programs[0], simulator.version_flag], capture_output=True, check=False).stdout
    found = re.search(rb"(\d+)\.(\d+)", banner)
    return (int(found[1]), int(found[2])) if found else None


@functools.cache
def ensure(name: str) -> None:
    """Make the programs of `icarus` or `verilator` the ones that this process and its children find on PATH."""
    simulator = SIMULATORS[name]
    if (version(name) or (0, 0)) >= simulator.oldest:
        return
    prefix = cache.folder("simulators", plain=True) / simulator.folder
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "front").is_dir():
            _install(simulator, prefix)
    # Only the simulator goes ahead of the user's programs: `bin` also holds a compiler, a Perl and a Python.
    os.environ["PATH"] = os.pathsep.join([str(prefix / "front"), os.environ.get("PATH", ""), str(prefix / "bin")])


def compiler() -> str:
    """Return the machine's C compiler, or else the one that comes with Verilator."""
    ensure("verilator")
    return shutil.which("cc") or f"{platform.machine()}-conda-linux-gnu-cc"


def _install(simulator: Simulator, prefix: Path) -> None:
    require("rattler")
    import rattler

    async def fetch() -> None:
        gateway = rattler.Gateway(cache_dir=cache.folder("simulators", "index"))
        records = await rattler.solve(
            ["conda-forge"], [simulator.package], gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, cache_dir=cache.folder("simulators", "packages"), show_progress=False)

    announce(f"downloading {simulator.package} from conda-forge into {prefix} (once)")
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        with ThreadPoolExecutor(1) as thread:  # this one may have an event loop already, as in Jupyter
            thread.submit(asyncio.run, fetch()).result()
    except Exception as error:  # rattler's errors share no narrower base
        cause = str(error).strip().partition("\n")[0]
        raise ToolError(f"cannot install {simulator.package}: {cause}; retry, or put your own on PATH") from error
    # `front` appears last and at once, so it marks a complete installation.
    links = prefix / "links"
    links.mkdir()
    for program in simulator.programs:
        (links / program).symlink_to(prefix / "bin" / program)
    links.rename(prefix / "front")


def main() -> None:
    try:
        for name, simulator in SIMULATORS.items():
            ensure(name)
            print(f"{name}: {shutil.which(simulator.programs[0])}")
    except ToolError as error:
        sys.exit(f"auricle: {error}")


if __name__ == "__main__":
    main()
