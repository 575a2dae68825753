"""What an expression may stand for, besides a number or an array."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from auricle.hw.tools.c.arrays import Array
from auricle.hw.tools.c.scalars import Scalar, c_type, literal, variable
from auricle.hw.tools.c.source import Unsupported


@dataclass(frozen=True)
class Known:
    """A Python object that exists only while translating: a function, a module, a type, a list to unroll."""

    thing: Any
    name: str = ""


@dataclass(frozen=True)
class Span:
    start: Scalar
    stop: Scalar
    step: Scalar
    independent: bool = False  # no turn reads or writes what another writes


@dataclass(frozen=True)
class Group:
    """A tuple of numbers. One that crosses a call is a small array, with a `name`."""

    items: tuple[Scalar, ...]
    name: str | None = None

    def named(self, name: str) -> "Group":
        return Group(tuple(variable(f"{name}[{index}]", self.dtype) for index in range(len(self.items))), name)

    @property
    def dtype(self) -> str:
        if len({item.dtype for item in self.items}) != 1:
            raise Unsupported("a tuple of several types")
        return self.items[0].dtype

    @property
    def signature(self) -> tuple[str, int]:
        return self.dtype, len(self.items)

    @property
    def pointer(self) -> str:
        return self.name or f"(const {c_type(self.dtype)}[]){{{', '.join(item.text for item in self.items)}}}"

    def declaration(self, name: str) -> str:
        return f"{c_type(self.dtype)} {name}[{len(self.items)}]"


@dataclass(frozen=True)
class Choice:
    """A setting that is a word in Python, and a member of an enumeration in C."""

    text: str
    field: str

    def member(self, word: str) -> Scalar:
        return variable(f"AURICLE_{self.field}_{word}".upper(), "int32")


@dataclass(frozen=True)
class Record:
    """A named tuple or a dataclass, as a struct. The `example` gives its fields' types and its arrays' shapes."""

    pointer: str
    example: Any
    owner: str | None = None
    const: bool = False

    @property
    def struct(self) -> str:
        return f"auricle_{type(self.example).__name__.lower()}"

    @property
    def pointer_type(self) -> str:
        return f"{'const ' * self.const}{self.struct} *"

    @property
    def fields(self) -> dict[str, "Value"]:
        return {name: self._field(name) for name in type(self.example).__annotations__}

    def _field(self, name: str) -> "Value":
        text = f"{self.pointer[1:]}.{name}" if self.pointer[0] == "&" else f"{self.pointer}->{name}"
        match thing := getattr(self.example, name):
            case np.ndarray():
                return Array(text, thing.dtype.name, tuple(map(literal, thing.shape)), self.owner, self.const)
            case tuple():
                return Record(f"&{text}", thing, self.owner, self.const)
            case str():
                return Choice(text, name)
            case int():
                return dataclasses.replace(variable(text, "int32"), dtype="int64")
        raise Unsupported(f"the field {name}, a {type(thing).__name__}")

    @property
    def members(self) -> list[str]:
        """The declarations inside the struct."""
        lines = []
        for name, field in self.fields.items():
            if isinstance(field, Array):
                lines.append(f"{c_type(field.dtype)} {name}[{' * '.join(side.text for side in field.shape)}];")
            else:
                lines.append(f"{field.struct if isinstance(field, Record) else 'int32_t'} {name};")
        return lines


Value = Scalar | Array | Group | Record | Choice | Span | Known
