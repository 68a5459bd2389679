"""Moves each condition of a filter or a join as far down as it gives the same rows.

None passes a limit, or a node whose values depend on which rows it is given.
"""

from collections.abc import Callable, Sequence

from lineal.sql.plans import logical as p
from lineal.sql.plans.building import filtered, is_cheap
from lineal.sql.plans.expressions import VOLATILE, Attribute, Expr
from lineal.sql.plans.logic import all_of, cannot_raise, conjuncts

# The kinds of join whose sides may be given the conditions of WHERE, and those of ON.
_WHERE_LEFT, _WHERE_RIGHT = {"inner", "left", "semi", "anti", "mark"}, {"inner", "right"}
_ON_LEFT, _ON_RIGHT = {"inner", "right", "semi"}, {"inner", "left", "semi", "anti", "mark"}


def push_predicates(plan: p.Plan, conditions: Sequence[Expr] = ()) -> p.Plan:
    if plan.traits & VOLATILE:
        if (
            isinstance(plan, p.Filter)
            and isinstance(plan.child, p.Join)
            and not plan.child.traits & VOLATILE
        ):
            parts = conjuncts(plan.condition)
            child = _join(plan.child, [each for each in parts if not each.traits & VOLATILE])
            rest = all_of([each for each in parts if each.traits & VOLATILE])
            return filtered(p.Filter(child, rest), conditions)
        return filtered(plan.map(push_predicates), conditions)
    if isinstance(plan, p.Filter):
        return push_predicates(plan.child, [*conjuncts(plan.condition), *conditions])
    if isinstance(plan, p.Join):
        return _join(plan, conditions)
    if isinstance(plan, p.Union):
        return plan.map(lambda each: push_predicates(each, _renamed(conditions, plan, each)))
    below = _below(plan) if conditions else None
    passed, kept = list[Expr](), list[Expr]()
    for each in conditions:
        # One that stays may be what guards a later one against an error.
        if below and (not kept or cannot_raise(each)) and (moved := below(each)):
            passed.append(moved)
        else:
            kept.append(each)
    return filtered(plan.map(lambda child: push_predicates(child, passed)), kept)


def _renamed(conditions: Sequence[Expr], union: p.Plan, part: p.Plan) -> list[Expr]:
    columns = {old.id: new for old, new in zip(union.output, part.output)}
    return [each.substitute(columns) for each in conditions]


def _below(plan: p.Plan) -> Callable[[Expr], Expr | None] | None:
    """What gives a condition in terms of this node's input, if it may be tested there."""
    values: dict[int, Expr] = {}
    if isinstance(plan, p.Project):
        ids = plan.child.ids
        for each in plan.definitions:
            if is_cheap(value := each.value.substitute(values)):
                values[each.attribute.id] = value
    elif isinstance(plan, p.Aggregate) and plan.keys:
        ids = frozenset(each.id for each in plan.keys)
    elif isinstance(plan, p.Window):
        ids = frozenset(each.id for each in plan.partition if isinstance(each, Attribute))
    elif isinstance(plan, p.Generate | p.Sort | p.Hint) or getattr(plan, "method", "") in (
        "hash",
        "coalesce",
    ):
        ids = plan.children[0].ids
    else:
        return None

    def moved(condition: Expr) -> Expr | None:
        new = condition.substitute(values)
        # One that grew at each of many projections would make the plan quadratic.
        grew = any(id in values and values[id].children for id in condition.references)
        return new if new.references <= ids and (not grew or is_cheap(new)) else None

    return moved


def _join(plan: p.Join, conditions: Sequence[Expr]) -> p.Plan:
    kind = "inner" if plan.kind == "cross" else plan.kind
    left, right, on, above = list[Expr](), list[Expr](), list[Expr](), list[Expr]()
    for parts, to_left, to_right, rest in (
        (conjuncts(plan.condition), _ON_LEFT, _ON_RIGHT, on),
        (conditions, _WHERE_LEFT, _WHERE_RIGHT, on if kind == "inner" else above),
    ):
        for each in parts:
            if kind in to_left and each.references <= plan.left.ids:
                left.append(each)
            elif kind in to_right and each.references <= plan.right.ids:
                right.append(each)
            else:
                rest.append(each)
    sides = push_predicates(plan.left, left), push_predicates(plan.right, right)
    joined = p.Join(*sides, kind if on else plan.kind, all_of(dict.fromkeys(on)), plan.mark)
    return filtered(joined, above)
