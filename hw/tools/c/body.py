"""The lines of one C function as they are written, and the names in reach of each."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from auricle.hw.tools.c.arrays import ZERO, Array, side_names
from auricle.hw.tools.c.scalars import Scalar, c_type
from auricle.hw.tools.c.source import Unsupported
from auricle.hw.tools.c.values import Group, Record

WIDTH = 120
RESULT = "result"  # the last parameter of a function that returns a tuple
# C's keywords that are not Python's too, and those that compilers for DSPs add.
RESERVED = re.compile(
    "auto|case|char|const|default|do|double|enum|extern|float|goto|inline|int|long|register|restrict|short|signed"
    "|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|asm|near|far|interrupt|cregister"
)


def words(text: str) -> list[str]:
    """Return the identifiers in some C, other than members' names and those in comments and strings."""
    code = re.sub(r'/\*.*?\*/|"[^"]*"', "", text, flags=re.DOTALL)
    return re.findall(r"(?<![\w.])(?<!->)[A-Za-z_]\w*", code)


def wrapped(line: str, depth: int = 0) -> list[str]:
    """Break a long line, after commas if that will do."""
    indent = "    " * depth
    parts = line.split(", ")
    tied = ", ".join(part.replace(" ", "\0") if len(indent + part) + 9 < WIDTH else part for part in parts)
    lines = textwrap.wrap(
        tied, WIDTH, initial_indent=indent, subsequent_indent=indent + 8 * " ", break_on_hyphens=False
    )
    return [each.replace("\0", " ") for each in lines]


@dataclass
class Findings:
    """What a declaration must say, but only later lines show. A function is translated again until this is settled."""

    written: set[str] = field(default_factory=set)
    changing: dict[tuple[object, ...], str] = field(default_factory=dict)  # a variable's type, by where it begins


@dataclass(frozen=True)
class Line:
    text: str
    depth: int
    declares: str | None = None  # a name, without which the line can go
    effect: str | None = None  # the call that must stay even then


class Body:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.lines: list[Line] = []
        self._names: list[set[str]] = [{RESULT}]

    def emit(self, text: str, declares: str | None = None) -> None:
        self.lines.append(Line(text, len(self._names), declares))

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        if opening == "else":
            self.lines.pop()
            opening = "} else"
        self.emit(f"{opening} {{")
        self._names.append(set())
        yield
        self._names.pop()
        self.emit("}")

    def unused_name(self, wish: str) -> str:
        stem = wish.strip("_") or "unused"
        name, number = stem + "_" * bool(RESERVED.fullmatch(stem)), 1
        while any(name in names for names in self._names):
            number += 1
            name = f"{stem}_{number}"
        return name

    def fresh(self, wish: str) -> str:
        """Return a name that hides no other, and take it for the rest of this block."""
        name = self.unused_name(wish)
        self._names[-1].add(name)
        return name

    def writes(self, target: Array | Record) -> None:
        if target.owner is None:
            raise Unsupported("a write to a table, or to a choice of arrays")
        self.findings.written.add(target.owner)

    def keep_scalar(self, wish: str, value: Scalar) -> Scalar:
        name = self.fresh(wish)
        self.emit(f"const {c_type(value.stored)} {name} = {value.text};", name)
        return value.named(name)

    def keep_result(self, wish: str, call: Scalar) -> Scalar:
        """Make a call that writes something, whether or not its result is read."""
        name = self.fresh(wish)
        self.lines.append(Line(f"const {c_type(call.stored)} {name} = {call.text};", len(self._names), name, call.text))
        return call.named(name)

    def keep_array(self, wish: str, array: Array) -> Array:
        name = self.fresh(wish)
        self.emit(f"{array.pointer_type}{name} = {array.pointer};", name)
        shape = tuple(
            side if side.constant is not None or (side.stable and not side.operator) else self.keep_scalar(label, side)
            for label, side in zip(side_names(name, len(array.shape)), array.shape, strict=True)
        )
        return replace(array, base=name, offset=ZERO, shape=shape)

    def keep_group(self, wish: str, group: Group) -> Group:
        return group if group.name else Group(tuple(self.steady(wish, item) for item in group.items))

    def steady(self, wish: str, value: Scalar) -> Scalar:
        """Return a value that later statements cannot change."""
        return value if value.stable else self.keep_scalar(wish, value)

    def finished(self) -> str:
        """Return the text, without the declarations that nothing reads."""
        kept: list[Line] = []
        read: list[set[str]] = [set()]  # by the later lines of each block that is open, going backwards
        for line in reversed(self.lines):
            while len(read) < line.depth:
                read.append(set())
            while len(read) > line.depth:
                inner = read.pop()
                read[-1] |= inner
            if line.declares is None or line.declares in read[-1]:
                read[-1] |= set(words(line.text))
                read[-1].discard(line.declares or "")
                kept.append(line)
            elif line.effect:
                read[-1] |= set(words(line.effect))
                kept.append(Line(f"{line.effect};", line.depth))
        return "\n".join(part for line in reversed(kept) for part in wrapped(line.text, line.depth))
