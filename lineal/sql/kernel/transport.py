"""Batches as bytes, for shuffles, the cache and results. Both ends know the schema."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

BATCH_BYTES = 4 << 20
BATCH_ROWS = 1 << 16


def encoded(batch: pa.RecordBatch) -> bytes:
    return batch.serialize().to_pybytes()  # type: ignore[no-any-return]


def decoded(block: bytes, schema: pa.Schema) -> pa.RecordBatch:
    """`schema` may be any of the same layout."""
    return pa.ipc.read_record_batch(pa.py_buffer(block), schema)


def rows_in(rows: pa.Table | pa.RecordBatch, size: int) -> int:
    """How many of these rows make a batch of about `size` bytes."""
    return max(1, int(rows.num_rows * size / max(rows.nbytes, 1)))


def merged(batches: Iterable[pa.RecordBatch], size: int, rows: int) -> Iterator[pa.RecordBatch]:
    """Runs of small batches as one, until it has so many bytes or rows."""
    held: list[pa.RecordBatch] = []
    held_size = held_rows = 0
    for batch in batches:
        held.append(batch)
        held_size += batch.get_total_buffer_size()
        held_rows += batch.num_rows
        if held_size >= size or held_rows >= rows:
            whole, held, held_size, held_rows = _joined(held), [], 0, 0
            yield whole
    if held:
        yield _joined(held)


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)
