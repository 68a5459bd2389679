"""Makes one filter of a run of them, unless one depends on which rows it is given."""

from lineal.sql.plans.building import filtered
from lineal.sql.plans.expressions import VOLATILE
from lineal.sql.plans.logic import conjuncts
from lineal.sql.plans.logical import Filter, Plan


def combine_filters(plan: Plan) -> Plan:
    run: list[Filter] = []
    below = plan
    while isinstance(below, Filter) and not below.traits & VOLATILE:
        run.append(below)
        below = below.child
    if len(run) < 2:
        return plan.map(combine_filters)
    # The earliest comes first, since it may guard a later one against an error.
    parts = [part for each in reversed(run) for part in conjuncts(each.condition)]
    return filtered(combine_filters(below), parts)
