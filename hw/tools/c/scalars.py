"""C expressions that give numba's results.

numba's operators work in 64 bits, and C's in as few as 32. So each expression carries the range of its values, and is
widened only where 32 bits might not hold them.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from auricle.hw.tools.c.source import Unsupported

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
RANGES = {"bool": (0, 1)} | {name: (int(np.iinfo(name).min), int(np.iinfo(name).max)) for name in INTEGERS}
ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "/": operator.floordiv,
    "%": operator.mod,
}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# The operators that need no brackets inside another: on its left, and on its right. Compilers warn about many more.
BARE = {
    "+": ("+ - * /", "* /"),
    "-": ("+ - * /", "* /"),
    "*": ("*", ""),
    "&": ("&", ""),
    "|": ("|", ""),
    **dict.fromkeys(COMPARISONS, ("+ - * /", "+ - * /")),
    **{logic: (" ".join((logic, *COMPARISONS)),) * 2 for logic in ("&&", "||")},
    "?": (" ".join(COMPARISONS), ""),
}


def c_type(dtype: str) -> str:
    return "int" if dtype == "bool" else f"{dtype}_t"


def promoted(dtype: str) -> str:
    """Return the type in which C computes with a value of `dtype`."""
    return dtype if dtype in ("uint32", "int64", "uint64") else "int32"


def holds(dtype: str, least: int, most: int) -> bool:
    return RANGES[dtype][0] <= least and most <= RANGES[dtype][1]


def common(first: str, second: str) -> str:
    """Return the type that NumPy's functions, and numba's branches, give to a mixture."""
    dtype = np.promote_types(first, second).name
    if dtype not in RANGES:
        raise Unsupported(f"a mixture of {first} and {second}, which numba makes a float")
    return dtype


@dataclass(frozen=True)
class Scalar:
    text: str
    dtype: str  # in numba
    computed: str  # in C, once promoted
    least: int
    most: int
    stable: bool = True  # reads neither memory nor a variable that changes
    operator: str = ""  # the outermost in `text`

    @property
    def constant(self) -> int | None:
        return self.least if self.least == self.most else None

    @property
    def stored(self) -> str:
        """The type of a variable that keeps this value."""
        narrow = self.dtype.endswith("64") and not self.computed.endswith("64")
        return self.computed if narrow else self.dtype

    def within(self, outer: str = "", side: int = 0) -> str:
        """Return the text as an operand."""
        bare = not self.operator or self.operator in BARE.get(outer, ("", ""))[side].split()
        return self.text if bare else f"({self.text})"

    def named(self, text: str) -> "Scalar":
        """Return this value as it is read back from a constant of the type `stored`."""
        return replace(self, text=text, computed=promoted(self.stored), stable=True, operator="")


def variable(text: str, dtype: str, *, stable: bool = True) -> Scalar:
    """Return a value that may be anything of its type."""
    return Scalar(text, dtype, promoted(dtype), *RANGES[dtype], stable)


def literal(value: int, dtype: str = "int64") -> Scalar:
    if abs(value) < 1 << 31:
        return Scalar(str(value), dtype, "int32", value, value, operator="negative" * (value < 0))
    wide = "int64" if holds("int64", value, value) else "uint64"
    return Scalar(f"{wide.upper()}_C({value:#x})", dtype, wide, value, value)


def _converted(value: Scalar, dtype: str) -> Scalar:
    least, most = (value.least, value.most) if holds(dtype, value.least, value.most) else RANGES[dtype]
    return Scalar(f"({c_type(dtype)}){value.within()}", dtype, promoted(dtype), least, most, value.stable)


def cast(value: Scalar, dtype: str) -> Scalar:
    """Convert, wrapping around. The C shows a cast only where it changes the value or narrows the arithmetic."""
    narrows = value.computed.endswith("64") and not dtype.endswith("64")
    if holds(dtype, value.least, value.most) and not narrows:
        return replace(value, dtype=dtype)
    return _converted(value, dtype)


def _range(symbol: str, a: Scalar, b: Scalar) -> tuple[int, int]:
    if a.constant is not None and b.constant is not None:
        return (ARITHMETIC[symbol](a.constant, b.constant),) * 2
    if symbol == "&" and max(a.least, b.least) >= 0:
        return 0, min(each.most for each in (a, b) if each.least >= 0)
    if symbol in "&|^":
        bits = max(max(each.most, ~each.least).bit_length() for each in (a, b))
        return (0 if min(a.least, b.least) >= 0 else -1 << bits), (1 << bits) - 1
    if symbol == "%":
        return 0, b.most - 1
    seconds = (max(b.least, 1), b.most) if symbol == "/" else (b.least, b.most)
    corners = [ARITHMETIC[symbol](x, y) for x in (a.least, a.most) for y in seconds]
    return min(corners), max(corners)


def binary(symbol: str, a: Scalar, b: Scalar) -> Scalar:
    """Apply one of Python's operators. `/` stands for `//`."""
    shifts = symbol in ("<<", ">>")
    if shifts:
        b = replace(b, least=max(b.least, 0), most=min(b.most, 63))
    if symbol == "<<" and a.least < 0:  # which C leaves undefined
        return binary("*", a, binary("<<", literal(1), b))
    if symbol in "/%" and min(a.least, b.least) < 0:
        if symbol == "%":
            raise Unsupported("the remainder of a number that may be negative")
        return variable(f"floor_divide({a.text}, {b.text})", "int64", stable=a.stable and b.stable)

    unsigned = a.dtype[0] == "u" and (shifts or b.dtype[0] == "u")
    dtype = "bool" if a.dtype == b.dtype == "bool" and symbol in "&|^" else "uint64" if unsigned else "int64"
    least, most = _range(symbol, a, b)
    if not holds(dtype, least, most):
        least, most = RANGES[dtype]
    elif a.text.isdigit() and b.text.isdigit():
        return literal(least, dtype)

    given = {a.computed} if shifts else {a.computed, b.computed}
    computed = "uint32" if "uint32" in given else "int32"
    fits = all(holds(computed, *span) for span in ((least, most), (a.least, a.most), (b.least, b.most)))
    if not fits or not given <= {"int32", "uint32"} or (shifts and b.most > 31):
        computed = "uint64" if unsigned else "int64"
        if not shifts and b.computed.endswith("64") and b.computed != computed:
            b = _converted(b, computed)
        if a.computed != computed and (shifts or b.computed != computed or a.computed.endswith("64")):
            a = _converted(a, computed)
    text = f"{a.within(symbol, 0)} {symbol} {b.within(symbol, 1)}"
    return Scalar(text, dtype, computed, least, most, a.stable and b.stable, symbol)


