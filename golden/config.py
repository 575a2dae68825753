"""Every setting that changes the bits."""

from dataclasses import dataclass
from typing import Literal, get_args

MAX_BANDS = 10
MAGNITUDE_BITS = 10
MAX_THRESHOLD = (1 << MAGNITUDE_BITS) - 1

Outside = Literal["clamp", "zero"]
Bridge = Literal["unconnected", "printed"]
Seams = Literal["keep", "remove"]

RANGES = {"bands": (1, MAX_BANDS), "low": (0, MAX_THRESHOLD), "high": (0, MAX_THRESHOLD)}
READINGS = {"outside": get_args(Outside), "bridge": get_args(Bridge), "seams": get_args(Seams)}


# Stretching a band multiplies its gradients by the band count, so fewer bands need less.
AT_FOUR_BANDS = {"low": 150, "high": 300}


class _Default(int):
    """A threshold that nobody chose. It follows `bands` into a copy, such as `dataclasses.replace` makes."""


@dataclass(frozen=True)
class Config:
    """The band count, the reading of each step that the chainlet paper leaves open, and Canny's thresholds.

    `low` and `high` apply to `(|gx| + |gy|) / 2`, which is at most 765. Below four bands their defaults shrink in
    proportion, in a copy too; `int(config.low)` is a fixed value. Only the chain codes depend on these settings.
    """

    bands: int = 4
    outside: Outside = "clamp"
    bridge: Bridge = "unconnected"
    seams: Seams = "keep"
    low: int = _Default(AT_FOUR_BANDS["low"])
    high: int = _Default(AT_FOUR_BANDS["high"])

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if isinstance(value, _Default) and name in AT_FOUR_BANDS:
                object.__setattr__(self, name, _Default(round(AT_FOUR_BANDS[name] * min(self.bands, 4) / 4)))
            elif type(value) is not int or not least <= value <= most:
                raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
        for name, choices in READINGS.items():
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be {' or '.join(choices)}, not {value!r}")
        if self.low > self.high:
            raise ValueError(f"low ({self.low}) must not be above high ({self.high})")

    @property
    def top(self) -> int:
        """A band's largest value. It ends in as many zero bits as `bands` does, and so does every band value."""
        return 256 - (self.bands & -self.bands)


DEFAULT = Config()
