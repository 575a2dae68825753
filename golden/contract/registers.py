"""The register map. The RTL, the C header, the datasheet's table and the host's engines are all made from it.

Registers are 32 bits wide. No two fields share a name, so one flat mapping can fill any of them.
"""

import enum
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from auricle.golden import Config, Output
from auricle.golden.config import MAGNITUDE_BITS, READINGS
from auricle.golden.contract import fingerprint
from auricle.golden.contract.build import BUSY, FRAMINGS, PIXEL_FORMATS, Build, Cause, ReaderBuild
from auricle.golden.contract.limits import CAMERA_SIDE
from auricle.golden.contract.readout import WITH_PICTURE
from auricle.golden.contract.streams import FIELDS
from auricle.golden.filters import FILTER_WORDS

WORD_BYTES = 4
ADDRESS_BITS = 6
MAGIC = int.from_bytes(b"AURI", "big")
REVISION = 2  # goes up when this map or the serial protocol changes


class Access(enum.Enum):
    CONSTANT = "constant"
    SETTING = "read, write"
    STICKY = "read, write 1 to clear"
    COUNTER = "read"


@dataclass(frozen=True)
class Field:
    """Bits `shift` and up of a register. With `choices`, they hold the index of one. `event` raises a sticky one."""

    name: str
    shift: int
    bits: int
    meaning: str
    choices: tuple[str, ...] = ()
    event: str = ""

    @property
    def mask(self) -> int:
        return ((1 << self.bits) - 1) << self.shift

    @property
    def description(self) -> str:
        listed = ", ".join(f"{number} {choice}" for number, choice in enumerate(self.choices))
        return f"{self.meaning}: {listed}" if listed else self.meaning

    def pack(self, value: int | str) -> int:
        number = self.choices.index(value) if isinstance(value, str) else value
        if not 0 <= number < 1 << self.bits:
            raise ValueError(f"{self.name} is {self.bits} bits wide, and cannot hold {value}")
        return number << self.shift

    def unpack(self, word: int) -> int | str:
        number = (word & self.mask) >> self.shift
        return self.choices[number] if self.choices else number


@dataclass(frozen=True)
class Register:
    name: str
    offset: int  # bytes
    access: Access
    fields: tuple[Field, ...]
    acts: bool = False  # a write does something, even of the same word

    @property
    def index(self) -> int:
        return self.offset // WORD_BYTES

    @property
    def writable(self) -> bool:
        return self.access in (Access.SETTING, Access.STICKY)

    @property
    def mask(self) -> int:
        return sum(field.mask for field in self.fields)

    def pack(self, values: Mapping[str, Any]) -> int:
        """Return the word whose fields hold `values`. A field that is not named holds 0."""
        return sum(field.pack(values.get(field.name, 0)) for field in self.fields)

    def unpack(self, word: int) -> dict[str, Any]:
        return {field.name: field.unpack(word) for field in self.fields}


CAUSES = {
    Cause.SIZE: "SIZE held a size that this build does not take",
    Cause.SHORT: "tlast came early",
    Cause.LONG: "tlast did not come where it was due",
    Cause.EARLY_START: "tuser came inside it",
    Cause.NO_START: "it had no tuser",
}

ID = Register("ID", 0x00, Access.CONSTANT, (Field("magic", 0, 32, f'0x{MAGIC:08X}, "AURI"'),))
VERSION = Register(
    "VERSION",
    0x04,
    Access.CONSTANT,
    (
        Field("revision", 0, 16, f"{REVISION}, for this map"),
        Field("arithmetic", 16, fingerprint.BITS, "A checksum of what the golden model computes"),
    ),
)
BUILD = Register(
    "BUILD",
    0x08,
    Access.CONSTANT,
    (
        Field("pixels_per_clock", 0, 4, "Pixels in each beat"),
        Field("bands", 4, 4, "Intensity bands"),
        Field("outside", 8, 1, "Pixels outside a band", READINGS["outside"]),
        Field("bridge", 9, 1, "Which neighbours are bridged", READINGS["bridge"]),
        Field("seams", 10, 1, "Edges at a band's border", READINGS["seams"]),
        Field("framing", 11, 1, "Input framing", FRAMINGS),
        Field("chainlets", 12, 1, "The build has the chainlet lanes"),
    ),
)
MAX_WIDTH = Register("MAX_WIDTH", 0x0C, Access.CONSTANT, (Field("max_width", 0, 16, "Width of the widest frame"),))
MAX_PIXELS = Register("MAX_PIXELS", 0x10, Access.CONSTANT, (Field("max_pixels", 0, 32, "Pixels in the largest frame"),))
SIZE = Register(
    "SIZE",
    0x14,
    Access.SETTING,
    (Field("width", 0, 16, "Pixels in a line, a multiple of 8"), Field("height", 16, 16, "Lines, a multiple of 8")),
)
THRESHOLDS = Register(
    "THRESHOLDS",
    0x18,
    Access.SETTING,
    (
        Field("low", 0, MAGNITUDE_BITS, "A magnitude above this is a weak edge"),
        Field("high", 16, MAGNITUDE_BITS, "A magnitude above this is a strong edge"),
    ),
)
OUTPUTS = Register(
    "OUTPUTS",
    0x1C,
    Access.SETTING,
    tuple(Field(name, output.value.bit_length() - 1, 1, f"Turns m_axis_{name} on") for output, name in FIELDS.items()),
)
STATUS = Register(
    "STATUS",
    0x20,
    Access.STICKY,
    (
        Field("good", 0, 1, "A frame was accepted", event="accepted"),
        *(
            Field(cause.name.lower(), int(cause), 1, f"A frame was dropped: {CAUSES[cause]}", event="dropped")
            for cause in Cause
        ),
    ),
)
FRAMES = Register("FRAMES", 0x24, Access.COUNTER, (Field("accepted", 0, 32, "Frames accepted since reset; wraps"),))
ERRORS = Register("ERRORS", 0x28, Access.COUNTER, (Field("dropped", 0, 32, "Frames dropped since reset; wraps"),))

