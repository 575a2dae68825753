"""What a top says about itself, to be packaged. core.py is an example.

The bare module's ports are read from its Verilog, and their names say what the wrapper does with them:

aclk, aresetn       shared
s_axis_*, m_axis*   streams, passed through; one without `tkeep` gains it
settings_NAME       input: the setting field NAME, or the whole of the setting register NAME
written_NAME        input: a pulse on the first clock that shows a write to the setting register NAME
events_NAME         output: a pulse, which the counter field NAME counts and which raises the sticky fields that name it
events_cause        output: with `events_dropped`, the one sticky bit that it raises

A map with a setting register INTERRUPTS gives the wrapper `irq`, high while STATUS has a bit in common with it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.registers import Register


class Exchange(NamedTuple):
    """One golden vector: the setting fields, and each stream's bytes. `s_axis` is sent, and the others must come out.

    A stream's bytes are cut into packets, each of which ends with `tlast`. `tuser` marks the first beat of the first.
    """

    settings: Mapping[str, Any]
    packets: Mapping[str, Sequence[bytes]]


def framed(lines: NDArray[np.uint8], framing: str) -> list[bytes]:
    """Cut a picture's bytes into packets: one a line for video, and otherwise one in all."""
    return [line.tobytes() for line in lines] if framing == "video" else [lines.tobytes()]


@dataclass(frozen=True)
class Ip:
    verilog: Path  # the bare module, named as its file is
    summary: str
    registers: tuple[Register, ...]
    initial: Mapping[str, Any]  # each field after a reset
    vectors: Sequence[Exchange] = ()
    silence: int = 1_000_000  # at most, the clocks in which it works and no stream moves
    startup: int = 1  # the clocks after a reset in which it would lose a frame
    clock_mhz: int = 125
    templates: Mapping[str, str] = field(default_factory=dict)  # by the one that each extends
    values: Mapping[str, Any] = field(default_factory=dict)  # for those templates

    @property
    def name(self) -> str:
        return self.verilog.stem
