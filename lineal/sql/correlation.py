"""`Column.outer`. A DataFrame that uses such a column can only be analyzed inside another."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from lineal.sql.library.registry import Function
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s

_OUTER = Function("outer", "col: any", lambda site, col: col, label="{0}")


def outer(value: s.Syntax) -> s.Syntax:
    return s.Apply(_OUTER, (value,))


def is_correlated(relation: parsed.Relation) -> bool:
    return any(isinstance(each, s.Apply) and each.function is _OUTER for each in written(relation))


def written(root: Any) -> Iterator[s.Syntax]:
    """All the expressions in a step or an expression, but for those of its subqueries."""
    stack = [root]
    while stack:
        match node := stack.pop():
            case list() | tuple():
                stack += node
            case parsed.Join(lateral=True):
                stack += node.left, node.condition
            case s.Nested():
                stack += node.values
            case parsed.Analyzed():
                pass
            case s.Syntax() | parsed.Relation():
                if isinstance(node, s.Syntax):
                    yield node
                stack += [getattr(node, each.name) for each in fields(node)]  # type: ignore[arg-type]