IDENTITY = (ID, VERSION, BUILD, MAX_WIDTH, MAX_PIXELS)
SETTINGS = (SIZE, THRESHOLDS, OUTPUTS)
MAP = (*IDENTITY, *SETTINGS, STATUS, FRAMES, ERRORS)


def _with(register: Register, *fields: Field) -> Register:
    """Return the register with more fields, or with others in place of those of the same names."""
    return replace(register, fields=tuple({field.name: field for field in (*register.fields, *fields)}.values()))


# The reader has the core's registers at the same offsets, some with more fields, and then its own.
READER_BUILD = _with(
    BUILD, Field("reader", 13, 1, "1, for the reader"), Field("pixel_format", 14, 1, "Input pixels", PIXEL_FORMATS)
)
READER_SIZE = _with(
    SIZE, Field("width", 0, 16, f"Pixels in a line, 1 to {CAMERA_SIDE}"), Field("height", 16, 16, "Lines, likewise")
)
READER_OUTPUTS = _with(
    OUTPUTS,
    *(replace(field, meaning=f"Each detection has its {field.name} output") for field in OUTPUTS.fields),
    Field("picture", WITH_PICTURE.bit_length() - 1, 1, "The packet has the reduced picture"),
)
READER_STATUS = _with(
    STATUS,
    Field("busy", BUSY, 1, "A frame was dropped: it began before the last one's packet had left", event="dropped"),
    Field("done", BUSY + 1, 1, "A packet has left", event="sent"),
    Field("ear", BUSY + 2, 1, "A packet with a detection has left", event="found"),
)
INTERRUPTS = Register(
    "INTERRUPTS",
    0x2C,
    Access.SETTING,
    (Field("interrupts", 0, READER_STATUS.mask.bit_length(), "The bits of STATUS that raise `irq`"),),
)
PACKETS = Register("PACKETS", 0x30, Access.COUNTER, (Field("sent", 0, 32, "Packets sent since reset; wraps"),))
FILTER_AT = Register(
    "FILTER_AT",
    0x34,
    Access.SETTING,
    (Field("filter_at", 0, (FILTER_WORDS - 1).bit_length(), "The word of the filters that FILTER_DATA writes first"),),
    acts=True,
)
FILTER_DATA = Register(
    "FILTER_DATA",
    0x38,
    Access.SETTING,
    (Field("filter_data", 0, 32, "Four weights, the first lowest. Each write moves on by a word"),),
    acts=True,
)

READER_IDENTITY = (ID, VERSION, READER_BUILD, MAX_WIDTH, MAX_PIXELS)
READER_SETTINGS = (READER_SIZE, THRESHOLDS, READER_OUTPUTS)
READER_MAP = (
    *(*READER_IDENTITY, *READER_SETTINGS, READER_STATUS, FRAMES, ERRORS),
    *(INTERRUPTS, PACKETS, FILTER_AT, FILTER_DATA),
)


def settings(config: Config, width: int, height: int, outputs: Output) -> dict[str, int]:
    """Return the fields of the setting registers, for frames of this size."""
    enables = {name: int(output in outputs) for output, name in FIELDS.items()}
    return {"width": width, "height": height, "low": config.low, "high": config.high, **enables}


def after_reset(config: Config, core: Build) -> dict[str, Any]:
    """Return a build's fields. It starts with all its outputs on, set for the tallest of its widest frames."""
    largest = settings(config, core.max_width, core.max_height(core.max_width), core.outputs)
    version = {"revision": REVISION, "arithmetic": fingerprint.arithmetic(), "reader": 0, "pixel_format": "grey"}
    return {"magic": MAGIC, **version, **asdict(config), **asdict(core), **largest}


def reader_after_reset(config: Config, build: ReaderBuild) -> dict[str, Any]:
    """Return a reader's fields. It starts set for 1080p, with the one output that the default method needs."""
    version = {"revision": REVISION, "arithmetic": fingerprint.reader_arithmetic(), "reader": 1}
    limits = {"max_width": CAMERA_SIDE, "max_pixels": CAMERA_SIDE**2}
    video = settings(config, CAMERA_SIDE, CAMERA_SIDE * 9 // 16, Output.ORIENTATION)
    return {"magic": MAGIC, **version, **asdict(config), **asdict(build), **limits, **video}


def to_bytes(words: Iterable[int]) -> bytes:
    """Return registers as they lie in memory, and as they cross the serial link."""
    return b"".join(word.to_bytes(WORD_BYTES, "little") for word in words)


def identify(data: bytes) -> dict[str, Any]:
    """Return the fields of the identity registers, from their bytes. Refuse what is not a core of this revision."""
    fields: dict[str, Any] = {}
    for register in READER_IDENTITY:
        fields |= register.unpack(int.from_bytes(data[register.offset : register.offset + WORD_BYTES], "little"))
    if fields["magic"] != MAGIC:
        raise ValueError(f"it is not an Auricle core: its ID is 0x{fields['magic']:08X}")
    if fields["revision"] != REVISION:
        raise ValueError(f"its core is of revision {fields['revision']}, and this Auricle needs {REVISION}")
    if fields["arithmetic"] != (fingerprint.reader_arithmetic if fields["reader"] else fingerprint.arithmetic)():
        raise ValueError("its core was built by an Auricle with other arithmetic")
    return fields
