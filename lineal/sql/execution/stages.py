"""Building the RDD of a physical plan. Some shuffles are run on the way, to learn their size."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import pyarrow as pa

from lineal.context.engine import Engine
from lineal.pipeline.records import Records
from lineal.rdd.base import BaseRDD
from lineal.rdd.dependencies import Dependency, NarrowDependency, ShuffleDependency
from lineal.rdd.narrow import UnionRDD
from lineal.rdd.sources import SourceRDD
from lineal.shuffle.blocks import BlockFile
from lineal.sql.batch_rdds import BatchesRDD, coalesced
from lineal.sql.execution import routing
from lineal.sql.execution.kernel_rdd import Feed, KernelRDD, Metering
from lineal.sql.execution.metering import Meters
from lineal.sql.execution.shuffles import BatchWriter, ExchangeRDD
from lineal.sql.kernel.codegen import generate, inputs_of, is_fused
from lineal.sql.kernel.inputs import Split
from lineal.sql.kernel.types import kernel_schema, relabel
from lineal.sql.planner.exchanges import SMALL_BYTES
from lineal.sql.plans import logical as p
from lineal.sql.plans import physical as x
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.printing import heading
from lineal.sql.settings import Settings
from lineal.types.arrow import to_arrow_schema

_GROWTH = 4


class StageBuilder:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine, self._settings = engine, settings
        # For each exchange whose partitions were merged, how many are left.
        self.merged: dict[p.Plan, int] = {}
        self.meters: Meters | None = None

    def rdd(self, plan: p.Plan) -> BaseRDD:
        """Batches in the kernel's types."""
        return (
            self._stage(plan, self._feeds(inputs_of(plan))) if is_fused(plan) else self._bare(plan)
        )

    def _bare(self, plan: p.Plan) -> BaseRDD:
        """The rows of a node that the kernel does not compute, past the kernel if they can be."""
        [feed] = self._feeds([plan])
        if isinstance(feed.rows, BaseRDD):
            return feed.rows
        if any(each.prefers_kernel for each in feed.rows):
            return self._stage(plan, [feed])
        rdd = SourceRDD(feed.rows, partial(_read, _schema_of(plan)))
        rdd.name = heading(plan)
        return self._timed(rdd, plan)

    def _timed(self, rdd: BaseRDD, plan: p.Plan) -> BaseRDD:
        if self.meters:
            self.meters.time(rdd, plan)
        return rdd

    def _stage(
        self, plan: p.Plan, feeds: list[Feed], columns: Sequence[Expr] | None = None
    ) -> BaseRDD:
        query, inputs = generate(plan, columns)
        large = any(getattr(each, "large", False) for each in inputs)
        name = " > ".join(dict.fromkeys(map(heading, _from_inputs(plan))))
        rdd = KernelRDD(name, query, feeds, self._engine.most_cores if large else 1)
        if meters := self.meters:
            numbers = [meters.numbers[each] for each in inputs]
            rdd.metering = Metering(meters.tag(rdd, plan), meters.skeleton(plan), numbers)
        return rdd

    def _feeds(self, inputs: list[p.Plan]) -> list[Feed]:
        feeds = [Feed(self._rows(each), isinstance(each, x.BroadcastExchange)) for each in inputs]
        self._merge_partitions(inputs, feeds)
        for plan, feed in zip(inputs, feeds):
            if isinstance(feed.rows, BaseRDD):
                self._timed(feed.rows, plan)
        return feeds

    def _merge_partitions(self, inputs: list[p.Plan], feeds: list[Feed]) -> None:
        streamed = [at for at, each in enumerate(feeds) if not each.broadcast]
        if all(getattr(inputs[at], "elastic", False) for at in streamed):
            exchanges = {
                at: rdd for at in streamed if isinstance(rdd := feeds[at].rows, ExchangeRDD)
            }
            count = self._fitting_count(list(exchanges.values()))
            for at, rdd in exchanges.items():
                if count < len(rdd.partitions):
                    self.merged[inputs[at]] = count
                    feeds[at] = Feed(
                        ExchangeRDD(heading(inputs[at]), rdd.shuffle, _schema_of(inputs[at]), count)
                    )

    def _fitting_count(self, exchanges: list[ExchangeRDD]) -> int:
        """Partitions of the advised size, but one for each core unless they would be tiny."""
        if len(exchanges[0].partitions) == 1:
            return 1
        size = sum(file.size for each in exchanges for file in self._written(each.shuffle))
        settings = self._settings
        each = max(
            min(settings.advisory_bytes, size / settings.parallelism),
            min(SMALL_BYTES, settings.advisory_bytes),
            1,
        )
        return max(math.ceil(size / each), 1)

    def _written(self, shuffle: ShuffleDependency) -> list[BlockFile]:
        """Run the map side now."""
        self._engine.submit(_AwaitingRDD(range(1), [shuffle])).records()
        return self._engine.stored_files(shuffle)

    def _rows(self, plan: p.Plan) -> BaseRDD | Sequence[Split]:
        match plan:
            case p.Scan():
                return plan.source.read(plan.request, isinstance(plan, x.WholeScan))
            case x.BroadcastExchange():
                return _exchange(plan, self.rdd(plan.child), 1)
            case x.Exchange():
                return self._shuffled(plan)
            case x.Coalesce():
                return coalesced(self.rdd(plan.child), plan.count)
            case p.MapBatches():
                schemas = [to_arrow_schema(each.schema) for each in (plan, *plan.inputs)]
                change = partial(_mapped, plan.function, _schema_of(plan), schemas[0], schemas[1:])
                return BatchesRDD(plan.name, [self.rdd(each) for each in plan.inputs], change)
        return UnionRDD([self.rdd(each) for each in plan.children])

    def _shuffled(self, plan: x.Exchange) -> BaseRDD:
        child, count = plan.child, plan.count
        if plan.enough is not None:
            return self._first_partitions(plan, self.rdd(child), plan.enough)
        if count == 1 or plan.method == "deal":
            return _exchange(plan, self.rdd(child), count)
        feeds = self._feeds(inputs_of(child))
        if plan.method == "hash" and plan.requested:
            place = routing.by_sparks_hash(plan.keys, count, self._settings)
        elif plan.method == "hash":
            place = routing.by_hash(plan.keys, count)
        else:
            key = routing.sort_key(plan.keys)
            sample = BatchesRDD("sample", [self._stage(child, feeds, [key])], routing.sample_keys)
            place, count = routing.by_range(key, self._engine.submit(sample).records(), count)
        return _exchange(plan, self._stage(child, feeds, [*child.output, place]), count, True)

    def _first_partitions(self, plan: x.Exchange, rdd: BaseRDD, wanted: int) -> BaseRDD:
        total, parts, done, rows = len(rdd.partitions), list[BaseRDD](), 0, 0
        while done < total and (rows < wanted or not parts):
            some = range(done, min(max(done * _GROWTH, 1), total))
            pruned = BaseRDD(some, [NarrowDependency(rdd, lambda index, some=some: (some[index],))])  # type: ignore[misc]
            parts.append(part := _exchange(plan, pruned, 1))
            if (done := some.stop) < total:
                rows += sum(file.records for file in self._written(part.shuffle))
        return coalesced(UnionRDD(parts), 1)


