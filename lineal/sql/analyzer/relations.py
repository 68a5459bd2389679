"""The analyzer's entry, and the steps that keep their input's columns."""

from collections.abc import Callable, Sequence
from typing import Any

from lineal.sql.analyzer import joins, leaves, scope, selecting, sets
from lineal.sql.analyzer.context import Catalog, Context
from lineal.sql.analyzer.exposing import expose, nearest_grouping
from lineal.sql.analyzer.expressions import Resolver, as_condition, forbid, ordering_of
from lineal.sql.analyzer.windows import extract_windows
from lineal.sql.errors import AnalysisException
from lineal.sql.limits import MOST_PLAN_DEPTH, room_to_recurse, too_deep
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.building import extended, narrowed, refreshed, selected
from lineal.sql.settings import Settings
from lineal.types.datatypes import IntegralType

_JOIN_HINTS = dict.fromkeys(("broadcast", "broadcastjoin", "mapjoin"), "broadcast")
_JOIN_HINTS |= dict.fromkeys(("merge", "mergejoin", "shuffle_merge", "shuffle_hash"), "shuffle")
_LAYOUT_HINTS = {"coalesce": "coalesce", "repartition": "hash", "rebalance": "hash"}
_LAYOUT_HINTS |= {"repartition_by_range": "range"}


def analyze(relation: parsed.Relation, settings: Settings, catalog: Catalog) -> p.Plan:
    with room_to_recurse():
        return _analyze(relation, Context(settings, catalog, _analyze))


def _analyze(relation: parsed.Relation, context: Context) -> p.Plan:
    plan = _RULES[type(relation)](relation, context)
    if plan.depth > MOST_PLAN_DEPTH:
        raise too_deep("plan", MOST_PLAN_DEPTH)
    return plan


def _analyzed(node: parsed.Analyzed, context: Context) -> p.Plan:
    # Inside a subquery, the same DataFrame may be the enclosing query's input too.
    return refreshed(node.plan) if context.enclosing else node.plan


def _alias(node: parsed.SubqueryAlias, context: Context) -> p.Plan:
    plan = context.plan(node.child)
    if node.columns:
        if len(node.columns) != len(plan.output):
            raise AnalysisException(
                f"[ASSIGNMENT_ARITY_MISMATCH] {len(plan.output)} columns cannot be given the "
                f"{len(node.columns)} names {list(node.columns)}"
            )
        names = [each.but(name=name) for each, name in zip(plan.output, node.columns)]
        plan = selected(plan, plan.output, names)
    return p.SubqueryAlias(plan, () if node.name is None else (node.name,))


def _with(node: parsed.With, context: Context) -> p.Plan:
    for name, query in node.tables.items():
        context = context._replace(tables={**context.tables, name.lower(): context.plan(query)})
    return context.plan(node.child)


class _Reaching(Resolver):
    """For a filter or a sort, which may use what earlier steps have dropped or could aggregate."""

    def __init__(self, context: Context, plan: p.Plan) -> None:
        super().__init__(context, plan, scope.earlier_levels)

    def in_aggregates(self) -> Resolver | None:
        grouping = nearest_grouping(self.plan)
        return Resolver(self.context, grouping.child) if grouping else None

    def exposed(self, values: Sequence[e.Expr]) -> tuple[p.Plan, list[e.Expr]]:
        return expose(self.plan, values) if self.used_hidden else (self.plan, list(values))


def _filter(node: parsed.Filter, context: Context) -> p.Plan:
    resolver = _Reaching(context, context.plan(node.child))
    condition = as_condition(
        resolver.resolve(node.condition), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"
    )
    plan, [condition] = resolver.exposed([condition])
    forbid(condition, "WHERE", "INVALID_WHERE_CONDITION")
    return _as_before(p.Filter(plan, condition), resolver.plan)


def _sort(node: parsed.Sort, context: Context) -> p.Plan:
    resolver = _Reaching(context, context.plan(node.child))
    columns, order = resolver.plan.output, list[e.Expr]()
    for each in node.keys:
        key = each if isinstance(each, s.SortKey) else s.SortKey(each)
        place = selecting.ordinal(key.value, len(columns), "ORDER") if node.ordinals else None
        values = (
            [x.value for x in resolver.expand([key.value])] if place is None else [columns[place]]
        )
        order += [ordering_of(value, key) for value in values]
    plan, order = extract_windows(*resolver.exposed(order))
    for value in order:
        forbid(value, "ORDER BY", "UNSUPPORTED_EXPR_FOR_OPERATOR")
    return _as_before(p.Sort(plan, order, node.whole), resolver.plan)


