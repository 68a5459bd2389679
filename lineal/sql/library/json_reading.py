"""JSON text as typed values.

`_Reader` defines the result. The kernel takes the rows that are standard JSON and fit the schema:
each piece of its code gives null for what it is not sure of, and that sends the row to Python.
"""

import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from lineal.io.formats.json import values
from lineal.io.options import Options
from lineal.sql.errors import AnalysisException, SparkRuntimeException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library import format_arguments as arguments
from lineal.sql.library import json_documents as documents
from lineal.sql.library.date_patterns import read
from lineal.sql.library.format_arguments import FieldParser
from lineal.sql.library.from_text import decimal_code
from lineal.sql.library.json_documents import TEXTS, Dialect, Members
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, struct_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import all_of, any_of, case, coalesce, is_not_null, is_null
from lineal.types import datatypes as t
from lineal.types.merging import map_leaves
from lineal.types.zones import parse_zone

_ALLOWANCES = {
    "single_quotes": "allowSingleQuotes",
    "special_numbers": "allowNonNumericNumbers",
    "control_characters": "allowUnquotedControlChars",
    "comments": "allowComments",
    "bare_names": "allowUnquotedFieldNames",
    "leading_zeros": "allowNumericLeadingZeros",
    "any_escape": "allowBackslashEscapingAnyCharacter",
}
_ISO_DAY = r'"[1-9]\d\d\d-\d\d-\d\d'
_ISO_CLOCK = _ISO_DAY + r"[ T]\d\d:\d\d:\d\d(\.\d+)?"

_ISO: dict[t.DataType, str] = {
    k.DATE: _ISO_DAY,
    k.TIMESTAMP: _ISO_CLOCK + r"(Z|[+-]\d\d:?\d\d)?",
    k.TIMESTAMP_NTZ: _ISO_CLOCK,
}


def _dialect(options: Options) -> Dialect:
    given = {field: options.flag(name) for field, name in _ALLOWANCES.items()}
    chosen = {field: value for field, value in given.items() if value is not None}
    return Dialect(special_numbers=True)._replace(**chosen)


@function("from_json", "col: string, schema: lit any, options: any = ?", label="from_json({0})")
def _from_json(site: Site, col: Expr, schema: Expr, given: Expr | None) -> Expr:
    """The struct, array or map that a JSON text spells. A field that does not fit is null."""
    kind = arguments.schema_of(site, schema)
    if not isinstance(kind, k.NESTED):
        raise site.mismatch("the schema must be a struct, an array or a map", "INVALID_JSON_SCHEMA")
    for part in k.all_types(kind):
        if isinstance(part, t.MapType) and part.keyType != k.STRING:
            raise site.mismatch("the keys of a map must be strings", "INVALID_JSON_MAP_KEY_TYPE")
        if isinstance(part, t.StructType) and len(set(part.names)) < len(part):
            raise AnalysisException("[COLUMN_ALREADY_EXISTS] The schema names a field twice")
        if isinstance(part, k.INTERVALS) and part != k.DAY_TIME:
            raise site.unsupported(k.type_sql(part))
    if isinstance(kind, t.MapType):
        site.label = "entries"
    with arguments.reading_options(site, given) as options:
        handling = arguments.handling_of(site, options, kind)
        dialect, parser = _dialect(options), FieldParser.of(options)
        options.ignore("multiLine")
    reader = _Reader(kind, dialect, parser, handling)

    def parse(text: Expr) -> Expr:
        conditions = [documents.is_standard(site, text)]
        if any(isinstance(part, t.DecimalType) for part in k.all_types(kind)):
            # The kernel holds a fraction as a double.
            long = Literal(r"[\d.]{17}", k.STRING)
            conditions.append(site.native("(NOT regexp_matches({0}, {1}))", k.BOOLEAN, text, long))
        usual = _Kernel(site, parser, handling.corrupt).value(text, kind)
        rare = site.per_row(reader.read, kind, text, fast="NULL", nullable=True)
        return coalesce(_when(all_of(conditions), usual), rare)

    return site.let(col, parse)


def _when(condition: Expr, value: Expr) -> Expr:
    return case([(condition, value)], Literal(None, value.type))


