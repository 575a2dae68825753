"""A contiguous array, as a pointer and a shape. Only the pointer exists in C; a side is spelt out where it is used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from auricle.hw.tools.c.scalars import Scalar, binary, c_type, cast, literal, variable
from auricle.hw.tools.c.source import Unsupported

ZERO, ONE = literal(0), literal(1)


def plus(a: Scalar, b: Scalar) -> Scalar:
    return b if a.text == "0" else a if b.text == "0" else binary("+", a, b)


def times(a: Scalar, b: Scalar) -> Scalar:
    return ZERO if "0" in (a.text, b.text) else b if a.text == "1" else a if b.text == "1" else binary("*", a, b)


def side(text: str) -> Scalar:
    return replace(variable(text, "int64"), least=0, most=(1 << 31) - 1)


def side_names(name: str, dimensions: int) -> list[str]:
    words = {1: ["length"], 2: ["rows", "columns"]}.get(dimensions, [f"shape{axis}" for axis in range(dimensions)])
    return [f"{name}_{word}" for word in words]


@dataclass(frozen=True)
class Array:
    base: str
    dtype: str
    shape: tuple[Scalar, ...]
    owner: str | None = None  # the parameter or local array that it is part of; a table has none
    const: bool = False
    offset: Scalar = ZERO
    packed: bool = False  # `base` points to bytes: C lets no wider type alias another, so words go through memcpy

    @property
    def itemsize(self) -> int:
        return np.dtype(self.dtype).itemsize

    @property
    def signature(self) -> tuple[str, int, bool]:
        """All that a function which takes the array must know of it beforehand."""
        return self.dtype, len(self.shape), self.packed

    @property
    def size(self) -> Scalar:
        return reduce(times, self.shape, ONE)

    @property
    def bytes(self) -> Scalar:
        return times(self.size, literal(self.itemsize))

    @property
    def pointer_type(self) -> str:
        return f"{'const ' * self.const}{c_type('uint8' if self.packed else self.dtype)} *"

    @property
    def pointer(self) -> str:
        offset = times(self.offset, literal(self.itemsize)) if self.packed else self.offset
        return self.base if offset.text == "0" else f"{self.base} + {offset.within('+', 1)}"

    def _from_start(self, index: Scalar) -> Scalar:
        if not self.shape:
            raise Unsupported("more indices than dimensions")
        return plus(self.shape[0], index) if index.most < 0 else index

    def at(self, index: Scalar) -> "Array":
        """Index the first axis. One element is an array with no axes."""
        index, rest = self._from_start(index), replace(self, shape=self.shape[1:])
        return replace(rest, offset=plus(self.offset, times(index, rest.size)))

    def between(self, start: Scalar | None, stop: Scalar | None) -> "Array":
        """Slice the first axis."""
        first = self._from_start(start or ZERO)
        length = self._from_start(stop) if stop else self.shape[0]
        length = binary("-", length, first) if start else length
        return replace(self.at(first), shape=(replace(length, least=max(length.least, 0)), *self.shape[1:]))

    def reshaped(self, shape: Sequence[Scalar]) -> "Array":
        given = reduce(times, (length for length in shape if length.constant != -1), ONE)
        rest = self.size if given.text == "1" else binary("/", self.size, given)
        sides = (rest if length.constant == -1 else replace(length, least=max(length.least, 0)) for length in shape)
        return replace(self, shape=tuple(sides))

    def flat(self) -> "Array":
        return replace(self, shape=(self.size,))

    def viewed(self, dtype: str) -> "Array":
        view = replace(self, dtype=dtype, offset=ZERO, packed=dtype == "uint64")
        if not view.packed and (self.packed or (dtype != "uint8" and view.itemsize != self.itemsize)):
            raise Unsupported(f"a view of {self.dtype} as {dtype}")
        last = self.shape[-1]
        if view.itemsize != self.itemsize:
            last = binary("/", times(last, literal(self.itemsize)), literal(view.itemsize))
        return replace(view, base=f"(({view.pointer_type})({self.pointer}))", shape=(*self.shape[:-1], last))

    def load(self) -> Scalar:
        text = f"load_word({self.pointer})" if self.packed else f"{self.base}[{self.offset.text}]"
        return variable(text, self.dtype, stable=False)

    def store(self, value: Scalar) -> str:
        """Return the statement that sets one element, or clears many."""
        if self.shape:
            if value.constant != 0:
                raise Unsupported("filling an array with anything but 0")
            return f"memset({self.pointer}, 0, (size_t){self.bytes.within()});"
        text = cast(value, self.dtype).text
        return f"store_word({self.pointer}, {text});" if self.packed else f"{self.load().text} = {text};"
