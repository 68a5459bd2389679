"""Spark's date patterns as kernel code. `lineal.types.patterns` takes the rows that are left."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from lineal.errors import UnsupportedError
from lineal.sql.errors import IllegalArgumentException, UnsupportedOperationException
from lineal.sql.library.clocks import clock_of, from_micros, instant_of, micros_of, zone_named
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import case, coalesce, slots
from lineal.types.datatypes import DataType
from lineal.types.patterns import DatePattern, Field
from lineal.types.zones import CYCLE_MICROS, far_clock, to_micros

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

_ANY_DAY = datetime(2000, 1, 1)
_READABLE = {
    "yyyy": "%Y",
    "yy": "%y",
    "M": "%-m",
    "MM": "%m",
    "MMM": "%b",
    "MMMM": "%B",
    "d": "%-d",
    "dd": "%d",
    "H": "%-H",
    "HH": "%H",
    "h": "%-I",
    "hh": "%I",
    "m": "%-M",
    "mm": "%M",
    "s": "%-S",
    "ss": "%S",
    "a": "%p",
}
_WRITABLE = _READABLE | {"E": "%a", "EE": "%a", "EEE": "%a", "EEEE": "%A", "D": "%-j", "DDD": "%j"}
_WRITABLE |= {"SSS": "%g", "SSSSSS": "%f", "SSSSSSSSS": "%f000", "L": "%-m", "LL": "%m"}
_READABLE = _READABLE | {"S" * count: "%f" for count in range(1, 7)}
_READABLE |= dict.fromkeys(("X", "XX", "XXX", "x", "xx", "xxx", "Z", "ZZ", "ZZZ"), "%z")
# Code for a field, from the clock and its offset in seconds.
_OFFSET = "printf('%s%02d:%02d', if({1} < 0, '-', '+'), abs({1}) // 3600, abs({1}) // 60 % 60)"
_COMPUTED = {"S" * count: f"left(strftime({{0}}, '%f'), {count})" for count in (1, 2, 4, 5)}
_COMPUTED |= {"y": "year({0})", "Q": "quarter({0})", "QQQ": "'Q' || quarter({0})"}
_COMPUTED |= {"xxx": _OFFSET, "XXX": f"if({{1}} = 0, 'Z', {_OFFSET})"}
_COMPUTED |= dict.fromkeys(("Z", "xx"), _OFFSET.replace(":", ""))


@lru_cache(maxsize=256)
def compiled(text: str, reading: bool = False) -> DatePattern:
    try:
        pattern = DatePattern(text, exact=True)
    except (ValueError, UnsupportedError) as error:
        if "'zzzz'" in str(error):
            raise UnsupportedOperationException(str(error)) from None
        reason = str(error).replace("is not supported", "is not valid")
        raise IllegalArgumentException(f"[INVALID_DATETIME_PATTERN] {reason}") from None
    for field in pattern.fields:
        if reading and field.key in ("E", "F", "Q"):
            raise IllegalArgumentException(
                f"[INVALID_DATETIME_PATTERN] {field.letters!r} in {text!r} can be written, but not "
                "parsed. Cut that part off the text"
            )
    return pattern


def _plain(field: Field) -> str:
    return field.write(_ANY_DAY).replace("%", "%%")


def written(site: Site, moment: Expr, pattern: Expr, zone: str) -> Expr:
    """The text of an instant."""
    rest = pattern, Literal(zone, k.STRING)
    if not pattern.is_constant:
        return site.per_row(_write, k.STRING, micros_of(moment), *rest)
    if (text := site.constant(pattern).value) is None:
        return Literal(None, k.STRING)
    fields = compiled(text).fields
    if any(f.letters and f.letters not in _WRITABLE | _COMPUTED for f in fields):
        return site.per_row(_write, k.STRING, micros_of(moment), *rest)

    def usual(moment: Expr, clock: Expr) -> Expr:
        native = partial(site.native, name="format")
        offset = native("((epoch_us({0}) - epoch_us({1})) // 1000000)", k.LONG, clock, moment)
        parts: list[Expr] = []
        run = ""
        for field in (*fields, None):
            if field and field.letters not in _COMPUTED:
                run += _WRITABLE[field.letters] if field.letters else _plain(field)
                continue
            if run:
                parts.append(native("strftime({0}, {1})", k.STRING, clock, Literal(run, k.STRING)))
            if field:
                parts.append(native(_COMPUTED[field.letters], k.STRING, clock, offset))
            run = ""
        near = "{0} BETWEEN TIMESTAMP '0001-01-01' AND TIMESTAMP '9999-12-31 23:59:59.999999'"
        joined = native(f"({slots(len(parts), ' || ') or repr('')})", k.STRING, *parts)
        rare = site.per_row(_write, k.STRING, micros_of(moment), *rest, fast="NULL")
        return case([(native(f"({near})", k.BOOLEAN, clock), joined)], rare)

    return site.let(moment, lambda at: site.let(clock_of(at, zone), partial(usual, at)))


def _write(micros: int, pattern: str, zone: str) -> str:
    return compiled(pattern).format(*far_clock(micros, zone_named(zone)))


def read(site: Site, text: Expr, pattern: Expr, kind: DataType, zone: str) -> Expr:
    """The instant or the clock that a text spells, or null. The text may be computed twice."""
    given = text, pattern, Literal(zone if kind == k.TIMESTAMP else "", k.STRING)
    if not pattern.is_constant:
        return from_micros(site.per_row(read_micros, k.LONG, *given, nullable=True), kind)
    if (spelling := site.constant(pattern).value) is None:
        return Literal(None, kind)
    rules = compiled(spelling, reading=True)
    usual = _by_kernel(site, text, rules, kind, zone)
    value = site.per_row(read_micros, k.LONG, *given, nullable=True, fast="NULL" if usual else "")
    value = from_micros(value, kind)
    # The kernel's parser is lenient about digits and spaces, so the shape is checked first.
    shape = Literal(f"(?i){rules.regex.pattern}", k.STRING)
    fits = site.native("regexp_full_match({0}, {1})", k.BOOLEAN, text, shape, name="matches")
    return case([(fits, coalesce(usual, value) if usual else value)], Literal(None, kind))


def _by_kernel(
    site: Site, text: Expr, rules: DatePattern, kind: DataType, zone: str
) -> Expr | None:
    """Null where a text of the right shape is invalid or unusual."""
    keys = [field.key for field in rules.fields if field.key]
    kinds = {key[0] for key in keys}
    if any(f.letters and f.letters not in _READABLE for f in rules.fields):
        return None
    if (
        len(kinds) < len(keys)
        or ("H" in kinds and kinds & {"h", "a"})
        or kinds & {"h", "a"} == {"a"}
    ):
        return None
    if rules.has_zone and (kind != k.TIMESTAMP or rules.fields[-1].key != "zone"):
        return None
    form = "".join([_READABLE[f.letters] if f.letters else _plain(f) for f in rules.fields])
    code = "{0}"
    if rules.has_zone:
        code = "if(suffix({0}, 'Z'), ({0})[:-2] || '+00', {0})"
    # What is left out is as Spark assumes.
    if "y" not in kinds:
        code, form = f"'1970 ' || {code}", f"%Y {form}"
    if "h" in kinds and "a" not in kinds:
        code, form = f"'AM ' || {code}", f"%p {form}"
    native = partial(site.native, nullable=True, name="parse")
    code = f"make_timestamp(epoch_us(try_strptime({code}, {{1}})))"
    value = native(code, k.TIMESTAMP_NTZ, text, Literal(form, k.STRING))
    if "yy" in keys:
        if rules.has_zone:
            return None
        value = native("if(year({0}) < 2000, {0} + INTERVAL 100 YEAR, {0})", value.type, value)
    if rules.has_zone:
        return native("{0}", kind, value)
    return instant_of(value, zone) if kind == k.TIMESTAMP else value


def read_micros(text: str, pattern: str, zone: str) -> int | None:
    """Microseconds since 1970. Without a zone they are a clock's, whatever zone the text names."""
    rules = compiled(pattern, reading=True)
    try:
        moment, cycles = rules.parse_far(text)
    except (ValueError, OverflowError):
        return None
    micros = to_micros(moment, zone_named(zone)) if zone else to_micros(moment.replace(tzinfo=UTC))
    micros += cycles * CYCLE_MICROS
    return micros if abs(micros) < (1 << 63) - 1 else None
