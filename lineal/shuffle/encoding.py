"""Cutting a stream of batches into blocks of a steady size.

Where a block ends depends on the records alone, not on the clock, unless memory runs short.
So a task that is run again writes the same bytes, and its consumers need not be redone.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from lineal.memory import Allowance, gauge
from lineal.pipeline.pairs import Batch
from lineal.serialization import TooLargeError, dumps_measured
from lineal.shuffle.packing import packed

BLOCK_BYTES = 128 << 10
_FIRST_RECORDS = 256
_MOST_RECORDS = 8192
_PARTITION_BYTES = 6 << 10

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
    most = max(_MOST_RECORDS, 128 * partitions)

    def blocks(batch: B) -> Iterator[Block]:
        nonlocal wanted, target
        size = definitions = 0
        for partition, part in route(batch) if route else [(0, batch)]:
            for block in _bounded(partition, part):
                size += len(block.data) - block.definitions
                definitions += block.definitions
                yield block
        if size > 8 * BLOCK_BYTES:
            target = min(target, max(BLOCK_BYTES, gauge.budget // 64))
        wanted = max(1, min(4 * wanted, len(batch) * max(target, definitions) // size, most))

    for batch in steady(batches, lambda: wanted):
        yield from blocks(batch)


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
        held.extend(batch[start:])
        if held and allowance.exceeded(len(held)):
            yield held
            held = batch[:0]
            allowance.emptied()
    if held:
        yield held


def _bounded(partition: int, batch: Batch) -> Iterator[Block]:
    """Usually one block; several where the records have suddenly become larger."""
    try:
        pickled = dumps_measured(packed(batch), 8 * BLOCK_BYTES if len(batch) > 1 else None)
    except TooLargeError:
        step = max(1, len(batch) // 8)
        for start in range(0, len(batch), step):
            yield from _bounded(partition, batch[start : start + step])
    else:
        yield Block(partition, batch, *pickled)
