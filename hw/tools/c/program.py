"""Functions: each is translated once for each set of argument types, as numba compiles it."""

import ast
import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from types import FunctionType, NoneType
from typing import Any, get_args, get_origin

from numpy.typing import NDArray

from auricle.hw.tools.c.arrays import ZERO, Array, side, side_names
from auricle.hw.tools.c.body import RESULT, Body, Findings, words, wrapped
from auricle.hw.tools.c.constants import Constants
from auricle.hw.tools.c.scalars import Scalar, c_type, common, promoted, variable
from auricle.hw.tools.c.source import Source, Unsupported, comment, is_sequencer, python_function, source_of
from auricle.hw.tools.c.statements import Statements
from auricle.hw.tools.c.values import Group, Known, Record, Value


@dataclass(frozen=True)
class Function:
    name: str
    source: Source
    text: str
    passed: list[list[bool]]  # which of each argument's `_parts` the body reads
    written: list[bool]
    result: Scalar | Group | None

    def call(self, arguments: Sequence[Value], *more: str) -> str:
        texts = []
        for argument, passed in zip(arguments, self.passed, strict=True):
            parts = ["NULL", *"0" * (len(passed) - 1)] if argument == Known(None) else _parts(argument)
            texts += [part for part, needed in zip(parts, passed, strict=True) if needed]
        return f"{self.name}({', '.join([*texts, *more])})"


def _parts(value: Value) -> list[str]:
    """Return the C arguments that stand for one of Python's."""
    match value:
        case Array():
            return [value.pointer, *(length.text for length in value.shape)]
        case Record() | Group():
            return [value.pointer]
        case Scalar():
            return [value.text]
    raise Unsupported("an argument that is not a number, a tuple, an array or a record")


def _signature(argument: Value, annotation: Any) -> object:
    match argument:
        case Array() | Group():
            return argument.signature
        case Record():
            return argument.struct
        case Scalar():
            return {int: "int64", bool: "bool"}.get(annotation, argument.dtype)
    if argument == Known(None) and NoneType in get_args(annotation):
        return None
    raise Unsupported("an argument that is not a number, a tuple, an array or a record")


class Program:
    """The C for some functions, and for all that they call."""

    def __init__(self) -> None:
        self.constants = Constants()
        self.functions: dict[tuple[object, ...], Function] = {}  # callees first
        self._open: list[FunctionType] = []

    def function(self, kernel: Any, arguments: Sequence[Value]) -> Function:
        """Translate a function for such arguments, unless that is done already."""
        function = python_function(kernel)
        assert function
        source = source_of(function)
        if function in self._open:
            raise Unsupported("recursion")
        if len(arguments) != len(source.parameters):
            raise Unsupported(f"a call that does not give each of {function.__name__}'s parameters")
        types = list(map(_signature, arguments, map(function.__annotations__.get, source.parameters)))
        for (other, *others), done in self.functions.items():
            if other is function and all(ours in (theirs, None) for ours, theirs in zip(types, others, strict=True)):
                return done
        if None in types:
            raise Unsupported("None for an array, before any call has shown the array's type")
        self._open.append(function)
        with source.at(source.tree):
            done = self.functions[function, *types] = self._translate(source, arguments, types)
        self._open.pop()
        return done

    def _translate(self, source: Source, arguments: Sequence[Value], types: Sequence[object]) -> Function:
        findings, before = Findings(), None
        while findings != before:
            before = Findings(copy(findings.written), copy(findings.changing))
            frame = _Frame(source, Body(findings), self)
            declared = list(map(frame.parameter, source.parameters, arguments, types))
            frame.run(source.body)
        body, result, name = frame.body.finished(), _joined(frame.results), self._name(source, arguments)
        read = set(words(body))
        passed = [[words(each)[-1] in read for each in parts] for parts in declared]
        parameters = [each for parts in declared for each in parts if words(each)[-1] in read]
        if isinstance(result, Group):
            parameters.append(result.declaration(RESULT))
        linkage = "INLINE" if source.is_inline else "static"
        returns = c_type(result.stored) if isinstance(result, Scalar) else "void"
        heading = wrapped(f"{linkage} {returns} {name}({', '.join(parameters) or 'void'})")
        text = "\n".join([*(comment(source.docstring) if source.docstring else []), *heading, "{", body, "}"])
        written = [parameter in findings.written for parameter in source.parameters]
        return Function(name, source, text, passed, written, result)

    def _name(self, source: Source, arguments: Sequence[Value]) -> str:
        """A private function takes its file's name in front, and a second version its first argument's type behind."""
        name = re.sub("^_", f"{source.module}_", source.function.__name__)
        while any(name == other.name for other in self.functions.values()):
            name += f"_{getattr(arguments[0], 'dtype', '') if arguments else ''}"
        return name

    def written(self) -> dict[FunctionType, list[bool]]:
        """Tell which of its arguments each function writes."""
        return {each.source.function: each.written for each in self.functions.values()}

    def needed(self, caller: str) -> tuple[list[str], list[str]]:
        """Return the constants, and then the functions, that some C needs."""
        wanted, functions = set(words(caller)), []
        for function in reversed(self.functions.values()):
            if function.name in wanted:
                wanted |= set(words(function.text))
                functions.append(function)
        texts, introduced = [], set()
        for function in reversed(functions):
            source = function.source
            if source.module not in introduced and source.module_docstring:
                texts.append("\n".join(comment(f"{source.module}.py\n\n{source.module_docstring}")))
            introduced.add(source.module)
            texts.append(function.text)
        return [text for name, text in self.constants.definitions.items() if name in wanted], texts


