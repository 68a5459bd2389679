"""A line of CSV as typed values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.options import Options
from lineal.sql.library import format_arguments as arguments
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.types import datatypes as t
from lineal.types.arrow import to_arrow


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str
    escape: str
    null: str
    trim_start: bool
    trim_end: bool
    parser: arguments.FieldParser

    @classmethod
    def of(cls, options: Options) -> "_Dialect":
        return cls(
            options.separator() or ",",
            options.character("quote", '"') or "",
            options.character("escape", "\\") or "",
            options.text("nullValue") or "",
            bool(options.flag("ignoreLeadingWhiteSpace")),
            bool(options.flag("ignoreTrailingWhiteSpace")),
            arguments.FieldParser.of(
                options,
                nan=options.text("nanValue") or "NaN",
                positive_inf=options.text("positiveInf") or "Inf",
                negative_inf=options.text("negativeInf") or "-Inf",
            ),
        )

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """For a field, and for an escape in one. A field with a stray quote keeps its quotes."""
        sep, quote, escape = map(re.escape, (self.separator, self.quote, self.escape))
        escaped = f"{escape}([{quote}{escape}])" if escape else "((?!))"
        blanks = f"(?:(?!{sep})[ \t])*"
        quoted = f"({quote}(?>{escaped}|[^{quote}])*+){quote}{blanks}"
        unclosed = f"({quote}[^{quote}]*)(?={sep}$)"
        field = f"(?:{blanks * self.trim_start}(?:{quoted}|{unclosed})|(.*?)){sep}"
        return re.compile(field, re.DOTALL), re.compile(escaped)

    def fields(self, line: str) -> list[str | None]:
        if not (self.quote and self.quote in line):
            return [self._bare(each) for each in line.split(self.separator)]
        field, escaped = self._patterns
        return [
            escaped.sub(r"\1", (quoted or unclosed)[1:]) if quoted or unclosed else self._bare(bare)
            for quoted, _, unclosed, bare in field.findall(line + self.separator)
        ]

    def _bare(self, text: str) -> str | None:
        text = text.lstrip() if self.trim_start else text
        return (text.rstrip() if self.trim_end else text) or None

    def column(self, texts: pa.Array, kind: t.DataType) -> tuple[pa.Array, Sequence[int]]:
        """The values, and the rows whose text spells none."""
        return self.parser.column(pc.if_else(pc.equal(texts, self.null), None, texts), kind)


@function("from_csv", "col: string, schema: lit any, options: any = ?", label="from_csv({0})")
def _from_csv(site: Site, col: Expr, schema: Expr, given: Expr | None) -> Expr:
    """The struct that a line of CSV spells. A field that does not fit is null."""
    kind = arguments.schema_of(site, schema)
    if not isinstance(kind, t.StructType):
        raise site.mismatch("the schema must be a struct")
    for field in kind:
        if isinstance(field.dataType, (*k.NESTED, *k.INTERVALS)) and field.dataType != k.DAY_TIME:
            raise site.unsupported(k.type_sql(field.dataType))
    with arguments.reading_options(site, given) as options:
        dialect, handling = _Dialect.of(options), arguments.handling_of(site, options, kind)
    types = [field.dataType for field in kind if field.name != handling.corrupt]
    width, place = len(types), handling.corrupt and kind.names.index(handling.corrupt)

    def read(column: pa.Array) -> pa.Array:
        lines = column.to_pylist()
        rows = [dialect.fields(line) if line else [None] * width for line in lines]
        malformed = {n for n, row in enumerate(rows) if len(row) != width}
        for n in malformed:
            rows[n] = (rows[n] + [None] * width)[:width]
        arrays = []
        for texts, each in zip(zip(*rows), types):
            values, bad = dialect.column(pa.array(texts, pa.string()), each)
            arrays.append(values)
            malformed.update(bad)
        if malformed:
            handling.note(lines[min(malformed)])
        if isinstance(place, int):
            kept = [line if n in malformed else None for n, line in enumerate(lines)]
            arrays.insert(place, pa.array(kept, pa.string()))
        return pa.StructArray.from_arrays(arrays, fields=to_arrow(kind), mask=column.is_null())

    return site.per_batch(read, kind, col, nullable=True)


@function("schema_of_csv", "csv: const string, options: any = ?", label="schema_of_csv({0})")
def _schema_of_csv(site: Site, csv: Literal, given: Expr | None) -> Expr:
    """The schema of a line of CSV, in DDL."""
    with arguments.reading_options(site, given) as options:
        dialect = _Dialect.of(options)

    def classify(text: str | None) -> t.DataType:
        if not text or text == dialect.null:
            return k.STRING
        kind = dialect.parser.classify(text)
        if text != text.strip() and isinstance(kind, t.NumericType):
            return k.DOUBLE
        return k.STRING if kind == k.NULL else kind

    types = map(classify, dialect.fields(arguments.sample_of(site, csv)))
    return arguments.schema_text(t.StructType.of((f"_c{n}", x) for n, x in enumerate(types)))
