"""Orders each run of inner joins by cost: the pair with the smallest result is joined first.

A semi join against fewer rows is first moved to the input that it restricts.
"""

from collections.abc import Iterator
from typing import NamedTuple

from lineal.sql.optimizer.estimates import Estimator
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import filtered, narrowed
from lineal.sql.plans.expressions import VOLATILE, Expr
from lineal.sql.plans.joins import across
from lineal.sql.plans.logic import all_of, conjuncts

# Longer runs keep the order in which they were written.
_MOST_INPUTS = 24


class _Step(NamedTuple):
    # Comparing steps prefers a join by hashing, then one with any condition, then the smaller.
    rank: int
    rows: float
    left: int
    right: int
    conditions: list[Expr]


def reorder_joins(plan: p.Plan, estimator: Estimator | None = None) -> p.Plan:
    estimator = estimator or Estimator()
    if isinstance(plan, p.Join) and plan.kind == "semi" and (moved := _semi_first(plan, estimator)):
        return reorder_joins(moved, estimator)
    conditions: list[Expr] = []
    inputs = list(_inputs(plan, conditions)) if _is_inner(plan) else []
    if not 2 < len(inputs) <= _MOST_INPUTS:
        return plan.map(lambda child: reorder_joins(child, estimator))
    inputs = [reorder_joins(each, estimator) for each in inputs]
    while len(inputs) > 1:
        step = min(_steps(inputs, conditions, estimator), key=lambda each: each[:4])
        kind, right = "inner" if step.conditions else "cross", inputs.pop(step.right)
        inputs[step.left] = p.Join(inputs[step.left], right, kind, all_of(step.conditions))
        conditions = [each for each in conditions if each not in step.conditions]
    return narrowed(filtered(inputs[0], conditions), plan.output)


def _is_inner(plan: p.Plan) -> bool:
    return (
        isinstance(plan, p.Join) and plan.kind in ("inner", "cross") and not plan.traits & VOLATILE
    )


def _unwrapped(plan: p.Plan) -> p.Plan:
    while isinstance(plan, p.Project) and not plan.definitions:
        plan = plan.child
    return plan


def _inputs(plan: p.Plan, conditions: list[Expr]) -> Iterator[p.Plan]:
    stack = [plan]
    while stack:
        if _is_inner(join := _unwrapped(each := stack.pop())):
            conditions += conjuncts(join.expressions[0])
            stack += reversed(join.children)
        else:
            yield each


def _steps(inputs: list[p.Plan], conditions: list[Expr], estimator: Estimator) -> Iterator[_Step]:
    owners = {id: place for place, each in enumerate(inputs) for id in each.ids}
    between: dict[tuple[int, ...], list[Expr]] = {}
    for each in conditions:
        places = tuple(sorted({owners[id] for id in each.references}))
        if len(places) == 2:
            between.setdefault(places, []).append(each)
    if not between:
        smallest = sorted(range(len(inputs)), key=lambda place: estimator.rows(inputs[place]))
        between[tuple(sorted(smallest[:2]))] = []
    for (a, b), tests in between.items():
        left, right = inputs[a], inputs[b]
        sizes = estimator.rows(left), estimator.rows(right)
        hashed = any((across(x, left.ids, right.ids) or "-")[0] in ("=", "<=>") for x in tests)
        rank = 0 if hashed or min(sizes) <= 1 else 1
        yield _Step(rank, estimator.matches(*sizes, tests, left.ids, right.ids), a, b, tests)


def _semi_first(semi: p.Join, estimator: Estimator) -> p.Plan | None:
    below = _unwrapped(semi.left)
    if not _is_inner(below) or semi.traits & VOLATILE:
        return None
    used = semi.condition.references - semi.right.ids
    for target in _inputs(below, []):
        if used <= target.ids and estimator.rows(semi.right) < estimator.rows(target):

            def insert(plan: p.Plan, target: p.Plan = target) -> p.Plan:
                return (
                    semi.but(left=plan)
                    if plan is target
                    else plan.map(insert)
                    if _is_inner(_unwrapped(plan))
                    else plan
                )

            return insert(semi.left)
    return None
