"""What a worker runs for `mapInPandas`, `applyInPandas` and their kin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import pyarrow as pa

from lineal.sql.kernel.transport import BATCH_BYTES, BATCH_ROWS, merged
from lineal.sql.python.arrow import ArrowForm, wrong_result
from lineal.sql.python.closure import Closure
from lineal.sql.python.forms import form_of
from lineal.sql.python.groups import Block, Run, cogroups, groups
from lineal.types.arrow import from_arrow
from lineal.types.datatypes import StructType

Batches = Iterable[pa.RecordBatch]


@dataclass(eq=False)
class Mapper:
    """The function of a `MapBatches` node."""

    closure: Closure
    library: str
    zone: str
    inputs: Sequence[StructType]
    output: StructType
    batch_rows: int
    takes_key: bool = False
    iterates: bool = False

    def partition(self, batches: Batches) -> Batches:
        # PySpark takes the columns of Arrow by position here, and by name everywhere else.
        match = "some" if self.library == "pandas" else "position"
        return self._rows(_iterator(self.closure.function(self._batches(batches))), match)

    def grouped(self, batches: Batches) -> Batches:
        return self._rows(self._each_group(batches), "name")

    def cogrouped(self, left: Batches, right: Batches) -> Batches:
        results = (
            self.closure.function(*self._key((a or b)[0]), self._table(a, 0), self._table(b, 1))
            for a, b in cogroups(self._blocks(left, 0), self._blocks(right, 1))
        )
        return self._rows(results, "name")

    @cached_property
    def _form(self) -> ArrowForm:
        return form_of(self.library, self.zone)

    def _each_group(self, batches: Batches) -> Iterator[Any]:
        function = self.closure.function
        for _, rest in groups(self._blocks(batches, 0)):
            first = next(rest)
            runs = chain([first], rest)
            if self.iterates:
                given = self._batches(each.rows for each in runs)
                yield from _iterator(function(*self._key(first), given))
            else:
                yield function(*self._key(first), self._table(list(runs), 0))

    def _blocks(self, batches: Batches, side: int) -> Iterator[Block]:
        return (Block(each, self.inputs[side], self._form) for each in batches)

    def _batches(self, batches: Batches) -> Iterator[Any]:
        for batch in merged(batches, BATCH_BYTES, self.batch_rows):
            for start in range(0, batch.num_rows, self.batch_rows):
                yield self._form.batch(batch.slice(start, self.batch_rows), self.inputs[0])

    def _key(self, run: Run) -> list[tuple[Any, ...]]:
        """The arguments that come before the rows."""
        if not self.takes_key:
            return []
        keys = [each.slice(run.start, 1) for each in run.block.keys]
        return [tuple(self._form.key(each, from_arrow(each.type)) for each in keys)]

    def _table(self, runs: list[Run], side: int) -> Any:
        if self.library == "pandas" and len(runs) == 1 and runs[0].block.frame is not None:
            # A slice takes far less time than a conversion. The function may alter its copy.
            group = runs[0].block.frame[runs[0].start : runs[0].stop].copy()
            group.index = range(len(group))
            return group
        return self._form.table([each.rows for each in runs], self.inputs[side])

    def _rows(self, results: Iterable[Any], match: str) -> Batches:
        batches = (x for each in results for x in self._form.rows(each, self.output, match))
        return merged(batches, BATCH_BYTES, BATCH_ROWS)


def _iterator(made: Any) -> Iterable[Any]:
    if not isinstance(made, Iterable) or hasattr(made, "shape"):
        raise wrong_result(made, "an iterator")
    return made
