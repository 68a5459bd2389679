"""A remote file as a stream, in few requests."""

import io
from collections.abc import Callable
from typing import BinaryIO, cast

_LEAST, _MOST = 64 << 10, 8 << 20


class RangeReader(io.BufferedIOBase):
    """Reads ahead, further for as long as the reads follow on from each other."""

    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self._fetch, self._size = fetch, size
        self._position = self._start = 0
        self._buffer, self._ahead = b"", _LEAST

    @classmethod
    def open(cls, fetch: Callable[[int, int], bytes], size: int) -> BinaryIO:
        """`fetch(offset, length)` is one request."""
        return cast(BinaryIO, cls(fetch, size))

    def read(self, size: int | None = -1) -> bytes:
        left = max(self._size - self._position, 0)
        wanted = left if size is None or size < 0 else min(size, left)
        at = self._position - self._start
        data = self._buffer[at : at + wanted] if at >= 0 else b""
        if missing := wanted - len(data):
            start = self._position + len(data)
            follows = self._buffer and start == self._start + len(self._buffer)
            self._ahead = min(self._ahead * 4, _MOST) if follows else _LEAST
            length = min(max(missing, self._ahead), self._size - start)
            self._start, self._buffer = start, self._fetch(start, length)
            data += self._buffer[:missing]
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
