"""Clocks a harness through a script, inside a simulator. clock_loop.cpp is the same loop for compiled models."""

from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer


@cocotb.test()
async def play(dut: Any) -> None:
    """Read `steps.bin` and write `records.bin`, in the simulator's working folder."""
    steps = Path("steps.bin").read_bytes()
    step_bytes, record_bytes = len(dut.step) // 8, len(dut.record) // 8
    half_period = Timer(4, "ns")
    offset, advance = 0, True
    with Path("records.bin").open("wb") as records:
        while offset < len(steps):
            if advance:
                dut.step.value = int.from_bytes(steps[offset : offset + step_bytes], "little")
            dut.clock.value = 0
            await half_period
            dut.clock.value = 1
            await half_period
            advance = bool(dut.advance.value)
            offset += advance * step_bytes
            if dut.noted.value:
                # The harness's checkers report unknown bits, in a field of their own.
                records.write(dut.record.value.resolve("zeros").to_unsigned().to_bytes(record_bytes, "little"))
            if dut.failed.value:
                break
