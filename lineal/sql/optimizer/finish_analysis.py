"""Replaces what only the analyzer needs, and what has a value only once the query runs."""

import time

from lineal.sql.errors import UnsupportedOperationException
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logic
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import extended, narrowed, refreshed
from lineal.sql.plans.sources import FILE
from lineal.sql.plans.types import STRING

_PENDING = e.NOW | e.SUBQUERY | e.FILE_NAME


def finish_analysis(plan: p.Plan, now: int | None = None) -> p.Plan:
    now = time.time_ns() // 1000 if now is None else now
    if isinstance(plan, p.SubqueryAlias):
        return finish_analysis(plan.child, now)
    plan = plan.map(lambda child: finish_analysis(child, now))
    if isinstance(plan, p.Deduplicate):
        return _first_rows(plan, now)
    return _settled(plan, now) if plan.traits & _PENDING else plan


def _settled(plan: p.Plan, now: int) -> p.Plan:
    columns, file = plan.output, e.Attribute("_file", STRING, False)

    def settle(node: e.Expr) -> e.Expr:
        if not node.traits & _PENDING:
            return node
        if isinstance(node, e.Call) and node.operation.traits & _PENDING:
            return e.Literal(now, node.type) if node.operation.traits & e.NOW else file
        node = node.map(settle)
        if isinstance(node, e.Subquery):
            parts = finish_analysis(node.plan, now), node.parameters, node.children
            return e.Subquery(node.kind, *parts, node.type, node.nullable)
        return node

    if not plan.traits & e.FILE_NAME:
        return plan.map_expressions(settle)
    return narrowed(_with_file(plan.map_expressions(settle), file, own=False), columns)


def _with_file(plan: p.Plan, file: e.Attribute, own: bool = True) -> p.Plan:
    """With a column for the file of each row; without `own`, only in its input."""
    if isinstance(plan, p.Scan) and plan.source.has_files:
        return plan.but(attributes=[*plan.attributes, file], columns=[*plan.columns, FILE])
    if not isinstance(plan, p.Unary) or (own and isinstance(plan, p.Aggregate)):
        raise UnsupportedOperationException(
            "input_file_name() needs rows as they are read from files. "
            "Add it as a column before any join, union, grouping or cache()"
        )
    plan = plan.but(child=_with_file(plan.child, file))
    return plan.but(columns=(*plan.columns, file)) if own and isinstance(plan, p.Project) else plan


def _first_rows(plan: p.Deduplicate, now: int) -> p.Plan:
    # The result keeps its columns' ids, so its input needs others.
    wider, keys = extended(plan.child, list(dict.fromkeys(plan.keys or [logic.TRUE])))
    copy = refreshed(_settled(wider, now))
    twins = dict(zip(wider.output, copy.output))
    firsts = {
        old: e.Definition.named("_first", e.Aggregation(logic.FIRST, [twins[old]], old.type))
        for old in dict.fromkeys(plan.output)
        if old not in keys
    }
    values = twins | {old: each.attribute for old, each in firsts.items()}
    groups = p.Aggregate(copy, [twins[each] for each in keys], list(firsts.values()))
    definitions = [e.Definition(old, values[old]) for old in dict.fromkeys(plan.output)]
    return p.Project(groups, definitions, plan.output)
