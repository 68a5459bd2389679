"""Between instants and the clocks of a time zone. `None` is the machine's own zone."""

import re
import time
from datetime import UTC, datetime, timedelta, timezone, tzinfo

import pyarrow as pa

from lineal.types.arrow import INSTANT, WALL_CLOCK

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_EARLIEST, _LATEST = datetime(1, 1, 3), datetime(9999, 12, 29)
_OFFSET = re.compile(r"(?:UTC|GMT|UT)?([+-])(\d\d?):?(\d\d)?(?::?(\d\d))?")


def parse_zone(name: str) -> tzinfo:
    """A zone from a region such as `Europe/Oslo`, or an offset such as `+01:00`."""
    if name in ("Z", "UTC", "GMT", "UT"):
        return UTC
    if match := _OFFSET.fullmatch(name):
        hours, minutes, seconds = (int(part or 0) for part in match.groups()[1:])
        offset = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        return timezone(-offset if match[1] == "-" else offset)
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise ValueError(f"unknown time zone {name!r}") from None


def is_utc(zone: tzinfo | None) -> bool:
    return zone is UTC or (zone is None and time.tzname == ("UTC", "UTC") and not time.timezone)


def to_micros(moment: datetime, zone: tzinfo | None = None) -> int:
    """Microseconds since the epoch. A naive `moment` is read off the clocks of `zone`."""
    if moment.tzinfo is not None:
        return (moment - _EPOCH.replace(tzinfo=UTC)) // _MICROSECOND
    if zone is not None:
        return to_micros(moment.replace(tzinfo=zone))
    # Python's own conversion looks a day ahead, which fails at the ends of the calendar.
    near = min(max(moment, _EARLIEST), _LATEST).replace(microsecond=0)
    return int(near.timestamp()) * 1_000_000 + (moment - near) // _MICROSECOND


def to_clock(micros: int, zone: tzinfo | None = None) -> datetime:
    """What the clocks of `zone` show at an instant: naive if `zone` is `None`."""
    seconds = min(max(micros // 1_000_000, -62_135_424_000), 253_402_041_600)
    near = datetime.fromtimestamp(seconds, zone)
    rest = micros - seconds * 1_000_000
    return (near + timedelta(0, 0, rest)).replace(fold=near.fold) if rest else near


def instants(clocks: pa.Array, zone: tzinfo | None = None) -> pa.Array:
    """The instants at which the clocks of `zone` show these times."""
    if is_utc(zone):
        return clocks.cast(INSTANT)
    micros = clocks.cast(pa.int64()).to_pylist()
    shown = [None if m is None else to_micros(_EPOCH + timedelta(0, 0, m), zone) for m in micros]
    return pa.array(shown, INSTANT)


def clock_values(moments: pa.Array, zone: tzinfo | None = None) -> list[datetime | None]:
    return [None if m is None else to_clock(m, zone) for m in moments.cast(pa.int64()).to_pylist()]


def local_clocks(moments: pa.Array) -> pa.Array:
    """What the machine's clocks show at these instants."""
    return moments.cast(WALL_CLOCK) if is_utc(None) else pa.array(clock_values(moments), WALL_CLOCK)
