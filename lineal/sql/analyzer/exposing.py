"""Bringing up what an expression uses from further down a plan.

`select("a").filter("b > 1")` and `ORDER BY sum(x)` name things that their input does not have.
"""

from collections.abc import Sequence, Set

from lineal.sql.analyzer.grouping import absorb
from lineal.sql.analyzer.scope import earlier_levels
from lineal.sql.plans import logical as p
from lineal.sql.plans.expressions import Expr, references_of


def nearest_grouping(plan: p.Plan) -> p.Aggregate | None:
    found = (x for x in earlier_levels(plan) if isinstance(x, p.Aggregate) and x.grouping)
    return next(found, None)


def expose(plan: p.Plan, values: Sequence[Expr]) -> tuple[p.Plan, list[Expr]]:
    """A plan with more columns, from which the values, as they are returned, can be computed."""
    values = list(values)
    if old := nearest_grouping(plan):
        new, values = absorb(old, values)
        plan = _replaced(plan, old, new)
    return reveal(plan, references_of(values)), values


def _replaced(plan: p.Plan, old: p.Plan, new: p.Plan) -> p.Plan:
    return new if plan is old else plan.map(lambda child: _replaced(child, old, new))


def reveal(plan: p.Plan, ids: Set[int]) -> p.Plan:
    """With those of these columns that its projections have dropped."""
    missing = ids - plan.ids
    if not missing or isinstance(plan, p.Nary | p.Aggregate | p.SubqueryAlias):
        return plan
    plan = plan.map(lambda child: reveal(child, missing))
    if isinstance(plan, p.Project):
        found = [each for each in (*plan.child.output, *plan.defined) if each.id in missing]
        return plan.but(columns=(*plan.columns, *dict.fromkeys(found))) if found else plan
    return plan
