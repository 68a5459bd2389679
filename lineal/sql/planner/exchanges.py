"""When data has to move, and into how many partitions.

With adaptive execution, data that nobody sees the partitions of goes to one task, which holds all
cores. A single partition satisfies every distribution, so little has to move at all. On a cluster
that would leave all machines but one idle, so there only small data goes to one task.
"""

import math
from collections.abc import Sequence

from lineal.sql.optimizer.estimates import Estimator
from lineal.sql.planner.layouts import Planned
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.logical import Plan
from lineal.sql.plans.physical import Exchange
from lineal.sql.settings import DEFAULTS, SHUFFLE_PARTITIONS, Settings

# Less than this is done sooner on one core than it is shared out.
SMALL_BYTES = 1 << 20
_TINY_ROWS = 2000
_USUAL_COUNT = int(DEFAULTS[SHUFFLE_PARTITIONS])


class Exchanges:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.estimator = settings, Estimator()
        self._tiny: dict[Plan, bool] = {}

    def is_small(self, plan: Plan) -> bool:
        return self.estimator.bytes(plan) < SMALL_BYTES

    def is_tiny(self, plan: Plan) -> bool:
        """Whether its rows are to come in Spark's incidental order, which tests often expect."""
        if plan not in self._tiny:
            few = self.settings.adaptive and self.estimator.rows(plan) <= _TINY_ROWS
            self._tiny[plan] = few and False not in [self.is_tiny(x) for x in plan.children]
        return self._tiny[plan]

    def spreads(self, plan: Plan, seen: bool, *moved: Plan) -> bool:
        """Whether a node that brings rows together is to give several partitions."""
        if self.settings.on_cluster and not all(map(self.is_small, moved)):
            return True
        return not self.settings.adaptive or (seen and not self.is_small(plan))

    def count(self, seen: bool, *inputs: Plan) -> int:
        """The setting, if the program made or could see it; or else enough for these rows."""
        settings = self.settings
        if settings.shuffle_partitions or (seen and not settings.adaptive):
            return settings.shuffle_partitions or _USUAL_COUNT
        size = sum(map(self.estimator.bytes, inputs))
        rounds = math.ceil(size / max(settings.advisory_bytes, 1) / settings.parallelism)
        return min(rounds * settings.parallelism, max(_USUAL_COUNT, settings.parallelism))

    def gathered(self, rows: Planned, like: Plan, enough: int | None = None) -> Planned:
        """In one partition. `like` is the logical plan of the same rows."""
        if rows.count == 1:
            return rows
        return Planned(
            Exchange(rows.plan, "single", 1, large=not self.is_small(like), enough=enough), 1
        )

    def shuffled(self, rows: Planned, method: str, keys: Sequence[Expr], count: int) -> Planned:
        elastic = self.settings.adaptive and self.settings.coalesce
        exchange = Exchange(rows.plan, method, count, keys, elastic=elastic)
        return Planned(exchange, count, [keys] if method == "hash" else ())

    def clustered(
        self, rows: Planned, keys: Sequence[Expr], node: Plan, seen: bool, like: Plan
    ) -> Planned:
        """As `node` needs them: with equal keys in one partition."""
        if rows.is_clustered(keys):
            return rows
        if keys and self.spreads(node, seen, like):
            return self.shuffled(rows, "hash", keys, self.count(seen, like))
        return self.gathered(rows, like)
