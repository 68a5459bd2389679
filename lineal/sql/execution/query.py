"""One run of a query: its plans from analyzed to physical, its RDD, and its results."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import pyarrow as pa

from lineal.context.core import SparkContext
from lineal.errors import JobFailedError, LinealError
from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.rdd.base import BaseRDD
from lineal.sql.batch_rdds import BatchesRDD
from lineal.sql.errors import PythonException
from lineal.sql.execution.caching import CachedSource, unrepeatable, with_cached
from lineal.sql.execution.metering import Meters
from lineal.sql.execution.results import collected
from lineal.sql.execution.stages import StageBuilder
from lineal.sql.kernel.transport import encoded
from lineal.sql.limits import room_to_recurse
from lineal.sql.optimizer.rules import optimize
from lineal.sql.planner.strategies import physical_plan
from lineal.sql.plans.logical import Plan
from lineal.sql.settings import Settings
from lineal.storagelevel import StorageLevel
from lineal.types.arrow import to_arrow_schema


class QueryExecution:
    """`seen` is whether the program can tell the partitions of the result apart."""

    def __init__(self, context: SparkContext, plan: Plan, settings: Settings, seen: bool) -> None:
        self.context, self.analyzed, self.settings, self.seen = context, plan, settings, seen
        self.builder = StageBuilder(context._engine, settings)

    @cached_property
    def optimized(self) -> Plan:
        with room_to_recurse():
            shared = {x.origin: self._once(x) for x in unrepeatable(self.analyzed)}
            return optimize(with_cached(self.analyzed, shared), self.settings)

    def _once(self, plan: Plan) -> CachedSource:
        run = QueryExecution(self.context, plan, self.settings, seen=True)
        return CachedSource(plan, StorageLevel.DISK_ONLY, run.blocks)

    @cached_property
    def physical(self) -> Plan:
        with room_to_recurse():
            return physical_plan(self.optimized, self.settings, self.seen)

    @cached_property
    def batches(self) -> BaseRDD:
        """In the kernel's types."""
        with room_to_recurse(), query_errors():
            if self.context._engine.onlookers.monitor:
                self.builder.meters = Meters(self.physical)
            return self.builder.rdd(self.physical)

    @property
    def schema(self) -> pa.Schema:
        return to_arrow_schema(self.analyzed.schema)

    def blocks(self) -> RDD[bytes]:
        """The batches as bytes, which `decoded` reads under `schema`."""
        return RDD(BatchesRDD("encode", [self.batches], _encoded), self.context)

    def collect(self) -> list[pa.RecordBatch]:
        with query_errors():
            return collected(self.context._engine, self.batches, self.schema)


def _encoded(index: int, records: Records) -> Iterator[list[bytes]]:
    return ([encoded(batch)] for batch in records if batch.num_rows)


@contextmanager
def query_errors() -> Iterator[None]:
    """A query that fails raises what failed it, as in PySpark, and not the failure of a job."""
    try:
        yield
    except JobFailedError as error:
        cause = error.__cause__
        if isinstance(cause, LinealError) and not isinstance(cause, PythonException):
            raise cause from None
        if cause is None:
            raise
        raise PythonException(str(error)) from cause
