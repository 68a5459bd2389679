"""Text as a table: one column, `value`, with a row for each line or for each file."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.filters import Filter
from lineal.io.formats.base import Columns, Partition, Reader, Run
from lineal.io.formats.text import read_lines, read_whole
from lineal.io.formats.textual import TextualWriter
from lineal.io.lines import can_cut, normal_encoding
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import Stores
from lineal.types.datatypes import StringType, StructType
from lineal.types.rendering import concat


def _check(schema: StructType) -> None:
    if [each.dataType for each in schema] != [StringType()]:
        raise ValueError(f"text has one column, of strings, and not {schema.simpleString()}")


class TextReader(Reader):
    may_grow, needs_data = True, False

    def __init__(self, stores: Stores, options: Options) -> None:
        super().__init__(stores, options)
        self._encoding = normal_encoding(options.text("encoding") or "utf-8")
        self._whole = options.flag("wholetext")
        self._separator = options.text("lineSep")
        if self._separator == "":
            raise ValueError("lineSep cannot be empty")

    def can_cut(self, path: str) -> bool:
        return not (self._whole or self._separator) and can_cut(path, self._encoding)

    def infer(self, partitions: Sequence[Partition], run: Run) -> StructType:
        return StructType().add("value", StringType())

    def adopt(self, schema: StructType, partitions: Sequence[Partition]) -> None:
        _check(schema)

    def read(self, split: Split, wanted: StructType, where: Filter) -> Iterator[Columns]:
        for lines in self._lines(split):
            yield Columns(len(lines), [pa.array(lines, pa.string()) for _ in wanted])

    def _lines(self, split: Split) -> Iterator[list[str]]:
        if not (self._whole or self._separator):
            yield from read_lines(self.stores, split, self._encoding, use_unicode=True)
            return
        text = read_whole(self.stores, split, self._encoding)
        ended = self._separator and not self._whole
        yield text.removesuffix(self._separator or "").split(self._separator) if ended else [text]


class TextWriter(TextualWriter):
    suffix = ".txt"

    def check(self, schema: StructType) -> None:
        _check(schema)

    def lines(self, batch: pa.RecordBatch) -> pa.Array:
        return concat(pc.fill_null(batch.column(0), ""), self.line_end)
