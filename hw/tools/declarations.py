"""Reads the declarations of a module that MyHDL or Yosys has written."""

import re
from pathlib import Path
from typing import NamedTuple

PORT = re.compile(
    r"^ *(input|output) (?:reg |wire )?(?:signed )?(?:\[(\d+):0\] )?(?P<name>\w+)(?: = \d+)?;", re.MULTILINE
)


class Port(NamedTuple):
    name: str
    bits: int
    is_output: bool


def ports(verilog: Path) -> list[Port]:
    text = re.sub(r"\bfunction\b.*?\bendfunction\b", "", verilog.read_text(), flags=re.DOTALL)
    found = PORT.findall(text)
    return [Port(name, int(top_bit or 0) + 1, direction == "output") for direction, top_bit, name in found]


def lanes(verilog: Path) -> list[str]:
    """Name each element of each array that is not a memory."""
    pattern = r"^(?:\(\* mem2reg \*\) reg|wire) .*?(\w+) \[0:(\d+)-1\];"
    arrays = re.findall(pattern, verilog.read_text(), re.MULTILINE)
    return [f"{name}[{lane}]" for name, count in arrays for lane in range(int(count))]