class _Kernel:
    def __init__(self, site: Site, parser: FieldParser, corrupt: str | None) -> None:
        self._site, self._parser, self._corrupt = site, parser, corrupt

    def _native(self, code: str, kind: t.DataType, *values: Expr) -> Expr:
        return self._site.native(code, kind, *values, nullable=True)

    def value(self, piece: Expr, kind: t.DataType) -> Expr:
        site = self._site
        if isinstance(kind, t.StructType):
            corrupt, self._corrupt = self._corrupt, None  # only the outermost has that field
            if not kind.fields:
                return Literal(None, kind)
            members = documents.kernel_members(site, piece, kind.names)
            return site.let(members, lambda found: self._struct(found, kind, corrupt))
        if isinstance(kind, t.ArrayType):
            items = self._items(piece, "$[*]", kind.elementType)
            return _when(documents.starts_with(site, piece, "["), items)
        if isinstance(kind, t.MapType):
            code = "CASE WHEN {1} IS NOT NULL THEN TRY(map({0}, {1})) END"  # a key may be repeated
            items = self._items(piece, "$.*", kind.valueType)
            made = self._native(code, kind, self._native("json_keys({0})", TEXTS, piece), items)
            return _when(documents.starts_with(site, piece, "{"), made)
        return self._atom(piece, kind)

    def _struct(self, members: Expr, kind: t.StructType, corrupt: str | None) -> Expr:
        pieces = [
            self._native(f"nullif(list_extract({{0}}, {n}), 'null')", k.STRING, members)
            for n in range(1, len(kind) + 1)
        ]

        def convert(piece: Expr, field: t.StructField) -> Expr:
            if field.name == corrupt:
                return Literal(None, k.STRING)
            return self._site.let(piece, lambda x: self.value(x, field.dataType))

        def whole(row: Expr) -> Expr:
            fits = [
                any_of([is_not_null(field_of(row, n)), is_null(x)]) for n, x in enumerate(pieces)
            ]
            return _when(all_of([is_not_null(members), *fits]), row)

        return self._site.let(struct_of(list(map(convert, pieces, kind)), kind), whole)

    def _items(self, piece: Expr, path: str, kind: t.DataType) -> Expr:
        def convert(pieces: Expr) -> Expr:
            items = self._site.each(pieces, lambda x: self.value(x, kind))
            code = "CASE WHEN list_count({0}) = list_count({1}) THEN {1} END"
            return self._site.let(items, lambda x: self._native(code, items.type, pieces, x))

        found = f"CAST(json_extract({{0}}, '{path}') AS VARCHAR[])"
        code = f"list_transform({found}, lambda item: nullif(item, 'null'))"
        return self._site.let(self._native(code, TEXTS, piece), convert)

    def _atom(self, piece: Expr, kind: t.DataType) -> Expr:
        if kind == k.STRING:
            return documents.kernel_unquoted(self._site, piece)
        if kind == k.BOOLEAN:
            code = "CASE {0} WHEN 'true' THEN true WHEN 'false' THEN false END"
            return self._native(code, kind, piece)
        if isinstance(kind, t.NumericType):
            # No other value casts to a number: a string still has its quotes.
            code = f"TRY_CAST({{0}} AS {kernel_type(kind)})"
            code = decimal_code("{0}", kind) if isinstance(kind, t.DecimalType) else code
            if isinstance(kind, t.IntegralType):
                whole = "NOT (contains({0}, '.') OR contains({0}, 'e') OR contains({0}, 'E'))"
                code = f"CASE WHEN {whole} THEN {code} END"
            return self._native(code, kind, piece)
        return self._moment(piece, kind) if isinstance(kind, k.DATETIMES) else Literal(None, kind)

    def _moment(self, piece: Expr, kind: t.DataType) -> Expr:
        site, parser = self._site, self._parser
        pattern, shape = parser.pattern(kind), _ISO[kind]
        text = self._native(documents.INSIDE_QUOTES, k.STRING, piece)
        if kind == k.TIMESTAMP and parser.zone != parse_zone(site.settings.zone):
            return Literal(None, kind)
        if pattern is None:
            value = site.cast(text, kind, "try")
        else:
            shape, exact = r'"[^\\]*', k.TIMESTAMP_NTZ if kind == k.DATE else kind
            value = read(site, text, Literal(pattern, k.STRING), exact, site.settings.zone)
        fits = "regexp_full_match({0}, {1})", k.BOOLEAN, piece, Literal(f'{shape}"', k.STRING)
        return _when(self._native(*fits), site.cast(value, kind))


