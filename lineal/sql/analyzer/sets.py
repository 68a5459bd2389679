"""UNION, INTERSECT, EXCEPT and DISTINCT, in terms of unions, joins and aggregates."""

from collections.abc import Sequence
from typing import TypeVar

from lineal.sql.analyzer.context import Context
from lineal.sql.analyzer.expressions import Resolver
from lineal.sql.errors import AnalysisException
from lineal.sql.library.coercion import wider
from lineal.sql.library.site import Site
from lineal.sql.plans import logic, parsed
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import narrowed, refreshed, selected
from lineal.sql.plans.expressions import Definition, Expr
from lineal.sql.plans.types import all_types, same_shape, type_sql
from lineal.types.datatypes import MapType

E = TypeVar("E", bound=Expr)


def set_operation(node: parsed.SetOperation, context: Context) -> p.Plan:
    left, right = _aligned(
        context.plan(node.left), refreshed(context.plan(node.right)), node, context
    )
    if node.kind == "union":
        spread = isinstance(left, p.Union) and not context.catalog.is_cached(left)
        plan: p.Plan = p.Union([*(left.children if spread else [left]), right])
        return unique(plan) if node.distinct else plan
    columns = left.output
    left, right = (unique(left), right) if node.distinct else (_numbered(left), _numbered(right))
    equal = [logic.compare("<=>", a, b) for a, b in zip(left.output, right.output)]
    kind = "semi" if node.kind == "intersect" else "anti"
    return narrowed(p.Join(left, right, kind, logic.all_of(equal)), columns)


def _aligned(
    left: p.Plan, right: p.Plan, node: parsed.SetOperation, context: Context
) -> tuple[p.Plan, p.Plan]:
    name, site = node.kind.upper(), Site(context.settings, node.kind)
    if len(left.output) != len(right.output):
        raise AnalysisException(
            f"[NUM_COLUMNS_MISMATCH] {name} needs as many columns on both sides, "
            f"not {len(left.output)} and {len(right.output)}"
        )
    types = []
    for a, b in zip(left.output, right.output):
        kind = wider(a.type, b.type, context.settings)
        if kind is None and not same_shape(a.type, b.type):
            raise AnalysisException(
                f"[INCOMPATIBLE_COLUMN_TYPE] {name} cannot put `{a.name}`, which is "
                f"{type_sql(a.type)}, with `{b.name}`, which is {type_sql(b.type)}"
            )
        types.append(a.type if kind is None else kind)

    def converted(plan: p.Plan) -> p.Plan:
        return selected(
            plan, [site.cast(x, kind) for x, kind in zip(plan.output, types)], plan.output
        )

    return converted(left), converted(right)


def _numbered(plan: p.Plan) -> p.Plan:
    """Each row with how many equal ones there have been, which makes all rows differ."""
    return p.Window(plan, [Definition.named("_copy", logic.row_number(_comparable(plan.output)))])


def unique(plan: p.Plan) -> p.Plan:
    keys = _comparable(list(dict.fromkeys(plan.output)))
    return narrowed(p.Aggregate(plan, keys, ()), plan.output)


def distinct(node: parsed.Distinct, context: Context) -> p.Plan:
    plan = context.plan(node.child)
    if node.keys is None:
        return unique(plan)
    keys = [each.value for each in Resolver(context, plan).expand(node.keys)]
    return p.Deduplicate(plan, _comparable(keys))


def _comparable(values: Sequence[E]) -> Sequence[E]:
    for each in values:
        if any(isinstance(part, MapType) for part in all_types(each.type)):
            raise AnalysisException(
                "[UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE] Rows that hold a map "
                f"({type_sql(each.type)}) cannot be compared. Use map_entries"
            )
    return values
