"""The FPGAs that the core can be synthesised for."""

import re
from dataclasses import dataclass
from typing import Self

from auricle.hw.config import CoreConfig, ReaderConfig

DEFAULT_PART = "LFE5U-85F-8"
XILINX = "xc7"

PACKAGE = "CABGA381"  # every ECP5 comes in it
SIZES = {"12": (12_096, 32), "25": (24_288, 56), "45": (43_848, 108), "85": (83_640, 208)}  # LUTs, block RAMs
BLOCK_RAM_BITS = 18 * 1024
STORE_BITS = 16 * 1024  # of a block RAM that is four bits wide
READER_BLOCK_RAMS = 128  # for its picture and its filters alone


def frame_store_notice(build: CoreConfig) -> str | None:
    """Say what the frame store needs, if that is more than the smallest ECP5 has."""
    bits = 8 * build.ring_beats * build.pixels_per_clock
    needed, sizes = -(-bits // STORE_BITS), [block_rams for _, block_rams in SIZES.values()]
    if needed <= min(sizes):
        return None
    return (
        f"this build's frame store holds {bits / 1e6:.1f} Mbit on the chip, in about {needed:,} block RAMs of 18 kbit; "
        f"an ECP5 has {min(sizes)} to {max(sizes)}. For a camera's frames, use the reader, which reduces them first"
    )


@dataclass(frozen=True)
class Ecp5:
    name: str
    options: tuple[str, ...]  # that select it in nextpnr
    luts: int
    block_rams: int

    @classmethod
    def named(cls, name: str) -> Self:
        found = re.fullmatch(r"LFE5(U|UM|UM5G)-(12|25|45|85)F-([678])", name.upper())
        family, size, speed = found.groups() if found else ("", "", "")
        if not found or (family != "U" and size == "12") or (family == "UM5G" and speed != "8"):
            raise ValueError(
                f"there is no part {name!r}: give an ECP5 with its speed grade, such as {DEFAULT_PART}, or {XILINX}"
            )
        device = f"--{size}k" if family == "U" else f"--{family.lower()}-{size}k"
        return cls(name.upper(), (device, "--speed", speed, "--package", PACKAGE), *SIZES[size])

    def check_memory(self, build: CoreConfig | ReaderConfig) -> None:
        """Refuse at once a top whose frame or picture alone is more than the part's RAM."""
        if isinstance(build, ReaderConfig):
            if self.block_rams < READER_BLOCK_RAMS:
                raise ValueError(
                    f"the reader needs over {READER_BLOCK_RAMS} block RAMs and {self.name} has {self.block_rams}: "
                    "choose an 85F, or --top core"
                )
        elif 8 * build.max_pixels > self.block_rams * BLOCK_RAM_BITS:
            raise ValueError(
                f"a frame of {build.max_pixels} pixels does not fit in the {self.block_rams} block RAMs of "
                f"{self.name}: lower max_pixels, or use the reader, which reduces a picture first"
            )

    def check_counts(self, luts: int, block_rams: int) -> None:
        for what, needed, present in (("LUTs", luts, self.luts), ("block RAMs", block_rams, self.block_rams)):
            if needed > present:
                raise ValueError(
                    f"the design needs {needed} {what} and {self.name} has {present}: "
                    "lower pixels_per_clock, bands or max_pixels"
                )
