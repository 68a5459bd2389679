"""Rows as lines of text with backslash escapes, which PostgreSQL and ClickHouse both take."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lineal.types.arrow import list_parts

NULL = b"\\N"
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def texts(array: pa.Array) -> pa.Array:
    """As bytes, and not yet escaped."""
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.int8())
    return array if array.type == pa.binary() else array.cast(pa.string()).cast(pa.binary())


def escaped(array: pa.Array) -> pa.Array:
    data = bytes(array.buffers()[2] or b"")
    for plain, escape in _ESCAPES.items():
        if plain.encode() in data:
            array = pc.replace_substring(array, plain, escape)
    return array


def enclosed(array: pa.Array, before: bytes, after: bytes) -> pa.Array:
    return pc.binary_join_element_wise(before, array, after, b"")


def listed(lists: pa.Array, spell: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """The items of each list, with commas between."""
    offsets, items = list_parts(lists)
    spelled = spell(items).fill_null(b"NULL")
    return pc.binary_join(pa.ListArray.from_arrays(offsets, spelled, mask=lists.is_null()), b",")


def lines(columns: Sequence[pa.Array]) -> bytes:
    rows = pc.binary_join_element_wise(
        *columns, b"\t", null_handling="replace", null_replacement=NULL
    )
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), b"\n")
    return bytes(whole[0].as_py()) + b"\n"
