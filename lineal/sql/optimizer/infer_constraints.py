"""Adds to a join's condition what follows from it, for `push_predicates` to move into its sides.

Equal columns are not null, and what is known of one holds for the other. An OR whose branches all
restrict one side restricts that side. Only tests that cannot raise are copied.
"""

from collections.abc import Iterator, Set

from lineal.sql.plans import logic
from lineal.sql.plans import logical as p
from lineal.sql.plans.expressions import VOLATILE, Attribute, Expr
from lineal.sql.plans.joins import across


def infer_constraints(plan: p.Plan) -> p.Plan:
    return _infer(plan)[0]


def _infer(plan: p.Plan) -> tuple[p.Plan, list[Expr]]:
    """The plan, and tests of one column each that all its rows pass."""
    results = [_infer(each) for each in plan.children]
    children = iter(results)
    plan = plan.map(lambda _: next(children)[0])
    known: list[Expr] = []
    if isinstance(plan, p.Join):
        plan, known = _join(plan, results[0][1], results[1][1])
    elif isinstance(plan, p.Unary):
        known = results[0][1]
        if isinstance(plan, p.Filter):
            parts = logic.conjuncts(plan.condition)
            known = known + [x for x in parts if len(x.references) == 1 and logic.cannot_raise(x)]
    return plan, [each for each in known if each.references <= plan.ids]


def _join(plan: p.Join, left: list[Expr], right: list[Expr]) -> tuple[p.Join, list[Expr]]:
    kind, parts = plan.kind, logic.conjuncts(plan.condition)
    if kind == "full" or plan.traits & VOLATILE:
        return plan, []
    to_left: list[Expr] = []
    to_right: list[Expr] = []
    for part in parts:
        symbol, a, b = across(part, plan.left.ids, plan.right.ids) or ("", None, None)
        if symbol == "=" and isinstance(a, Attribute) and isinstance(b, Attribute):
            to_left += _copied(right, b, a)
            to_right += _copied(left, a, b)
        to_left += _implied(part, plan.left.ids)
        to_right += _implied(part, plan.right.ids)
    to_left = [x for x in to_left if x not in left] if kind in ("inner", "right", "semi") else []
    to_right = [x for x in to_right if x not in right] if kind != "right" else []
    if to_left or to_right:
        plan = plan.but(condition=logic.all_of(dict.fromkeys([*parts, *to_left, *to_right])))
    known = [*(left + to_left) * (kind != "right"), *(right + to_right) * (kind != "left")]
    return plan, [each for each in known if len(each.references) == 1]


def _copied(known: list[Expr], source: Attribute, target: Attribute) -> Iterator[Expr]:
    if target.nullable:
        yield logic.is_not_null(target)
    for each in known:
        if source.id in each.references and logic.name_of(each) != "isnotnull":
            yield each.substitute({source.id: target})


def _implied(condition: Expr, side: Set[int]) -> list[Expr]:
    if logic.name_of(condition) != "or" or condition.references <= side:
        return []
    branches = [
        [x for x in logic.conjuncts(branch) if x.references <= side and logic.cannot_raise(x)]
        for branch in condition.children
    ]
    return [logic.any_of(map(logic.all_of, branches))] if all(branches) else []
