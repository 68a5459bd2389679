"""The methods of `DataFrame` that tell of its plan, without running it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import subqueries
from lineal.sql.plans.sources import Source
from lineal.sql.sources.files import as_uri
from lineal.sql.sources.local import LocalSource, RangeSource

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def every_node(plan: p.Plan) -> Iterator[p.Plan]:
    """Those of its subqueries too."""
    for node in plan.walk():
        yield node
        for subquery in subqueries(node):
            yield from every_node(subquery.plan)


def inputFiles(self: DataFrame) -> list[str]:
    """The URIs of the files that it reads."""
    self._state.list_tables(self._plan)
    sources = [each.source for each in every_node(self._plan) if isinstance(each, p.Scan)]
    paths = {path for each in sources for path in each.paths()}
    return sorted(map(as_uri, paths))


def isLocal(self: DataFrame) -> bool:
    """Whether it is just rows that the driver holds."""
    return isinstance(self._plan, p.Scan) and isinstance(self._plan.source, LocalSource)


def isStreaming(self: DataFrame) -> bool:
    """False, since lineal has no streams."""
    return False


def sameSemantics(self: DataFrame, other: DataFrame) -> bool:
    """Whether both have the same plan, but for names. Two that agree may still give False."""
    return _canonical(self._plan) == _canonical(self._other(other).plan)


def semanticHash(self: DataFrame) -> int:
    """A number that is the same for two DataFrames with `sameSemantics`."""
    return hash(_canonical(self._plan)) % (1 << 32) - (1 << 31)


def _canonical(root: p.Plan) -> tuple[Hashable, ...]:
    """The plan as a flat list, with its columns numbered in the order in which they appear."""
    numbers, fresh = dict[int, int](), count()
    tokens, stack = list[Any](), list[Any]([root])
    while stack:
        match node := stack.pop():
            case p.SubqueryAlias():
                stack.append(node.child)
            case p.Plan():
                tokens.append(type(node))
                stack += [getattr(node, x) for x in node.__dataclass_fields__ if x != "grouping"]
            case e.Attribute():
                tokens.append((numbers.setdefault(node.id, next(fresh)), node.type))
            case e.Definition():
                stack += node.attribute, node.value
            case e.Subquery():
                stack += node.kind, node.plan, node.parameters, node.children
            case e.Expr():
                tokens.append((type(node), node.details))
                stack.append(node.children)
            case list() | tuple() | range():
                tokens.append(len(node))
                stack += node
            case RangeSource():
                tokens.append(str(node.describe(None)))  # type: ignore[arg-type]
            case Source():
                tokens.append(id(node))
            case _:
                tokens.append(node)
    return tuple(tokens)
