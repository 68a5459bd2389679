"""Tells a scan of the filter or the limit just above it. That stays: a source may ignore it."""

import math

from lineal.sql.plans import logical as p
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import VOLATILE, Expr, Literal
from lineal.sql.plans.logic import MIRRORED, conjuncts, name_of
from lineal.sql.plans.sources import Predicate
from lineal.types import datatypes as t

_ORDERED = (t.IntegralType, t.DecimalType, t.DoubleType, t.StringType, t.BooleanType, *k.DATETIMES)
_USUAL = ("=", "<", "<=", ">", ">=", "in", "isnull", "isnotnull")
_RARER = ("<=>", "startswith", "endswith", "contains")


def push_into_scans(plan: p.Plan) -> p.Plan:
    scan = plan.children[0] if plan.children else None
    if isinstance(scan, p.Scan) and isinstance(plan, p.Filter) and not plan.traits & VOLATILE:
        found = [_predicate(each, scan) for each in conjuncts(plan.condition)]
        return plan.but(child=scan.but(predicates=[each for each in found if each]))
    if isinstance(scan, p.Scan) and isinstance(plan, p.Limit) and plan.count is not None:
        return plan.but(child=scan.but(limit=plan.count + plan.offset))
    return plan.map(push_into_scans)


def _predicate(condition: Expr, scan: p.Scan) -> Predicate | None:
    name, parts = name_of(condition), condition.children
    if name == "not" and name_of(parts[0]) == "isnull":
        name, parts = "isnotnull", parts[0].children
    if name == "not" and scan.source.takes_any_predicate:
        inner = _predicate(parts[0], scan)
        return inner and inner._replace(negated=not inner.negated)
    if name in MIRRORED and isinstance(parts[0], Literal):
        name, parts = MIRRORED[name], parts[::-1]
    known = name in _USUAL or (name in _RARER and scan.source.takes_any_predicate)
    if not known or parts[0] not in scan.output:
        return None
    values = [
        each.value for each in parts[1:] if isinstance(each, Literal) and each.value is not None
    ]
    if len(values) < len(parts) - 1 or (values and not isinstance(parts[0].type, _ORDERED)):
        return None
    if parts[0].type == k.DOUBLE:
        if any(map(math.isnan, values)):
            return None
        values = [each + 0.0 for each in values]  # without the sign of a zero
    return Predicate(scan.columns[scan.output.index(parts[0])], name, tuple(values))