def negated(value: Scalar) -> Scalar:
    """Change the sign within the value's own type, and only then widen it."""
    if value.dtype[0] != "i":
        raise Unsupported("the negative of an unsigned number")
    own = value.dtype
    if value.text.isdigit():
        return literal(-value.least)
    if value.computed != "int64" and not (value.computed == "int32" and holds("int32", -value.most, -value.least)):
        value = _converted(value, "int64")
    least, most = -value.most, min(-value.least, RANGES["int64"][1])
    exact = Scalar(f"-{value.within()}", "int64", value.computed, least, most, value.stable, "negative")
    return replace(cast(exact, own), dtype="int64")


def inverted(value: Scalar) -> Scalar:
    """Flip the bits of the value's own type."""
    if value.dtype == "bool":
        raise Unsupported("`~` on a truth value")
    if value.dtype[0] == "u":
        operand = _converted(value, value.dtype) if value.computed != promoted(value.dtype) else value
        flipped = replace(variable(f"~{operand.within()}", value.dtype, stable=value.stable), least=-1)
        return _converted(flipped, value.dtype)
    signed = _converted(value, "int64") if value.computed[0] == "u" else value
    return replace(signed, text=f"~{signed.within()}", least=~value.most, most=~value.least, operator="")


def _alike_in_sign(a: Scalar, b: Scalar) -> tuple[Scalar, Scalar]:
    """Keep C from taking a signed operand for an unsigned one."""
    if a.computed[0] == b.computed[0]:
        return a, b
    for dtype in ("int64", "uint64"):
        if holds(dtype, min(a.least, b.least), max(a.most, b.most)):
            return _converted(a, dtype), _converted(b, dtype)
    raise Unsupported("a mixture of uint64 and a number that may be negative")


