"""Conversions between a database's values and Spark's.

A value is rounded to the places that its new type declares. Any other change is an error.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, tzinfo
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types as is_

from lineal.sql.errors import SparkRuntimeException
from lineal.types.arrow import INSTANT, WALL_CLOCK, list_parts, rebuild
from lineal.types.zones import clock_values, is_utc

# Arrow may know no rules for summer time beyond this.
_END_OF_RULES = datetime(2037, 1, 1)
_WHOLE = pa.decimal128(38, 0)


class Rounding(NamedTuple):
    """The defaults are those of Spark's reads."""

    half_up: bool = True  # or else a decimal's extra places are dropped
    to_integers: bool = False
    to_part_of_time: bool = False  # a timestamp to its date, or to its time of day


_ON_READING = Rounding()


@contextmanager
def converting(column: str, target: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, ArithmeticError, pa.ArrowNotImplementedError) as error:
        text = f"The column `{column}` has a value that {target} cannot hold: {error}. {advice}"
        raise SparkRuntimeException(text.strip()) from None


def converted(
    array: pa.Array, target: pa.DataType, zone: tzinfo, rounding: Rounding = _ON_READING
) -> pa.Array:
    """`zone` is that of times that have none."""
    return rebuild(array, target, partial(_leaf, zone=zone, rounding=rounding))


def as_java_sends(array: pa.Array) -> pa.Array:
    """To a column of text, in a database that has no booleans."""
    if is_.is_floating(array.type):
        return pc.replace_substring_regex(array.cast(pa.string()), r"^-?\d+$", r"\0.0")
    return array.cast(pa.int8()) if is_.is_boolean(array.type) else array


def innermost(array: pa.Array) -> pa.Array:
    return innermost(list_parts(array)[1]) if is_.is_list(array.type) else array


def _require(holds: pa.Array, array: pa.Array, complaint: str) -> None:
    if (place := pc.index(holds, False).as_py()) >= 0:
        raise ValueError(f"{array.slice(place, 1).cast(pa.string())[0]} {complaint}")


def _leaf(array: pa.Array, target: pa.DataType, zone: tzinfo, rounding: Rounding) -> pa.Array:
    if is_.is_nested(array.type) or is_.is_nested(target):
        raise TypeError(f"it is {array.type}")
    if is_.is_string(target) or is_.is_binary(target):
        return _text(array).cast(target)
    if is_.is_binary(array.type):
        array = array.cast(pa.string())
    if is_.is_temporal(target):
        return _temporal(array, target, zone, rounding)
    if is_.is_temporal(array.type):
        raise TypeError(f"it is {array.type}")
    if is_.is_decimal(target):
        return _decimals(array.cast(pa.string()), target, rounding)
    if is_.is_floating(target):
        wide = (array.cast(pa.string()) if is_.is_decimal(array.type) else array).cast(
            pa.float64(), safe=False
        )
        made = wide.cast(target)
        _require(pc.equal(pc.is_inf(made), pc.is_inf(wide)), array, "is too large")
        return made
    if is_.is_string(array.type):
        try:
            return array.cast(target)
        except pa.ArrowInvalid:  # 1.00 is an integer too
            array = _decimals(array, _WHOLE, None)
    elif rounding.to_integers and is_.is_integer(target):
        if is_.is_decimal(array.type):
            array = _decimals(array.cast(pa.string()), _WHOLE, rounding)
        elif is_.is_floating(array.type):
            array = pc.round(array, round_mode="half_towards_infinity")
    if is_.is_boolean(target):
        array = array.cast(pa.int64())
        _require(pc.equal(pc.bit_wise_and(array, 1), array), array, "is neither 0 nor 1")
    return array.cast(target)


def _text(array: pa.Array) -> pa.Array:
    texts = array.cast(pa.string())
    if is_.is_decimal(array.type) and _has_exponent(texts):
        return pa.array([x if x is None else f"{x:f}" for x in array.to_pylist()], pa.string())
    return texts


def _decimals(texts: pa.Array, target: pa.DataType, rounding: Rounding | None) -> pa.Array:
    if not _has_exponent(texts):
        with suppress(pa.ArrowInvalid):
            return _parsed(texts, target)
        if rounding:
            with suppress(pa.ArrowInvalid):  # the slow way names the value
                return _rounded(texts, target, rounding)
    values = [x if x is None else _decimal(x, target, rounding) for x in texts.to_pylist()]
    return pa.array(values, target)


