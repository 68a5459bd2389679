"""ClickHouse's types, and their values as tab-separated text.

Times are read as numbers, which no zone can change. Floats are written as their bits, as the
server's parser may be wrong in the last one.
"""

import re
from dataclasses import replace
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from lineal.sql.connectors.jdbc import tab_separated as tsv
from lineal.sql.connectors.jdbc.columns import Column, Match, decimal_types
from lineal.sql.connectors.jdbc.values import converting, innermost
from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK

_WRAPPED = re.compile(r"(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )(.*)\)", re.S)
_DAYS, _SECONDS = "toInt32({0})", "toInt64({0})"
# The server would wrap or clamp any other. Old ones stop at 2105.
_YEARS = {"Date": (1970, 2105), "DateTime": (1970, 2105), "Date32": (1900, 2299)}
_YEARS["DateTime64"] = (1900, 2261)
# Items in hexadecimal need no quotes. A null is an empty item.
_ITEM = "concat(ifNull(concat('x', hex(toString({}))), ''), ',')"
_ITEMS = "arrayStringConcat(arrayMap(x -> " + _ITEM + ", {{0}}))"
_ESCAPE = re.compile(rb"\\(.)", re.S)
_ESCAPED = dict(zip(b"0abfnrtv", b"\0\a\b\f\n\r\t\v"))


def _bare(native: str) -> str:
    found = _WRAPPED.fullmatch(native)
    return _bare(found[1]) if found else native


def column_for(name: str, native: str) -> Column:
    base, _, rest = _bare(native).partition("(")
    numbers = [int(each) for each in re.findall(r"\d+", rest)]
    if base == "Array" and not re.match(r"Array|Map|Tuple", rest):
        item = column_for(name, rest[:-1])
        holds, kind, fetch = pa.list_(item.holds), t.ArrayType(item.kind), item.fetch.format("x")
        return replace(
            item,
            native=native,
            holds=holds,
            match=Match.NEVER,
            fetch=_ITEMS.format(fetch),
            read_as=kind,
        )
    if re.fullmatch(r"U?Int(8|16|32|64)", base):
        return Column(name, native, pa.type_for_alias(base.lower()), Match.EXACT)
    if re.fullmatch(r"U?Int\d+", base):
        return Column(name, native, pa.decimal128(38, 0))
    if base in ("Float32", "Float64"):
        return Column(name, native, pa.type_for_alias(base.lower()), Match.NEAR)
    if base == "Decimal":
        holds, decimal = decimal_types(*numbers)
        match = Match.EXACT if numbers[0] <= t.MAX_PRECISION else Match.NULLS
        return Column(name, native, holds, match, read_as=decimal)
    if base == "Bool":
        return Column(name, native, pa.bool_(), Match.EXACT, "toUInt8({0})")
    if base in ("Date", "Date32"):
        return Column(name, native, pa.date32(), Match.EXACT, _DAYS, compared=_DAYS)
    if base in ("DateTime", "DateTime64"):
        digits = numbers[0] if base == "DateTime64" else 0
        fetch = (
            f"toUnixTimestamp64{'Nano' if digits > 6 else 'Micro'}({{0}})" if digits else _SECONDS
        )
        return Column(name, native, INSTANT, Match.NEAR, fetch, None, _SECONDS, digits)
    if base == "String":
        return Column(name, native, pa.binary(), Match.TEXT, read_as=t.StringType())
    fetch = "{0}" if base == "FixedString" else "toString({0})"
    return Column(name, native, pa.binary(), Match.NEVER, fetch, t.StringType())


def unescaped(array: pa.Array) -> pa.Array:
    if b"\\" not in bytes(array.buffers()[2] or b""):
        return array
    values = [x and _ESCAPE.sub(_character, x) for x in array.to_pylist()]
    return pa.array(values, pa.binary())


