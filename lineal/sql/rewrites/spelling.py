"""Short ways to write the syntax that rewrites are made of."""

from collections.abc import Callable, Sequence

from lineal.sql.library.registry import Function
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.literals import literal_of


def constant(value: object) -> s.Constant:
    return s.Constant(literal_of(value))


def pinned(relation: parsed.Analyzed) -> list[s.Pinned]:
    """Its columns, which need not have different names."""
    return [s.Pinned(relation.plan, each) for each in relation.plan.output]


def named(value: s.Syntax, name: str) -> s.Alias:
    return s.Alias(value, (name,))


def bound(name: str, bind: Callable[..., Expr], *arguments: s.Syntax) -> s.Apply:
    """A call of a binder that no name in the registry stands for."""
    return s.Apply(Function(name, "*cols: any", bind), arguments)


def rows_of(names: Sequence[str], rows: Sequence[Sequence[s.Syntax]]) -> s.Syntax:
    """A generator of these rows, whose columns have these names."""
    structs = [s.apply("struct", *(named(x, f"_{n}") for n, x in enumerate(row))) for row in rows]
    return s.Alias(s.apply("inline", s.apply("array", *structs)), tuple(names))
