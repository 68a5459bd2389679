"""Functions of text."""

from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import slots

native("length", "col: string", k.INT, "length({0})", "How many characters there are.")


@function("concat", "*cols: string")
def _concat(site: Site, *cols: Expr) -> Expr:
    """The values one after another, or null if any is."""
    return site.native(f"({slots(len(cols), ' || ')})" if cols else "''", k.STRING, *cols)


@function("substring substr", "str: string, pos: int, len: int = 2147483647")
def _substring(site: Site, text: Expr, pos: Expr, length: Expr) -> Expr:
    """`len` characters from a position, which counts from 1, or from the end if negative."""
    if all(isinstance(each, Literal) and (each.value or 0) > 0 for each in (pos, length)):
        return site.native("substring({0}, {1}, {2})", k.STRING, text, pos, length)
    start = (
        "CASE WHEN {1} > 0 THEN {1} WHEN {1} < 0 THEN length({0}) + {1} + 1 WHEN {1} = 0 THEN 1 END"
    )
    code = f"invoke(lambda s: substring({{0}}, s + greatest(1 - s, 0), CASE WHEN {{2}} IS NOT NULL THEN greatest({{2}} - greatest(1 - s, 0), 0) END), CAST({start} AS BIGINT))"
    return site.native(code, k.STRING, text, pos, length)