def _character(escape: re.Match[bytes]) -> bytes:
    return bytes([_ESCAPED.get(escape[1][0], escape[1][0])])


def parsed(column: Column, array: pa.Array) -> pa.Array:
    """What `column.fetch` gave, as far as it takes more than a cast."""
    if pa.types.is_list(column.holds):
        lists = [
            [bytes.fromhex(item[1:]) if item else None for item in each.split(",")[:-1]]
            for each in array.cast(pa.string()).to_pylist()
        ]
        made = pa.array(lists, pa.list_(pa.binary()))
        items = parsed(replace(column, holds=column.holds.value_type), made.values)
        return pa.ListArray.from_arrays(made.offsets, items)
    if pa.types.is_date(column.holds):
        return array.cast(pa.int32()).cast(pa.date32())
    if pa.types.is_timestamp(column.holds):
        unit = "ns" if column.digits > 6 else "us" if column.digits else "s"
        return array.cast(pa.int64()).cast(pa.timestamp(unit, "UTC"))
    return array


def _float_width(column: Column) -> int | None:
    holds = column.holds.value_type if pa.types.is_list(column.holds) else column.holds
    return holds.bit_width if pa.types.is_floating(holds) else None


def staged_type(column: Column) -> str:
    """Floats become integers, and times are in UTC."""
    if _float_width(column):
        return re.sub(r"^SimpleAggregateFunction\(\w+, (.*)\)$", r"\1", column.native).replace(
            "Float", "UInt"
        )
    if pa.types.is_timestamp(getattr(column.holds, "value_type", column.holds)):
        ours = f"DateTime64({column.digits}, 'UTC')" if "64" in column.native else "DateTime('UTC')"
        return re.sub(r"DateTime(64)?(\([^)]*\))?", ours, column.native)
    return column.native


def from_stage(column: Column, name: str) -> str:
    if not (width := _float_width(column)):
        return name
    bits = f"reinterpretAsFloat{width}(reinterpretAsString({{0}}))"
    is_list = pa.types.is_list(column.holds)
    return f"arrayMap(x -> {bits.format('x')}, {name})" if is_list else bits.format(name)


def spelled(column: Column, array: pa.Array) -> pa.Array:
    """As the stage takes it."""
    items, is_list = innermost(array), pa.types.is_list(array.type)
    with converting(column.name, column.native):
        # The server would put a default in its place.
        if (items.null_count and "Nullable(" not in column.native) or (
            is_list and array.null_count
        ):
            raise ValueError("null")
        if pa.types.is_temporal(items.type):
            _check_years(items, *_YEARS[re.findall(r"Date\w*", column.native)[0]])
    if is_list:
        return tsv.enclosed(tsv.listed(array, lambda x: _item(column, x)), b"[", b"]")
    return _text(column, array)


def _check_years(moments: pa.Array, first: int, last: int) -> None:
    days = pc.min_max(moments.cast(pa.date32())).as_py()
    if days["min"] and not date(first, 1, 1) <= days["min"] <= days["max"] <= date(last, 12, 31):
        raise ValueError(f"it is not in the years {first} to {last}")


def _text(column: Column, array: pa.Array) -> pa.Array:
    if pa.types.is_floating(array.type):
        array = array.view(pa.uint32() if array.type == pa.float32() else pa.uint64())
    elif pa.types.is_timestamp(array.type):
        step = 10 ** max(6 - column.digits, 0)
        array = pc.floor_temporal(array.cast(WALL_CLOCK), step, "microsecond")
        array = array.cast(WALL_CLOCK if column.digits else pa.timestamp("s"))
    return tsv.escaped(tsv.texts(array))


def _item(column: Column, array: pa.Array) -> pa.Array:
    text = _text(column, array)
    if pa.types.is_binary(array.type) or pa.types.is_temporal(array.type):
        return tsv.enclosed(pc.replace_substring(text, "'", "\\'"), b"'", b"'")
    return text
