"""Drops constants from AND and OR, and takes out of an OR what all its branches require.

`(a = b AND x) OR (a = b AND y)` becomes `a = b AND (x OR y)`, which a join can hash on.
"""

from lineal.sql.plans.expressions import VOLATILE, Expr
from lineal.sql.plans.logic import FALSE, TRUE, all_of, any_of, conjuncts, disjuncts, name_of
from lineal.sql.plans.logical import Filter, Join, Plan


def simplify_conditions(plan: Plan) -> Plan:
    plan = plan.map(simplify_conditions)
    if isinstance(plan, Filter | Join) and not plan.traits & VOLATILE:
        plan = plan.map_expressions(_simplified)
    return plan.child if isinstance(plan, Filter) and plan.condition == TRUE else plan


def _simplified(condition: Expr) -> Expr:
    name = name_of(condition)
    if name not in ("and", "or"):
        return condition
    parts = [_simplified(each) for each in condition.children]
    if name == "and":
        return FALSE if FALSE in parts else all_of(parts)
    branches = [conjuncts(each) for each in disjuncts(any_of(parts))]
    shared = [x for x in branches[0] if all(x in other for other in branches)] if branches else []
    rests = [all_of([x for x in branch if x not in shared]) for branch in branches]
    return all_of([*shared, TRUE if TRUE in rests else any_of(rests)])
