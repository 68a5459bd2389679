"""Typed values as text that `parsing`, and Spark, read back unchanged."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lineal.types.arrow import INSTANT, WALL_CLOCK
from lineal.types.parsing import characters
from lineal.types.patterns import date_pattern
from lineal.types.to_python import to_values
from lineal.types.zones import clock_values

_END = 1 << 31  # past the end of any text


@dataclass(frozen=True)
class TextRenderer:
    date_format: str | None = None
    timestamp_format: str | None = None
    timestamp_ntz_format: str | None = None
    zone: tzinfo | None = None

    def column(self, values: pa.Array) -> pa.Array:
        """The text of each value of an array that is not nested. A null stays null."""
        kind = values.type
        if pa.types.is_floating(kind):
            return _floats(values)
        if kind == pa.date32() and self.date_format:
            write = date_pattern(self.date_format).format
            return map_distinct(values, lambda day: write(datetime.combine(day, time())))
        if kind == pa.date32():  # days repeat, and looking one up is quicker than writing it
            encoded = values.dictionary_encode()
            return encoded.dictionary.cast(pa.string()).take(encoded.indices)
        if kind == INSTANT:
            return self._instants(values)
        if kind == WALL_CLOCK:
            if self.timestamp_ntz_format:
                return map_distinct(values, date_pattern(self.timestamp_ntz_format).format)
            return _iso(values)
        if pa.types.is_duration(kind):
            return map_distinct(values, _interval)
        texts = values.cast(pa.string())
        if pa.types.is_decimal(kind) and b"E" in characters(texts):
            return map_distinct(values, "{:f}".format)
        return texts

    def _instants(self, values: pa.Array) -> pa.Array:
        if not self.timestamp_format and self.zone is None:
            return concat(_iso(values.cast(WALL_CLOCK)), "Z")
        pattern = date_pattern(self.timestamp_format or "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX")
        needs_zone = self.zone is None and pattern.has_zone
        texts = [
            at and pattern.format(at.astimezone() if needs_zone else at)
            for at in clock_values(values, self.zone)
        ]
        return pa.array(texts, pa.string())


def concat(*parts: pa.Array | str) -> pa.Array:
    """Join texts row by row. A null in any part gives a null, and some part is an array."""
    # Arrow adds a constant to one array several times faster than it joins one more part.
    arrays, constant = [], ""
    for part in parts:
        if isinstance(part, str):
            constant += part
        else:
            arrays.append(pc.binary_replace_slice(part, 0, 0, constant) if constant else part)
            constant = ""
    if constant:
        arrays[-1] = pc.binary_replace_slice(arrays[-1], _END, _END, constant)
    return arrays[0] if len(arrays) == 1 else pc.binary_join_element_wise(*arrays, "")


def map_distinct(values: pa.Array, write: Callable[[Any], str]) -> pa.Array:
    """Apply a Python function once to each distinct value."""
    encoded = values.dictionary_encode()
    texts = pa.array(map(write, to_values(encoded.dictionary)), pa.string())
    return texts.take(encoded.indices)


def _floats(values: pa.Array) -> pa.Array:
    texts = values.cast(pa.string())
    # Arrow writes 2.0 as 2, which would be read back as an integer.
    whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
    if pc.any(whole).as_py():
        texts = pc.if_else(whole, concat(texts, ".0"), texts)
    if b"n" in characters(texts):
        texts = pc.replace_substring(pc.replace_substring(texts, "nan", "NaN"), "inf", "Infinity")
    return texts


def _iso(clocks: pa.Array) -> pa.Array:
    """With Spark's three digits of a second, or with six where three would lose some."""
    texts = pc.binary_replace_slice(clocks.cast(pa.string()), 10, 11, "T")
    return pc.if_else(pc.ends_with(texts, "000"), pc.binary_replace_slice(texts, 23, 26, ""), texts)


def _interval(span: timedelta) -> str:
    size = abs(span)
    clock = (datetime.min + timedelta(0, size.seconds, size.microseconds)).time()
    return f"INTERVAL '{'-' * (span != size)}{size.days} {clock}' DAY TO SECOND"
