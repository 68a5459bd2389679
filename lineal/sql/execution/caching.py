"""Cached queries. Wherever a cached plan is part of another, its stored batches are read."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import pyarrow as pa

from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.rdd.base import BaseRDD
from lineal.sql.kernel.transport import decoded
from lineal.sql.kernel.types import kernel_schema
from lineal.sql.optimizer.estimates import Estimator
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import subqueries
from lineal.sql.plans.expressions import SUBQUERY, VOLATILE, Expr, Subquery
from lineal.sql.plans.sources import Request
from lineal.sql.sources.rdds import RDDSource
from lineal.storagelevel import StorageLevel


class CachedSource(RDDSource):
    """`blocks` gives the RDD of a plan's batches as bytes."""

    def __init__(self, plan: p.Plan, level: StorageLevel, blocks: Callable[[], RDD[bytes]]) -> None:
        convert = partial(_decoded, kernel_schema([each.type for each in plan.output]))
        super().__init__("InMemoryTableScan", plan.schema, lambda: self.stored._node, convert)
        self.plan, self.level, self._blocks = plan, level, blocks

    @cached_property
    def stored(self) -> RDD[bytes]:
        return self._blocks().persist(self.level)

    def rows(self) -> float:
        return Estimator().rows(self.plan)

    def read(self, request: Request, whole: bool) -> BaseRDD:
        stored = self.stored
        if whole and 1 < stored.getNumPartitions() > len(
            stored.ctx._engine.stored_files(stored._node)
        ):
            stored.count()  # in parallel, and not by the one task that is to read it
        return super().read(request, whole)

    def release(self) -> None:
        if "stored" in vars(self):
            self.stored.unpersist()


def _decoded(schema: pa.Schema, records: Records) -> Iterator[pa.RecordBatch]:
    return (decoded(each, schema) for each in records)


def unrepeatable(root: p.Plan) -> list[p.Plan]:
    """The parts that would be run twice, and might not give the same rows again."""
    limits: dict[object, p.Plan] = {}
    found, stack = [], [(root, False)]
    while stack:
        plan, copied = stack.pop()
        if isinstance(plan, p.Limit) and limits.setdefault(plan.origin, plan) is not plan:
            copied = True
        if copied and (isinstance(plan, p.Limit) or plan.traits & VOLATILE) and not plan.free:
            found.append(plan)
            continue
        inner = list(subqueries(plan))
        # The optimizer may copy the rows that a correlated subquery is run for.
        copied = copied or any(x.parameters for x in inner) or bool(getattr(plan, "lateral", ()))
        stack += [(child, copied) for child in plan.children]
        stack += [(each.plan, False) for each in inner]
    return found


def with_cached(
    plan: p.Plan, cached: dict[object, CachedSource], skip_root: bool = False
) -> p.Plan:
    if not cached:
        return plan
    if not skip_root and (source := cached.get(plan.origin)):
        return p.Scan(source, plan.output, range(len(plan.output)))

    def inside(node: Expr) -> Expr:
        node = node.map(inside) if node.traits & SUBQUERY else node
        if not isinstance(node, Subquery):
            return node
        parts = with_cached(node.plan, cached), node.parameters, node.children
        return Subquery(node.kind, *parts, node.type, node.nullable)

    plan = plan.map(lambda child: with_cached(child, cached))
    return plan.map_expressions(inside) if plan.traits & SUBQUERY else plan