class _Reader:
    """A field that does not fit is null. An array or a map with such an item does not fit."""

    def __init__(
        self, kind: t.DataType, dialect: Dialect, parser: FieldParser, handling: arguments.Handling
    ) -> None:
        self._kind, self._dialect, self._parser, self._handling = kind, dialect, parser, handling

    @cached_property
    def _convert(self) -> Callable[[Any, list[str]], Any]:
        return self._converter(self._kind)

    def read(self, text: str) -> Any:
        if not text.strip(" \t\r\n"):
            return None
        kind, faults = self._kind, list[str]()
        try:
            value = self._dialect.parse(text)
            if type(value) is Members and isinstance(kind, t.ArrayType):
                value = [value] if isinstance(kind.elementType, t.StructType) else value
            made = self._convert(value, faults)
        except (ValueError, RecursionError):
            made = None
        if made is None or faults:
            self._handling.note(text)
            if isinstance(kind, t.StructType):
                made = made or {}
        if self._handling.corrupt:
            made[self._handling.corrupt] = text if faults or not made else None
        return made

    def _converter(self, kind: t.DataType) -> Callable[[Any, list[str]], Any]:
        """Its function notes the fields that it left null, and may raise `ValueError`."""
        if kind == k.STRING:
            return lambda value, _: None if value is None else documents.unquoted(value)
        if not isinstance(kind, k.NESTED):
            atom = values.converter(kind, self._parser)
            if kind == k.DATE and not self._parser.date_format:
                atom = partial(_date_or_days, atom)
            return lambda value, _: atom(_checked(value, kind))
        parts = [self._converter(part) for part in k.parts_of(kind)]

        def convert(value: Any, faults: list[str]) -> Any:
            if value is None:
                return None
            if isinstance(kind, t.ArrayType) and type(value) is list:
                return [parts[0](item, faults) for item in value]
            if isinstance(kind, t.ArrayType) or type(value) is not Members:
                raise ValueError(value)
            if isinstance(kind, t.MapType):
                return [(documents.encodable(n), parts[1](x, faults)) for n, x in value.items()]
            row = dict.fromkeys(kind.names)
            for name, part in zip(kind.names, parts):
                try:
                    row[name] = part(value.get(name), faults)
                except ValueError:
                    faults.append(name)
            return row

        return convert


def _date_or_days(as_date: values.Convert, value: Any) -> Any:
    try:
        return as_date(value)
    except ValueError:
        if type(value) is str and re.fullmatch(r"-?[0-9]{1,9}", value):
            return int(value)
        raise


def _checked(value: Any, kind: t.DataType) -> Any:
    """Refuse the strings that the reader of files takes and Spark does not."""
    if type(value) is str and kind != k.BINARY:
        if not value or (isinstance(kind, k.FLOATING) and value[-1] not in "NFy"):
            raise ValueError(value)
        return {"+INF": "Infinity", "-INF": "-Infinity"}.get(value, value)
    return value


@function("schema_of_json", "json: const string, options: any = ?", label="schema_of_json({0})")
def _schema_of_json(site: Site, json: Literal, given: Expr | None) -> Expr:
    """The schema of a JSON text, in DDL."""
    with arguments.reading_options(site, given) as options:
        dialect, as_strings = _dialect(options), options.flag("primitivesAsString")
        options.ignore("mode")
    text = arguments.sample_of(site, json)
    try:
        value = _plain(dialect.parse(text)) if text.strip() else None
    except ValueError as error:
        raise SparkRuntimeException(f"{text!r:.200} is not valid JSON: {error}") from None
    found = values.infer([value])
    empty = t.ArrayType(t.StructType()) if isinstance(found, t.ArrayType) else t.StructType()
    kind = values.tidy(found) or empty
    return arguments.schema_text(map_leaves(kind, lambda _: k.STRING) if as_strings else kind)


def _plain(value: Any) -> Any:
    if type(value) is Members:
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if type(value) is list else value
