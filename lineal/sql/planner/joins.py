"""Choosing between a broadcast join, a shuffled one, and one within a single partition."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lineal.sql.planner.layouts import Planned
from lineal.sql.plans import logical as p
from lineal.sql.plans.joins import has_inequality, split_condition
from lineal.sql.plans.physical import BroadcastExchange, PhysicalJoin
from lineal.sql.sources.local import LocalSource

if TYPE_CHECKING:
    from lineal.sql.planner.strategies import Planner

LEFT, RIGHT = 0, 1
# A side whose unmatched rows are kept cannot be given to several tasks.
_MAY_BROADCAST = {"inner": [RIGHT, LEFT], "cross": [RIGHT, LEFT], "right": [LEFT], "full": []}
_FEW, _FEW_ROWS = 4, 16
_SWAPPABLE = ("inner", "cross", "left", "right", "full")


def plan_join(planner: Planner, node: p.Join, seen: bool) -> Planned:
    keys = split_condition(node)[:2]
    sizes = [planner.estimator.bytes(each) for each in node.children]
    build = _broadcast_side(planner, node, sizes, bool(keys[LEFT]))
    if build is None:
        sides = [planner.input(node, each, seen) for each in node.children]
    else:
        sides = [planner.plan(each, seen and at != build) for at, each in enumerate(node.children)]
        stream = sides[1 - build]
        if stream.count != 1 or not planner.settings.adaptive:
            sides[build] = Planned(BroadcastExchange(sides[build].plan))
            joined = _joined(planner, node, sides, "Broadcast", build == LEFT)
            return replace(stream, plan=joined)
    build_left = sizes[LEFT] < sizes[RIGHT]
    if node.kind not in _SWAPPABLE:  # for which that takes two joins
        rows = [planner.estimator.rows(each) for each in node.children]
        build_left = (
            bool(keys[LEFT])
            and _FEW * rows[LEFT] < rows[RIGHT]
            and not planner.is_small(node.right)
        )
    together = all(each.count == 1 for each in sides)
    if (
        together
        or build is not None
        or not keys[LEFT]
        or not planner.spreads(node, seen, *node.children)
    ):
        sides = [planner.gathered(rows, like) for rows, like in zip(sides, node.children)]
        return Planned(_joined(planner, node, sides, "", build_left), 1)

    ways = [each.places_among(own) for each, own in zip(sides, keys)]
    larger_first = sorted((LEFT, RIGHT), key=lambda at: -sizes[at])
    kept = next((at for at in larger_first if ways[at]), None)
    places = list(range(len(keys[LEFT]))) if kept is None else ways[kept][0]
    count = (kept is not None and sides[kept].count) or planner.count(seen, *node.children)
    for at in (LEFT, RIGHT):
        if places not in ways[at] or sides[at].count != count:
            sides[at] = planner.shuffled(sides[at], "hash", [keys[at][n] for n in places], count)
    # The keys of a side that is padded with nulls no longer tell a row's partition.
    whole = {"inner": sides, "cross": sides, "right": sides[1:], "full": []}.get(
        node.kind, sides[:1]
    )
    hashed = [each for side in whole for each in side.hashed]
    return Planned(_joined(planner, node, sides, "Shuffled", build_left), count, hashed)


def _broadcast_side(
    planner: Planner, node: p.Join, sizes: list[float], has_keys: bool
) -> int | None:
    allowed = sorted(_MAY_BROADCAST.get(node.kind, [RIGHT]), key=sizes.__getitem__)
    hints = [_hint(each) for each in node.children]
    if hinted := [at for at in allowed if hints[at] == "broadcast"]:
        return hinted[0]
    if has_keys:
        limit = -1 if "shuffle" in hints else planner.settings.broadcast_bytes
        allowed = [at for at in allowed if sizes[at] <= limit]
    return allowed[0] if allowed else None


def _hint(plan: p.Plan) -> str | None:
    while isinstance(plan, p.Unary) and not isinstance(plan, p.Hint):
        plan = plan.child
    return plan.strategy if isinstance(plan, p.Hint) else None


def _joined(
    planner: Planner, node: p.Join, sides: list[Planned], strategy: str, build_left: bool
) -> p.Plan:
    left, right = (each.plan for each in sides)
    # Against a few rows, trying every pair is quicker.
    many = min(map(planner.estimator.rows, node.children)) > _FEW_ROWS
    by_sorting = many and not split_condition(node)[0] and has_inequality(node)
    parts = node.kind, node.condition, node.mark, ()
    return PhysicalJoin(
        left, right, *parts, strategy, build_left, by_sorting, _order(planner, node, build_left)
    )


def _order(planner: Planner, node: p.Join, build_left: bool) -> str:
    if not planner.is_tiny(node):
        return ""
    if node.kind in ("left", "right") or not split_condition(node)[0]:
        return "right" if node.kind == "right" else "left"
    # Spark does not know the size of a program's own rows, and so sorts them to merge them.
    own = [isinstance(x.source, LocalSource) for x in node.walk() if isinstance(x, p.Scan)]
    if node.kind == "full" or (all(own) and "broadcast" not in map(_hint, node.children)):
        return "keys"
    return "right" if build_left else "left"
