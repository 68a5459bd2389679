"""The job that writes a DataFrame as files, under a path or for a table."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from lineal.errors import LinealError, UnsupportedError
from lineal.io.commit import Output
from lineal.io.errors import MalformedInputError
from lineal.io.staging import Part, Staging
from lineal.io.writing import Layout
from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.sql.batch_rdds import BatchesRDD, coalesced
from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.sql.execution.query import query_errors
from lineal.sql.kernel.types import relabel
from lineal.types.arrow import to_arrow_schema
from lineal.types.datatypes import StructType
from lineal.types.merging import map_struct_leaves

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame


@contextmanager
def spark_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise AnalysisException(f"[PATH_NOT_FOUND] {error}") from None
    except FileExistsError as error:
        raise AnalysisException(f"[PATH_ALREADY_EXISTS] {error}") from None
    except ValueError as error:
        if isinstance(error, MalformedInputError) and "to infer a schema from" in str(error):
            raise AnalysisException(f"[UNABLE_TO_INFER_SCHEMA] {error}") from None
        if isinstance(error, LinealError):
            raise
        raise IllegalArgumentException(str(error)) from None


def as_stored(schema: StructType) -> StructType:
    """In files, everything may be null."""
    return map_struct_leaves(schema, lambda leaf: leaf)


def check_layout(layout: Layout, schema: StructType) -> None:
    try:
        layout.divide(as_stored(schema))
    except UnsupportedError as error:
        raise AnalysisException(f"[UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE] {error}") from None
    except (ValueError, TypeError) as error:
        raise AnalysisException(str(error)) from None


def staged(frame: DataFrame, layout: Layout, output: Output) -> list[Part]:
    """Run the job. Its files count once the output publishes them."""
    with query_errors():
        batches = frame._execution(seen=True).batches
        write = partial(_write, layout, as_stored(frame.schema), output.staging)
        parts = BatchesRDD("write", [coalesced(batches, len(batches.partitions))], write)
        return RDD[Part](parts, frame._state.context).collect()


def _write(
    layout: Layout, schema: StructType, staging: Staging, index: int, records: Records
) -> list[list[Part]]:
    named: pa.Schema = to_arrow_schema(schema)
    batches = (relabel(each, named) for each in records if each.num_rows)
    return [layout.write(schema, staging, index, batches)]
