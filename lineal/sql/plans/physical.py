"""The nodes that a physical plan has besides those of `logical`, which it shares.

Every node but an exchange works on each partition alone.
"""

from __future__ import annotations

from collections.abc import Sequence

from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.logical import Aggregate, Join, Scan, Sort, Unary, Union, Window, node


@node
class WholeScan(Scan):
    """All of a source as one partition."""

    large: bool = False  # enough to be worth all cores


@node
class Exchange(Unary):
    """A shuffle, by the method `hash` or `range` of some keys, `deal`, or `single`."""

    method: str
    count: int
    keys: Sequence[Expr] = ()
    # Whether the program asked for it, so that its keys are hashed as Spark hashes them.
    requested: bool = False
    # Whether its partitions may be merged once their size is known.
    elastic: bool = False
    large: bool = False  # as for `WholeScan`
    # For a limit: the partitions after those that give so many rows need not be computed.
    enough: int | None = None
    _computed = ("keys",)


@node
class BroadcastExchange(Unary):
    """All of the child's rows, for every partition of the join above."""


@node
class Coalesce(Unary):
    count: int


@node
class HashAggregate(Aggregate):
    mode: str = "complete"  # or partial, or final


@node
class PhysicalJoin(Join):
    strategy: str = ""  # Broadcast or Shuffled, or neither within one partition
    build_left: bool = False
    # Whether it has no keys, but an inequality by which both sides are sorted.
    by_sorting: bool = False
    # If its rows come in a fixed order: by `keys`, or as those of its `left` or `right` side.
    order: str = ""


@node
class StableSort(Sort):
    """Rows with equal keys keep their order."""


@node
class StableWindow(Window):
    """Its rows come sorted by partition and order, and those that tie keep their order."""


@node
class LocalUnion(Union):
    """Its inputs have one partition each, and so has it."""
