"""The job that writes to a data source, and then its commit or its abort."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import pyarrow as pa

from lineal.context.jobs import Job
from lineal.pipeline.records import Records
from lineal.sql import datasource as d
from lineal.sql.batch_rdds import BatchesRDD, coalesced
from lineal.sql.errors import AnalysisException, PySparkRuntimeError
from lineal.sql.execution.query import query_errors
from lineal.sql.kernel.types import relabel
from lineal.sql.plans.commands import TableSpec
from lineal.sql.providers.finding import make_provider
from lineal.sql.providers.reading import location_of
from lineal.types.arrow import to_arrow_schema
from lineal.types.to_python import rows_in_chunks

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame


@runtime_checkable
class Declarable(Protocol):
    """A source that keeps in the table itself what CREATE TABLE says of it."""

    def declare(self, spec: TableSpec) -> None: ...


def save(
    rows: DataFrame,
    name: str,
    options: Mapping[str, str],
    mode: str,
    partition_by: Sequence[str] = (),
    spec: TableSpec | None = None,
) -> None:
    state, mode = rows._state, mode.removesuffix("ifexists")
    provider = make_provider(state, name, options)
    if not isinstance(provider, d.TableDataSource):
        if mode not in ("append", "overwrite") or partition_by:
            raise AnalysisException(
                f"[UNSUPPORTED_DATA_SOURCE_SAVE_MODE] The data source {provider.name()} is written "
                'with mode("append") or mode("overwrite"), and without partitionBy'
            )
        return run_write(rows, provider.writer(rows.schema, mode == "overwrite"))
    provider.mode, provider.partitionBy = mode, list(partition_by)
    if spec and isinstance(provider, Declarable):
        provider.declare(spec)
    if mode in ("error", "ignore") and provider.exists():
        if mode == "ignore":
            return None
        condition = "PATH" if provider.inDirectory else "TABLE_OR_VIEW"
        raise AnalysisException(
            f"[{condition}_ALREADY_EXISTS] The {provider.name()} table is already there. "
            'Use mode("overwrite") to replace its rows, or mode("append") to add to them'
        )
    rows = provider.prepare(rows)
    run_write(rows, provider.writer(rows.schema, mode == "overwrite"))
    return state.recache(location_of(state, provider))


def run_write(rows: DataFrame, writer: d.DataSourceWriter) -> None:
    if not isinstance(writer, d.DataSourceWriter):
        raise PySparkRuntimeError(
            f"[DATA_SOURCE_TYPE_MISMATCH] `writer` must give a DataSourceWriter: {writer!r}"
        )
    job: Job | None = None
    count = 0
    try:
        with query_errors():
            batches = rows._execution(seen=True).batches
            count = max(len(batches.partitions), 1)
            write = partial(_write, writer, to_arrow_schema(rows.schema))
            rdd = BatchesRDD("write", [coalesced(batches, count)], write)
            job = rows._state.context._engine.submit(rdd)
            messages = [message for _, message in job.records()]
        writer.commit(messages)
    except BaseException as error:
        finished = dict(job.salvaged() if job else ())
        try:
            writer.abort([finished.get(index) for index in range(count)])
        except Exception as second:
            error.add_note(f"Aborting the write failed too: {second}")
        raise


def _write(
    writer: d.DataSourceWriter, schema: pa.Schema, index: int, records: Records
) -> Iterator[list[tuple[int, Any]]]:
    batches = (relabel(each, schema) for each in records if each.num_rows)
    rows = (row for each in batches for row in chain.from_iterable(rows_in_chunks(each)))
    message = writer.write(batches if isinstance(writer, d.DataSourceArrowWriter) else rows)
    if not isinstance(message, d.WriterCommitMessage):
        raise PySparkRuntimeError(
            f"[DATA_SOURCE_TYPE_MISMATCH] `write` must return a WriterCommitMessage: {message!r}"
        )
    yield [(index, message)]
