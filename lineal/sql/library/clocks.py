"""Between instants and the clocks of a time zone, in the kernel."""

from datetime import timezone

from lineal.sql.plans.expressions import Call, Expr, Literal, Operation
from lineal.sql.plans.literals import MICROSECOND
from lineal.sql.plans.types import LONG, STRING, TIMESTAMP, TIMESTAMP_NTZ
from lineal.types.datatypes import DataType
from lineal.types.zones import parse_zone

_CLOCK = "timezone({1}, make_timestamptz(epoch_us({0})))"
_INSTANT = "make_timestamp(epoch_us(timezone({1}, {0})))"


def clock_of(instant: Expr, zone: str) -> Expr:
    """What the zone's clocks show."""
    return _shifted(instant, zone, "clock", "+", _CLOCK, TIMESTAMP_NTZ)


def instant_of(clock: Expr, zone: str) -> Expr:
    """When the zone's clocks show this. Of a time that they show twice, it is the first."""
    # The kernel takes the second, so the offset that held a day before is tried first.
    day = "INTERVAL 1 DAY"
    earlier = f"({_INSTANT.replace('{0}', f'({{0}} - {day})')} + {day})"
    code = f"CASE WHEN {_CLOCK.replace('{0}', earlier)} = {{0}} THEN {earlier} ELSE {_INSTANT} END"
    return _shifted(clock, zone, "instant", "-", code, TIMESTAMP)


def _shifted(value: Expr, zone: str, name: str, sign: str, code: str, kind: DataType) -> Expr:
    arguments = [value, Literal(zone, STRING)]
    rules = parse_zone("UTC" if zone == "Etc/UTC" else zone)
    if isinstance(rules, timezone):
        offset = rules.utcoffset(None) // MICROSECOND
        code = f"({{0}} {sign} to_microseconds({{1}}))" if offset else "{0}"
        arguments[1] = Literal(offset, LONG)
    return Call(Operation(name, code, strict=True), arguments, kind, value.nullable)
