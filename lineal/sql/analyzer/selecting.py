"""SELECT lists, with their grouping, windows and generators."""

from collections.abc import Sequence

from lineal.sql.analyzer import scope
from lineal.sql.analyzer.context import Context, Resolved
from lineal.sql.analyzer.exposing import reveal
from lineal.sql.analyzer.expressions import Resolver, as_condition, forbid
from lineal.sql.analyzer.grouping import absorb, grouped
from lineal.sql.analyzer.time_windows import extract_time_window
from lineal.sql.analyzer.windows import extract_windows
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.types import INT

# Past this depth, a new column joins the projection before it, so that a long run stays shallow.
_MERGING_DEPTH = 24
_NOT_BOOLEAN = "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"


class Item:
    """A column to be, or several if its value is a generator."""

    def __init__(self, resolved: Resolved, names: Sequence[str] = ()) -> None:
        self.value, self.metadata = resolved.value, resolved.metadata
        self.name = resolved.label if resolved.name is None else resolved.name
        self.names = names  # that an alias gave
        self.column: e.Attribute | None = None  # if later items refer to it


def project(node: parsed.Project, context: Context) -> p.Plan:
    resolver = Resolver(context, context.plan(node.child))
    items = _items(resolver, node.items)
    if any(each.value.traits & e.AGGREGATE for each in items):
        return _grouped(resolver, items, parsed.Aggregate(node.child, (), (), qualify=node.qualify))
    qualify = _condition(resolver, node.qualify)
    return finish(_input(resolver, [*(each.value for each in items), *qualify]), items, qualify)


def aggregate(node: parsed.Aggregate, context: Context) -> p.Plan:
    resolver = Resolver(context, context.plan(node.child))
    for key in node.keys or ():
        if isinstance(key, s.Apply) and str(key.function).lower() == "window":
            resolver.aliases["window"] = resolver.resolve(key)
    return _grouped(resolver, _items(resolver, node.items), node)


def with_columns(node: parsed.WithColumns, context: Context) -> p.Plan:
    child = context.plan(node.child)
    resolver = Resolver(context, child)
    items = _items(
        resolver, [s.Alias(value, (name,), _metadata(value)) for name, value in node.columns]
    )
    for item in items:
        forbid(
            item.value,
            "withColumn; use agg, or a window",
            "MISSING_GROUP_BY",
            e.WINDOW | e.GENERATOR | e.TIME_WINDOW,
        )
    added = finish(_input(resolver, [each.value for each in items]), items)
    columns = list(child.output)
    for new in added.columns:
        olds = scope.columns_named(child, new.name, context.settings)
        if olds:
            columns = [new if each in olds else each for each in columns]
        else:
            columns.append(new)
    deep = added.child is child and child.depth > _MERGING_DEPTH
    apart = (added.traits | child.traits) & e.SUBQUERY or context.catalog.is_cached(child)
    if not isinstance(child, p.Project) or apart or not deep:
        return added.but(columns=columns)
    merged = p.Project(child.child, (*child.definitions, *added.definitions), columns)
    vars(merged)["traits"] = child.traits | added.traits  # without looking at them all again
    return merged


def _metadata(value: s.Syntax) -> dict[str, object]:
    return dict(value.metadata or {}) if isinstance(value, s.Alias) else {}


def _input(resolver: Resolver, values: Sequence[e.Expr]) -> p.Plan:
    return reveal(resolver.plan, e.references_of(values)) if resolver.used_hidden else resolver.plan


def _items(resolver: Resolver, nodes: Sequence[s.Syntax]) -> list[Item]:
    items: list[Item] = []
    for node in nodes:
        if not isinstance(node, s.Alias):
            items += map(Item, resolver.expand([node]))
            continue
        resolved = resolver.resolve(s.Alias(node.value, node.names[:1], node.metadata))
        items.append(Item(resolved, node.names))
        if resolved.value.traits & e.GENERATOR:
            continue
        # Later items may use it. A random one must not be computed again for them.
        if resolved.value.traits & e.VOLATILE:
            items[-1].column = e.Definition.named(
                node.names[0], resolved.value, resolved.metadata
            ).attribute
            resolved = resolved._replace(value=items[-1].column)
        resolver.aliases.setdefault(node.names[0].lower(), resolved)
    return items


