"""UDFs as the kernel calls them: from a batch of each argument to a batch of results.

Without arguments, one is given the number of rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import pyarrow as pa

from lineal.sql.errors import UnsupportedOperationException
from lineal.sql.python.arrow import ArrowForm, wrong_result
from lineal.sql.python.closure import Closure
from lineal.sql.python.forms import form_of
from lineal.sql.python.values import Coerced, check_nulls
from lineal.types.arrow import list_parts
from lineal.types.datatypes import DataType
from lineal.types.merging import TypeConflict
from lineal.types.to_python import to_values

_END = object()


@dataclass(eq=False)
class Evaluator:
    closure: Closure
    parameters: Sequence[DataType]
    keywords: Sequence[str]  # of the last arguments
    result: DataType
    library: str
    zone: str

    def __call__(self, *arrays: Any) -> pa.Array:
        raise NotImplementedError

    @cached_property
    def _form(self) -> ArrowForm:
        return form_of(self.library, self.zone)

    def _call(self, *arguments: Any) -> Any:
        count = len(arguments) - len(self.keywords)
        named = dict(zip(self.keywords, arguments[count:]))
        return self.closure.function(*arguments[:count], **named)

    def _columns(self, arrays: Sequence[pa.Array]) -> list[Any]:
        pairs = enumerate(zip(arrays, self.parameters))
        return [self._form.column(array, kind, f"_{place}") for place, (array, kind) in pairs]

    def _converted(self, convert: Any, made: Any) -> pa.Array:
        try:
            return convert(made, self.result, "result")
        except TypeConflict as conflict:
            raise TypeError(
                f"`{self.closure.name}` is declared to return {self.result.simpleString()}, "
                f"but {conflict}"
            ) from None

    def _column_of(self, made: Any, rows: int) -> pa.Array:
        array = self._converted(self._form.array, made)
        if len(array) != rows:
            raise ValueError(
                f"[RESULT_ROWS_MISMATCH] `{self.closure.name}` was given {rows} rows, "
                f"and returned {len(array)}"
            )
        return array


class ByRow(Evaluator):
    def __call__(self, *arrays: Any) -> pa.Array:
        function = self._call if self.keywords else self.closure.function
        columns = [to_values(each) for each in arrays] if self.parameters else []
        # Plain calls are the quickest. `map` would also take a StopIteration for the end.
        if not columns:
            made = [function() for _ in range(arrays[0])]
        elif len(columns) == 1:
            made = [function(a) for a in columns[0]]
        elif len(columns) == 2:
            made = [function(a, b) for a, b in zip(*columns)]
        elif len(columns) == 3:
            made = [function(a, b, c) for a, b, c in zip(*columns)]
        else:
            made = [function(*row) for row in zip(*columns)]
        return self._converted(_from_values, made)


class ByBatch(Evaluator):
    def __call__(self, *arrays: Any) -> pa.Array:
        return self._column_of(self._call(*self._columns(arrays)), len(arrays[0]))


class ByIterator(Evaluator):
    """One call of the function serves a task, and is resumed whenever the kernel has a batch."""

    def start(self, partition: int) -> None:
        self._waiting: list[Any] = []
        self._results: Iterator[Any] | None = None
        self._ran_dry = False

    def __call__(self, *arrays: Any) -> pa.Array:
        if self._ran_dry:
            raise UnsupportedOperationException(
                f"`{self.closure.name}` reads ahead of the results that it has yielded, which an "
                "iterator UDF cannot do here. Yield for each batch, or use mapInPandas"
            )
        columns, rows = self._columns(arrays), len(arrays[0])
        self._waiting.append(columns[0] if len(columns) == 1 else tuple(columns))
        if self._results is None:
            made = self.closure.function(self._batches())
            if not isinstance(made, Iterator | list):
                raise wrong_result(made, "an iterator")
            self._results = iter(made)
        parts: list[pa.Array] = []
        while sum(map(len, parts)) < rows and (made := next(self._results, _END)) is not _END:
            parts.append(self._converted(self._form.array, made))
        if self._waiting:
            raise ValueError(f"[RESULT_ROWS_MISMATCH] `{self.closure.name}` must read every batch")
        return self._column_of(pa.concat_arrays(parts) if parts else pa.nulls(0), rows)

    def finish(self) -> None:
        """Let the function run to its end."""
        if any(map(len, self._results or ())):
            raise ValueError(
                f"[RESULT_ROWS_MISMATCH] `{self.closure.name}` returned more rows than it was given"
            )

    def _batches(self) -> Iterator[Any]:
        while self._waiting:
            yield self._waiting.pop()
        self._ran_dry = True


class ByGroup(Evaluator):
    """Its one argument has the rows of each group, as an array of structs."""

    def __call__(self, *arrays: Any) -> pa.Array:
        offsets, rows = list_parts(arrays[0])
        columns, made = rows.flatten(), []
        for present, (start, end) in zip(
            to_values(arrays[0].is_valid()), pairwise(to_values(offsets))
        ):
            group = [each.slice(start, (end - start) * present) for each in columns]
            made.append(self._reduce(self._columns(group)))
        return self._converted(self._form.scalars, made)

    def _reduce(self, columns: list[Any]) -> Any:
        return self._call(*columns)


class ByGroupIterator(ByGroup):
    def _reduce(self, columns: list[Any]) -> Any:
        return self.closure.function(iter([columns[0] if len(columns) == 1 else tuple(columns)]))


def _from_values(values: list[Any], kind: DataType, name: str) -> pa.Array:
    array = Coerced().array(values, kind)
    check_nulls(array, kind, name)
    return array
