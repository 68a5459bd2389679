"""Between instants and the clocks of a time zone. `None` is the machine's own zone."""

import re
import time
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

import pyarrow as pa

from lineal.types.arrow import INSTANT, WALL_CLOCK

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_EARLIEST, _LATEST = datetime(1, 1, 3), datetime(9999, 12, 29)
_OFFSET = re.compile(r"(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d)(?::?(\d\d))?|:(\d))?", re.ASCII)
# The abbreviations that Java takes for the name of a zone.
_SHORT_NAMES = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
    "EST": "-05:00",
    "MST": "-07:00",
    "HST": "-10:00",
}
# The calendar repeats every 400 years, weekdays and all. That brings any year into Python's range.
CYCLE_YEARS, CYCLE_DAYS = 400, 146_097
CYCLE_MICROS = CYCLE_DAYS * 86_400_000_000


@lru_cache(maxsize=1024)
def parse_zone(name: str) -> tzinfo:
    """A zone from a region such as `Europe/Oslo`, or an offset such as `+01:00`."""
    name = _SHORT_NAMES.get(name, name)
    if name in ("Z", "UTC", "GMT", "UT"):
        return UTC
    if match := _OFFSET.fullmatch(name):
        hours, minutes, seconds = (int(n or 0) for n in (match[2], match[3] or match[5], match[4]))
        offset = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        if offset > timedelta(hours=18) or max(minutes, seconds) > 59:
            raise ValueError(f"the offset {name!r} is out of range")
        return timezone(-offset if match[1] == "-" else offset)
    from zoneinfo import ZoneInfo

    try:
        if name[:1].islower():  # files such as `localtime` lie among the regions
            raise KeyError(name)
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


def cycles_beyond(year: int) -> int:
    """How many cycles to take from a year so that `datetime` can hold it."""
    if 1 <= year <= 9999:
        return 0
    return year // CYCLE_YEARS - (1 if year < 1 else 23)


def far_clock(micros: int, zone: tzinfo) -> tuple[datetime, int]:
    """As `to_clock`, for any year: the clock, and how many cycles were taken from it."""
    year = 1970 + micros * CYCLE_YEARS // CYCLE_MICROS
    cycles = 0 if 2 < year < 9998 else year // CYCLE_YEARS - (2 if year <= 2 else 22)
    return to_clock(micros - cycles * CYCLE_MICROS, zone), cycles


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
