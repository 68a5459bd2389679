"""Structs, arrays and maps as JSON and CSV text, in the kernel."""

from collections.abc import Sequence
from functools import partial

from lineal.io.options import Options
from lineal.sql.library import json_documents as documents
from lineal.sql.library.clocks import micros_of
from lineal.sql.library.date_patterns import written
from lineal.sql.library.format_arguments import reading_options
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, map_entries
from lineal.sql.library.to_text import as_text
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import case, coalesce, is_not_null, slots
from lineal.types import datatypes as t


def _text(value: str | None) -> Literal:
    return Literal(value, k.STRING)


class _Writer:
    """What both formats write alike."""

    def __init__(self, site: Site, options: Options) -> None:
        self.site, self.native = site, site.native
        self._zone = options.text("timeZone") or site.settings.zone
        clock = "yyyy-MM-dd'T'HH:mm:ss.SSS"
        self._patterns: dict[t.DataType, str | None] = {
            k.DATE: options.text("dateFormat"),
            k.TIMESTAMP: options.text("timestampFormat") or f"{clock}XXX",
            k.TIMESTAMP_NTZ: options.text("timestampNTZFormat") or clock,
        }

    def atom(self, value: Expr) -> Expr:
        if not (pattern := self._patterns.get(value.type)):
            return as_text(self.site, value, scientific=True)
        zone = self._zone if value.type == k.TIMESTAMP else "UTC"
        return written(self.site, self.native("{0}", k.TIMESTAMP, value), _text(pattern), zone)

    def joined(self, *parts: Expr | str) -> Expr:
        texts = [_text(each) if isinstance(each, str) else each for each in parts]
        return self.native(f"({slots(len(texts), ' || ')})", k.STRING, *texts, name="concat")

    def separated(self, separator: str, parts: Sequence[Expr]) -> Expr:
        """Nulls are left out."""
        code = f"concat_ws({slots(len(parts) + 1)})" if parts else "''"
        return self.native(code, k.STRING, _text(separator), *parts, nullable=False)

    def listed(self, separator: str, texts: Expr) -> Expr:
        code = "CASE WHEN len({0}) = 0 THEN '' ELSE list_aggregate({0}, 'string_agg', {1}) END"
        return self.site.let(texts, lambda x: self.native(code, k.STRING, x, _text(separator)))


def _unless_null(value: Expr, text: Expr) -> Expr:
    return case([(is_not_null(value), text)], _text(None)) if value.nullable else text


class _Json(_Writer):
    def __init__(self, site: Site, options: Options) -> None:
        super().__init__(site, options)
        self._omits_nulls = options.flag("ignoreNullFields") is not False
        if options.flag("pretty"):
            raise site.unsupported("the option `pretty`")

    def value(self, value: Expr) -> Expr:
        kind, site = value.type, self.site
        if isinstance(kind, t.StructType):
            return site.let(value, partial(self._object, kind.names))
        if isinstance(kind, t.ArrayType):
            return self.joined("[", self.listed(",", site.each(value, self._or_null)), "]")
        if isinstance(kind, t.MapType):
            return self.joined(
                "{", self.listed(",", site.each(map_entries(value), self._entry)), "}"
            )
        if kind == k.NULL:
            return _text(None)
        if kind == k.BINARY:
            return self._quoted(self.native("to_base64({0})", k.STRING, value))
        if isinstance(kind, k.FLOATING):
            code = "CASE WHEN isfinite({0}) THEN {1} ELSE '\"' || {1} || '\"' END"
            return site.let(value, lambda x: self.native(code, k.STRING, x, self.atom(x)))
        bare = isinstance(kind, t.NumericType | t.BooleanType)
        return self.atom(value) if bare else self._quoted(self.atom(value))

    def _quoted(self, text: Expr) -> Expr:
        return self.native("to_json({0})", k.STRING, text, name="quote")

    def _or_null(self, value: Expr) -> Expr:
        return coalesce(self.value(value), _text("null"))

    def _object(self, names: list[str], row: Expr) -> Expr:
        write = self.value if self._omits_nulls else self._or_null
        members = [
            self.joined(f"{documents.quoted(name)}:", write(field_of(row, n)))
            for n, name in enumerate(names)
        ]
        return _unless_null(row, self.joined("{", self.separated(",", members), "}"))

    def _entry(self, pair: Expr) -> Expr:
        key = field_of(pair, 0)
        # Spark writes a key as it holds it, so a date is a number of days.
        if key.type == k.DATE:
            key = self.site.apply("unix_date", key)
        elif isinstance(key.type, k.MOMENTS):
            key = micros_of(key)
        elif isinstance(key.type, t.StructType):
            fields = [field_of(key, n) for n in range(len(key.type))]
            texts = [coalesce(self._key(each), _text("null")) for each in fields]
            key = self.joined("[", self.separated(",", texts), "]")
        return self.joined(self._quoted(self._key(key)), ":", self._or_null(field_of(pair, 1)))

    def _key(self, key: Expr) -> Expr:
        if not isinstance(key.type, t.StringType | t.NumericType | t.BooleanType | t.NullType):
            raise self.site.unsupported(f"{k.type_sql(key.type)} in the key of a map")
        return self.atom(key)


