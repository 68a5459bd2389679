"""Keeps a large aggregate from computing the groups that the join above it would drop.

Its input is first semi-joined with a copy of a small part of the join's other side, from which
all of that side's keys come.
"""

from collections.abc import Iterator

from lineal.sql.optimizer.estimates import Estimator
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import narrowed, refreshed
from lineal.sql.plans.expressions import Attribute
from lineal.sql.plans.joins import across
from lineal.sql.plans.logic import compare, conjuncts

# The copy must keep at most this share of the groups, and read at most this share of the rows.
_GROUPS, _ROWS = 0.2, 0.25
_FEWEST_ROWS = 100_000


def reduce_aggregates(root: p.Plan) -> p.Plan:
    estimator = Estimator()

    def scanned(plan: p.Plan) -> float:
        return sum([estimator.rows(each) for each in plan.walk() if isinstance(each, p.Scan)])

    def reduced(plan: p.Plan, key: Attribute, other: p.Plan, wanted: Attribute) -> p.Plan:
        if isinstance(plan, p.Project | p.Filter) and key.id in plan.child.ids and not plan.traits:
            return plan.map(lambda child: reduced(child, key, other, wanted))
        if not isinstance(plan, p.Aggregate) or key not in plan.keys:
            return plan
        if (rows := scanned(plan)) < _FEWEST_ROWS:
            return plan
        for part in _suppliers(other, wanted):
            if (
                estimator.rows(part) < _GROUPS * estimator.rows(plan)
                and scanned(part) < _ROWS * rows
            ):
                keys = refreshed(narrowed(part, [wanted]))
                return plan.but(
                    child=p.Join(plan.child, keys, "semi", compare("=", key, *keys.output))
                )
        return plan

    def visit(plan: p.Plan) -> p.Plan:
        plan = plan.map(visit)
        if not isinstance(plan, p.Join):
            return plan
        left, right = plan.left, plan.right
        for condition in conjuncts(plan.condition):
            match across(condition, left.ids, right.ids):
                case ("=", Attribute() as a, Attribute() as b):
                    if plan.kind not in ("right", "full"):
                        right = reduced(right, b, plan.left, a)
                    if plan.kind in ("inner", "right", "semi"):
                        left = reduced(left, a, plan.right, b)
                    if left is not plan.left or right is not plan.right:
                        return plan.with_children([left, right])
        return plan

    return visit(root)


def _suppliers(plan: p.Plan, column: Attribute) -> Iterator[p.Plan]:
    """The parts of a plan that hold all of a column's values, and give the same if run twice."""
    while isinstance(plan, p.Join | p.Project | p.Filter):
        if all(map(_is_repeatable, plan.walk())):
            yield plan
        below = [each for each in plan.children if column.id in each.ids]
        if not below:
            return
        plan = below[0]


def _is_repeatable(plan: p.Plan) -> bool:
    if isinstance(plan, p.Scan):
        return plan.source.rows() is not None  # and so no RDD of the program's
    return isinstance(plan, p.Join | p.Project | p.Filter) and not plan.traits
