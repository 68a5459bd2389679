"""Spark's random sequences, many values at a time. A partition adds its index to the seed."""

from functools import cache

import numpy as np
import pyarrow as pa

from lineal.sql.library.hash_kernels import Numbers, scrambled_seed

_BLOCK = 2048
_ALPHABET = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "u1")
_HEX = np.frombuffer(b"0123456789abcdef", "u1")


@cache
def _futures() -> Numbers:
    """For each state with just one bit set, the next states of the XORShift generator.

    A step is linear in the bits, so any state's future is the XOR of the futures of its bits.
    """
    states, table = 1 << np.arange(64, dtype="u8"), np.empty((64, _BLOCK), "u8")
    for step in range(_BLOCK):
        states ^= states << 21
        states ^= states >> 35
        states ^= states << 4
        table[:, step] = states
    return table


def _texts(characters: Numbers) -> pa.Array:
    """A text for each row of ASCII codes."""
    rows, length = characters.shape
    offsets = pa.py_buffer(np.arange(rows + 1, dtype="i4") * length)
    return pa.StringArray.from_buffers(rows, offsets, pa.py_buffer(characters.tobytes()))


class _XorShift:
    def __init__(self, seed: int) -> None:
        self._seed = seed

    def start(self, partition: int) -> None:
        self._state = scrambled_seed(self._seed + partition)

    def _states(self, count: int) -> Numbers:
        states = np.empty(count, "u8")
        for at in range(0, count, _BLOCK):
            block, bits = states[at : at + _BLOCK], [n for n in range(64) if self._state >> n & 1]
            np.bitwise_xor.reduce(_futures()[bits, : len(block)], out=block)
            self._state = int(block[-1])
        return states

    def _doubles(self, count: int) -> Numbers:
        states = self._states(2 * count)
        return ((states[::2] & 2**26 - 1) << 27 | states[1::2] & 2**27 - 1) * 2.0**-53


class Uniform(_XorShift):
    def __call__(self, rows: int) -> pa.Array:
        return pa.array(self._doubles(rows))


class Normal(_XorShift):
    """The polar method, which makes two values of each random point inside the unit circle."""

    def start(self, partition: int) -> None:
        super().start(partition)
        self._ready: Numbers = np.empty(0)

    def __call__(self, rows: int) -> pa.Array:
        while len(self._ready) < rows:
            points = (2 * self._doubles(2 * rows) - 1).reshape(-1, 2)
            squares = points[:, 0] ** 2 + points[:, 1] ** 2
            inside = (squares < 1) & (squares != 0)
            factors = np.sqrt(-2 * np.log(squares[inside]) / squares[inside])
            self._ready = np.append(self._ready, points[inside] * factors[:, None])
        values, self._ready = self._ready[:rows], self._ready[rows:]
        return pa.array(values)


class Letters(_XorShift):
    def __init__(self, seed: int, length: int) -> None:
        super().__init__(seed)
        self._length = length

    def __call__(self, rows: int) -> pa.Array:
        numbers = self._states(rows * self._length).astype("i4").astype("i8")
        return _texts(_ALPHABET[abs(numbers) % len(_ALPHABET)].reshape(rows, self._length))


class Uuids:
    """Version 4, from a Mersenne Twister."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def start(self, partition: int) -> None:
        self._twister = np.random.RandomState(divmod((self._seed + partition) % 2**64, 2**32))

    def __call__(self, rows: int) -> pa.Array:
        data = self._twister.randint(2**32, size=(rows, 4), dtype="u4").astype(">u4").view("u1")
        data[:, 6] = data[:, 6] & 0x0F | 0x40
        data[:, 8] = data[:, 8] & 0x3F | 0x80
        digits = _HEX[np.stack([data >> 4, data & 15], axis=2).reshape(rows, 32)]
        return _texts(np.insert(digits, [8, 12, 16, 20], ord("-"), axis=1))