def _joined(results: Sequence[Value]) -> Scalar | Group | None:
    """Return what a function gives, from what each of its `return`s does."""
    numbers = [each for each in results if isinstance(each, Scalar)]
    groups = {each.signature: each for each in results if isinstance(each, Group)}
    if len(groups) + bool(numbers) > 1:
        raise Unsupported("results of several types")
    if not numbers:
        return next(iter(groups.values()), None)
    joined = numbers[0]
    for other in numbers[1:]:
        dtype = common(joined.dtype, other.dtype)
        joined = Scalar("", dtype, promoted(dtype), min(joined.least, other.least), max(joined.most, other.most))
    return joined


class _Frame(Statements):
    """One function's names, while it is translated."""

    def __init__(self, source: Source, body: Body, program: Program) -> None:
        super().__init__(source, body, program.constants)
        self.program = program

    def parameter(self, name: str, argument: Value, dtype: object) -> list[str]:
        """Bring a parameter into reach, and return the declarations of its `_parts`."""
        text, const = self.body.fresh(name), name not in self.body.findings.written
        match argument:
            case Array():
                sides = [self.body.fresh(each) for each in side_names(text, len(argument.shape))]
                array = replace(
                    argument, base=text, offset=ZERO, shape=tuple(map(side, sides)), owner=name, const=const
                )
                self.names[name] = array
                restrict = "restrict " * self.source.is_kernel
                return [f"{array.pointer_type}{restrict}{text}", *(f"int64_t {each}" for each in sides)]
            case Record():
                self.names[name] = record = Record(text, argument.example, name, const)
                return [record.pointer_type + text]
            case Group():
                self.names[name] = argument.named(text)
                return [f"const {argument.declaration(text)}"]
        self.names[name] = self.may_change(variable(text, str(dtype)), (self.source, name))
        return [f"{c_type(str(dtype))} {text}"]

    def call(self, function: FunctionType, arguments: Sequence[Value]) -> Value:
        returns = function.__annotations__.get("return")
        if returns is range or get_origin(returns) is get_origin(NDArray[Any]):
            return self._splice(source_of(function), arguments)
        callee = self.program.function(function, arguments)
        text, result = callee.call(arguments), callee.result
        outputs = {
            name: argument
            for name, argument, written in zip(callee.source.parameters, arguments, callee.written, strict=True)
            if written and isinstance(argument, Array | Record)
        }
        if isinstance(result, Scalar) and not outputs:
            return replace(result.named(text), stable=False)

        self.check_statements_allowed()
        value: Value = Known(None)
        if isinstance(result, Group):
            name = self.body.fresh(f"from_{function.__name__.strip('_')}")
            self.body.emit(f"{result.declaration(name)};")
            self.body.emit(f"{callee.call(arguments, name)};")
            value = result.named(name)
        elif isinstance(result, Scalar):
            value = self.body.keep_result(f"from_{callee.name}", result.named(text))
        else:
            self.body.emit(f"{text};")
        for name, output in outputs.items():
            self.body.writes(output)
            if isinstance(output, Array) and is_sequencer(self.source.function) and not is_sequencer(function):
                self.body.emit(f'TRACE("{function.__name__}.{name}", {output.pointer}, {output.bytes.text});')
        return value

    def _splice(self, source: Source, arguments: Sequence[Value]) -> Value:
        """Translate in place a function that returns a view or a range, for which C has no type."""
        *steps, last = source.body
        frame = _Frame(source, self.body, self.program)
        if steps:
            self.check_statements_allowed()
            arguments = [self.body.steady("given", each) if isinstance(each, Scalar) else each for each in arguments]
        frame.names.update(zip(source.parameters, arguments, strict=True))
        frame.run(steps)
        if frame.results or not isinstance(last, ast.Return) or not last.value:
            raise Unsupported(f"{source.function.__name__}, which must return once, at its end")
        return frame.value(last.value)
