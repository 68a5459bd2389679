"""Murmur3 and xxHash64 as Spark applies them, over whole Arrow arrays.

Each step takes a seed for each row and gives the next seeds, so a row's values are chained.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Numbers = Any  # arrays of numpy, whose stubs lose the type in arithmetic

_SEED = 42
_LONG_DIGITS = 18  # a decimal of no more is hashed as a long
_P1, _P2, _P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
_P4, _P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5


class _Bytes(NamedTuple):
    data: pa.Buffer
    starts: Numbers
    lengths: Numbers

    def words(self, kind: str) -> Numbers:
        """The number that starts at each byte."""
        count = max(self.data.size - np.dtype(kind).itemsize + 1, 0)
        return np.ndarray((count,), kind, self.data, strides=(1,))


def _rounds(counts: Numbers) -> Iterator[tuple[int, Numbers | slice]]:
    """For each number from 0, the rows whose count is greater."""
    least = int(counts.min()) if len(counts) else 0
    for n in range(least):
        yield n, slice(None)
    n, rows = least, np.flatnonzero(counts > least)
    while len(rows):
        yield n, rows
        n += 1
        rows = rows[counts[rows] > n]


def _rotated(x: Numbers, bits: int) -> Numbers:
    return x << bits | x >> 8 * x.itemsize - bits


def _murmur_mix(h: Numbers, word: Numbers) -> Numbers:
    return _rotated(h ^ _rotated(word * 0xCC9E2D51, 15) * 0x1B873593, 13) * 5 + 0xE6546B64


def _murmur_finish(h: Numbers) -> Numbers:
    h = (h ^ h >> 16) * 0x85EBCA6B
    h = (h ^ h >> 13) * 0xC2B2AE35
    return h ^ h >> 16


def _murmur_number(values: Numbers, h: Numbers) -> Numbers:
    h = _murmur_mix(h, values.astype("u4", copy=False))
    if values.itemsize == 8:
        h = _murmur_mix(h, (values >> 32).astype("u4"))
    return _murmur_finish(h ^ values.itemsize)


def _murmur_bytes(values: _Bytes, seeds: Numbers) -> Numbers:
    h, (_, starts, lengths) = seeds.copy(), values
    words, singles, tails = values.words("<u4"), values.words("i1"), starts + (lengths & ~3)
    for n, rows in _rounds(lengths >> 2):
        h[rows] = _murmur_mix(h[rows], words[starts[rows] + 4 * n])
    # Spark departs from Murmur3 here: each last byte is a word of its own, with its sign.
    for n, rows in _rounds(lengths & 3):
        h[rows] = _murmur_mix(h[rows], singles[tails[rows] + n].astype("u4"))
    return _murmur_finish(h ^ lengths.astype("u4"))


def _xx_lane(lane: Numbers | int, word: Numbers) -> Numbers:
    return _rotated(lane + word * _P2, 31) * _P1


def _xx_mix(h: Numbers, word: Numbers) -> Numbers:
    if word.itemsize == 8:
        return _rotated(h ^ _xx_lane(0, word), 27) * _P1 + _P4
    if word.itemsize == 4:
        return _rotated(h ^ word.astype("u8") * _P1, 23) * _P2 + _P3
    return _rotated(h ^ word.astype("u8") * _P5, 11) * _P1


def _xx_finish(h: Numbers) -> Numbers:
    h = (h ^ h >> 33) * _P2
    h = (h ^ h >> 29) * _P3
    return h ^ h >> 32


def _xx_number(values: Numbers, h: Numbers) -> Numbers:
    return _xx_finish(_xx_mix(h + (_P5 + values.itemsize), values))


def _xx_bytes(values: _Bytes, seeds: Numbers) -> Numbers:
    h, (_, starts, lengths) = seeds + _P5, values
    if len(long := np.flatnonzero(lengths >= 32)):
        lanes = seeds[long, None] + np.array([(_P1 + _P2) % 2**64, _P2, 0, 2**64 - _P1], "u8")
        words, places = values.words("<u8"), starts[long, None] + np.arange(0, 32, 8)
        for n, rows in _rounds(lengths[long] >> 5):
            lanes[rows] = _xx_lane(lanes[rows], words[places[rows] + 32 * n])
        merged = np.add.reduce([_rotated(x, bits) for x, bits in zip(lanes.T, (1, 7, 12, 18))])
        for lane in lanes.T:
            merged = (merged ^ _xx_lane(0, lane)) * _P1 + _P4
        h[long] = merged
    h += lengths.astype("u8")
    for size, larger in (8, 32), (4, 8), (1, 4):
        words, rest = values.words(f"<u{size}"), lengths & larger - 1
        places = starts + lengths - rest
        for n, rows in _rounds(rest // size):
            h[rows] = _xx_mix(h[rows], words[places[rows] + size * n])
    return _xx_finish(h)


class _Algorithm(NamedTuple):
    width: int
    of_number: Callable[[Numbers, Numbers], Numbers]
    of_bytes: Callable[[_Bytes, Numbers], Numbers]

    def of_rows(self, arrays: Sequence[pa.Array]) -> pa.Array:
        seeds = np.full(len(arrays[0]), _SEED, f"u{self.width}")
        return pa.array(self._chained(arrays, seeds).view(f"i{self.width}"))

    def _chained(self, arrays: Sequence[pa.Array], h: Numbers) -> Numbers:
        for array in arrays:
            if not array.null_count:
                h = self._of_values(array, h)
            elif array.null_count < len(array):
                rows, h = pc.indices_nonzero(array.is_valid()).to_numpy(), h.copy()
                h[rows] = self._of_values(array.drop_null(), h[rows])
        return h

    def _of_values(self, array: pa.Array, h: Numbers) -> Numbers:
        kind = array.type
        if pa.types.is_struct(kind):
            return self._chained(array.flatten(), h)
        if pa.types.is_list(kind):
            offsets, h = array.offsets.to_numpy(), h.copy()
            for n, rows in _rounds(np.diff(offsets)):
                h[rows] = self._chained([array.values.take(offsets[:-1][rows] + n)], h[rows])
            return h
        if kind == pa.month_day_nano_interval():
            parts = _slots(array, "i4,i4,i8")
            h = self.of_number((parts["f2"] // 1000).view("u8"), h)
            h = self.of_number(parts["f1"].astype("u4"), h)
            return self.of_number(parts["f0"].astype("u4"), h)
        if pa.types.is_decimal(kind):
            if kind.precision <= _LONG_DIGITS:
                return self.of_number(_slots(array, "u8,u8")["f0"], h)
            return self.of_bytes(_shortest_bytes(array), h)
        if kind in (pa.string(), pa.binary()):
            _, ends, data = array.buffers()
            offsets = np.frombuffer(ends, "i4", len(array) + 1, 4 * array.offset).astype(np.intp)
            return self.of_bytes(
                _Bytes(data or pa.py_buffer(b""), offsets[:-1], np.diff(offsets)), h
            )
        return self.of_number(_bits(array), h)


def _slots(array: pa.Array, layout: str) -> Numbers:
    kind = np.dtype(layout)
    return np.frombuffer(array.buffers()[1], kind, len(array), kind.itemsize * array.offset)


def _bits(array: pa.Array) -> Numbers:
    """Each value as 32 or 64 bits without a sign."""
    kind = array.type
    if kind.bit_width < 32:
        array = array.cast(pa.int32())
    width = array.type.byte_width
    if pa.types.is_floating(kind):  # all zeros are one value, and so are all NaNs
        values = array.to_numpy()
        return np.where(np.isnan(values), np.nan, values + 0).view(f"u{width}")
    bits = _slots(array, f"u{width}")
    return bits * 1000 if pa.types.is_time(kind) else bits


def _shortest_bytes(decimals: pa.Array) -> _Bytes:
    """The digits in two's complement, most significant byte first, with no byte to spare."""
    data = np.ascontiguousarray(_slots(decimals, "16i1")[:, ::-1])
    needed = np.ones(data.shape, bool)
    needed[:, :-1] = data[:, :-1] != data[:, 1:] >> 7
    skipped = needed.argmax(axis=1)
    return _Bytes(pa.py_buffer(data.ravel()), np.arange(0, data.size, 16) + skipped, 16 - skipped)


_MURMUR = _Algorithm(4, _murmur_number, _murmur_bytes)
_XX = _Algorithm(8, _xx_number, _xx_bytes)


def murmur3(*arrays: pa.Array) -> pa.Array:
    """Spark's `hash` of each row."""
    return _MURMUR.of_rows(arrays)


def xxhash64(*arrays: pa.Array) -> pa.Array:
    """Spark's `xxhash64` of each row."""
    return _XX.of_rows(arrays)


def scrambled_seed(seed: int) -> int:
    """The first state of Spark's random generator: two chained hashes of the seed's bytes."""
    word = np.frombuffer((seed % 2**64).to_bytes(8, "big"), "<u8")
    low = _murmur_number(word, np.array([0x3C074A61], "u4"))
    return int(_murmur_number(word, low)[0]) << 32 | int(low[0])
