"""How a physical plan's rows are spread over partitions, and what that spares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.logical import Plan


@dataclass(frozen=True)
class Planned:
    plan: Plan
    count: int | None = None  # of partitions, if it is known
    # Each is a list of columns whose hash gives a row's partition.
    hashed: Sequence[Sequence[Expr]] = ()
    # Whether that is Spark's hash, as after `repartition`, and not the kernel's.
    requested: bool = False

    def under(self, plan: Plan) -> "Planned":
        """A node that leaves each row in its partition, over this plan."""
        return replace(self, plan=plan.with_children([self.plan]))

    def is_clustered(self, keys: Sequence[Expr]) -> bool:
        """Whether rows that agree on these keys are in one partition."""
        return self.count == 1 or any(set(each) <= set(keys) for each in self.hashed)

    def places_among(self, keys: Sequence[Expr]) -> list[list[int]]:
        """Each way of hashing some of a join's keys that gives a row's partition."""
        usable = [] if self.requested else [x for x in self.hashed if set(x) <= set(keys)]
        return [[keys.index(key) for key in each] for each in usable]
