"""Text: a record for each line, or for each file."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from lineal.io.compression import Writable
from lineal.io.lines import BLOCK_BYTES, content, line_blocks
from lineal.io.opening import open_split
from lineal.io.planning import Split
from lineal.io.stores import Stores


def read_lines(
    stores: Stores, split: Split, encoding: str, use_unicode: bool
) -> Iterator[list[Any]]:
    """The lines of a split without their ends, as `str` or as UTF-8."""
    decode = _Decoder(split.file.path)
    for block in line_blocks(stores, split, encoding):
        if not use_unicode:
            yield (block if block.isascii() else decode(block).encode()).splitlines()
            continue
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        lines = decode(block).split("\n")
        if not lines[-1]:
            lines.pop()
        yield lines


def read_whole(stores: Stores, split: Split, encoding: str) -> str:
    """All the text of a file, with its line ends and any byte-order mark as they are."""
    step = max(split.end, BLOCK_BYTES)
    with open_split(stores, split) as stream:
        data = b"".join(
            content(stream, split.file, 0, split.end, encoding, step) if split.end else ()
        )
    return _Decoder(split.file.path)(data)


def write_lines(out: Writable, batches: Iterable[list[Any]]) -> None:
    """Write a line for each record: `bytes` as they are, and anything else as its `str`."""
    for batch in (each[at : at + 4096] for each in batches for at in range(0, len(each), 4096)):
        try:
            data = "\n".join(batch).encode()
        except TypeError:
            if any(issubclass(kind, str | bytes) for kind in set(map(type, batch))):
                data = b"\n".join([_encode(record) for record in batch])
            else:
                data = "\n".join([str(record) for record in batch]).encode()
        out.write(data)
        out.write(b"\n")


def _encode(record: object) -> bytes:
    if isinstance(record, bytes):
        return record
    return (record if isinstance(record, str) else str(record)).encode()


class _Decoder:
    """Decodes UTF-8, and warns the first time that a byte has to be replaced."""

    def __init__(self, path: str) -> None:
        self._path, self._errors = path, "strict"

    def __call__(self, data: bytes) -> str:
        try:
            return data.decode("utf-8", self._errors)
        except UnicodeDecodeError:
            warnings.warn(
                f"{self._path} is not valid UTF-8, and its stray bytes are read as U+FFFD. "
                "If it has another encoding, name that with the `encoding` argument",
                UnicodeWarning,
                stacklevel=1,
            )
            self._errors = "replace"
            return self(data)
