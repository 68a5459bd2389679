"""Writes CSV a column at a time, quoting only what needs it."""

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.formats.csv.head import SEPARATORS
from lineal.io.formats.csv.options import check_distinct, refuse_nested
from lineal.io.formats.textual import TextualWriter
from lineal.io.options import Options
from lineal.types.datatypes import StructType
from lineal.types.parsing import characters
from lineal.types.rendering import concat

_IN_NUMBERS = "0123456789+-.eNaInfity"


class CsvWriter(TextualWriter):
    suffix = ".csv"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._sep, self._quote = options.separator() or ",", options.character("quote", '"') or ""
        self._escape = options.character("escape", None) or self._quote
        check_distinct(self._sep, self._quote, self._escape)
        self._header, self._quote_all = options.flag("header"), options.flag("quoteAll")
        self._null = options.text("nullValue") or ""
        self._guard_formulas = options.flag("escapeFormulas")
        self._trim_start = options.flag("ignoreLeadingWhiteSpace")
        self._trim_end = options.flag("ignoreTrailingWhiteSpace")
        if any(mark and mark in self._null for mark in (self._sep, self._quote, "\r", "\n")):
            raise ValueError("nullValue cannot hold the separator, a quote or a line end")
        # Other separators are quoted too, so that a reader is left in no doubt about the true one.
        others = b"".join(SEPARATORS).decode() + "\ufeff" if self._quote else ""
        self._marks = set(f"{self._sep}{self._quote}\r\n{others}")
        self._bare_numbers = not self._quote_all and self._marks.isdisjoint(_IN_NUMBERS)

    def check(self, schema: StructType) -> None:
        refuse_nested(schema)

    def preamble(self, schema: StructType) -> bytes:
        if not self._header:
            return b""
        names = self._fields(pa.array(schema.names, pa.string()), alone=len(schema) == 1)
        return (self._sep.join(names.to_pylist()) + self.line_end).encode()

    def lines(self, batch: pa.RecordBatch) -> pa.Array:
        alone = batch.num_columns == 1
        if alone and batch[0].null_count and not self._null:
            raise ValueError(
                "a null in a CSV file of one column would be a blank line, which readers skip; "
                "pass a `nullValue` such as 'NULL'"
            )
        fields = [self._fields(column, alone).fill_null(self._null) for column in batch.columns]
        fields[-1] = concat(fields[-1], self.line_end)
        return pc.binary_join_element_wise(*fields, self._sep)

    def _fields(self, column: pa.Array, alone: bool) -> pa.Array:
        texts = self.renderer.column(column)
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        if self._bare_numbers and is_number:
            return texts
        if column.type == pa.string():
            texts = pc.ascii_ltrim_whitespace(texts) if self._trim_start else texts
            texts = pc.ascii_rtrim_whitespace(texts) if self._trim_end else texts
            if self._guard_formulas:
                texts = pc.replace_substring_regex(texts, r"^([=+\-@\t\r])", r"'\1")
        data = characters(texts)
        marks = "".join(mark for mark in self._marks if mark.encode() in data)
        # Bare, an empty value would be read as null, and a blank one on its own as a blank line.
        needs = pc.equal(pc.binary_length(pc.ascii_trim(texts, " ") if alone else texts), 0)
        if marks:
            escaped = "".join(f"\\x{{{ord(mark):x}}}" for mark in marks)
            needs = pc.or_(needs, pc.match_substring_regex(texts, f"[{escaped}]"))
        if not self._quote_all and not pc.any(needs).as_py():
            return texts
        if not self._quote:
            raise ValueError("a value is empty or holds the separator or a line end; set `quote`")
        inner = texts
        for mark in dict.fromkeys((self._escape, self._quote)):
            if mark.encode() in data:
                inner = pc.replace_substring(inner, mark, self._escape + mark)
        quoted = concat(self._quote, inner, self._quote)
        return quoted if self._quote_all else pc.if_else(needs, quoted, texts)
