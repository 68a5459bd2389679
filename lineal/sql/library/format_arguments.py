"""The schemas and the options that the functions of JSON and CSV take."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from lineal.errors import UnsupportedError
from lineal.io.options import Options
from lineal.sql import errors
from lineal.sql.kernel.constants import evaluate_rows
from lineal.sql.library.date_patterns import compiled, read_micros
from lineal.sql.library.from_text import parse_date, parse_moment
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.types import datatypes as t
from lineal.types.parsing import TextParser

_FORMATS = "dateFormat", "timestampFormat", "timestampNTZFormat"


class Handling(NamedTuple):
    """What becomes of a malformed record."""

    fails: bool
    corrupt: str | None  # the field that keeps its text

    def note(self, text: str) -> None:
        if self.fails:
            raise errors.SparkRuntimeException(
                f"[MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION] {text!r:.200} is malformed or "
                "does not fit the schema. The mode PERMISSIVE gives nulls for it"
            )


class FieldParser(TextParser):
    """Departs from the parser of files where that is stricter or laxer than Spark on purpose."""

    @classmethod
    def of(cls, options: Options, **more: Any) -> "FieldParser":
        day, instant, clock = map(options.text, _FORMATS)
        for pattern in filter(None, (day, instant, clock)):
            compiled(pattern, reading=True)
        return cls(day, instant, clock, options.zone(), **more)

    def pattern(self, kind: t.DataType) -> str | None:
        patterns = self.date_format, self.timestamp_format, self.timestamp_ntz_format
        return patterns[k.DATETIMES.index(type(kind))]

    def value(self, text: str, kind: t.DataType) -> Any:
        if isinstance(kind, t.IntegralType | t.BooleanType) and text != text.strip():
            raise ValueError(text)
        if isinstance(kind, t.DecimalType):
            text = text.replace(",", "")
        if not isinstance(kind, k.DATETIMES):
            return super().value(text, kind)
        zone = str(self.zone) if kind == k.TIMESTAMP else ""
        if pattern := self.pattern(kind):
            made = read_micros(text, pattern, zone)
            made = made and made // (UNIT_SIZES["day"] if kind == k.DATE else 1)
        elif kind == k.TIMESTAMP_NTZ and re.search(r":[\d.]+\s*[A-Z+-]", text):
            made = None  # it names a zone
        else:
            made = parse_date(text) if kind == k.DATE else parse_moment(text, zone)
        if made is None:
            raise ValueError(text)
        return made


def schema_of(site: Site, schema: Expr) -> t.DataType:
    """From DDL or JSON. Every part of it may be null."""
    text = site.constant(schema).value if schema.type == k.STRING and schema.is_constant else None
    if text is None:
        raise errors.AnalysisException(
            f"[INVALID_SCHEMA.NON_STRING_LITERAL] The schema of `{site.name}` must be constant text"
        )
    if not text.lstrip().startswith(("{", '"')):
        return _all_nullable(k.type_named(text))
    try:
        holder = {"type": "array", "elementType": json.loads(text), "containsNull": True}
        return _all_nullable(t.ArrayType.fromJson(holder).elementType)
    except (ValueError, KeyError, TypeError) as error:
        raise errors.ParseException(f"[PARSE_SYNTAX_ERROR] Invalid schema: {error}") from None


def _all_nullable(kind: t.DataType) -> t.DataType:
    if isinstance(kind, t.ArrayType):
        return t.ArrayType(_all_nullable(kind.elementType))
    if isinstance(kind, t.MapType):
        return t.MapType(kind.keyType, _all_nullable(kind.valueType))
    if isinstance(kind, t.StructType):
        fields = (t.StructField(f.name, _all_nullable(f.dataType), True, f.metadata) for f in kind)
        return t.StructType(fields)
    return kind


@contextmanager
def reading_options(site: Site, given: Expr | None) -> Iterator[Options]:
    """An option that has not been asked for by the end is refused."""
    pairs: dict[str, str] = {}
    if given is not None:
        if not (isinstance(given.type, t.MapType) and given.is_constant):
            raise errors.AnalysisException(
                "[INVALID_OPTIONS.NON_MAP_FUNCTION] The options must be a constant map"
            )
        if not set(k.parts_of(given.type)) <= {k.STRING, k.NULL}:
            raise errors.AnalysisException(
                "[INVALID_OPTIONS.NON_STRING_TYPE] The keys and values of the options must be text"
            )
        pairs = dict(evaluate_rows([[given]]).column(0)[0].as_py() or ())
    options = Options(pairs, {"spark.sql.session.timeZone": site.settings.zone})
    try:
        yield options
        options.finish(f"`{site.name}`")
    except errors.PySparkException:
        raise
    except UnsupportedError as error:
        raise errors.UnsupportedOperationException(str(error)) from None
    except ValueError as error:
        raise errors.IllegalArgumentException(f"An option of `{site.name}`: {error}") from None


def handling_of(site: Site, options: Options, kind: t.DataType) -> Handling:
    mode = options.choice("mode", "permissive", "failfast", "dropmalformed")
    if mode == "dropmalformed":
        raise errors.AnalysisException(
            f"[PARSE_MODE_UNSUPPORTED] `{site.name}` cannot drop rows. Use PERMISSIVE or FAILFAST"
        )
    name = options.text("columnNameOfCorruptRecord") or "_corrupt_record"
    if not (isinstance(kind, t.StructType) and name in kind.names):
        return Handling(mode == "failfast", None)
    if kind[name].dataType != k.STRING:
        raise errors.AnalysisException(
            f"[INVALID_CORRUPT_RECORD_TYPE] The field `{name}` must be a string"
        )
    return Handling(mode == "failfast", name)


def sample_of(site: Site, text: Literal) -> str:
    if text.value is None:
        raise site.mismatch("the text cannot be null", "UNEXPECTED_NULL")
    return str(text.value)


def schema_text(kind: t.DataType) -> Literal:
    return Literal(_ddl(kind), k.STRING)


def _ddl(kind: t.DataType) -> str:
    def quoted(name: str) -> str:
        return name if name.isascii() and name.isidentifier() else f"`{name.replace('`', '``')}`"

    if isinstance(kind, t.StructType):
        return f"STRUCT<{', '.join(f'{quoted(f.name)}: {_ddl(f.dataType)}' for f in kind)}>"
    return f"ARRAY<{_ddl(kind.elementType)}>" if isinstance(kind, t.ArrayType) else k.type_sql(kind)
