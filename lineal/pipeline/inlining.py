"""Recovering the expression of a simple function, so that a loop can evaluate it in place.

An expression is used only if compiling it gives the function's very own bytecode, so stale or
misread source can cost speed but never change a result. All else is called as usual.
"""

import ast
import dis
import functools
import inspect
import operator
import warnings
from types import CodeType, FunctionType, ModuleType
from typing import NamedTuple

from lineal.pipeline.steps import Function

PREFIX = "_l_"  # of every name that generated code adds to the function's own

_OPERATORS = {id(operator.add): "+", id(operator.mul): "*"}
_FRAME_READERS = {"locals", "vars", "dir", "eval", "exec", "super", "_getframe", "currentframe"}
_OWN_SCOPE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_BOOKKEEPING = {"RESUME", "COPY_FREE_VARS", "RETURN_VALUE", "NOP"}


class Expression(NamedTuple):
    """Source in which `variable(i)` stands for parameter i, and then for each closure cell."""

    source: str
    items: tuple[str, ...] = ()  # the source of the key and of the value, if it makes a pair
    uses_globals: bool = False
    frame: tuple[str, int, str] | None = None  # what a traceback would have shown for the call


def variable(index: int) -> str:
    return f"{PREFIX}variable{index}_"


def expression_of(function: Function, arity: int) -> Expression | None:
    call = function.call
    if arity == 2 and id(call) in _OPERATORS:
        return Expression(f"{variable(0)} {_OPERATORS[id(call)]} {variable(1)}")
    if type(call) is not FunctionType or call.__code__.co_argcount != arity or not function.line:
        return None
    code = call.__code__
    modules = tuple(n for n in code.co_names if isinstance(call.__globals__.get(n), ModuleType))
    return _recover(code, code.co_filename, function.line, modules)


def is_addition(function: Function) -> bool:
    found = expression_of(function, 2)
    return found is not None and found.source == f"{variable(0)} + {variable(1)}"


@functools.lru_cache(maxsize=1024)
def _recover(code: CodeType, file: str, line: str, modules: tuple[str, ...]) -> Expression | None:
    if not _is_simple(code) or PREFIX in line:
        return None
    spans = [
        instruction.positions
        for instruction in dis.get_instructions(code)
        if instruction.opname not in _BOOKKEEPING and instruction.positions
    ]
    numbers = {span.lineno for span in spans} | {span.end_lineno for span in spans}
    if len(numbers) != 1 or not (number := numbers.pop()):
        return None
    start = min(span.col_offset or 0 for span in spans)
    end = max(span.end_col_offset or 0 for span in spans)
    try:
        with warnings.catch_warnings(action="error"):
            tree = ast.parse(line.encode()[start:end], mode="eval").body
            # A call on an imported name compiles differently, and only the file knows which are.
            guesses = dict.fromkeys([modules, (), code.co_names])
            if not any(_compiles_to(code, tree, imported) for imported in guesses):
                return None
    except (SyntaxError, ValueError, Warning):
        return None

    own = code.co_varnames + code.co_freevars
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    uses_globals = any(name.id not in own for name in names)
    for name in names:
        if name.id in own:
            name.id = variable(own.index(name.id))
    items = tree.elts if isinstance(tree, ast.Tuple) else []
    is_pair = len(items) == 2 and not any(isinstance(item, ast.Starred) for item in items)
    pair = tuple(map(ast.unparse, items)) if is_pair else ()
    return Expression(ast.unparse(tree), pair, uses_globals, (file, number, code.co_name))


def _is_simple(code: CodeType) -> bool:
    """No variable of its own, no inner scope, and no interest in its frame."""
    return not (
        code.co_flags & (_OWN_SCOPE | _VARIADIC)
        or code.co_nlocals != code.co_argcount
        or code.co_cellvars
        or any(isinstance(constant, CodeType) for constant in code.co_consts)
        or _FRAME_READERS.intersection(code.co_names)
        or any(
            instruction.opname.startswith("STORE_") for instruction in dis.get_instructions(code)
        )
    )


def _compiles_to(code: CodeType, tree: ast.expr, imported: tuple[str, ...]) -> bool:
    source = "".join(f"import {name}\n" for name in imported) + (
        f"def outer({', '.join(code.co_freevars)}):\n"
        f" return lambda {', '.join(code.co_varnames)}: ({ast.unparse(tree)})"
    )
    rebuilt = compile(source, "", "exec", dont_inherit=True)
    for _ in range(2):
        rebuilt = next(inner for inner in rebuilt.co_consts if isinstance(inner, CodeType))
    return _meaning(rebuilt) == _meaning(code)


def _meaning(code: CodeType) -> object:
    # By repr, since 1 == 1.0 == True. The first constant of a function is its docstring.
    constants = [sorted(map(repr, c)) if type(c) is frozenset else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_freevars, constants[1:]
