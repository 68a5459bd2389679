"""Conversions between a database's values and Spark's that change no value, or else fail.

The one exception is a floating-point target, which takes the nearest number that it has.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types as is_

from lineal.sql.errors import SparkRuntimeException
from lineal.types.arrow import INSTANT, WALL_CLOCK, list_parts, rebuild
from lineal.types.zones import clock_values, is_utc

# Arrow may know no rules for summer time beyond this.
_END_OF_RULES = datetime(2037, 1, 1)


@contextmanager
def converting(column: str, target: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, ArithmeticError, pa.ArrowNotImplementedError) as error:
        text = f"The column `{column}` has a value that {target} cannot hold: {error}. {advice}"
        raise SparkRuntimeException(text.strip()) from None


def exactly(array: pa.Array, target: pa.DataType, zone: tzinfo) -> pa.Array:
    """`zone` is that of times that have none."""
    return rebuild(array, target, partial(_leaf, zone=zone))


def innermost(array: pa.Array) -> pa.Array:
    return innermost(list_parts(array)[1]) if is_.is_list(array.type) else array


def check_digits(array: pa.Array, digits: int) -> None:
    """A database would round away what a column does not keep of a second."""
    if digits < 6 and (is_.is_timestamp(array.type) or is_.is_time(array.type)):
        micros, step = array.cast(pa.int64()), 10 ** (6 - digits)
        kept = pc.multiply(pc.divide(micros, step), step)
        _require(pc.equal(kept, micros), array, f"has more than {digits} digits of a second")


def _require(holds: pa.Array, array: pa.Array, complaint: str) -> None:
    if (place := pc.index(holds, False).as_py()) >= 0:
        raise ValueError(f"{array.slice(place, 1).cast(pa.string())[0]} {complaint}")


def _leaf(array: pa.Array, target: pa.DataType, zone: tzinfo) -> pa.Array:
    if is_.is_nested(array.type) or is_.is_nested(target):
        raise TypeError(f"it is {array.type}")
    if is_.is_binary(array.type) or is_.is_string(target) or is_.is_binary(target):
        text = array.cast(pa.string())
        return (
            text.cast(target) if target in (pa.string(), pa.binary()) else _leaf(text, target, zone)
        )
    if is_.is_temporal(target):
        return _temporal(array, target, zone)
    if is_.is_temporal(array.type):
        raise TypeError(f"it is {array.type}")
    if is_.is_decimal(target):
        return _decimals(array.cast(pa.string()), target)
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
            array = _decimals(array, pa.decimal128(38, 0))
    if is_.is_boolean(target):
        array = array.cast(pa.int64())
        _require(pc.equal(pc.bit_wise_and(array, 1), array), array, "is neither 0 nor 1")
    return array.cast(target)


def _decimals(texts: pa.Array, target: pa.DataType) -> pa.Array:
    # Arrow's parser can overflow unnoticed, so it gets only what is too short for that.
    digits = (pc.max(pc.binary_length(texts)).as_py() or 0) + target.scale
    if digits <= 76 and not _has_exponent(texts):
        try:
            wide = target if digits <= 38 else pa.decimal256(76, target.scale)
            return texts.cast(wide).cast(target)
        except pa.ArrowInvalid:
            pass  # the slow way names the value
    return pa.array([x if x is None else _decimal(x, target) for x in texts.to_pylist()], target)


def _has_exponent(texts: pa.Array) -> bool:
    data = bytes(texts.buffers()[2] or b"")
    return b"e" in data or b"E" in data


def _decimal(text: str, target: pa.DataType) -> Decimal:
    try:
        units, rest = divmod(
            (ratio := Decimal(text).as_integer_ratio())[0] * 10**target.scale, ratio[1]
        )
    except (ArithmeticError, ValueError):
        raise ValueError(f"{text!r} is not a finite number") from None
    if rest or abs(units) >= 10**target.precision:
        raise ValueError(f"{text} has too many digits")
    return Decimal(f"{units}E-{target.scale}")


def _temporal(array: pa.Array, target: pa.DataType, zone: tzinfo) -> pa.Array:
    if is_.is_string(array.type):
        if is_.is_time(target):
            array = pc.binary_join_element_wise("1970-01-01", array, " ")
        first = array.drop_null()[:1].cast(pa.string())
        zoned = pc.any(pc.match_substring_regex(first, r":.*(Z|[+-][\d:]+)$")).as_py()
        array = array.cast(INSTANT if zoned else WALL_CLOCK)
    elif not is_.is_timestamp(array.type) and not is_.is_date(array.type):
        raise TypeError(f"it is {array.type}")
    zoned = bool(getattr(array.type, "tz", None))
    array = array.cast(INSTANT if zoned else WALL_CLOCK)
    if getattr(target, "tz", None):
        return (array if zoned else _instants(array, zone)).cast(target)
    clocks = _clocks(array, zone) if zoned else array
    made = clocks.cast(target)
    if not is_.is_timestamp(target):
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
    """Of an hour that the clocks show twice, the second."""
    if is_utc(zone):
        return clocks.cast(INSTANT)
    if name := _arrow_zone(clocks, zone):
        made = pc.assume_timezone(clocks, name, ambiguous="latest", nonexistent="latest")
    else:
        made = pa.array([x and x.replace(tzinfo=zone, fold=1) for x in clocks.to_pylist()], INSTANT)
    made = made.cast(INSTANT)
    _require(pc.equal(_clocks(made, zone), clocks), clocks, f"is skipped by the clocks of {zone}")
    return made
