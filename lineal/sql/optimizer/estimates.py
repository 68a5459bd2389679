"""How many rows and bytes a plan gives, judging by the statistics of its sources."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lineal.sql.plans import logic
from lineal.sql.plans import logical as p
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Attribute, Expr, Literal
from lineal.sql.plans.joins import across
from lineal.sql.plans.sources import ColumnStatistics, Source

# Of a source that cannot tell: too many to broadcast.
UNKNOWN_ROWS = 1e9
_EQUAL, _UNEQUAL = 0.1, 1 / 3
_ITEMS = 4
_MOST_ROWS = 1e30


class Origin(NamedTuple):
    source: Source
    column: int
    rows: float


class Estimator:
    def __init__(self) -> None:
        self._rows: dict[p.Plan, float] = {}
        self._origins: dict[int, Origin] = {}

    def rows(self, plan: p.Plan) -> float:
        if plan not in self._rows:
            sizes = [self.rows(child) for child in plan.children]
            self._rows[plan] = min(max(self._estimate(plan, sizes), 1.0), _MOST_ROWS)
        return self._rows[plan]

    def bytes(self, plan: p.Plan) -> float:
        return self.rows(plan) * max(sum([self._width(each) for each in plan.output]), 1)

    def _width(self, column: Attribute) -> float:
        if column.type in (k.STRING, k.BINARY):
            return self._statistics(column).bytes or 20
        return self._statistics(column).bytes or 64 if isinstance(column.type, k.NESTED) else 8

    def _origin(self, value: Expr) -> Origin | None:
        return self._origins.get(value.id) if isinstance(value, Attribute) else None

    def _statistics(self, value: Expr) -> ColumnStatistics:
        origin = self._origin(value)
        return origin.source.statistics(origin.column) if origin else ColumnStatistics()

    def _estimate(self, plan: p.Plan, sizes: list[float]) -> float:
        match plan:
            case p.Scan():
                known = plan.source.rows()
                rows = UNKNOWN_ROWS if known is None else known
                for attribute, column in zip(plan.attributes, plan.columns):
                    self._origins[attribute.id] = Origin(plan.source, column, max(rows, 1))
                return rows
            case p.Project():
                for each in plan.definitions:
                    renamed = (
                        each.value.children[0]
                        if logic.name_of(each.value) == "cast"
                        else each.value
                    )
                    if origin := self._origin(renamed):
                        self._origins[each.attribute.id] = origin
            case p.Filter():
                return sizes[0] * self.selectivity(plan.condition)
            case p.Aggregate():
                counts = [self._groups(each, sizes[0]) for each in plan.keys]
                return min(sizes[0], math.prod(counts[:8]))
            case p.Limit() if plan.count is not None:
                return min(sizes[0], plan.count)
            case p.Generate():
                listed = logic.name_of(plan.array) == "array"
                return sizes[0] * (len(plan.array.children) if listed else _ITEMS)
            case p.Join():
                return self._join(plan, *sizes)
        return sum(sizes)

    def _groups(self, key: Attribute, rows: float) -> float:
        origin = self._origin(key)
        return self._statistics(key).distinct or min(rows / 2, origin.rows if origin else rows)

    def _join(self, plan: p.Join, left: float, right: float) -> float:
        parts = logic.conjuncts(plan.condition)
        matches = self.matches(left, right, parts, plan.left.ids, plan.right.ids)
        kept = {"left": left, "right": right, "full": left + right}.get(plan.kind, 0)
        if plan.kind in ("semi", "anti", "mark"):
            return min(left, matches) if plan.kind == "semi" else left
        return max(matches, kept)

    def matches(
        self,
        left: float,
        right: float,
        conditions: Sequence[Expr],
        left_ids: frozenset[int],
        right_ids: frozenset[int],
    ) -> float:
        """The rows of an inner join."""
        rows, values, most = left * right, 1.0, 1.0
        for each in conditions:
            found = across(each, left_ids, right_ids)
            if not (found and found[0] in ("=", "<=>")):
                rows *= self.selectivity(each)
                continue
            origins = self._origin(found[1]), self._origin(found[2])
            # Failing statistics, one side's key is taken to be unique.
            smaller = min(x.rows if x else size for x, size in zip(origins, (left, right)))
            distinct = self._shared_values(found[1], found[2]) or smaller
            values, most = values * distinct, max(most, smaller, distinct)
        return rows / min(values, most)

    def _shared_values(self, a: Expr, b: Expr) -> float | None:
        first, second = self._statistics(a), self._statistics(b)
        if not (first.distinct and second.distinct and first.bounds and second.bounds):
            return None
        spans = sorted(high - low + 1 for low, high in (first.bounds, second.bounds))
        # Over the same range, the greater count is only a looser guess at the same values.
        return (min if spans[0] > spans[1] / 2 else max)(first.distinct, second.distinct)

    def selectivity(self, condition: Expr) -> float:
        """The share of rows for which it is true."""
        name, parts = logic.name_of(condition), condition.children
        if name == "and":
            return self._all_of(parts)
        if name == "or":
            return 1 - math.prod([1 - self.selectivity(each) for each in parts])
        if name == "not":
            return max(1 - self.selectivity(parts[0]), _EQUAL)
        if name in ("=", "<=>", "in"):
            distinct = max(self._statistics(each).distinct or 0 for each in parts[:2])
            return min((len(parts) - 1) * (1 / distinct if distinct else _EQUAL), 1)
        if name in logic.MIRRORED:
            return self._all_of([condition])
        if isinstance(condition, Literal):
            return float(bool(condition.value))
        return {"isnull": _EQUAL, "like": _EQUAL, "isnotnull": 1}.get(name, _UNEQUAL)

    def _all_of(self, conditions: Sequence[Expr]) -> float:
        """Bounds on one column are taken together."""
        share, ranges = 1.0, dict[Expr, list[float]]()
        for each in conditions:
            symbol = logic.name_of(each)
            if symbol[:1] not in ("<", ">") or symbol == "<=>":
                share *= self.selectivity(each)
                continue
            column, limit = each.children
            if isinstance(column, Literal):
                symbol, column, limit = logic.MIRRORED[symbol], limit, column
            bounds = self._statistics(column).bounds
            if not (bounds and isinstance(limit, Literal) and hasattr(limit.value, "real")):
                share *= _UNEQUAL
                continue
            at = (float(limit.value) - bounds[0]) / (bounds[1] - bounds[0] or 1)
            ends = ranges.setdefault(column, [0, 1])
            if math.isfinite(at):
                ends[:] = (
                    (ends[0], min(ends[1], at)) if symbol[0] == "<" else (max(ends[0], at), ends[1])
                )
        # Footers are sampled, so a range that looks empty may not be.
        return share * math.prod([max(high - low, 0.005) for low, high in ranges.values()])
