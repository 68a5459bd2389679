"""Drops what only names needed, and fixes the time at which the query runs."""

import time

from lineal.sql.plans.expressions import NOW, SUBQUERY, Call, Expr, Literal, Subquery
from lineal.sql.plans.logical import Plan, SubqueryAlias


def finish_analysis(root: Plan) -> Plan:
    now = time.time_ns() // 1000

    def expression(node: Expr) -> Expr:
        if not node.traits & (NOW | SUBQUERY):
            return node
        if isinstance(node, Call) and node.operation.traits & NOW:
            return Literal(now, node.type)
        node = node.map(expression)
        if isinstance(node, Subquery):
            parts = finish(node.plan), node.parameters, node.children
            return Subquery(node.kind, *parts, node.type, node.nullable)
        return node

    def finish(plan: Plan) -> Plan:
        if isinstance(plan, SubqueryAlias):
            return finish(plan.child)
        plan = plan.map(finish)
        return plan.map_expressions(expression) if plan.traits & (NOW | SUBQUERY) else plan

    return finish(root)
