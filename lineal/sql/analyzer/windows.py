"""OVER clauses, and the `Window` nodes that compute them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.sql.analyzer.context import Resolved
from lineal.sql.errors import AnalysisException
from lineal.sql.plans import expressions as e
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.plans.literals import literal_text
from lineal.sql.plans.logic import ZERO
from lineal.sql.plans.logical import Plan, Window
from lineal.types import datatypes as t

if TYPE_CHECKING:
    from lineal.sql.analyzer.expressions import Resolver


def resolve_over(resolver: Resolver, node: s.Windowed) -> Resolved:
    from lineal.sql.analyzer.expressions import ordering_of  # which imports this module

    if not isinstance(node.function, s.Apply):
        raise AnalysisException(
            f"[UNSUPPORTED_EXPR_FOR_WINDOW] {node.function} is no aggregate or window function"
        )
    partition = list(resolver.expand(node.partition))
    for each in partition:
        ordering_of(each.value, s.SortKey(s.Name((each.label,))))  # which refuses a map
    keys = [each if isinstance(each, s.SortKey) else s.SortKey(each) for each in node.order]
    sorted_by = [resolver.resolve(each.value) for each in keys]
    order = [ordering_of(each.value, key) for each, key in zip(sorted_by, keys)]
    frames = [
        node.frame or (e.Frame("RANGE", None, ZERO) if order else e.Frame("ROWS", None, None))
    ]

    def over(function: e.Aggregation, required: e.Frame | None) -> e.Expr:
        if function.traits & e.NEEDS_OVER and not order:
            raise AnalysisException(
                f"[WINDOW_FUNCTION_FRAME_NOT_ORDERED] The window of {node.function} needs ORDER BY"
            )
        if required and node.frame not in (None, required):
            raise AnalysisException(
                f"[WINDOW_FRAME_MISMATCH] {node.function} cannot be given a frame"
            )
        frames[0] = required or frames[0]
        frame, keys = _checked(resolver, frames[0], order)
        return e.Over(function, [each.value for each in partition], keys, frame)

    site = resolver.site()
    site.over = over
    function = resolver.call(node.function, site)
    clauses = [f"PARTITION BY {s.listed([x.label for x in partition])}"] if partition else []
    if order:
        texts = [f"{x.label} {key.direction}" for x, key in zip(sorted_by, order)]
        clauses.append(f"ORDER BY {s.listed(texts)}")
    frame = frame_text(frames[0], signed=site.name in ("lag", "lead"))
    return Resolved(function.value, f"{function.label} OVER ({' '.join([*clauses, frame])})")


def _checked(
    resolver: Resolver, frame: e.Frame, order: list[e.Ordering]
) -> tuple[e.Frame, list[e.Ordering]]:
    """The frame and the keys, in types that the kernel can add without overflow."""
    site = resolver.site("window")
    offsets = [each for each in frame[1:] if each and each.value]
    if frame.start and frame.end and frame.start.value > frame.end.value:
        raise site.mismatch(
            "the frame ends before it starts", "SPECIFIED_WINDOW_FRAME_INVALID_BOUND"
        )
    if frame.unit == "ROWS":
        if not all(isinstance(each.type, t.IntegralType) for each in offsets):
            raise site.mismatch(
                "ROWS needs whole numbers", "SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE"
            )
        return frame, order
    if not offsets:
        return frame, order
    if len(order) != 1:
        raise site.mismatch("RANGE with an offset needs one sort key", "RANGE_FRAME_MULTI_ORDER")
    key, spans = order[0].key, [isinstance(each.type, t.AnsiIntervalType) for each in offsets]
    if all(spans) and isinstance(key.type, k.DATETIMES):
        key = site.cast(key, k.TIMESTAMP_NTZ)
    elif not any(spans) and key.type == k.DATE:
        key = site.native("({0} - DATE '1970-01-01')", k.LONG, key, text="{0}")
    elif not any(spans) and isinstance(key.type, t.NumericType):
        key, *_ = site.common(key, *offsets, *[ZERO] * isinstance(key.type, t.IntegralType))
    else:
        raise site.mismatch(
            f"the offset does not fit {k.type_sql(key.type)}", "RANGE_FRAME_INVALID_TYPE"
        )
    return frame, [order[0].with_children([key])]


def frame_text(frame: e.Frame, signed: bool = False) -> str:
    def bound(offset: e.Literal | None, side: str) -> str:
        if offset is None:
            return f"UNBOUNDED {side}"
        if not offset.value and not signed:
            return "CURRENT ROW"
        if offset.value > 0 or signed:
            return f"{literal_text(offset)} FOLLOWING"
        return f"{literal_text(e.Literal(-offset.value, offset.type))} PRECEDING"

    start, end = bound(frame.start, "PRECEDING"), bound(frame.end, "FOLLOWING")
    return f"{frame.unit} BETWEEN {start} AND {end}"


def extract_windows(plan: Plan, values: list[e.Expr]) -> tuple[Plan, list[e.Expr]]:
    """A plan that computes each `Over` as a column, and the values with those in their place."""
    while any(each.traits & e.WINDOW for each in values):
        found: dict[e.Expr, e.Definition] = {}

        def extract(node: e.Expr, found: dict[e.Expr, e.Definition] = found) -> e.Expr:
            if not node.traits & e.WINDOW:
                return node
            if any(child.traits & e.WINDOW for child in node.children):
                return node.map(extract)
            assert isinstance(node, e.Over)
            if node not in found:
                found[node] = e.Definition.named(f"_{node.function.reduction.name}", node)
            return found[node].attribute

        values = [extract(each) for each in values]
        alike: dict[frozenset[e.Expr], list[e.Definition]] = {}
        for node, definition in found.items():
            alike.setdefault(frozenset(node.partition), []).append(definition)  # type: ignore[attr-defined]
        for definitions in alike.values():
            plan = Window(plan, definitions)
    return plan, values
