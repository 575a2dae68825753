"""Turns a top's vectors into the memories that the wrapper's bench plays and compares."""

import enum
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auricle.golden.contract.registers import Access
from auricle.hw.ip.buses import Bus
from auricle.hw.ip.description import Ip


class Step(enum.IntEnum):
    """The lowest hex digit of a word of the script. Its operand lies above."""

    READ = 0  # {offset, the word that is due}
    WRITE = 1  # {offset, word}
    SEND = 2  # a beat
    AWAIT = 3  # how many beats the outputs must have given, in all


class Memory(NamedTuple):
    file: str
    bits: int
    words: list[int]

    @property
    def text(self) -> str:
        return "".join(f"{word:0{self.bits // 4}x}\n" for word in self.words)


def memories(ip: Ip, buses: list[Bus]) -> dict[str, Memory]:
    """Return the `script`, and the beats that are due on each output."""
    octets = {bus.name: bus.ports["TDATA"].bits // 8 for bus in buses if bus.kind == "axis"}
    due: dict[str, list[int]] = {name: [] for name in octets if name != "s_axis"}
    steps = [(Step.READ, register.offset << 32 | register.pack(ip.initial)) for register in ip.registers]
    for settings, packets in ip.vectors:
        for register in ip.registers:
            if register.access is Access.SETTING and any(field.name in settings for field in register.fields):
                steps.append((Step.WRITE, register.offset << 32 | register.pack(settings)))
        steps += [(Step.SEND, beat) for beat in _beats(packets["s_axis"], octets["s_axis"])]
        for name, beats in due.items():
            beats.extend(_beats(packets.get(name, ()), octets[name]))
        steps.append((Step.AWAIT, sum(map(len, due.values()))))

    words = {"script": [operand << 4 | step for step, operand in steps], **due}
    bits = {name: 8 * count + 4 for name, count in octets.items()}
    bits["script"] = max(64, bits["s_axis"]) + 4
    return {name: Memory(f"{ip.name}_{name}.hex", bits[name], words[name]) for name in words}


def _beats(packets: Sequence[bytes], octets: int) -> Iterator[int]:
    """Yield {tdata, 2'b0, tuser, tlast}."""
    for number, packet in enumerate(packets):
        for at in range(0, len(packet), octets):
            first, last = number == at == 0, at + octets >= len(packet)
            yield int.from_bytes(packet[at : at + octets], "little") << 4 | first << 1 | last
