"""A simple function as lines that a loop can run in place. All others are called as usual."""

import ast
import functools
import json
import operator
import re
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import NamedTuple

from lineal.pipeline.recovery import statements_of
from lineal.pipeline.shortcuts import json_loads
from lineal.pipeline.steps import Function

PREFIX = "_l_"  # of every name that generated code adds to the function's own

_LOADS, _SHORTCUT = f"{PREFIX}loads", f"{PREFIX}shortcut"
# What every loop must define for the expressions made here.
NAMES = {_LOADS: json.loads, _SHORTCUT: json_loads}

_OPERATORS = {id(operator.add): "+", id(operator.mul): "*"}
_PLACEHOLDER = re.compile(rf"{PREFIX}variable(\d+)_(?:item(\d+)_)?")

Frame = tuple[str, int, str]  # what a traceback would have shown


class Expression(NamedTuple):
    """Source in which `variable(i)` stands for parameter i, then each cell, then each local."""

    source: str
    items: tuple[str, ...] = ()  # the source of each, if it makes a tuple of two or more
    uses_globals: bool = False
    frame: Frame | None = None
    before: tuple[tuple[str, Frame], ...] = ()  # the statements that lead up to it
    locals: int = 0

    def items_read(self) -> int | None:
        """How many items its first parameter must have; None if it needs that as a whole."""
        text = " ".join([self.source, *(source for source, _ in self.before)])
        found = [item for index, item in _PLACEHOLDER.findall(text) if index == "0"]
        return max(map(int, found), default=-1) + 1 if all(found) else None

    def renamed(self, name_of: Callable[[int, int | None], str]) -> "Expression":
        """With the names that `name_of` gives a variable, or a numbered item of it."""

        def name(match: re.Match[str]) -> str:
            return name_of(int(match[1]), int(match[2]) if match[2] else None)

        rename = functools.partial(_PLACEHOLDER.sub, name)
        return self._replace(
            source=rename(self.source),
            items=tuple(map(rename, self.items)),
            before=tuple((rename(source), frame) for source, frame in self.before),
        )


def variable(index: int) -> str:
    return f"{PREFIX}variable{index}_"


def expression_of(function: Function, arity: int) -> Expression | None:
    call = function.call
    if arity == 2 and id(call) in _OPERATORS:
        return Expression(f"{variable(0)} {_OPERATORS[id(call)]} {variable(1)}")
    if arity == 1 and call is NAMES[_LOADS]:
        return Expression(f"{_SHORTCUT}({variable(0)})")
    if type(call) is not FunctionType or not function.source:
        return None
    code = call.__code__
    if not 0 <= code.co_argcount - arity <= len(call.__defaults__ or ()):
        return None
    modules = tuple(n for n in code.co_names if isinstance(call.__globals__.get(n), ModuleType))
    # Equal code objects can differ in their file.
    return _expression(code, code.co_filename, function.source, modules)


def is_addition(function: Function) -> bool:
    found = expression_of(function, 2)
    return bool(found and not found.before and found.source == f"{variable(0)} + {variable(1)}")


@functools.lru_cache(maxsize=1024)
def _expression(
    code: CodeType, file: str, source: str, modules: tuple[str, ...]
) -> Expression | None:
    body = None if PREFIX in source else statements_of(code, source, modules)
    if body is None:
        return None
    names = [node for each in body for node in ast.walk(each) if isinstance(node, ast.Name)]
    given = code.co_varnames[: code.co_argcount] + code.co_freevars
    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own = [name for name in code.co_varnames if name in stored]
    numbers = {name: number for number, name in enumerate([*given, *own])}
    uses_globals = any(name.id not in numbers for name in names)
    for name in names:
        if name.id in numbers:
            name.id = variable(numbers[name.id])

    *earlier, (last, frame) = (
        (_Rewriter(modules).visit(each), (file, each.lineno, code.co_name)) for each in body
    )
    # A parameter that is assigned to gets a local of its own, or the loop's record would change.
    copies = [
        (f"{variable(numbers[name])} = {variable(number)}", frame)
        for number, name in enumerate(given)
        if name in stored
    ]
    before = (*copies, *((ast.unparse(each), place) for each, place in earlier))
    items = last.value.elts if isinstance(last.value, ast.Tuple) else []
    if len(items) < 2 or any(isinstance(item, ast.Starred) for item in items):
        items = []
    result = ast.unparse(last.value)
    return Expression(result, tuple(map(ast.unparse, items)), uses_globals, frame, before, len(own))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, modules: tuple[str, ...]) -> None:
        self._spellings = {"loads", *(f"{module}.loads" for module in modules)}

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Take the shortcut, if the name turns out to mean `json.loads` when it is called."""
        self.generic_visit(node)
        plain = len(node.args) == 1 and not (node.keywords or type(node.args[0]) is ast.Starred)
        if plain and (name := ast.unparse(node.func)) in self._spellings:
            choice = f"{_SHORTCUT} if {name} is {_LOADS} else {name}"
            node.func = ast.parse(choice, mode="eval").body
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Give `record[2]` a name, so that a loop that has that item at hand needs no tuple."""
        match node:
            case ast.Subscript(ast.Name(name), ast.Constant(index), ast.Load()) if (
                name == variable(0) and type(index) is int
            ):
                return ast.Name(f"{name}item{index}_")
        return self.generic_visit(node)