def truth(symbol: str, a: Scalar, b: Scalar) -> Scalar:
    """Compare two values, or join two conditions."""
    if symbol in COMPARISONS:
        a, b = _alike_in_sign(a, b)
    text = f"{a.within(symbol, 0)} {symbol} {b.within(symbol, 1)}"
    return Scalar(text, "bool", "int32", 0, 1, a.stable and b.stable, symbol)


def select(condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
    dtype, (a, b) = common(a.dtype, b.dtype), _alike_in_sign(a, b)
    text, stable = f"{condition.within('?')} ? {a.within()} : {b.within()}", condition.stable and a.stable and b.stable
    return Scalar(text, dtype, max(a.computed, b.computed), min(a.least, b.least), max(a.most, b.most), stable, "?")


def _narrowest(least: int, most: int) -> str:
    return next(dtype for dtype in INTEGERS if holds(dtype, least, most))


def _extreme(pick: Callable[[int, int], int], a: Scalar, b: Scalar) -> Scalar:
    dtype, narrow = common(a.dtype, b.dtype), _narrowest(min(a.least, b.least), max(a.most, b.most))
    text, least, most = f"{pick.__name__}_{narrow}({a.text}, {b.text})", pick(a.least, b.least), pick(a.most, b.most)
    return Scalar(text, dtype, promoted(narrow), least, most, a.stable and b.stable)


def _absolute(value: Scalar) -> Scalar:
    if value.least >= 0:
        return value
    most = min(max(-value.least, value.most), RANGES["int64"][1])
    wide = "int32" if holds("int32", 0, most) else "int64"
    return cast(Scalar(f"abs_{wide}({value.text})", "int64", wide, 0, most, value.stable), value.dtype)


def _keeping_width(symbol: str, a: Scalar, b: Scalar) -> Scalar:
    dtype = common(a.dtype, b.dtype)
    if symbol in ("<<", ">>"):
        b = replace(b, most=min(b.most, 8 * np.dtype(dtype).itemsize - 1))
    exact = binary(symbol, a, b)
    if symbol in "+-*" and exact.computed.endswith("64") and not dtype.endswith("64"):
        # Only the low bits are wanted, and C's unsigned arithmetic wraps around.
        a, b = (each if each.computed == "uint32" else _converted(each, "uint32") for each in (a, b))
        text = f"{a.within(symbol, 0)} {symbol} {b.within(symbol, 1)}"
        exact = replace(variable(text, "uint32", stable=exact.stable), operator=symbol)
    return cast(exact, dtype)


FUNCTIONS: dict[object, Callable[..., Scalar]] = {
    **{getattr(np, dtype): partial(cast, dtype=dtype) for dtype in INTEGERS},
    int: lambda value: cast(value, "int64") if value.dtype == "bool" else value,  # numba keeps an integer's type
    **dict.fromkeys((min, np.minimum), partial(_extreme, min)),
    **dict.fromkeys((max, np.maximum), partial(_extreme, max)),
    **dict.fromkeys((abs, np.absolute), _absolute),
    np.negative: lambda value: cast(negated(value), value.dtype),
    np.invert: inverted,
    np.add: partial(_keeping_width, "+"),
    np.subtract: partial(_keeping_width, "-"),
    np.multiply: partial(_keeping_width, "*"),
    np.left_shift: partial(_keeping_width, "<<"),
    np.right_shift: partial(_keeping_width, ">>"),
    np.bitwise_and: partial(_keeping_width, "&"),
    np.bitwise_or: partial(_keeping_width, "|"),
    np.bitwise_xor: partial(_keeping_width, "^"),
}
"""The functions of whole numbers that the subset has."""
