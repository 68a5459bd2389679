"""Reads JSON into typed columns."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import json as arrow_json

from lineal.io.errors import MalformedInputError
from lineal.io.filters import Filter
from lineal.io.formats.base import Columns, Partition, Run
from lineal.io.formats.json import values
from lineal.io.formats.json.framing import document_blocks, is_document
from lineal.io.formats.textual import BLOCK_BYTES, TextualReader, misfit, with_modes
from lineal.io.lines import file_chunks, line_blocks, whole_lines
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import Stores
from lineal.types import datatypes as t
from lineal.types.arrow import from_arrow, rebuild, to_arrow, to_arrow_schema
from lineal.types.merging import (
    NULL,
    STRING,
    leaves,
    map_struct_leaves,
    merge_structs,
    widen_or_text,
)
from lineal.types.parsing import TextParser, characters

# More distinct keys than this are data, not columns.
MAX_FIELDS = 10_000
_SAMPLE_BYTES = 8 << 10
_LINE_BREAKS = re.compile(rb"[\r\n][ \t\r\n]*+")


class _Block(NamedTuple):
    data: bytes
    # Makes the error for a problem at an offset into the data.
    fail: Callable[[int, str], Exception]


class _Line(NamedTuple):
    offset: int
    text: bytes
    # None if the line is malformed.
    record: dict[str, Any] | None


class _Shape:
    """A schema as Arrow's parser can take it, and the way from its result to that schema."""

    def __init__(self, schema: t.StructType, unexpected: str) -> None:
        def stored(leaf: t.DataType) -> t.DataType:
            return leaf if isinstance(leaf, t.NumericType | t.BooleanType) else STRING

        kinds = leaves(schema)
        self.schema, self.width = schema, max(len(kinds), 1)
        self.types = to_arrow_schema(schema).types
        self._usable = t.BinaryType() not in kinds
        self._stored = to_arrow_schema(map_struct_leaves(schema, stored))
        self._unexpected = unexpected
        # Arrow checks the digits of a decimal before it scales them, which may overflow or wrap.
        self._decimals = decimals = [each for each in kinds if isinstance(each, t.DecimalType)]
        room = [t.MAX_PRECISION - d.scale for d in decimals]
        room = [digits for digits, d in zip(room, decimals) if digits < d.precision]
        self._huge = re.compile(rb"\d(?:\d{%d}|[eE])" % min(room)) if room else None

    def parse(self, data: bytes, parser: TextParser) -> Columns | None:
        """The columns, unless the block needs more care than Arrow takes."""
        count = _object_lines(data) or _object_lines(data := _LINE_BREAKS.sub(b"\n", data).strip())
        # Arrow fills in every missing field, so sparse records would take too much memory.
        if not self._usable or not count or count * self.width > 16 * BLOCK_BYTES:
            return None
        if self._huge and self._huge.search(data):
            return None
        try:
            table = arrow_json.read_json(
                pa.BufferReader(data),
                arrow_json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                arrow_json.ParseOptions(
                    explicit_schema=self._stored, unexpected_field_behavior=self._unexpected
                ),
            )
            if table.num_rows != count:
                return None
            if self._decimals:
                table.validate(full=True)
            leaf, arrays = partial(_parse_strings, parser), table.combine_chunks().columns
            return Columns(
                count, [rebuild(a.chunk(0), k, leaf) for a, k in zip(arrays, self.types)]
            )
        except (ValueError, pa.ArrowNotImplementedError):
            return None