def _as_before(plan: p.Unary, before: p.Plan) -> p.Plan:
    if plan.child is before:
        return plan
    return p.Project(plan, (), before.output, transparent=getattr(before, "transparent", False))


def _limit(node: parsed.Limit, context: Context) -> p.Plan:
    resolver = Resolver(context, leaves.one_row())

    def number(written: s.Syntax) -> int:
        literal = resolver.site("LIMIT").constant(resolver.value(written))
        if not isinstance(literal.type, IntegralType) or literal.value is None or literal.value < 0:
            raise AnalysisException(
                f"[INVALID_LIMIT_LIKE_EXPRESSION] {written} is no number of rows"
            )
        return int(literal.value)

    count, offset = number(node.count) if node.count else None, node.offset and number(node.offset)
    return p.Limit(context.plan(node.child), count, offset or 0)


def _repartition(node: parsed.Repartition, context: Context) -> p.Plan:
    if node.count is not None and node.count < 1:
        raise AnalysisException(f"The number of partitions must be positive, not {node.count}")
    resolver = _Reaching(context, context.plan(node.child))
    keys: list[e.Expr] = (
        [each.value for each in resolver.expand(node.keys)]
        if node.method != "range"
        else [resolver.ordering(each) for each in node.keys]
    )
    plan, keys = resolver.exposed(keys)
    for key in keys:
        forbid(key, "a repartitioning", "UNSUPPORTED_EXPR_FOR_OPERATOR")
    method = node.method if keys or node.method == "coalesce" else "deal"
    return _as_before(p.Repartition(plan, method, node.count, keys), resolver.plan)


def _hint(node: parsed.Hint, context: Context) -> p.Plan:
    name, arguments = node.name.lower(), list(node.arguments)
    if name in _LAYOUT_HINTS:
        first = arguments[0] if arguments else None
        count = first.literal.value if isinstance(first, s.Constant) else None
        if not isinstance(count, int):
            count = None
        keys = [
            s.Name((str(x),)) if isinstance(x, s.Constant) else x
            for x in arguments[count is not None :]
        ]
        return _repartition(
            parsed.Repartition(node.child, _LAYOUT_HINTS[name], count, keys), context
        )
    plan = context.plan(node.child)
    if name not in _JOIN_HINTS:
        return plan  # as in Spark; no hint changes a result
    tables = {str(each).lower() for each in arguments}

    def mark(plan: p.Plan) -> p.Plan:
        if not isinstance(plan, p.SubqueryAlias):
            return plan.map(mark)
        return p.Hint(plan, _JOIN_HINTS[name]) if ".".join(plan.name).lower() in tables else plan

    return mark(plan) if tables else p.Hint(plan, _JOIN_HINTS[name])


def _map_batches(node: parsed.MapBatches, context: Context) -> p.Plan:
    inputs = [context.plan(each) for each in node.inputs]
    count = None
    if node.keys is not None:
        keys = [
            [x.value for x in Resolver(context, i).expand(k)] for i, k in zip(inputs, node.keys)
        ]
        site = Resolver(context, inputs[0]).site(node.name)
        keys = [list(each) for each in zip(*(site.common(*alike) for alike in zip(*keys)))] or keys
        for place, plan in enumerate(inputs):
            wider, columns = extended(plan, keys[place])
            inputs[place] = narrowed(wider, (*plan.output, *columns))
        count = len(keys[0])
    inputs[1:] = map(refreshed, inputs[1:])
    return p.MapBatches(
        inputs, node.name, node.function, [*map(e.Attribute.of, node.schema)], count
    )


def _rewrite(node: parsed.Rewrite, context: Context) -> p.Plan:
    return context.plan(node.expand(parsed.Analyzed(context.plan(node.child), node.child)))


_RULES: dict[type, Callable[[Any, Context], p.Plan]] = {
    parsed.Aggregate: selecting.aggregate,
    parsed.Analyzed: _analyzed,
    parsed.Distinct: sets.distinct,
    parsed.Filter: _filter,
    parsed.Hint: _hint,
    parsed.Join: joins.join,
    parsed.LateralView: leaves.lateral_view,
    parsed.Limit: _limit,
    parsed.MapBatches: _map_batches,
    parsed.OneRowRelation: lambda node, context: leaves.one_row(),
    parsed.Project: selecting.project,
    parsed.Repartition: _repartition,
    parsed.Rewrite: _rewrite,
    parsed.SetOperation: sets.set_operation,
    parsed.Sort: _sort,
    parsed.SubqueryAlias: _alias,
    parsed.TableFunction: leaves.table_function,
    parsed.UnresolvedRelation: leaves.named,
    parsed.Values: leaves.values,
    parsed.With: _with,
    parsed.WithColumns: selecting.with_columns,
}
