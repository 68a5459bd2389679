"""The options of the CSV reader, and the checks that the writer shares."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from lineal.errors import UnsupportedError
from lineal.io.formats.csv.grammar import Dialect, Rule
from lineal.io.formats.csv.head import column_names
from lineal.io.options import Options
from lineal.types import datatypes as t
from lineal.types.parsing import TextParser


@dataclass(frozen=True)
class CsvOptions:
    dialect: Dialect
    # The rules for quotes that `escape` leaves open.
    rules: frozenset[Rule]
    find_separator: bool
    header: bool
    enforce: bool | None
    infer_schema: bool
    skip_rows: int | None
    skip_empty: bool | None
    null_value: str | None
    trim_start: bool
    trim_end: bool
    parser: TextParser
    names_decimal_separator: bool

    @classmethod
    def parse(cls, options: Options, multi_line: bool | None) -> "CsvOptions":
        sep, quote = options.separator(), options.character("quote", '"') or ""
        escape, comment = options.character("escape", None), options.character("comment", "") or ""
        check_distinct(sep or ",", quote, escape, comment)
        rule = Rule.LENIENT if escape and quote and escape != quote else Rule.DOUBLED
        trim_start = bool(options.flag("ignoreLeadingWhiteSpace"))
        marks = sep or ",", quote, escape if escape and rule is Rule.LENIENT else "\\", comment
        point = options.character("decimalSeparator", None)
        grouping = options.text("groupingSeparator")
        if grouping == (point or "."):
            raise ValueError("groupingSeparator must differ from decimalSeparator")
        options.ignore("maxColumns", "maxCharsPerColumn", "maxMalformedLogPerPartition")
        return cls(
            Dialect(*map(str.encode, marks), rule, multi_line is not False, trim_start),  # type: ignore[call-arg,arg-type]
            frozenset(Rule if escape is None else [rule]),
            sep is None,
            bool(options.flag("header")),
            options.flag("enforceSchema"),
            bool(options.flag("inferSchema")),
            options.count("skipRows"),
            options.flag("skipEmptyRows"),
            options.text("nullValue"),
            trim_start,
            bool(options.flag("ignoreTrailingWhiteSpace")),
            TextParser(
                *options.date_formats(),
                point or ".",
                grouping,
                options.text("nanValue") or "NaN",
                options.text("positiveInf") or "Inf",
                options.text("negativeInf") or "-Inf",
            ),
            point is not None,
        )

    def column_names(self, cells: Sequence[bytes | None]) -> list[str]:
        return column_names(cells, self.trim_start or self.trim_end)

    def clean(self, texts: pa.Array, keep_empty: bool) -> pa.Array:
        """Trim the fields, and make null those that stand for it. `""` is a value only as text."""
        nulls = [self.null_value] if self.null_value else []
        if self.trim_start or self.trim_end:
            trimmed = pc.ascii_ltrim_whitespace(texts) if self.trim_start else texts
            trimmed = pc.ascii_rtrim_whitespace(trimmed) if self.trim_end else trimmed
            texts = _null_where(pc.ascii_is_space(texts), trimmed)
        if not keep_empty and pc.min(pc.binary_length(texts)).as_py() == 0:
            nulls.append("")
        for null in nulls:
            texts = _null_where(pc.equal(texts, null), texts)
        return texts


def check_distinct(sep: str, quote: str, escape: str | None, comment: str = "") -> None:
    if any(mark and mark in sep for mark in (quote, escape, comment)) or (
        quote and quote == comment
    ):
        raise ValueError("sep, quote, escape and comment must be different characters")


def refuse_nested(schema: t.StructType) -> None:
    for each in schema:
        if isinstance(each.dataType, t.ArrayType | t.MapType | t.StructType | t.BinaryType):
            raise UnsupportedError(
                f"CSV cannot hold the column {each.simpleString()}; use JSON or Parquet"
            )


def _null_where(mask: pa.Array, texts: pa.Array) -> pa.Array:
    return pc.if_else(mask, pa.scalar(None, pa.string()), texts)
