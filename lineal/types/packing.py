"""Small Arrow arrays made from their buffers.

The first call of `pyarrow.array` imports pandas, which takes longer than a whole small query.
"""

import datetime as dt
import struct
import sys
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import pyarrow as pa

from lineal.types.zones import to_micros

# Arrow's own conversion is quicker for each value, and repays the import on large inputs.
_MOST_VALUES = 1000
_EPOCH = dt.date(1970, 1, 1).toordinal()
_CODES = {"int8": "b", "int16": "h", "int32": "i", "int64": "q", "double": "d", "date32[day]": "i"}


def array_from(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """As `pyarrow.array`, for values whose classes are known to suit the type."""
    if len(values) <= _MOST_VALUES and "pandas" not in sys.modules:
        try:
            if buffers := _buffers(values, kind):
                valid = _bits([each is not None for each in values]) if None in values else None
                held = [each if each is None else pa.py_buffer(each) for each in (valid, *buffers)]
                return pa.Array.from_buffers(kind, len(values), held)
        except (struct.error, UnicodeError):
            pass  # Arrow says what is wrong
    return pa.array(values, kind)


def _buffers(values: Sequence[Any], kind: pa.DataType) -> list[bytes]:
    if kind == pa.bool_():
        return [_bits(values)]
    if kind == pa.string():
        texts = [(each or "").encode() for each in values]
        return [_numbers("i", list(accumulate(map(len, texts), initial=0))), b"".join(texts)]
    if pa.types.is_timestamp(kind):
        micros = [to_micros(x, dt.UTC) if isinstance(x, dt.datetime) else x for x in values]
        return [_numbers("q", micros)]
    if kind == pa.date32():
        values = [each and each.toordinal() - _EPOCH for each in values]
    return [_numbers(code, values)] if (code := _CODES.get(str(kind))) else []


def _numbers(code: str, values: Sequence[Any]) -> bytes:
    return struct.pack(f"{len(values)}{code}", *[0 if each is None else each for each in values])


def _bits(flags: Sequence[Any]) -> bytes:
    number = sum([1 << place for place, flag in enumerate(flags) if flag])
    return number.to_bytes(len(flags) // 8 + 1, "little")
