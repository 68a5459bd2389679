"""Moves a limit below the projections under it, where it may meet a sort or a scan."""

from lineal.sql.plans import logical as p
from lineal.sql.plans.expressions import VOLATILE


def push_limits(plan: p.Plan) -> p.Plan:
    if isinstance(plan, p.Limit):
        child = plan.child
        if isinstance(child, p.Project) and not child.traits & VOLATILE:
            return child.but(child=push_limits(plan.but(child=child.child)))
        if isinstance(child, p.Limit) and child.count is not None:
            left = max(child.count - plan.offset, 0)
            count = left if plan.count is None else min(plan.count, left)
            return push_limits(p.Limit(child.child, count, child.offset + plan.offset))
    return plan.map(push_limits)
