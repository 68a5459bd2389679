"""What a query is analyzed against."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from lineal.sql.library.registry import Function
from lineal.sql.plans import parsed
from lineal.sql.plans.expressions import Attribute, Expr
from lineal.sql.plans.logical import Plan
from lineal.sql.plans.syntax import Syntax
from lineal.sql.settings import Settings


class Catalog(Protocol):
    def relation(self, name: tuple[str, ...]) -> Plan:
        """The plan of a view or table, or else an `AnalysisException`."""

    def function(self, name: str) -> Function | None:
        """One that the program has registered."""

    def is_cached(self, plan: Plan) -> bool: ...


class Resolved(NamedTuple):
    value: Expr
    label: str  # how it is written in the name of a column that is computed from it
    name: str | None = None  # as a column, if it is one, is a field or has an alias
    metadata: Mapping[str, object] | None = None


class Enclosing:
    """The query around a subquery, and the values of its rows that the subquery uses."""

    def __init__(self, find: Callable[[Syntax], Resolved | None]) -> None:
        self._find = find
        self.parameters: dict[Expr, Attribute] = {}

    def find(self, name: Syntax) -> Resolved | None:
        if not (found := self._find(name)):
            return None
        value = found.value
        if value not in self.parameters:
            self.parameters[value] = Attribute(f"outer({found.label})", value.type, value.nullable)
        return found._replace(value=self.parameters[value])


class Context(NamedTuple):
    settings: Settings
    catalog: Catalog
    analyze: Callable[[parsed.Relation, Context], Plan]
    tables: Mapping[str, Plan] = {}  # of WITH, by lower-case name
    enclosing: Enclosing | None = None

    def plan(self, relation: parsed.Relation) -> Plan:
        return self.analyze(relation, self)
