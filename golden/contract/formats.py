"""The reader's fixed-point formats. The golden stages, the hardware, the C and the docs all take them from here."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Format:
    """A whole number of `bits` bits, sign included, that counts units of `2 ** -fraction`."""

    bits: int
    fraction: int
    signed: bool
    meaning: str = field(compare=False)
    rounds: bool = False  # to the nearest, halves up; otherwise down
    saturates: bool = False  # otherwise no value can leave the range

    @property
    def one(self) -> int:
        return 1 << self.fraction

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def most(self) -> int:
        return (1 << self.bits - self.signed) - 1


PIXEL = Format(8, 0, False, "a pixel of the reduced picture or of one of its levels", rounds=True)
RECIPROCAL = Format(17, 16, False, "a constant that stands for a division", rounds=True)
POSE = Format(18, 6, True, "an entry of a pose, in the picture's pixels", saturates=True)
FACTOR = Format(15, 12, True, "a constant that makes a pose from a size", rounds=True)
STEP = Format(21, 14, True, "how far one pixel of a view moves in the picture")
POSITION = Format(31, 14, True, "a point of the picture")
PHASE = Format(5, 5, False, "where a point lies between two pixels")
SAMPLE = Format(10, 2, False, "an interpolated pixel", rounds=True)
LOG = Format(12, 10, False, "log brightness, and its blurs", rounds=True)
BAND = Format(8, 0, False, "the difference of two blurs, about 128", saturates=True)
ROOT = Format(8, 1, False, "the square root of a cell's bin", rounds=True, saturates=True)
FEATURE = Format(8, 5, True, "a bin, normalised by the contrast around it", saturates=True)
WEIGHT = Format(8, 7, True, "an entry of a filter", rounds=True, saturates=True)
SUM = Format(25, 12, True, "features times weights")
HIDDEN = Format(7, 3, False, "a filter's rectified response", saturates=True)
CHANGE = Format(12, 10, True, "a correction to a pose, before its gain", saturates=True)
EVIDENCE = Format(16, 8, True, "the log odds of an ear", saturates=True)

FORMATS = {name: value for name, value in globals().items() if isinstance(value, Format)}
