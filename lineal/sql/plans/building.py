"""Steps that the analyzer, the optimizer and the planner all add to plans."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from lineal.sql.plans.expressions import (
    SUBQUERY,
    Attribute,
    Definition,
    Expr,
    Subquery,
)
from lineal.sql.plans.logic import all_of
from lineal.sql.plans.logical import Filter, Grouping, Plan, Project

_CHEAP_NODES = 24


def is_cheap(value: Expr) -> bool:
    """Whether it may as well be computed again wherever it is used."""
    return not value.traits and next(islice(value.walk(), _CHEAP_NODES, None), None) is None


def filtered(plan: Plan, conditions: Iterable[Expr]) -> Plan:
    unique = list(dict.fromkeys(conditions))
    return Filter(plan, all_of(unique)) if unique else plan


def narrowed(plan: Plan, columns: Sequence[Attribute]) -> Plan:
    """Just these columns, in this order."""
    return plan if tuple(columns) == plan.output else Project(plan, (), columns)


def extended(plan: Plan, values: Sequence[Expr]) -> tuple[Plan, list[Attribute]]:
    """A plan that also has a column for each value, and those columns."""
    added = {v: Definition.named("_key", v) for v in values if not _is_column(v, plan)}
    columns = [added[v].attribute if v in added else v for v in values]
    if added:
        new = list(added.values())
        plan = Project(plan, new, (*plan.output, *[each.attribute for each in new]))
    return plan, columns  # type: ignore[return-value]


def _is_column(value: Expr, plan: Plan) -> bool:
    return isinstance(value, Attribute) and value.id in plan.ids


def selected(plan: Plan, values: Sequence[Expr], like: Sequence[Attribute]) -> Plan:
    """These values as columns that all differ, and have the names of others."""
    definitions, columns, seen = [], [], set()
    for value, model in zip(values, like):
        if value is not model or model.id in seen:
            definitions.append(Definition.named(model.name, value, model.metadata))
            model = definitions[-1].attribute
        seen.add(model.id)
        columns.append(model)
    return Project(plan, definitions, columns) if definitions else narrowed(plan, columns)


def subqueries(plan: Plan) -> Iterator[Subquery]:
    """Those in this node's own expressions."""
    if plan.traits & SUBQUERY:
        for expression in plan.expressions:
            yield from (each for each in expression.walk() if isinstance(each, Subquery))


def defined_ids(plan: Plan) -> set[int]:
    ids: set[int] = set()
    for node in plan.walk():
        ids.update([each.id for each in node.defined])
        for subquery in subqueries(node):
            ids.update(defined_ids(subquery.plan), [each.id for each in subquery.parameters])
    return ids


def refreshed(plan: Plan) -> Plan:
    """A copy that defines new ids. Its columns match the plan's by position."""
    fresh = {old: Attribute("", None).id for old in sorted(defined_ids(plan))}  # type: ignore[arg-type]

    def copy(value: Any) -> Any:
        match value:
            case Attribute():
                return value.but(id=fresh[value.id]) if value.id in fresh else value
            case Definition():
                return Definition(copy(value.attribute), copy(value.value))
            case Subquery():
                parts = copy(value.plan), copy(value.parameters), copy(value.children)
                return Subquery(value.kind, *parts, value.type, value.nullable)
            case Expr():
                return value.map(copy)
            case Plan():
                twin = value.but(**{n: copy(getattr(value, n)) for n in value.__dataclass_fields__})
                vars(twin).update(origin=value.origin, depth=value.depth, has_copies=True)
                return twin
            case Grouping():
                keys = {copy(key): copy(column) for key, column in value.keys.items()}
                return Grouping(keys, copy(value.id), value.sets)
            case [Expr() | Plan(), *_]:
                return [copy(each) for each in value]
        return value

    return copy(plan)  # type: ignore[no-any-return]