def _condition(resolver: Resolver, node: s.Syntax | None) -> list[e.Expr]:
    return [as_condition(resolver.resolve(node), _NOT_BOOLEAN)] if node else []


def _grouped(resolver: Resolver, items: list[Item], node: parsed.Aggregate) -> p.Plan:
    keys = _spelled_out(_keys(resolver, items, node), items)
    for each in keys:
        forbid(each, "GROUP BY", "GROUP_BY_AGGREGATE", e.TIME_WINDOW)
    # In HAVING, an alias comes before a column that is not grouped by.
    grouped_names = {each.key for each in keys if isinstance(each, e.Attribute)}
    resolver.preferred = {n: x for n, x in resolver.aliases.items() if n not in grouped_names}
    having, qualify = _condition(resolver, node.having), _condition(resolver, node.qualify)
    for each in having:
        forbid(each, "HAVING", "INVALID_HAVING_CONDITION", e.AGGREGATE | e.TIME_WINDOW)
    values = [*_spelled_out([*having, *qualify], items), *(each.value for each in items)]
    plan, values = extract_time_window(_input(resolver, [*keys, *values]), [*keys, *values])
    plan, values = absorb(
        grouped(plan, values[: len(keys)], node.sets, resolver.site()), values[len(keys) :]
    )
    if having:
        plan = p.Filter(plan, values.pop(0))
    qualify = [values.pop(0) for _ in qualify]
    for item, value in zip(items, values):
        item.value = value
    return finish(plan, items, qualify)


def _spelled_out(values: list[e.Expr], items: Sequence[Item]) -> list[e.Expr]:
    for item in reversed(items):
        if item.column:
            values = [each.substitute({item.column.id: item.value}) for each in values]
    return values


def _keys(resolver: Resolver, items: list[Item], node: parsed.Aggregate) -> list[e.Expr]:
    if node.keys is None:
        return [x.value for x in items if x.value.references and not x.value.traits & e.AGGREGATE]
    keys = []
    for key in node.keys:
        if (place := ordinal(key, len(items), "GROUP") if node.ordinals else None) is not None:
            keys.append(items[place].value)
        elif written := [
            x for x, item in zip(items, node.items) if item is key and len(items) == len(node.items)
        ]:
            keys.append(written[0].value)
        else:
            keys += [each.value for each in resolver.expand([key])]
    return keys


def ordinal(node: s.Syntax, count: int, clause: str) -> int | None:
    """The index of the column that a whole number stands for."""
    if not (isinstance(node, s.Constant) and node.literal.type == INT):
        return None
    if not 1 <= node.literal.value <= count:
        raise AnalysisException(
            f"[{clause}_BY_POS_OUT_OF_RANGE] {clause} BY {node} needs a position from 1 to {count}"
        )
    return int(node.literal.value) - 1


def finish(plan: p.Plan, items: Sequence[Item], qualify: Sequence[e.Expr] = ()) -> p.Project:
    """The projection of items that hold no aggregations."""
    plan, values = extract_time_window(plan, [*(each.value for each in items), *qualify])
    plan, values = extract_windows(plan, values)
    if qualify:
        plan = p.Filter(plan, values.pop())
    definitions, columns = [], []
    for item, value in zip(items, values):
        made = [(item.name, value)]
        if isinstance(value, e.Generator):
            plan = p.Generate(plan, value.children[0], value.item, value.position, value.outer)
            made = list(value.columns)
        if item.names and len(item.names) != len(made):
            raise AnalysisException(
                f"[UDTF_ALIAS_NUMBER_MISMATCH] {len(made)} names are needed, not {list(item.names)}"
            )
        for place, (name, each) in enumerate(made):
            if (
                not item.names
                and isinstance(each, e.Attribute)
                and each.name == name
                and each.id in plan.ids
            ):
                columns.append(each)
                continue
            forbid(each, "this place", "UNSUPPORTED_EXPR_FOR_OPERATOR")
            name = item.names[place] if item.names else name
            columns.append(
                item.column or e.Attribute(name, each.type, each.nullable, (), item.metadata)
            )
            definitions.append(e.Definition(columns[-1], each))
    if any(item.column and item.column.id in plan.free for item in items):
        raise UnsupportedOperationException(
            "The alias of a random value cannot be used in an aggregate, a window or a generator "
            "of the same SELECT. Compute it in a subquery"
        )
    return p.Project(plan, definitions, columns)