class _AwaitingRDD(BaseRDD):
    """Has no records, and cannot be computed until its dependencies are."""

    def _inputs(self, index: int) -> Iterable[tuple[Dependency, int]]:
        return ()


def _from_inputs(plan: p.Plan) -> list[p.Plan]:
    """The scans and operators of one query, in the order in which rows pass them."""
    if not is_fused(plan):
        return [plan] if isinstance(plan, p.Scan) else []
    return [*(each for child in plan.children for each in _from_inputs(child)), plan]


def _schema_of(plan: p.Plan) -> pa.Schema:
    return kernel_schema([each.type for each in plan.output])


def _exchange(plan: p.Plan, rdd: BaseRDD, count: int, routed: bool = False) -> ExchangeRDD:
    shuffle = ShuffleDependency(rdd, BatchWriter(count, routed))  # type: ignore[arg-type]
    return ExchangeRDD(heading(plan), shuffle, _schema_of(plan), count)


def _read(schema: pa.Schema, split: Split) -> Iterator[list[pa.RecordBatch]]:
    return ([relabel(batch, schema)] for batch in split.batches())


def _mapped(
    function: Callable[..., Iterable[pa.RecordBatch]],
    held: pa.Schema,
    made: pa.Schema,
    given: list[pa.Schema],
    index: int,
    *inputs: Records,
) -> Iterator[list[pa.RecordBatch]]:
    streams = [map(partial(relabel, schema=schema), each) for each, schema in zip(inputs, given)]
    for batch in function(*streams):
        yield [relabel(batch if batch.schema == made else batch.cast(made), held)]
