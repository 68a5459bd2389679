"""Between instants and the clocks of a time zone, in the kernel."""

from datetime import timezone, tzinfo

from lineal.sql.errors import DateTimeException
from lineal.sql.plans.expressions import Call, Expr, Literal, Operation
from lineal.sql.plans.literals import MICROSECOND
from lineal.sql.plans.types import LONG, STRING, TIMESTAMP, TIMESTAMP_NTZ
from lineal.types.datatypes import DataType
from lineal.types.zones import parse_zone

_CLOCK = "timezone({1}, make_timestamptz(epoch_us(%s)))"
_INSTANT = "make_timestamp(epoch_us(timezone({1}, %s)))"


def zone_named(name: str) -> tzinfo:
    try:
        return parse_zone(name)
    except ValueError:
        raise DateTimeException(
            f"[INVALID_TIMEZONE] {name!r} is no time zone. "
            "Use a region such as Europe/Oslo, or an offset such as +01:00"
        ) from None


def fixed_offset(zone: str) -> int | None:
    """In microseconds, if the zone has only ever had one."""
    rules = zone_named("UTC" if zone == "Etc/UTC" else zone)
    return rules.utcoffset(None) // MICROSECOND if isinstance(rules, timezone) else None


def clock_of(instant: Expr, zone: str) -> Expr:
    """What the zone's clocks show."""
    return _shifted(instant, zone, "clock", "+", _CLOCK % "{0}", TIMESTAMP_NTZ)


def instant_of(clock: Expr, zone: str, near: Expr | None = None) -> Expr:
    """When the zone's clocks show this.

    Of a time that they show twice, it is the one with the offset of the instant `near`, if that is
    given, and otherwise the first.
    """
    # The kernel takes the second, so the offset that held a day before is tried first.
    earlier = f"({_INSTANT % '({0} - INTERVAL 1 DAY)'} + INTERVAL 1 DAY)"
    code = _if_shown(earlier, _INSTANT % "{0}")
    if near is None:
        return _shifted(clock, zone, "instant", "-", code, TIMESTAMP)
    alike = f"make_timestamp(epoch_us({{0}}) - epoch_us({_CLOCK % '{2}'}) + epoch_us({{2}}))"
    return _shifted(clock, zone, "instant", "-", _if_shown(alike, code), TIMESTAMP, near)


def micros_of(moment: Expr) -> Expr:
    """The microseconds since 1970 of an instant or a clock, or since midnight of a time."""
    return Call(Operation("micros", "epoch_us({0})", strict=True), [moment], LONG, moment.nullable)


def from_micros(micros: Expr, kind: DataType) -> Expr:
    operation = Operation("moment", "make_timestamp({0})", strict=True)
    return Call(operation, [micros], kind, micros.nullable)


def floored(code: str, size: int | str) -> str:
    """Code for the multiple of `size` at or below an integer. The kernel's `//` rounds to zero."""
    return f"({code} - ({code} % {size} + {size}) % {size})"


def _if_shown(guess: str, otherwise: str) -> str:
    choice = f"CASE WHEN {_CLOCK % 'guess'} = {{0}} THEN guess ELSE {otherwise} END"
    return f"invoke(lambda guess: {choice}, {guess})"


def _shifted(
    value: Expr, zone: str, name: str, sign: str, code: str, kind: DataType, *more: Expr
) -> Expr:
    if (offset := fixed_offset(zone)) is None:
        arguments = [value, Literal(str(zone_named(zone)), STRING), *more]
    else:
        code = f"({{0}} {sign} to_microseconds({{1}}))" if offset else "{0}"
        arguments = [value, Literal(offset, LONG)]
    return Call(Operation(name, code, strict=True), arguments, kind, value.nullable)
