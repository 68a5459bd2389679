"""Casts between numbers, times and containers. Those from and to text have their own modules."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from lineal.sql.errors import AnalysisException, ArithmeticException, DateTimeException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library import clocks, from_text, to_text
from lineal.sql.library.structures import field_of, map_entries, struct_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import EFFECT, Call, Expr, Literal, Operation
from lineal.sql.plans.literals import UNIT_SIZES, fits
from lineal.sql.plans.logic import case, is_not_null, raising
from lineal.types import datatypes as t
from lineal.types.merging import as_decimal

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

_LARGEST_FLOAT = "3.4028235677973362e38"
# More digits than this, and the kernel's own conversion to a double may round twice.
_EXACT_DIGITS = 15


def cast(site: Site, value: Expr, kind: t.DataType, mode: str) -> Expr:
    """`mode` is as for `Site.mode`."""
    source = value.type
    if source == kind:
        return value
    if isinstance(value, Literal) and (literal := exactly(value, kind)):
        return literal
    if source == k.NULL:  # as is `raise_error`, which must still run
        kept = f"CAST({{0}} AS {kernel_type(kind)})"
        return step(kept, value, kind) if value.traits & EFFECT else Literal(None, kind)
    made: Expr | None
    if k.same_shape(source, kind):
        made = step("{0}", value, kind)
    elif kind == k.STRING:
        made = to_text.as_text(site, value, scientific=mode == "legacy")
    elif source == k.STRING:
        made = from_text.parsed(site, value, kind, mode)
    elif isinstance(kind, k.NESTED):
        made = _container(site, value, kind, mode) if type(source) is type(kind) else None
    elif isinstance(source, t.NumericType | t.BooleanType):
        made = _from_number(site, value, kind, mode)
    else:
        made = _from_time(site, value, kind, mode)
    if made is None:
        raise AnalysisException(
            "[DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION] "
            f"Cannot cast {k.type_sql(source)} to {k.type_sql(kind)}"
        )
    return made


def exactly(literal: Literal, kind: t.DataType) -> Literal | None:
    """The same value in another type, if that is plain without the kernel."""
    value = literal.value
    if value is None:
        return Literal(None, kind) if literal.type == k.NULL else None
    if as_decimal(literal.type):
        if isinstance(kind, t.IntegralType) and value == int(value) and fits(int(value), kind):
            return Literal(int(value), kind)
        if isinstance(kind, t.DecimalType):
            whole, _, fraction = f"{Decimal(value):f}".partition(".")
            fraction, digits = fraction.rstrip("0"), len(whole.lstrip("-0"))
            if len(fraction) <= kind.scale and digits <= kind.precision - kind.scale:
                return Literal(Decimal(f"{whole}.{fraction.ljust(kind.scale, '0')}"), kind)
        if kind == k.DOUBLE:
            return Literal(float(value), kind)
    if literal.type == k.STRING and kind == k.DATE:
        days = from_text.parse_date(value)
        return None if days is None else Literal(days, kind)
    return None


def step(code: str, value: Expr, kind: t.DataType, nullable: bool = False) -> Expr:
    text = (
        f"cast({{0}} as {kind.typeName() if isinstance(kind, k.NESTED) else kind.simpleString()})"
    )
    return Call(
        Operation("cast", code, text, strict=True), (value,), kind, nullable or value.nullable
    )


def wrapped(code: str, kind: t.IntegralType) -> str:
    """The low bits of a wider integer, as Java narrows one."""
    half, whole = 1 << kind.bits - 1, 1 << kind.bits
    return f"(((CAST({code} AS HUGEINT) + {half}) % {whole} + {whole}) % {whole} - {half})"


def _checked(code: str, value: Expr, kind: t.DataType, mode: str) -> Expr:
    """`code` is null for a value that does not fit."""
    if mode == "ansi":
        decimal = isinstance(kind, t.DecimalType)
        condition = "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" if decimal else "CAST_OVERFLOW"
        advice = f"does not fit in {k.type_sql(kind)}. Use try_cast to get null"
        error = raising(ArithmeticException, f"'[{condition}] ', {{0}}, ' {advice}'")
        code = f"coalesce({code}, CASE WHEN {{0}} IS NOT NULL THEN {error} END)"
    return step(code, value, kind, nullable=True)


def _from_number(site: Site, value: Expr, kind: t.DataType, mode: str) -> Expr | None:
    source, target = value.type, kernel_type(kind)
    floating = isinstance(source, k.FLOATING)
    if kind == k.BOOLEAN:
        return step("({0} <> 0)", value, kind)
    if source == k.BOOLEAN:
        if kind == k.TIMESTAMP and mode == "legacy":
            return step("make_timestamp(CAST({0} AS BIGINT))", value, kind)
        allowed = isinstance(kind, t.NumericType)
        return cast(site, step("{0}", value, k.BYTE), kind, mode) if allowed else None
    if isinstance(kind, t.IntegralType):
        return _to_integer(value, kind, mode)
    if isinstance(kind, t.DecimalType):
        if exact := as_decimal(source):
            room = kind.precision - kind.scale - (exact.scale > kind.scale)
            if exact.precision - exact.scale <= room:
                return step("{0}", value, kind)
            return _checked(f"TRY_CAST({{0}} AS {target})", value, kind, mode)
        # Spark rounds the shortest digits that spell the double, not its binary value.
        digits = step("CASE WHEN isfinite({0}) THEN CAST({0} AS DOUBLE) END", value, k.STRING, True)
        digits = from_text.decimal_ready(site, digits, kind)
        return _checked(from_text.decimal_code("{0}", kind), digits, kind, mode)
    if isinstance(kind, k.FLOATING):
        if source == k.DOUBLE:
            large = f"abs({{0}}) > {_LARGEST_FLOAT}"
            return step(f"CASE WHEN {large} THEN {{0}} * 'inf'::DOUBLE ELSE {{0}} END", value, kind)
        if isinstance(source, t.DecimalType) and (
            source.precision > _EXACT_DIGITS or kind == k.FLOAT
        ):
            return step("CAST({0} AS VARCHAR)", value, kind)
        return step("{0}", value, kind)
    if kind == k.TIMESTAMP:
        return _to_instant(value, mode)
    if isinstance(kind, t.AnsiIntervalType) and not floating:
        size = UNIT_SIZES[kind.UNITS[kind.endField]]
        code = f"TRY(CAST(CAST({{0}} AS DECIMAL(30,8)) * {size} AS {target}))"
        return _checked(code, value, kind, _loud(mode))
    if kind == k.BINARY and isinstance(source, t.IntegralType) and mode == "legacy":
        padded = "lpad(hex(CAST({0} AS BIGINT)), 16, '0')"
        return step(f"from_hex(right({padded}, {source.bits // 4}))", value, kind)
    return None


def _to_instant(seconds: Expr, mode: str) -> Expr:
    if not isinstance(seconds.type, k.FLOATING):
        micros = "trunc(CAST({0} AS DECIMAL(31,12)) * 1000000::DECIMAL(7,0))"
        made = _checked(
            f"TRY(make_timestamp(CAST({micros} AS BIGINT)))", seconds, k.TIMESTAMP, _loud(mode)
        )
        return made if seconds.nullable or mode == "try" else _certain(made)
    message = "'[CAST_INVALID_INPUT] ', {0}, ' is no TIMESTAMP. Use try_cast to get null'"
    invalid = raising(DateTimeException, message) if mode == "ansi" else "NULL"
    code = f"CASE WHEN NOT isfinite({{0}}) THEN {invalid} ELSE {{0}} END"
    finite = step(code, seconds, k.DOUBLE, nullable=True)
    code = "TRY(make_timestamp(CAST(trunc({0} * 1e6::DOUBLE) AS BIGINT)))"
    return _checked(code, finite, k.TIMESTAMP, _loud(mode))


def _loud(mode: str) -> str:
    """For a cast that raises even without ANSI mode."""
    return "try" if mode == "try" else "ansi"


def _certain(call: Expr) -> Expr:
    assert isinstance(call, Call)
    return Call(call.operation, call.children, call.type, False)


def _to_integer(value: Expr, kind: t.IntegralType, mode: str) -> Expr:
    source = value.type
    if isinstance(source, t.IntegralType) and source.bits <= kind.bits:
        return step("{0}", value, kind)
    whole = "{0}" if isinstance(source, t.IntegralType) else "trunc({0})"
    if mode != "legacy":
        code = f"TRY_CAST({whole} AS {kernel_type(kind)})"
        if isinstance(source, k.FLOATING) and kind == k.LONG:  # the largest rounds up to 2**63
            code = f"coalesce({code}, CASE WHEN {{0}} = {2**63}::DOUBLE THEN {2**63 - 1} END)"
        made = _checked(code, value, kind, mode)
        certain = mode == "ansi" and isinstance(source, t.IntegralType) and not value.nullable
        return _certain(made) if certain else made
    if isinstance(source, k.FLOATING):
        wide = kind if kind.bits > 32 else k.INT
        most = (1 << wide.bits - 1) - 1
        ends = f"WHEN {{0}} > 0 THEN {most} WHEN {{0}} < 0 THEN {-most - 1}"
        nearest = f"CASE WHEN isnan({{0}}) THEN 0 {ends} END"
        whole = f"coalesce(TRY_CAST({whole} AS {kernel_type(wide)}), {nearest})"
    return step(wrapped(whole, kind), value, kind, nullable=not isinstance(source, t.IntegralType))


def _from_time(site: Site, value: Expr, kind: t.DataType, mode: str) -> Expr | None:
    source = value.type
    if isinstance(source, k.DATETIMES) and isinstance(kind, k.DATETIMES):
        clock = clocks.clock_of(value, site.settings.zone) if source == k.TIMESTAMP else value
        if source == k.DATE:  # the kernel's own cast does not call an overflow by that name
            code = f"make_timestamp(({{0}} - DATE '1970-01-01') * {UNIT_SIZES['day']})"
            clock = step(
                f"TRY({code})" if mode == "try" else code, value, k.TIMESTAMP_NTZ, mode == "try"
            )
        if kind == k.TIMESTAMP:
            return clocks.instant_of(clock, site.settings.zone)
        return clock if clock.type == kind else step("{0}", clock, kind)
    if isinstance(source, t.TimeType) and isinstance(kind, k.MOMENTS):
        today = site.apply("current_date")
        return cast(site, site.native("({0} + {1})", k.TIMESTAMP_NTZ, today, value), kind, mode)
    if isinstance(source, k.MOMENTS) and isinstance(kind, t.TimeType):
        return step("{0}", cast(site, value, k.TIMESTAMP_NTZ, mode), kind)
    if source == k.TIMESTAMP and kind == k.BOOLEAN and mode == "legacy":
        return step("(epoch_us({0}) <> 0)", value, kind)
    is_time = isinstance(source, t.TimeType) and not isinstance(kind, k.FLOATING)
    if (source == k.TIMESTAMP or is_time) and isinstance(kind, t.NumericType):
        seconds = step(
            "CAST(epoch_us({0}) AS DECIMAL(19,0)) * 0.000001", value, t.DecimalType(19, 6)
        )
        if isinstance(kind, t.IntegralType):
            seconds = step("floor({0})", seconds, k.LONG)
            mode = "try" if mode == "legacy" else mode
        return cast(site, seconds, kind, mode)
    if isinstance(source, t.AnsiIntervalType):
        if type(kind) is type(source) and isinstance(kind, t.AnsiIntervalType):
            unit = kind.UNITS[kind.endField]
            size = 1 if unit == "second" else UNIT_SIZES[unit]
            return step(f"({{0}} - {{0}} % {size})", value, kind)
        if as_decimal(kind):
            unit = source.UNITS[source.endField]
            if unit == "second":
                amount = step("CAST({0} AS DECIMAL(19,0)) * 0.000001", value, t.DecimalType(19, 6))
            else:
                amount = step(f"({{0}} // {UNIT_SIZES[unit]})", value, k.LONG)
            made = cast(site, amount, kind, _loud(mode))
            return made if value.nullable or mode == "try" or made is amount else _certain(made)
    if source == k.DATE and isinstance(kind, t.NumericType | t.BooleanType) and mode == "legacy":
        return Literal(None, kind)
    return None


def _container(site: Site, value: Expr, kind: t.DataType, mode: str) -> Expr | None:
    if isinstance(kind, t.ArrayType):
        return step("{0}", site.each(value, lambda x: cast(site, x, kind.elementType, mode)), kind)
    if isinstance(kind, t.MapType):
        pair = t.StructType.of([("key", kind.keyType), ("value", kind.valueType)])
        entries = cast(site, map_entries(value), t.ArrayType(pair), mode)
        return step("map_from_entries({0})", entries, kind)
    assert isinstance(kind, t.StructType)
    if len(kind) != len(k.parts_of(value.type)):
        return None

    def convert(row: Expr) -> Expr:
        parts = [cast(site, field_of(row, n), each.dataType, mode) for n, each in enumerate(kind)]
        made = struct_of(parts, kind)
        return case([(is_not_null(row), made)], Literal(None, kind)) if row.nullable else made

    return site.let(value, convert)
