"""The groups in batches that are sorted by their last columns, which are the keys."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.sql.python.arrow import ArrowForm
from lineal.types import datatypes as t


class Block:
    """One batch, as its rows and their keys."""

    def __init__(self, batch: pa.RecordBatch, schema: t.StructType, form: ArrowForm) -> None:
        self.schema, self.form = schema, form
        self.rows = batch.select(range(len(schema)))
        self.keys: list[pa.Array] = batch.columns[len(schema) :]

    @cached_property
    def frame(self) -> Any:
        """All its rows in pandas, unless nulls in one group would change the dtypes of another."""
        for column, field in zip(self.rows.columns, self.schema):
            holds_null = not isinstance(field.dataType, t.IntegralType | t.BooleanType)
            if column.type.num_fields or (column.null_count and not holds_null):
                return None
        return self.form.batch(self.rows, self.schema)


class Run(NamedTuple):
    """Rows of one block with one key. Ranks are ordered as the kernel has sorted the keys."""

    rank: Any
    block: Block
    start: int
    stop: int

    @property
    def rows(self) -> pa.RecordBatch:
        return self.block.rows[self.start : self.stop]


def groups(blocks: Iterable[Block]) -> Iterator[tuple[Any, Iterator[Run]]]:
    """A group's runs must be read before the next group is."""
    return groupby((run for each in blocks for run in _runs(each)), attrgetter("rank"))


def cogroups(left: Iterable[Block], right: Iterable[Block]) -> Iterator[Sequence[list[Run]]]:
    """The runs of both sides for each key that either has."""
    sides = [((rank, list(runs)) for rank, runs in groups(each)) for each in (left, right)]
    heads = [next(each, None) for each in sides]
    while any(heads):
        least = min(head[0] for head in heads if head)
        found = [head[1] if head and head[0] == least else [] for head in heads]
        yield found
        heads = [next(side, None) if runs else x for side, x, runs in zip(sides, heads, found)]


def _runs(block: Block) -> Iterator[Run]:
    import pyarrow.compute as pc

    size = block.rows.num_rows
    # Where a key may change. NaNs and zeros differ in their bits, so the ranks have the last word.
    bounds = {0, size}
    for key in block.keys:
        if key.type.num_fields:
            bounds.update(range(size))
        elif key.null_count < size:
            bounds.update(pc.run_end_encode(key).run_ends.to_pylist())
    spans = list(pairwise(sorted(bounds)))
    starts = pa.array([start for start, _ in spans], pa.int32())
    firsts = [key.take(starts).to_pylist() for key in block.keys]
    ranks = [_rank(each) for each in zip(*firsts)] if firsts else [()] * len(spans)
    for rank, alike in groupby(zip(ranks, spans), lambda pair: pair[0]):
        merged = [span for _, span in alike]
        yield Run(rank, block, merged[0][0], merged[-1][1])


def _rank(value: Any) -> tuple[Any, ...]:
    if isinstance(value, dict | list | tuple):
        return 1, [_rank(each) for each in (value.values() if isinstance(value, dict) else value)]
    return (0,) if value is None else (2,) if value != value else (1, value)