@function("to_json", "col: any, options: any = ?", label="to_json({0})")
def _to_json(site: Site, col: Expr, given: Expr | None) -> Expr:
    """A struct, an array or a map as JSON text. Fields that are null are left out."""
    if not isinstance(col.type, k.NESTED):
        raise site.mismatch("it needs a struct, an array or a map", "INVALID_JSON_SCHEMA")
    with reading_options(site, given) as options:
        writer = _Json(site, options)
    return site.native("{0}", k.STRING, writer.value(col), nullable=True)


class _Csv(_Writer):
    def __init__(self, site: Site, options: Options) -> None:
        super().__init__(site, options)
        self._separator = options.separator() or ","
        self._quote = options.character("quote", '"') or "\0"
        self._escape = options.character("escape", "\\") or "\0"
        self._null, self._empty = options.text("nullValue"), options.text("emptyValue")
        self._quotes_all = bool(options.flag("quoteAll"))
        self._trims = [
            side
            for side, name in (("l", "Leading"), ("r", "Trailing"))
            if options.flag(f"ignore{name}WhiteSpace") is not False
        ]

    def record(self, row: Expr) -> Expr:
        fields = [self._field(field_of(row, n), n == 0) for n in range(len(k.parts_of(row.type)))]
        return _unless_null(row, self.separated(self._separator, fields))

    def _field(self, value: Expr, is_first: bool) -> Expr:
        text, quote = self._value(value), self._quote
        if value.type == k.STRING:
            for side in self._trims:
                blanks = _text("".join(map(chr, range(33))))
                text = self.native(f"{side}trim({{0}}, {{1}})", k.STRING, text, blanks)
        inner = "{0}" if self._escape == quote else "replace({0}, {2}, {2} || {2})"
        marks = "{1}", "{3}", "chr(10)", "chr(13)"
        needs = " OR ".join(f"contains({{0}}, {mark})" for mark in marks)
        needs += " OR prefix({0}, '#')" * is_first  # it would start a comment
        code = (
            f"CASE WHEN {{0}} = '' THEN {{4}} WHEN {'true' if self._quotes_all else needs} "
            f"THEN {{1}} || replace({inner}, {{1}}, {{2}} || {{1}}) || {{1}} ELSE {{0}} END"
        )
        empty = quote * 2 if self._empty is None else self._empty
        rest = [_text(each) for each in (quote, self._escape, self._separator, empty)]
        made = self.site.let(text, lambda x: self.native(code, k.STRING, x, *rest))
        around = quote * self._quotes_all
        return coalesce(made, _text(f"{around}{self._null or ''}{around}"))

    def _value(self, value: Expr) -> Expr:
        kind, site = value.type, self.site
        if isinstance(kind, t.ArrayType):
            return self._bracketed("[]", self.listed(",", site.each(value, self._item)))
        if isinstance(kind, t.MapType):
            return self._bracketed(
                "{}", self.listed(",", site.each(map_entries(value), self._pair))
            )
        if isinstance(kind, t.StructType):
            items = [self._item(field_of(value, n)) for n in range(len(kind))]
            return _unless_null(value, self._bracketed("{}", self.separated(",", items)))
        if kind == k.NULL:
            return _text(None)
        return as_text(site, value, shown=True) if kind == k.BINARY else self.atom(value)

    def _item(self, value: Expr) -> Expr:
        """With a space before it, unless it is null and that is written as nothing."""
        return coalesce(
            self.joined(" ", coalesce(self._value(value), _text(self._null))), _text("")
        )

    def _pair(self, pair: Expr) -> Expr:
        return self.joined(self._item(field_of(pair, 0)), " ->", self._item(field_of(pair, 1)))

    def _bracketed(self, ends: str, items: Expr) -> Expr:
        inside = self.native("regexp_replace({0}, '^ ', '')", k.STRING, items)
        return self.joined(ends[0], inside, ends[1])


@function("to_csv", "col: struct, options: any = ?", label="to_csv({0})")
def _to_csv(site: Site, col: Expr, given: Expr | None) -> Expr:
    """A struct as a line of CSV."""
    with reading_options(site, given) as options:
        writer = _Csv(site, options)
    return site.native("{0}", k.STRING, site.let(col, writer.record), nullable=True)
