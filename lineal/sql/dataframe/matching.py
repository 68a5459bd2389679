"""The methods of `DataFrame` that pair each row with its best matches, or with its own origin."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lineal.sql.column import Column, call
from lineal.sql.errors import AnalysisException
from lineal.sql.plans import logical as p
from lineal.sql.plans import parsed
from lineal.sql.plans.expressions import Attribute, Definition
from lineal.sql.window import Window

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame

_CHOICES = ("approx", "exact"), ("distance", "similarity"), ("inner", "left", "leftouter")


def nearestByJoin(
    self: DataFrame,
    other: DataFrame,
    rankingExpression: Column,
    numResults: int,
    mode: str,
    direction: str,
    *,
    joinType: str = "inner",
) -> DataFrame:
    """Each row with those of another that have the least `distance` or most `similarity`."""
    mode, direction, kind = (x.lower().replace("_", "") for x in (mode, direction, joinType))
    if numResults < 1 or not all(map(tuple.__contains__, _CHOICES, (mode, direction, kind))):
        raise AnalysisException(
            f"[NEAREST_BY_JOIN] It needs a count, and one of each of {_CHOICES}"
        )
    numbered = self.select(call("monotonically_increasing_id").alias("_row"), "*")
    pairs = numbered.join(other, how=kind)
    row, *columns = map(pairs._pinned, pairs._plan.output)
    order = (
        rankingExpression.asc_nulls_last() if direction == "distance" else rankingExpression.desc()
    )
    rank = call("row_number").over(Window.partitionBy(row).orderBy(order))
    ranked = pairs.select(rank.alias("_rank"), *columns)
    return ranked.where(ranked[0] <= numResults).drop(ranked[0])


def zip_columns(self: DataFrame, other: DataFrame) -> DataFrame:
    """Its columns and another's. Both must come from one DataFrame just by choosing columns."""
    ours, theirs = list(_projections(self._plan)), list(_projections(self._other(other).plan))
    if (base := next((each for each in ours if each in theirs), None)) is None:
        raise AnalysisException(
            "[ZIP_PLANS_NOT_MERGEABLE] Both sides must be made of one DataFrame, by select, "
            "withColumn and the like"
        )
    steps = [x for side in (ours, theirs) for x in reversed(side[: side.index(base)])]
    # Steps that were merged for speed may each hold the same definition.
    definitions: dict[Attribute, Definition] = {
        each.attribute: each for x in steps if isinstance(x, p.Project) for each in x.definitions
    }
    columns = (*self._plan.output, *other._plan.output)
    return self._next(parsed.Analyzed(p.Project(base, list(definitions.values()), columns), None))


def _projections(plan: p.Plan) -> Iterator[p.Plan]:
    yield plan
    while isinstance(plan, p.Project | p.SubqueryAlias):
        yield (plan := plan.child)
