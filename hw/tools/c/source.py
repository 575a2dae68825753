"""A golden function's text: its syntax, its comments, and the place to name when some of it cannot be translated."""

import ast
import inspect
import io
import re
import sys
import textwrap
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

from auricle.hw import ToolError

ASCII = str.maketrans({"×": "x", "σ": "sigma", "±": "+-", "°": " degrees", "à": "a"})
FOR_TOOLS = re.compile(r"(fmt|noqa|type):")


class Unsupported(Exception):
    """Something outside the subset. `Source.at` adds the place."""


def python_function(thing: Any) -> FunctionType | None:
    """Return the function behind a kernel, or a plain function itself."""
    function = getattr(thing, "py_func", thing)
    return function if isinstance(function, FunctionType) else None


def is_sequencer(function: FunctionType) -> bool:
    """Tell whether a function is part of a block diagram: one that calls stages, and is not itself among them."""
    calls = any(python_function(function.__globals__.get(name)) for name in function.__code__.co_names)
    return calls and ".stages." not in function.__module__


def comment(text: str) -> list[str]:
    """Return the lines of a C comment, in ASCII."""
    lines = text.translate(ASCII).encode("ascii", "replace").decode().replace("*/", "* /").splitlines()
    if len(lines) == 1:
        return [f"/* {lines[0]} */"]
    return [f"/* {lines[0]}", *(f" * {line}".rstrip() for line in lines[1:]), " */"]


class Source:
    def __init__(self, function: FunctionType) -> None:
        lines, self.first_line = inspect.getsourcelines(function)
        text = textwrap.dedent("".join(lines))
        tree = ast.parse(text).body[0]
        if not isinstance(tree, ast.FunctionDef):
            raise Unsupported("a lambda")
        self.function, self.tree = function, tree
        self.module = function.__module__.rpartition(".")[2]
        self.module_docstring = inspect.getdoc(sys.modules.get(function.__module__))
        self.docstring = ast.get_docstring(tree)
        self.body = tree.body[bool(self.docstring) :]
        self.parameters = [parameter.arg for parameter in tree.args.args]
        decorators = {ast.unparse(decorator) for decorator in tree.decorator_list}
        self.is_inline, self.is_kernel = "inline" in decorators, bool(decorators & {"kernel", "stage"})
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        remarks = {token.start[0]: token.string.lstrip("# ") for token in tokens if token.type == tokenize.COMMENT}
        self.comments = {line: remark for line, remark in remarks.items() if not FOR_TOOLS.match(remark)}

    @contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Name the file and line of whatever is refused within."""
        try:
            yield
        except Unsupported as error:
            place = f"{self.function.__code__.co_filename}:{self.first_line + node.lineno - 1}"
            raise ToolError(f"{place}: cannot translate {error}") from None


source_of = cache(Source)
