"""Python's statements, as C's."""

import ast
from abc import ABC
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from auricle.hw.tools.c.arrays import Array
from auricle.hw.tools.c.body import RESULT, Body
from auricle.hw.tools.c.constants import Constants
from auricle.hw.tools.c.expressions import OPERATORS, Expressions, quoted
from auricle.hw.tools.c.scalars import Scalar, binary, c_type, common, holds, variable
from auricle.hw.tools.c.source import Source, Unsupported, comment
from auricle.hw.tools.c.values import Group, Known, Record, Span, Value


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _changed(target: ast.expr) -> set[str]:
    return _changed(target.value) if isinstance(target, ast.Subscript | ast.Attribute) else _names(target)


class Statements(Expressions, ABC):
    def __init__(self, source: Source, body: Body, constants: Constants) -> None:
        super().__init__(source, body, constants)
        self.results: list[Value] = []
        self._comments = dict(source.comments)
        self._beginnings: dict[str, tuple[object, ...]] = {}  # of the variables that may change, by their names in C

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            last = statement.lineno if hasattr(statement, "body") else statement.end_lineno or 0
            for line in [line for line in self._comments if line <= last]:
                self.body.emit(*comment(self._comments.pop(line)))
            with self.source.at(statement):
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                for index, (target, value) in enumerate(zip(targets, values, strict=True)):
                    if any(_changed(target) & _names(later) for later in values[index + 1 :]):
                        raise Unsupported("an assignment that reads what it has just set")
                    self._assign(target, self.value(value))
            case ast.Assign(targets=[target]):
                self._assign(target, self.value(node.value))
            case ast.AugAssign(op=op) if type(op) in OPERATORS:
                self._assign(node.target, binary(OPERATORS[type(op)], *map(self.number, (node.target, node.value))))
            case ast.Expr(value=ast.Call()):
                self.value(node.value)
            case ast.If():
                with self._block(f"if ({self.condition(node.test).text})"):
                    self.run(node.body)
                if node.orelse:
                    with self._block("else"):
                        self.run(node.orelse)
            case ast.While(orelse=[]):
                with self._block(f"while ({self.condition(node.test).text})"):
                    self.run(node.body)
            case ast.For(orelse=[]):
                self._loop(node)
            case ast.Break() | ast.Continue():
                self.body.emit(f"{ast.unparse(node)};")
            case ast.Return(value=ast.expr() as result):
                self._return(self.value(result))
            case _:
                raise Unsupported(quoted(node))

    @contextmanager
    def _block(self, opening: str) -> Iterator[None]:
        self.names = self.names.new_child()
        with self.body.block(opening):
            yield
        self.names = self.names.parents

    def _return(self, value: Value) -> None:
        if not isinstance(value, Scalar | Group):
            raise Unsupported("this result, unless the function's annotation names an array or a range")
        self.results.append(value)
        if isinstance(value, Scalar):
            self.body.emit(f"return {value.text};")
            return
        for index, item in enumerate(value.items):
            self.body.emit(f"{RESULT}[{index}] = {item.text};")
        self.body.emit("return;")

    def _loop(self, node: ast.For) -> None:
        match self.value(node.iter), node.target:
            case Span() as span, ast.Name(id=name) if span.step.least >= 0 and span.step.most > 0:
                self._count(name, span, node.body)
            case Known(thing=list(things)), _:
                if any(isinstance(each, ast.Break | ast.Continue) for each in ast.walk(node)):
                    raise Unsupported("leaving a loop over a list")
                for thing in things:
                    self.names = self.names.new_child()
                    self._bind(node.target, thing)
                    self.run(node.body)
                    self.names = self.names.parents
            case _:
                raise Unsupported("a loop over anything but a rising range or a constant list")

    def _count(self, name: str, span: Span, statements: Sequence[ast.stmt]) -> None:
        if name in self.names:
            raise Unsupported(f"a loop over `{name}`, which is set already")
        stop, step = self.body.steady(f"{name}_stop", span.stop), self.body.steady(f"{name}_step", span.step)
        least, most = span.start.least, max(span.start.most + 1, stop.most - 1)
        dtype, counter = "int32" if holds("int32", least, most + step.most) else "int64", self.body.unused_name(name)
        advance = f"{counter}++" if step.text == "1" else f"{counter} += {step.text}"
        heading = f"for ({c_type(dtype)} {counter} = {span.start.text}; {counter} < {stop.within('<', 1)}; {advance})"
        with self._block("INDEPENDENT " * span.independent + heading):
            self._beginnings.pop(counter, None)
            self.names[name] = Scalar(self.body.fresh(name), "int64", dtype, least, most)
            self.run(statements)

    def _bind(self, target: ast.expr, thing: object) -> None:
        """Set a turn's names, in a loop that is unrolled."""
        if isinstance(target, ast.Tuple) and isinstance(thing, tuple):
            for part, item in zip(target.elts, thing, strict=True):
                self._bind(part, item)
        elif isinstance(target, ast.Name):
            self.names[target.id] = self.constants.value(thing, "", self.source)
        else:
            raise Unsupported(quoted(target))

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Tuple(elts=parts) if isinstance(value, Group):
                items = [self.body.steady("item", item) for item in value.items]
                for part, item in zip(parts, items, strict=True):
                    self._assign(part, item)
            case ast.Name(id="_"):
                pass
            case ast.Name(id=name) if name in self.names:
                self._change(name, value)
            case ast.Name(id=name):
                self.names[name] = self._declare(name, value, (self.source, target.lineno, target.col_offset))
            case ast.Subscript() if isinstance(place := self.subscript(target), Array) and isinstance(value, Scalar):
                self.body.writes(place)
                self.body.emit(place.store(value))
            case _:
                raise Unsupported(f"this assignment to {quoted(target)}")

    def _declare(self, wish: str, value: Value, beginning: tuple[object, ...]) -> Value:
        match value:
            case Scalar() if dtype := self.body.findings.changing.get(beginning):
                name = self.body.fresh(wish)
                self.body.emit(f"{c_type(dtype)} {name} = {value.text};")
                return self.may_change(variable(name, dtype), beginning)
            case Scalar():
                return self.may_change(self.body.keep_scalar(wish, value), beginning)
            case Array():
                return self.body.keep_array(wish, value)
            case Group():
                return self.body.keep_group(wish, value)
            case Record():
                return value
        raise Unsupported(f"keeping this in `{wish}`")

    def may_change(self, value: Scalar, beginning: tuple[object, ...]) -> Scalar:
        """Let later statements assign to a variable."""
        self._beginnings[value.text] = beginning
        return replace(value, stable=beginning not in self.body.findings.changing)

    def _change(self, name: str, value: Value) -> None:
        old = self.names[name]
        if not isinstance(old, Scalar) or not isinstance(value, Scalar) or old.text not in self._beginnings:
            raise Unsupported(f"a second value for `{name}`: only a variable that holds a number may change")
        changing, beginning = self.body.findings.changing, self._beginnings[old.text]
        dtype = common(changing.get(beginning, old.dtype), value.dtype)
        if name in self.source.parameters and dtype != old.dtype:
            raise Unsupported(f"a wider value for the parameter `{name}`")
        changing[beginning] = dtype
        self.body.emit(f"{old.text} = {value.text};")
