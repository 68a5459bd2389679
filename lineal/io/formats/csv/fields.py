"""Cuts a chunk of records into columns of text."""

import codecs
import re
from collections.abc import Sequence
from functools import cached_property

import pyarrow as pa
from pyarrow import csv

from lineal.io.formats.csv.grammar import Chunk, Record, Rule

_BLANK_LINE = re.compile(rb"(?<![^\r\n])[ \t]++(?![^\r\n])")


class Fields:
    """The fields at some positions of each record. A missing or a bare, empty one is null."""

    def __init__(
        self, chunk: Chunk, width: int, positions: Sequence[int], skip_empty: bool | None
    ) -> None:
        self._chunk, self._width, self._skip_empty = chunk, width, skip_empty
        self.offset = chunk.offset
        # What is wrong with each malformed row.
        self.faults: dict[int, str] = {}
        self.has_empty_rows = False
        self.length, self.columns = self._by_arrow(positions) or self._by_grammar(positions)

    @cached_property
    def records(self) -> list[Record]:
        """The text and the place of each row, which only a fault calls for."""
        records = list(self._chunk.grammar.records(self._chunk.data))
        if self._skip_empty is False:
            return records
        sep = self._chunk.grammar.dialect.sep
        filled = [record for record in records if record.text.replace(sep, b"")]
        self.has_empty_rows = len(filled) < len(records)
        return filled if self._skip_empty else records

    def _by_arrow(self, positions: Sequence[int]) -> tuple[int, list[pa.Array]] | None:
        data, dialect = self._chunk.data, self._chunk.grammar.dialect
        if not self._chunk.plain or data.startswith(codecs.BOM_UTF8) or self._has_odd_lines():
            return None
        quoted = bool(dialect.quote) and dialect.quote in data
        escaped = quoted and dialect.rule is Rule.LENIENT
        names = [str(position) for position in positions or [0]]
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(
                    use_threads=False,
                    block_size=len(data) + 1,
                    column_names=list(map(str, range(self._width))),
                ),
                csv.ParseOptions(
                    delimiter=dialect.sep.decode(),
                    quote_char=quoted and dialect.quote.decode(),
                    escape_char=escaped and dialect.escape.decode(),
                    newlines_in_values=quoted,
                ),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=names,
                    null_values=[""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        return table.num_rows, [_one_array(column) for column in table.columns[: len(positions)]]

    def _has_odd_lines(self) -> bool:
        """Whether a line may be one that `records` drops or notes, and Arrow would not."""
        data = self._chunk.data
        if self._width == 1:
            return _BLANK_LINE.search(data) is not None
        empty = self._chunk.grammar.dialect.sep * (self._width - 1)
        if self._skip_empty is False or empty not in data:
            return False
        # The literal comes first, so that the search can leap to it.
        line = rb"%s(?![^\r\n])(?<![^\r\n]%s)" % (re.escape(empty), re.escape(empty))
        return re.search(line, data) is not None

    def _by_grammar(self, positions: Sequence[int]) -> tuple[int, list[pa.Array]]:
        rows, width = [], self._width
        for index, record in enumerate(self.records):
            row = self._chunk.grammar.fields(record.text)
            if not record.well_formed:
                self.faults[index] = (
                    "a quoted field is not closed, or goes on after its closing quote; "
                    "check `quote`, `escape` and `multiLine`"
                )
            elif len(row) != width:
                self.faults[index] = (
                    f"expected {width} fields but found {len(row)} in {record.text[:80]!r}; "
                    "check `sep`, and pass `skipRows` if a title stands above the table"
                )
            rows.append(row + [None] * (width - len(row)) if len(row) < width else row)
        return len(rows), [pa.array([row[at] for row in rows], pa.string()) for at in positions]


def _one_array(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
