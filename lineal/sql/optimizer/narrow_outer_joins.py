"""Makes an outer join narrower where a condition above it rejects the rows that it pads."""

from collections.abc import Set

from lineal.sql.plans import logical as p
from lineal.sql.plans.expressions import VOLATILE, Attribute, Call, Expr
from lineal.sql.plans.logic import name_of


def narrow_outer_joins(plan: p.Plan, required: Set[int] = frozenset()) -> p.Plan:
    """A row in which one of the `required` columns is null makes no difference."""
    if isinstance(plan, p.Join):
        return _join(plan, required)
    if plan.traits & VOLATILE or not isinstance(plan, p.Filter | p.Project | p.Sort | p.Hint):
        required = frozenset()
    elif isinstance(plan, p.Filter):
        required = required | _rejected(plan.condition)
    elif isinstance(plan, p.Project) and required:
        required = set(required)
        for each in reversed(plan.definitions):
            if each.attribute.id in required:
                required |= _nulling(each.value)
    return plan.map(lambda child: narrow_outer_joins(child, required))


def _join(plan: p.Join, required: Set[int]) -> p.Plan:
    kind = plan.kind
    if plan.traits & VOLATILE:
        return plan.map(narrow_outer_joins)
    if not required.isdisjoint(plan.left.ids):
        kind = {"right": "inner", "full": "left"}.get(kind, kind)
    if not required.isdisjoint(plan.right.ids):
        kind = {"left": "inner", "full": "right"}.get(kind, kind)
    matched = required | _rejected(plan.condition)
    keeps_left = kind in ("left", "full", "anti", "mark")
    left = narrow_outer_joins(plan.left, required if keeps_left else matched)
    right = narrow_outer_joins(plan.right, required if kind in ("right", "full") else matched)
    return plan.but(left=left, right=right, kind=kind)


def _rejected(condition: Expr) -> set[int]:
    """The columns whose being null keeps a condition from being true."""
    name, parts = name_of(condition), condition.children
    if name == "and":
        return set().union(*[_rejected(each) for each in parts])
    if name == "or":
        return set.intersection(*[_rejected(each) for each in parts])
    if name == "not" and name_of(parts[0]) == "isnull":
        return _nulling(parts[0].children[0])
    return _nulling(parts[0] if name in ("isnotnull", "in") else condition)


def _nulling(value: Expr) -> set[int]:
    """The columns whose being null makes a value null."""
    if isinstance(value, Attribute):
        return {value.id}
    if isinstance(value, Call) and value.operation.strict:
        return set().union(*[_nulling(each) for each in value.children])
    return set()
