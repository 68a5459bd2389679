"""Where a function is declared, once, for SQL and for `lineal.sql.functions` alike.

    native("upper ucase", "col: string", STRING, "upper({0})", "The text in upper case.")

    @function("round", "col: numeric, scale: const int = 0")
    def _round(site, col, scale): ...

A signature has PySpark's parameter names. A parameter is `name: kinds`, where the kinds are keys
of `coercion.KINDS` joined by `|`; an argument of another type is cast to the first that it can
become. Besides:

    *name: ...      any number of arguments, which the binder gets one by one
    name: lit ...   in Python, a `str` is a value and not the name of a column
    name: const ... likewise, and it must be constant: the binder gets a `Literal`
    name: ... = 0   a default, which shows in the name of the result
    name: ... = ?   optional: the binder gets `None`

Where PySpark's function has another signature than SQL's, it is declared apart as `py:name`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import literal_of
from lineal.types.datatypes import DataType

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

Binder = TypeVar("Binder", bound=Callable[..., Expr])

FAMILIES = (
    "access",
    "aggregates",
    "arithmetic",
    "arrays",
    "comparison",
    "conditionals",
    "conversions",
    "date_arithmetic",
    "date_making",
    "date_text",
    "dates",
    "time_windows",
    "times",
    "csv_reading",
    "json_paths",
    "json_reading",
    "record_writing",
    "generators",
    "higher_order",
    "maths",
    "patterns",
    "hashes",
    "randomness",
    "rounding",
    "substrings",
    "regexes",
    "bits",
    "encodings",
    "environment",
    "spelling",
    "urls",
    "printf",
    "number_patterns",
    "number_pictures",
    "strings",
    "volatile",
    "array_order",
    "percentiles",
    "sequences",
    "statistics",
    "array_editing",
    "array_sets",
    "choosing",
    "collecting",
    "histograms",
    "maps",
    "fields",
    "windows",
)

PYTHON_ONLY = "py:"
_PARAMETER = re.compile(r"\s*(\*?)(\w+): (lit |const )?([\w|]+)(?: = ('[^']*'|[^,]+))?(?:,|$)")
_declared: dict[str, Function] = {}


class Parameter(NamedTuple):
    name: str
    kinds: tuple[str, ...]
    variadic: bool
    literal: bool
    constant: bool
    optional: bool
    default: Literal | None


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    signature: str
    bind: Callable[..., Expr]
    doc: str = ""
    # The name of its result, if not `name(arguments)`. `{0}` is the first argument's.
    label: str = ""
    in_python: bool = True

    @cached_property
    def parameters(self) -> list[Parameter]:
        found = _PARAMETER.findall(self.signature)
        assert len(found) == len(re.findall(r"\w: ", self.signature)), self.signature
        return [
            Parameter(
                name,
                tuple(kinds.split("|")),
                variadic=bool(star),
                literal=bool(mode),
                constant=mode == "const ",
                optional=bool(default),
                default=None if default in ("", "?") else literal_of(ast.literal_eval(default)),
            )
            for star, name, mode, kinds, default in found
        ]

    def __str__(self) -> str:
        return self.name


def function(names: str, signature: str, **options: Any) -> Callable[[Binder], Binder]:
    """Declare a binder, which takes a `Site` and the arguments, under some names."""

    def declare(bind: Binder) -> Binder:
        for name in names.split():
            assert name.lower() not in _declared, name
            details: dict[str, Any] = {"doc": bind.__doc__ or "", "in_python": name[0].isalpha()}
            _declared[name.lower()] = Function(name, signature, bind, **details | options)
        return bind

    return declare


def native(
    names: str,
    signature: str,
    result: DataType | None,
    code: str,
    doc: str,
    nullable: bool | None = None,
    **options: Any,
) -> None:
    """Declare one piece of kernel code. A `result` of `None` is the first argument's type."""

    def bind(site: Site, *arguments: Expr) -> Expr:
        return site.native(code, result or arguments[0].type, *arguments, nullable=nullable)

    function(names, signature, doc=doc, **options)(bind)


@cache
def functions() -> dict[str, Function]:
    """All that are built in, by their names in lower case."""
    for family in FAMILIES:
        import_module(f"lineal.sql.library.{family}")
    return _declared
