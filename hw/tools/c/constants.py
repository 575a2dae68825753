"""The model's constants and tables, under their own names."""

from dataclasses import replace
from typing import Any

import numpy as np

from auricle.hw.tools.c.arrays import Array
from auricle.hw.tools.c.body import wrapped
from auricle.hw.tools.c.scalars import INTEGERS, c_type, literal
from auricle.hw.tools.c.source import Source, Unsupported
from auricle.hw.tools.c.values import Known, Value


def initialiser(table: np.ndarray) -> str:
    lines = wrapped(", ".join(map(str, table.ravel().tolist())), 1)
    return "{\n" + "\n".join("    " + line.lstrip() for line in lines) + "\n}"


class Constants:
    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}

    def value(self, thing: Any, name: str, user: Source) -> Value:
        """Return what a Python object stands for in C. A number without a `name` is written out."""
        if isinstance(thing, bool):
            return literal(int(thing), "bool")
        if isinstance(thing, int | np.integer):
            number = literal(int(thing), thing.dtype.name if isinstance(thing, np.integer) else "int64")
            if not name:
                return number
            return replace(number, text=self._define(name, user, "#define @ " + number.within()), operator="")
        if isinstance(thing, np.ndarray) and thing.dtype.name in INTEGERS:
            sides = " * ".join(map(str, thing.shape))
            name = self._define(
                name, user, f"static const {c_type(thing.dtype.name)} @[{sides}] = {initialiser(thing)};"
            )
            return Array(name, thing.dtype.name, tuple(map(literal, thing.shape)), const=True)
        if isinstance(thing, float | complex | np.inexact | np.ndarray):
            raise Unsupported("floating point")
        return Known(thing, name)

    def _define(self, name: str, user: Source, pattern: str) -> str:
        """Two files may give one name to different things. The later then takes its file's name in front."""
        name = name.strip("_").upper()
        while self.definitions.setdefault(name, pattern.replace("@", name)) != pattern.replace("@", name):
            name = f"{user.module.upper()}_{name}"
        return name