class JsonReader(TextualReader):
    def __init__(self, stores: Stores, options: Options) -> None:
        super().__init__(stores, options)
        self._parser = TextParser(*options.date_formats())
        self._as_strings = options.flag("primitivesAsString")
        self._shape: _Shape | None = None

    def infer(self, partitions: Sequence[Partition], run: Run) -> t.StructType:
        schema = t.StructType()
        for found in run(self._infer_partition, partitions):
            schema = _merge(schema, found, partitions[0][0])
        tidied = values.tidy(schema)
        schema = tidied if isinstance(tidied, t.StructType) else t.StructType()
        if self._as_strings:
            schema = map_struct_leaves(schema, lambda _: STRING)
        if self.mode == "permissive":
            self.keep_corrupt_records(schema)
        return schema

    def adopt(self, schema: t.StructType, partitions: Sequence[Partition]) -> None:
        self.keep_corrupt_records(schema)

    def read(self, split: Split, wanted: t.StructType, where: Filter) -> Iterator[Columns]:
        data = self.data_columns(wanted)
        if self._shape is None or self._shape.schema != data:
            self._shape = _Shape(data, "ignore")
        shape = self._shape
        for block in self._blocks(split, max(4096, BLOCK_BYTES * 32 // max(shape.width, 32))):
            malformed: dict[int, bytes] = {}
            parsed = shape.parse(block.data, self._parser) or self._convert(block, data, malformed)
            yield self.settle(
                wanted, parsed.length, dict(zip(data.names, parsed.arrays)), malformed
            )

    def _convert(self, block: _Block, schema: t.StructType, malformed: dict[int, bytes]) -> Columns:
        """Convert value by value, noting the rows that are malformed."""
        fields = [(each, values.converter(each.dataType, self._parser)) for each in schema]
        rows = []
        for index, line in enumerate(self._lines(block)):
            row: list[Any] = []
            if line.record is None:
                malformed[index] = line.text
            for field, convert in fields:
                value = (line.record or {}).get(field.name)
                try:
                    row.append(convert(value))
                except ValueError:
                    if self.strict:
                        problem = misfit(field.name, values.spell(value), field.dataType)
                        raise block.fail(line.offset, with_modes(problem)) from None
                    row.append(None)
                    malformed[index] = line.text
            rows.append(row)
        columns = zip(*rows) if rows else [()] * len(schema)
        arrays = [pa.array(each, to_arrow(f.dataType)) for each, f in zip(columns, schema)]
        return Columns(len(rows), arrays)

    def _infer_partition(self, splits: Partition) -> t.StructType:
        """Arrow only confirms that a block fits what is known. Python finds out what is new."""
        shape = _Shape(t.StructType(), "error")
        for split in splits:
            for block in self._blocks(split, BLOCK_BYTES):
                end = block.data.find(b"\n", _SAMPLE_BYTES) + 1
                for data in [block.data[:end]] * bool(end) + [block.data]:
                    if shape.parse(block.data, self._parser):
                        break
                    schema = _merge(shape.schema, self._infer(block._replace(data=data)), split)
                    shape = shape if schema == shape.schema else _Shape(schema, "error")
        return shape.schema

    def _infer(self, block: _Block) -> t.StructType:
        corrupt = {self.corrupt: "text"} if self.mode == "permissive" else {}
        lines = self._lines(block)
        return values.infer_struct([corrupt if e.record is None else e.record for e in lines])

    def _lines(self, block: _Block) -> Iterator[_Line]:
        offset = 0
        for raw in block.data.splitlines(keepends=True):
            text = raw.rstrip(b"\r\n")
            try:
                for record in values.parse_line(text.decode()) if text.strip() else ():
                    yield _Line(offset, text, record)
            except ValueError as error:
                if self.strict:
                    raise block.fail(offset, with_modes(str(error))) from None
                yield _Line(offset, text, None)
            offset += len(raw)

    def _blocks(self, split: Split, step: int) -> Iterator[_Block]:
        chunks = file_chunks(self.stores, split, self.encoding, step)
        head = next(chunks)
        self.refuse_wide_encoding(split, head)
        if is_document(head) if self.multi_line is None else self.multi_line:
            path = split.file.path
            for data, lines in (
                () if split.start else document_blocks(path, chain([head], chunks), step)
            ):
                yield _Block(data, partial(_error_in_document, path, data, lines))
            return
        if split.is_whole:
            blocks = whole_lines(chain([head], chunks))
        else:
            blocks = line_blocks(self.stores, split, self.encoding, step)
        offset = 0
        for data in blocks:
            fail = partial(self.error_after, split, offset)
            yield _Block(self.valid_text(data, fail), fail)
            offset += len(data)


def _object_lines(data: bytes) -> int:
    """The number of lines if each starts with a brace, and otherwise zero."""
    breaks = data.count(b"\n") - data.endswith(b"\n")
    return breaks + 1 if data.startswith(b"{") and data.count(b"\n{") == breaks else 0


def _parse_strings(parser: TextParser, texts: pa.Array, target: pa.DataType) -> pa.Array:
    kind = from_arrow(target)
    if kind == NULL and not characters(texts):
        return pa.nulls(len(texts))
    if kind != NULL:
        parsed, bad = parser.column(texts, kind)
        if not bad:
            return parsed
    raise ValueError(f"not all values are {kind.simpleString()}")


def _merge(known: t.StructType, found: t.StructType, split: Split) -> t.StructType:
    schema = merge_structs(known, found, widen_or_text)
    if len(leaves(schema)) > MAX_FIELDS:
        raise MalformedInputError(
            f"{split.file.path} has more than {MAX_FIELDS:,} distinct keys; "
            "pass a `schema` that reads such objects as a map"
        )
    return schema


def _error_in_document(
    path: str, data: bytes, lines: list[int], offset: int, problem: str
) -> Exception:
    line = lines[data.count(b"\n", 0, offset)]
    return MalformedInputError(f"{path}, line {line}: {problem}")