def _parsed(texts: pa.Array, target: pa.DataType) -> pa.Array:
    # Arrow's parser can overflow unnoticed, so it gets only what is too short for that.
    digits = (pc.max(pc.binary_length(texts)).as_py() or 0) + target.scale
    if digits > 76:
        raise pa.ArrowInvalid("too long")
    return texts.cast(target if digits <= 38 else pa.decimal256(76, target.scale)).cast(target)


def _rounded(texts: pa.Array, target: pa.DataType, rounding: Rounding) -> pa.Array:
    places = target.scale + 1  # no later one matters
    short = pc.replace_substring_regex(texts, rf"(\.\d{{{places}}})\d+$", r"\1")
    mode = "half_towards_infinity" if rounding.half_up else "towards_zero"
    return pc.round(_parsed(short, pa.decimal256(76, places)), target.scale, mode).cast(target)


def _has_exponent(texts: pa.Array) -> bool:
    data = bytes(texts.buffers()[2] or b"")
    return b"e" in data or b"E" in data


def _decimal(text: str, target: pa.DataType, rounding: Rounding | None) -> Decimal:
    try:
        above, below = Decimal(text).as_integer_ratio()
    except (ArithmeticError, ValueError):
        raise ValueError(f"{text!r} is not a finite number") from None
    units, rest = divmod(abs(above) * 10**target.scale, below)
    if rounding and rounding.half_up and 2 * rest >= below:
        units += 1
    if (rest and not rounding) or units >= 10**target.precision:
        raise ValueError(f"{text} has too many digits")
    return Decimal(f"{-units if above < 0 else units}E-{target.scale}")


def _temporal(array: pa.Array, target: pa.DataType, zone: tzinfo, rounding: Rounding) -> pa.Array:
    if is_.is_string(array.type):
        if is_.is_time(target):
            array = pc.binary_join_element_wise("1970-01-01", array, " ")
        first = array.drop_null()[:1].cast(pa.string())
        zoned = pc.any(pc.match_substring_regex(first, r":.*(Z|[+-][\d:]+)$")).as_py()
        array = array.cast(INSTANT if zoned else WALL_CLOCK)
    elif not is_.is_timestamp(array.type) and not is_.is_date(array.type):
        raise TypeError(f"it is {array.type}")
    elif getattr(array.type, "unit", None) == "ns":
        array = pc.floor_temporal(array, unit="microsecond")
    zoned = bool(getattr(array.type, "tz", None))
    array = array.cast(INSTANT if zoned else WALL_CLOCK)
    if getattr(target, "tz", None):
        return (array if zoned else _instants(array, zone)).cast(target)
    clocks = _clocks(array, zone) if zoned else array
    made = clocks.cast(target)
    if not is_.is_timestamp(target) and not rounding.to_part_of_time:
        back = (made.cast(pa.int64()) if is_.is_time(target) else made).cast(WALL_CLOCK)
        _require(pc.equal(back, clocks), clocks, "has both a date and a time")
    return made


def _arrow_zone(moments: pa.Array, zone: tzinfo) -> str | None:
    late = pc.any(pc.greater(moments.cast(WALL_CLOCK), _END_OF_RULES)).as_py()
    return None if late else getattr(zone, "key", None)


def _clocks(instants: pa.Array, zone: tzinfo) -> pa.Array:
    if is_utc(zone):
        return instants.cast(WALL_CLOCK)
    if name := _arrow_zone(instants, zone):
        return pc.local_timestamp(instants.cast(pa.timestamp("us", name)))
    shown = clock_values(instants, zone)
    return pa.array([each and each.replace(tzinfo=None) for each in shown], WALL_CLOCK)


def _instants(clocks: pa.Array, zone: tzinfo) -> pa.Array:
    """As in Java: an hour that comes twice is the second, and one that is skipped is the next."""
    if is_utc(zone):
        return clocks.cast(INSTANT)
    if name := _arrow_zone(clocks, zone):
        with suppress(pa.ArrowInvalid):  # one is skipped
            return pc.assume_timezone(clocks, name, ambiguous="latest").cast(INSTANT)
    return pa.array([x and _instant(x, zone) for x in clocks.to_pylist()], INSTANT)


def _instant(clock: datetime, zone: tzinfo) -> datetime:
    readings = (clock.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    return min(readings, key=lambda each: each.utcoffset() or timedelta())
