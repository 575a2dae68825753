"""Python's expressions, as C's."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Flag
from functools import reduce
from itertools import pairwise
from types import FunctionType
from typing import Any, TypeVar

import numpy as np
from numba import prange

from auricle.hw.tools.c import scalars
from auricle.hw.tools.c.arrays import ONE, ZERO, Array
from auricle.hw.tools.c.body import Body
from auricle.hw.tools.c.constants import Constants
from auricle.hw.tools.c.scalars import Scalar, binary, literal, select, truth, variable
from auricle.hw.tools.c.source import Source, Unsupported, python_function
from auricle.hw.tools.c.values import Choice, Group, Known, Record, Span, Value

Kind = TypeVar("Kind")

OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
}  # fmt: skip
COMPARISONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


def quoted(node: ast.AST) -> str:
    return f"`{ast.unparse(node).splitlines()[0]}`"


class Expressions(ABC):
    def __init__(self, source: Source, body: Body, constants: Constants) -> None:
        self.source, self.body, self.constants = source, body, constants
        self.names: ChainMap[str, Value] = ChainMap()
        self._operands = 0

    @abstractmethod
    def call(self, function: FunctionType, arguments: Sequence[Value]) -> Value:
        """Call another of the model's functions."""

    def check_statements_allowed(self) -> None:
        """Refuse what takes a statement of its own inside an operand, which might run never, or many times."""
        if self._operands:
            raise Unsupported("this call inside an operator or a condition: give it a line of its own")

    @contextmanager
    def _operand(self) -> Iterator[None]:
        self._operands += 1
        yield
        self._operands -= 1

    def typed(self, node: ast.expr, kind: type[Kind]) -> Kind:
        if not isinstance(value := self.value(node), kind):
            raise Unsupported(f"{quoted(node)} here")
        return value

    def number(self, node: ast.expr) -> Scalar:
        with self._operand():
            return self.typed(node, Scalar)

    def condition(self, node: ast.expr) -> Scalar:
        """Translate an expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp):
            symbol = "&&" if isinstance(node.op, ast.And) else "||"
            return reduce(lambda a, b: truth(symbol, a, b), map(self.condition, node.values))
        value = self.number(node)
        return value if value.dtype == "bool" else truth("!=", value, ZERO)

    def value(self, node: ast.expr) -> Value:
        with self.source.at(node):
            match node:
                case ast.Constant(value=thing):
                    return self.constants.value(thing, "", self.source)
                case ast.Name(id=name):
                    return self._named(name)
                case ast.Attribute():
                    return self._attribute(self.value(node.value), node.attr)
                case ast.Subscript():
                    found = self.subscript(node)
                    return found.load() if isinstance(found, Array) and not found.shape else found
                case ast.Tuple():
                    return Group(tuple(map(self.number, node.elts)))
                case ast.BinOp(op=op) if type(op) in OPERATORS:
                    return binary(OPERATORS[type(op)], self.number(node.left), self.number(node.right))
                case ast.UnaryOp(op=ast.USub()):
                    return scalars.negated(self.number(node.operand))
                case ast.UnaryOp(op=ast.Invert()):
                    return scalars.inverted(self.number(node.operand))
                case ast.UnaryOp(op=ast.Not()):
                    operand = self.condition(node.operand)
                    return replace(variable(f"!{operand.within()}", "bool", stable=operand.stable), operator="!")
                case ast.BoolOp() if all(self.number(each).dtype == "bool" for each in node.values):
                    return self.condition(node)
                case ast.Compare():
                    with self._operand():
                        pairs = pairwise(map(self.value, (node.left, *node.comparators)))
                        tests = [self._compare(op, *pair) for op, pair in zip(node.ops, pairs, strict=True)]
                    return reduce(lambda a, b: truth("&&", a, b), tests)
                case ast.IfExp():
                    with self._operand():
                        return self._select(self.condition(node.test), self.value(node.body), self.value(node.orelse))
                case ast.Call(keywords=[]):
                    return self._call(node)
            raise Unsupported(quoted(node))

    def _named(self, name: str) -> Value:
        function = self.source.function
        if name in self.names:
            return self.names[name]
        if name in function.__code__.co_varnames:
            raise Unsupported(f"`{name}` outside the block that first sets it")
        for space in (function.__globals__, vars(builtins)):
            if name in space:
                return self.constants.value(space[name], name, self.source)
        raise Unsupported(f"`{name}`, which is not a global")

    def _attribute(self, owner: Value, name: str) -> Value:
        match owner, name:
            case Array() as array, "shape":
                return Group(array.shape)
            case Array() as array, "size":
                return array.size
            case Array() as array, "flat":
                return array.flat()
            case Record() as record, _ if name in record.fields:
                return record.fields[name]
            case Record() as record, _ if getter := getattr(getattr(type(record.example), name, None), "fget", None):
                return self.call(getter, [record])
            case Known() as known, _ if hasattr(known.thing, name):
                return self.constants.value(getattr(known.thing, name), f"{known.name}_{name}", self.source)
        raise Unsupported(f"the attribute `{name}`")

    def subscript(self, node: ast.Subscript) -> Value:
        """Translate an indexing, leaving an array's element as a place that can be written."""
        owner, index = self.value(node.value), node.slice
        if isinstance(owner, Known) and isinstance(owner.thing, dict):
            return Known(owner.thing[self.typed(index, Known).thing])
        if isinstance(owner, Group):
            place = self.number(index)
            if place.constant is not None:
                return owner.items[place.constant]
            if owner.name:
                return variable(f"{owner.name}[{place.text}]", owner.dtype, stable=place.stable)
        if not isinstance(owner, Array):
            raise Unsupported(quoted(node))
        *leading, last = index.elts if isinstance(index, ast.Tuple) else [index]
        array = reduce(Array.at, map(self.number, leading), owner)
        if not isinstance(last, ast.Slice):
            return array.at(self.number(last))
        if last.step:
            raise Unsupported("a slice with a step")
        return array.between(*(self.number(end) if end else None for end in (last.lower, last.upper)))

    def _compare(self, op: ast.cmpop, left: Value, right: Value) -> Scalar:
        match left, op, right:
            case Scalar() as a, _, Scalar() as b if type(op) in COMPARISONS:
                return truth(COMPARISONS[type(op)], a, b)
            case Choice() as choice, ast.Eq(), Known(thing=str(word)):
                return truth("==", variable(choice.text, "int32"), choice.member(word))
            case Known(thing=Flag() as flag), ast.In(), Scalar() as flags:
                return truth("!=", binary("&", flags, variable(f"AURICLE_{flag.name}", "int32")), ZERO)
            case Array() as array, ast.IsNot(), Known(thing=None):
                return replace(variable(f"{array.pointer} != NULL", "bool"), operator="!=")
        raise Unsupported("this comparison")

    def _select(self, test: Scalar, a: Value, b: Value) -> Value:
        if isinstance(a, Scalar) and isinstance(b, Scalar):
            return select(test, a, b)
        if isinstance(a, Group) and isinstance(b, Group) and len(a.items) == len(b.items):
            return Group(tuple(select(test, *pair) for pair in zip(a.items, b.items, strict=True)))
        if isinstance(a, Array) and isinstance(b, Array) and a.signature == b.signature:
            shape = tuple(select(test, *sides) for sides in zip(a.shape, b.shape, strict=True))
            return Array(f"({test.text} ? {a.pointer} : {b.pointer})", a.dtype, shape, const=True, packed=a.packed)
        raise Unsupported("a choice between values of different kinds")

    def _call(self, node: ast.Call) -> Value:
        arguments: list[Value] = []
        for each in node.args:
            arguments += self.typed(each.value, Group).items if isinstance(each, ast.Starred) else [self.value(each)]
        if isinstance(node.func, ast.Attribute) and isinstance(owner := self.value(node.func.value), Array):
            return self._method(owner, node.func.attr, arguments)
        callee = self.typed(node.func, Known).thing
        if function := python_function(callee):
            return self.call(function, arguments)
        numbers = [each for each in arguments if isinstance(each, Scalar)]
        if len(numbers) == len(arguments):
            if callee in (range, prange) and 1 <= len(numbers) <= 3:
                start, stop, step = (ZERO, numbers[0], ONE) if len(numbers) == 1 else (*numbers, ONE)[:3]
                return Span(start, stop, step, independent=callee is prange)
            if callee in scalars.FUNCTIONS and len(numbers) == (
                2 if callee in (min, max) else getattr(callee, "nin", 1)
            ):
                return scalars.FUNCTIONS[callee](*numbers)
        match arguments:
            case [Array() as array] if callee is len:
                return array.shape[0]
            case [Known(thing=list(things))] if callee is enumerate:
                return Known(list(enumerate(things)))
            case [Scalar() | Group() as shape, Known(thing=dtype)] if callee is np.empty:
                return self._local_array(shape.items if isinstance(shape, Group) else (shape,), _dtype(dtype))
        raise Unsupported(quoted(node))

    def _local_array(self, shape: tuple[Scalar, ...], dtype: str) -> Array:
        self.check_statements_allowed()
        name = self.body.fresh("local")
        array = Array(name, dtype, shape, owner=name)
        if array.size.constant is None:
            raise Unsupported("an array whose size is not a constant: take room from the caller")
        self.body.emit(f"{scalars.c_type(dtype)} {name}[{array.size.text}];", name)
        return array

    def _method(self, array: Array, name: str, arguments: list[Value]) -> Value:
        match name, arguments:
            case "ravel", []:
                return array.flat()
            case "reshape", [Group() as shape]:
                return array.reshaped(shape.items)
            case "reshape", [Scalar() as length]:
                return array.flat() if length == literal(-1) else array.reshaped([length])
            case "view", [Known(thing=dtype)]:
                return array.viewed(_dtype(dtype))
            case "fill", [Scalar() as filling]:
                self.check_statements_allowed()
                self.body.writes(array)
                self.body.emit(array.store(filling))
                return Known(None)
        raise Unsupported(f"the method `{name}`")


def _dtype(thing: Any) -> str:
    if (name := np.dtype(thing).name) not in scalars.INTEGERS:
        raise Unsupported(f"an array of {name}")
    return name
