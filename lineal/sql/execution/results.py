"""Bringing a query's batches to the driver.

A few go with the task's answer. More go through a scratch file, since the way through a worker's
pipe copies each byte half a dozen times. A cluster has no such file, so there all take that way.
"""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import chain

import pyarrow as pa

from lineal.context.engine import Engine
from lineal.errors import ResultTooLargeError
from lineal.pipeline.records import Records
from lineal.rdd.base import BaseRDD
from lineal.shuffle.blocks import storing
from lineal.sizes import format_size
from lineal.sql.batch_rdds import BatchesRDD
from lineal.sql.errors import QueryExecutionException
from lineal.sql.kernel.transport import decoded, encoded
from lineal.sql.kernel.types import relabel

_INLINE_BYTES = 256 << 10


def collected(engine: Engine, batches: BaseRDD, schema: pa.Schema) -> list[pa.RecordBatch]:
    directory = os.path.join(engine.scratch, f"result-{os.urandom(8).hex()}")
    send = partial(_sent, None if engine.on_cluster else directory, engine.result_bytes)
    try:
        parts = engine.submit(BatchesRDD("collect", [batches], send)).records()
        _check(sum(os.path.getsize(x) for x in parts if isinstance(x, str)), engine.result_bytes)
        return [batch for part in parts for batch in _received(part, schema)]
    except ResultTooLargeError:
        raise _too_large(engine.result_bytes) from None
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def _sent(
    directory: str | None, limit: int, index: int, records: Records
) -> Iterator[list[bytes | str]]:
    batches, size = (each for each in records if each.num_rows), 0
    for batch in batches:
        if (size := size + batch.nbytes) > _INLINE_BYTES and directory:
            yield [_written(directory, limit, batch, batches)]
        else:
            yield [encoded(batch)]


def _written(
    directory: str, limit: int, first: pa.RecordBatch, rest: Iterator[pa.RecordBatch]
) -> str:
    path = os.path.join(directory, os.urandom(8).hex())
    with storing(directory):
        os.makedirs(directory, mode=0o700, exist_ok=True)
        file = pa.OSFile(path, "wb")
    with file:
        writer = pa.ipc.new_stream(file, first.schema)
        for batch in chain([first], rest):
            with storing(directory):
                writer.write_batch(batch)
            _check(file.tell(), limit)
    return path


def _received(part: bytes | str, schema: pa.Schema) -> list[pa.RecordBatch]:
    if isinstance(part, bytes):
        return [decoded(part, schema)]
    # A mapping saves a copy, and outlives the file's name wherever an open file can be deleted.
    with (pa.memory_map if os.name == "posix" else pa.OSFile)(part) as file:
        return [relabel(each, schema) for each in pa.ipc.open_stream(file)]


def _check(size: int, limit: int) -> None:
    if 0 < limit < size:
        raise _too_large(limit)


def _too_large(limit: int) -> QueryExecutionException:
    return QueryExecutionException(
        f"The result is larger than {format_size(limit)}. Write it to files, use "
        "toLocalIterator, or raise spark.driver.maxResultSize"
    )
