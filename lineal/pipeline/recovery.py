"""Recovering the statements of a simple function from its source.

They are used only if compiling them gives the function's very own bytecode, so stale or misread
source can cost speed but never change a result.
"""

import ast
import dis
import inspect
import warnings
from types import CodeType

# These look at their caller's frame, if only to say which line they were called from.
_FRAME_READERS = frozenset(
    {"locals", "vars", "dir", "eval", "exec", "super", "_getframe", "currentframe", "breakpoint"}
    | {"stack", "print_stack", "format_stack", "extract_stack"}
    | {"warn", "debug", "info", "warning", "error", "exception", "critical"}
)
_OWN_SCOPE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_BOOKKEEPING = {"RESUME", "COPY_FREE_VARS", "RETURN_VALUE", "NOP"}
_STRAIGHT = ast.Assign | ast.AugAssign | ast.Expr
_BINDING = ast.NamedExpr | ast.comprehension | ast.Lambda


def statements_of(code: CodeType, source: str, modules: tuple[str, ...]) -> list[ast.stmt] | None:
    """Statements of one line each, of which only the last returns; None if it has any others.

    `source` starts at the function's first line, and `modules` are the globals that are modules.
    """
    if not _is_simple(code):
        return None
    try:
        with warnings.catch_warnings(action="error"):
            body = (_of_lambda if code.co_name == "<lambda>" else _of_definition)(code, source)
            # A call on an imported name compiles differently, and only the file knows which are.
            guesses = dict.fromkeys([modules, (), code.co_names])
            if not (body and any(_compiles_to(code, body, imported) for imported in guesses)):
                return None
    except (SyntaxError, ValueError, IndexError, Warning):
        return None
    if isinstance(body[0], ast.Expr) and isinstance(body[0].value, ast.Constant):
        del body[0]  # the docstring
    return body if body and _is_straight(code, body) else None


def _is_simple(code: CodeType) -> bool:
    """No inner scope, and no interest in its frame."""
    return not (
        code.co_flags & (_OWN_SCOPE | _VARIADIC)
        or code.co_kwonlyargcount
        or code.co_cellvars
        or any(isinstance(constant, CodeType) for constant in code.co_consts)
        or _FRAME_READERS.intersection(code.co_names)
    )


def _spans(code: CodeType) -> list[dis.Positions]:
    return [
        instruction.positions
        for instruction in dis.get_instructions(code)
        if instruction.opname not in _BOOKKEEPING and instruction.positions
    ]


def _of_lambda(code: CodeType, source: str) -> list[ast.stmt]:
    spans = _spans(code)
    numbers = {span.lineno for span in spans} | {span.end_lineno for span in spans}
    if len(numbers) != 1 or not (number := numbers.pop()):
        return []
    start = min(span.col_offset or 0 for span in spans)
    end = max(span.end_col_offset or 0 for span in spans)
    line = source.split("\n")[number - code.co_firstlineno]
    value = ast.parse(line.encode()[start:end], mode="eval").body
    return [ast.Return(value, lineno=number, end_lineno=number)]


def _of_definition(code: CodeType, source: str) -> list[ast.stmt]:
    header = "if 1:\n" if source[0].isspace() else "\n"
    tree = ast.increment_lineno(ast.parse(header + source), code.co_firstlineno - 2)
    body = next((node.body for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)), [])
    # Source that has moved since it was compiled would give tracebacks the wrong lines.
    numbers = {span.lineno for span in _spans(code)}
    working = {s.lineno for s in body if not (s is body[0] and s.lineno not in numbers)}
    return body if numbers == working else []


def _is_straight(code: CodeType, body: list[ast.stmt]) -> bool:
    *earlier, last = body
    if not (isinstance(last, ast.Return) and last.value):
        return False
    unset = set(code.co_varnames[code.co_argcount :])
    for statement in body:
        nodes = list(ast.walk(statement))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        updates = isinstance(statement, ast.AugAssign)
        read = {name.id for name in names if updates or isinstance(name.ctx, ast.Load)}
        if (
            statement.lineno != statement.end_lineno
            or read & unset  # the error would name the variable
            or any(isinstance(node, _BINDING) for node in nodes)
        ):
            return False
        unset -= {name.id for name in names}
    return all(isinstance(statement, _STRAIGHT) for statement in earlier)


def _compiles_to(code: CodeType, body: list[ast.stmt], imported: tuple[str, ...]) -> bool:
    source = "".join(f"import {name}\n" for name in imported) + (
        f"def outer({', '.join(code.co_freevars)}):\n"
        f" def inner({', '.join(code.co_varnames[: code.co_argcount])}):\n"
        + "".join(f"  {ast.unparse(statement)}\n" for statement in body)
    )
    return _meaning(inner_code(source, "")) == _meaning(code)


def inner_code(source: str, file: str) -> CodeType:
    """The code of the function within the function that `source` defines."""
    code = compile(source, file, "exec", dont_inherit=True)
    for _ in range(2):
        code = next(inner for inner in code.co_consts if isinstance(inner, CodeType))
    return code


def _meaning(code: CodeType) -> object:
    # By repr, since 1 == 1.0 == True.
    constants = [sorted(map(repr, c)) if type(c) is frozenset else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants
