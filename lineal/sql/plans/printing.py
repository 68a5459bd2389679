"""Plans as text, in Spark's layout."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any

from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans import parsed
from lineal.sql.plans import physical as x
from lineal.sql.plans.joins import split_condition
from lineal.sql.plans.literals import literal_text
from lineal.sql.plans.logic import TRUE, all_of
from lineal.sql.plans.syntax import listed

_METHODS = {
    "hash": "hashpartitioning",
    "range": "rangepartitioning",
    "deal": "RoundRobinPartitioning",
}
_LONGEST_LIST = 25


def tree(root: Any, line: Callable[[Any], str], children: Callable[[Any], Sequence[Any]]) -> str:
    lines, stack = [], [(root, "", "")]
    while stack:
        node, lead, gutter = stack.pop()
        lines.append(lead + line(node))
        below = children(node)
        for place, child in reversed(list(enumerate(below, 1))):
            last = place == len(below)
            stack.append(
                (child, gutter + ("+- " if last else ":- "), gutter + ("   " if last else ":  "))
            )
    return "\n".join(lines) + "\n"


def text(node: e.Expr) -> str:
    match node:
        case e.Attribute():
            return f"{node.name}#{node.id}" if node.id >= 0 else f"x{-node.id}"
        case e.Literal():
            return literal_text(node)
        case e.Definition():
            return f"{text(node.value)} AS {text(node.attribute)}"
        case e.Call():
            parts, shown = [text(each) for each in node.children], node.operation.text
            return shown.format(*parts) if shown else f"{node.operation.name}({', '.join(parts)})"
        case e.Lambda():
            return f"({_joined(node.parameters)}) -> {text(node.children[0])}"
        case e.Ordering():
            return f"{text(node.key)} {node.direction}"
        case e.Aggregation():
            call = f"{node.reduction.name}({'distinct ' * node.distinct}{_joined(node.arguments)})"
            return f"{call} FILTER (WHERE {text(node.where)})" if node.where else call
        case e.Over():
            ends = [literal_text(each) if each else "unbounded" for each in node.frame[1:]]
            frame = f"{node.frame.unit.lower()} {ends[0]} to {ends[1]}"
            window = f"{_list(node.partition)}, {_list(node.order)}, {frame}"
            return f"{text(node.function)} over ({window})"
        case e.Subquery():
            return f"{node.kind}-subquery {_list(node.children)}"
    raise AssertionError(node)


def _joined(nodes: Sequence[e.Expr]) -> str:
    more = [f"... {len(nodes) - _LONGEST_LIST} more"] * (len(nodes) > _LONGEST_LIST)
    return ", ".join([text(each) for each in nodes[:_LONGEST_LIST]] + more)


def _list(nodes: Sequence[e.Expr]) -> str:
    return f"[{_joined(nodes)}]"


def heading(plan: p.Plan) -> str:
    """The name of an operator."""
    if isinstance(plan, p.Scan):
        return plan.source.name
    if isinstance(plan, x.PhysicalJoin):
        hashed = bool(split_condition(plan)[0])
        method = "Hash" if hashed else "Range" if plan.by_sorting else "NestedLoop"
        return f"{plan.strategy}{method}Join"
    return (
        plan.name
        if isinstance(plan, p.MapBatches)
        else type(plan).__name__.removeprefix("Local").removeprefix("Stable")
    )


def details(plan: p.Plan) -> dict[str, str]:
    """What there is to say of an operator, under the headings of the formatted mode."""
    match plan:
        case p.Scan():
            more = {"PushedLimit": str(plan.limit)} if plan.limit is not None else {}
            more |= {"Partitions": "all as one"} if isinstance(plan, x.WholeScan) else {}
            return plan.source.describe(plan.request) | more
        case p.Project():
            made = {each.attribute: each for each in plan.definitions}
            steps = [each for each in plan.definitions if each.attribute.id not in plan.ids]
            shown = {"Columns": _list([made.get(each, each) for each in plan.columns])}
            return shown | ({"Steps": f"where {_list(steps)}"} if steps else {})
        case p.Filter():
            return {"Condition": text(plan.condition)}
        case x.HashAggregate():
            prefix = "partial_" * (plan.mode == "partial")
            calls = ", ".join([prefix + text(each.value) for each in plan.aggregates])
            return {"Keys": _list(plan.keys), "Functions": f"[{calls}]"}
        case p.Aggregate():
            return {"Keys": _list(plan.keys), "Functions": _list(plan.aggregates)}
        case x.PhysicalJoin():
            left, right, rest = split_condition(plan)
            keys = {"Left keys": _list(left), "Right keys": _list(right)} if left else {}
            kind = {
                "Join type": p.JOIN_KINDS[plan.kind],
                "Build side": f"Build{'Left' if plan.build_left else 'Right'}",
            }
            return keys | kind | ({"Join condition": text(all_of(rest))} if rest else {})
        case p.Join():
            condition = {} if plan.condition == TRUE else {"Join condition": text(plan.condition)}
            return {"Join type": p.JOIN_KINDS[plan.kind]} | condition
        case x.Exchange():
            arguments = ", ".join(filter(None, [_joined(plan.keys), str(plan.count)]))
            layout = (
                f"{_METHODS[plan.method]}({arguments})"
                if plan.method in _METHODS
                else "SinglePartition"
            )
            return {
                "Partitioning": layout,
                "Reason": "REPARTITION" if plan.requested else "ENSURE_REQUIREMENTS",
            }
        case p.Repartition():
            return {"Method": plan.method, "Keys": _list(plan.keys), "Partitions": str(plan.count)}
        case p.Deduplicate():
            return {"Keys": _list(plan.keys)}
        case p.Sort():
            return {"Order": _list(plan.order), "Global": str(plan.whole).lower()}
        case p.Limit():
            return {"Rows": str(plan.count)} | (
                {"Offset": f"offset {plan.offset}"} if plan.offset else {}
            )
        case p.Generate():
            return {
                "Array": f"explode{'_outer' * plan.outer}({text(plan.array)})",
                "Adds": _list(plan.defined),
            }
        case p.Window():
            return {"Functions": _list(plan.definitions)}
        case p.SubqueryAlias():
            return {"Name": ".".join(plan.name)}
        case p.Hint():
            return {"Strategy": plan.strategy}
        case x.Coalesce():
            return {"Partitions": str(plan.count)}
        case p.MapBatches():
            return {"Makes": _list(plan.output)}
    return {}


def line(plan: p.Plan) -> str:
    name, said = heading(plan), details(plan)
    if isinstance(plan, p.Scan):
        notes = ", ".join(f"{key}: {value}" for key, value in said.items())
        return f"{name} {_list(plan.output)} {notes}".rstrip()
    if isinstance(plan, x.HashAggregate):
        return f"{name}(keys={said['Keys']}, functions={said['Functions']})"
    return f"{name} {', '.join(said.values())}".rstrip()


def block(plan: p.Plan) -> Iterator[str]:
    """The lines of the formatted mode."""
    for side, child in zip(
        ("Left input", "Right input") if isinstance(plan, p.Join) else ("Input",), plan.children
    ):
        yield f"{side} [{len(child.output)}]: {_list(child.output)}"
    yield f"Output [{len(plan.output)}]: {_list(plan.output)}"
    yield from (f"{name}: {value}" for name, value in details(plan).items())


def parsed_tree(root: parsed.Relation) -> str:
    def unwrapped(node: Any) -> Any:
        while isinstance(node, parsed.Analyzed):
            node = node.written or node.plan
        return node

    def parts(node: Any) -> Iterator[Any]:
        for value in (getattr(node, each.name) for each in fields(node)):
            yield from (
                value.values()
                if isinstance(node, parsed.With) and isinstance(value, dict)
                else [value]
            )

    def children(node: Any) -> list[Any]:
        if isinstance(node, p.Plan):
            return list(node.children)
        found = node.inputs if isinstance(node, parsed.MapBatches) else parts(node)
        return [unwrapped(each) for each in found if isinstance(each, parsed.Relation)]

    def shown(value: Any) -> str:
        return (
            f"[{listed([*map(shown, value)])}]" if isinstance(value, list | tuple) else str(value)
        )

    def parsed_line(node: Any) -> str:
        if isinstance(node, p.Plan):
            return line(node)
        own = [node.name] if isinstance(node, parsed.MapBatches | parsed.Rewrite) else parts(node)
        said = [x for x in own if x and x is not True and not isinstance(x, parsed.Relation)]
        return f"'{type(node).__name__} {listed([*map(shown, said)])}".rstrip()

    return tree(unwrapped(root), parsed_line, children)
