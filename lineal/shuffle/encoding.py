"""Cutting a stream of batches into blocks of a steady size.

Where a block ends depends on the records alone, not on the clock, unless memory runs short.
So a task that is run again writes the same bytes, and its consumers need not be redone.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from lineal.memory import Allowance, gauge
from lineal.pipeline.pairs import Batch
from lineal.serialization import Dumper, TooLargeError
from lineal.shuffle.packing import bundled, packed

BLOCK_BYTES = 128 << 10
_FIRST_RECORDS = 256
_MOST_RECORDS = 2048
_PARTITION_BYTES = 2 << 10
_PARTITION_RECORDS = 96
_BUNDLE_BYTES = 32 << 10
_ALL_BUNDLES_BYTES = 2 << 20

B = TypeVar("B", bound=Batch)
Router = Callable[[B], Iterable[tuple[int, Batch]]]


class Block(NamedTuple):
    partition: int
    batch: Batch
    data: bytes
    definitions: int  # how many of the bytes are classes, and not records


def encode(
    batches: Iterable[B], route: Router[B] | None = None, partitions: int = 1
) -> Iterator[Block]:
    """Pickled batches; `route` splits a batch among the partitions."""
    # Many partitions need more records at once, or each would get only a few a block.
    target = max(BLOCK_BYTES, partitions * _PARTITION_BYTES)
    wanted = max(_FIRST_RECORDS, 32 * partitions)
    # Few enough to be still in the processor's cache when they are pickled.
    most = max(_MOST_RECORDS, _PARTITION_RECORDS * partitions)

    dumper = Dumper()

    def blocks(batch: B) -> Iterator[Block]:
        nonlocal wanted, target
        size = definitions = 0
        for partition, part in route(batch) if route else [(0, batch)]:
            for block in _bounded(dumper, partition, part):
                size += len(block.data) - block.definitions
                definitions += block.definitions
                yield block
        if size > 8 * BLOCK_BYTES:
            target = min(target, max(BLOCK_BYTES, gauge.budget // 64))
        wanted = max(1, min(4 * wanted, len(batch) * max(target, definitions) // size, most))

    for batch in steady(batches, lambda: wanted):
        yield from blocks(batch)
        del batch  # so that the next one is made in the same memory


def bundles(blocks: Iterable[Block], partitions: int) -> Iterator[tuple[int, bytes, int]]:
    """Each partition's small blocks as fewer large ones, with their numbers of records.

    Records are pickled a few at a time, while they are in the processor's cache, and every
    block that is stored costs its writer and its reader several microseconds.
    """
    least = min(_BUNDLE_BYTES, _ALL_BUNDLES_BYTES // partitions)
    held: dict[int, list[bytes]] = {}
    sizes, records = [0] * partitions, [0] * partitions
    for partition, batch, data, _ in blocks:
        held.setdefault(partition, []).append(data)
        sizes[partition] += len(data)
        records[partition] += len(batch)
        if sizes[partition] >= least:
            yield partition, bundled(held.pop(partition)), records[partition]
            sizes[partition] = records[partition] = 0
    for partition, parts in held.items():
        yield partition, bundled(parts), records[partition]


def steady(batches: Iterable[B], wanted: Callable[[], int]) -> Iterator[B]:
    """The same records in batches of the size wanted, or less when memory is short."""
    allowance = Allowance(share=0)
    held: Any = []
    for batch in batches:
        if type(held) is not type(batch):
            if held:
                yield held
            held = batch[:0]
        start = 0
        while (end := start + wanted() - len(held)) <= len(batch):
            held.extend(batch[start:end])
            yield held
            held, start, allowance = batch[:0], end, Allowance(share=0)
        held.extend(batch[start:] if start else batch)
        if held and allowance.exceeded(len(held)):
            yield held
            held = batch[:0]
            allowance.emptied()
    if held:
        yield held


def _bounded(dumper: Dumper, partition: int, batch: Batch) -> Iterator[Block]:
    """Usually one block; several where the records have suddenly become larger."""
    try:
        pickled = dumper.dumps(packed(batch), 8 * BLOCK_BYTES if len(batch) > 1 else None)
    except TooLargeError:
        step = max(1, len(batch) // 8)
        for start in range(0, len(batch), step):
            yield from _bounded(dumper, partition, batch[start : start + step])
    else:
        yield Block(partition, batch, *pickled)
