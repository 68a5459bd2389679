"""GROUP BY. An `Aggregate` starts with its keys, and takes in each expression that needs it."""

from collections.abc import Sequence

from lineal.sql.errors import AnalysisException
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of, field_of, map_entries, struct_of
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logic
from lineal.sql.plans.building import extended
from lineal.sql.plans.grouping_sets import check_count
from lineal.sql.plans.logical import Aggregate, Generate, Grouping, Plan, Project
from lineal.sql.plans.types import INT, all_types
from lineal.types.datatypes import MapType, StructType


def grouped(
    plan: Plan, keys: Sequence[e.Expr], sets: Sequence[Sequence[int]] | None, site: Site
) -> Aggregate:
    unique = list(dict.fromkeys(keys))
    plan, columns = extended(plan, [_in_order(site, each) for each in unique])
    if sets is None:
        return Aggregate(plan, columns, (), Grouping(dict(zip(unique, columns)), None, ()))
    check_count(len(sets))
    # Each row is repeated for each set, with nulls for the keys that the set leaves out.
    members = [{unique.index(keys[place]) for place in each} for each in sets]
    numbers = [e.Literal(n, INT) for n in range(len(sets))]
    which = e.Attribute("_set", INT, False)
    plan = Generate(plan, array_of(numbers), which, e.Attribute("_position", INT, False))
    masked = []
    for place, column in enumerate(columns):
        within = [n for n, each in zip(numbers, members) if place in each]
        value = logic.case([(logic.is_in(which, within), column)], e.Literal(None, column.type))
        masked.append(e.Definition.named("_key", value if within else e.Literal(None, column.type)))
    columns = [each.attribute for each in masked]
    plan = Project(plan, masked, (*plan.output, *columns))
    return Aggregate(
        plan, [*columns, which], (), Grouping(dict(zip(unique, columns)), which, members)
    )


def _in_order(site: Site, value: e.Expr) -> e.Expr:
    """With the entries of its maps sorted, so that equal maps are one key."""
    kind = value.type
    if not any(isinstance(each, MapType) for each in all_types(kind)):
        return value
    if isinstance(kind, MapType):
        entries = _in_order(site, map_entries(value))
        return site.native("map_from_entries(list_sort({0}))", kind, entries, name="sorted")
    if isinstance(kind, StructType):
        fields = [_in_order(site, field_of(value, n)) for n in range(len(kind))]
        return logic.case(
            [(logic.is_not_null(value), struct_of(fields, kind))], e.Literal(None, kind)
        )
    return site.each(value, lambda item: _in_order(site, item))


def absorb(plan: Aggregate, values: Sequence[e.Expr]) -> tuple[Aggregate, list[e.Expr]]:
    """The plan with the values' aggregations, and the values in terms of its columns."""
    grouping = plan.grouping
    assert grouping
    computed = {each.value: each for each in plan.aggregates}

    def rewrite(node: e.Expr) -> e.Expr:
        if node.is_constant:
            return node
        if node in grouping.keys:
            return grouping.keys[node]
        if isinstance(node, e.Aggregation):
            if node.reduction.name == "grouping":
                return _grouping_bits(grouping, node)
            if node.traits & (e.WINDOW | e.NEEDS_OVER):
                raise AnalysisException(
                    "[WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE] A window function needs OVER, "
                    "and cannot be inside an aggregate function"
                )
            if node not in computed:
                computed[node] = e.Definition.named(f"_{node.reduction.name}", node)
            return computed[node].attribute
        if isinstance(node, e.Attribute) and node.id in plan.child.ids and node.id not in plan.ids:
            condition = "MISSING_AGGREGATION" if plan.keys else "MISSING_GROUP_BY"
            raise AnalysisException(
                f"[{condition}] The column `{node.name}` is neither grouped by nor inside an "
                "aggregate function. Group by it, or use any_value() if any of its values will do"
            )
        return node.map(rewrite)

    rewritten = [grouping.keys.get(each) or rewrite(each) for each in values]
    grown = len(computed) > len(plan.aggregates)
    return plan.but(aggregates=list(computed.values())) if grown else plan, rewritten


def _grouping_bits(grouping: Grouping, call: e.Aggregation) -> e.Expr:
    keys = list(grouping.keys)
    if grouping.id is None or not all(each in keys for each in call.arguments):
        raise AnalysisException(
            "[UNSUPPORTED_GROUPING_EXPRESSION] grouping() and grouping_id() take the keys of a "
            "CUBE, a ROLLUP or GROUPING SETS"
        )
    places = [keys.index(each) for each in call.arguments or keys]
    branches = []
    for number, members in enumerate(grouping.sets):
        bits = sum((place not in members) << at for at, place in enumerate(reversed(places)))
        test = logic.compare("=", grouping.id, e.Literal(number, INT))
        branches.append((test, e.Literal(bits, call.type)))
    return logic.case(branches, e.Literal(0, call.type))
