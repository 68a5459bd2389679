"""The lines of a split, as large blocks of UTF-8. Text, CSV and JSON all start here.

Only LF, CR and CRLF end a line. A split has the lines that start after its `start` and no later
than its `end`, and the first split has the first line too. So every line is in exactly one split,
wherever the cuts fall.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from lineal.io.compression import codec_of, decompress
from lineal.io.errors import MalformedInputError
from lineal.io.opening import open_split, read_range
from lineal.io.planning import Split
from lineal.io.stores import FileInfo, Stores

BLOCK_BYTES = 256 << 10
# Small enough for the lines, and the records made of them, to stay in the processor's cache.
_LINES_BYTES = 32 << 10
_PROBE_BYTES = 16 << 10
_LINE_END = re.compile(rb"\r\n?|\n")


def normal_encoding(name: str) -> str:
    """Python's name for a text encoding."""
    try:
        "".encode(name)
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}") from None


def can_cut(path: str, encoding: str = "utf-8") -> bool:
    """Whether a reader can start at any line end that it finds in the bytes of this file."""
    stateful = encoding.startswith(("iso2022", "utf-7", "hz"))
    return not codec_of(path) and not stateful and "\r\n".encode(encoding) == b"\r\n"


def line_blocks(
    stores: Stores, split: Split, encoding: str = "utf-8", step: int = _LINES_BYTES
) -> Iterator[bytes]:
    """Blocks of whole lines with their line ends, without the file's byte-order mark."""
    with open_split(stores, split) as stream:
        start = next_line(stream, split.file, split.start, split.end) if split.start else 0
        if start <= split.end:
            end = next_line(stream, split.file, split.end, split.file.size)
            end = min(end, split.file.size)
            chunks = content(stream, split.file, start, end, encoding, max(step, BLOCK_BYTES))
            if step < BLOCK_BYTES:
                chunks = (c[at : at + step] for c in chunks for at in range(0, len(c), step))
            yield from whole_lines(chunks if start else _without_mark(chunks))


def file_chunks(stores: Stores, split: Split, encoding: str, step: int) -> Iterator[bytes]:
    """All of a split's file as UTF-8 without a byte-order mark, in chunks that end anywhere."""
    with open_split(stores, split) as stream:
        yield from _without_mark(content(stream, split.file, 0, split.file.size, encoding, step))


def blocks_before(stores: Stores, split: Split, encoding: str) -> Iterable[bytes]:
    """The lines of all earlier splits."""
    return (
        line_blocks(stores, split._replace(start=0, end=split.start), encoding)
        if split.start
        else ()
    )


def line_number(stores: Stores, split: Split, encoding: str, offset: int) -> int:
    """The line of the file at an offset into `line_blocks`. For errors only: it reads again."""
    number = 1 + sum(map(_count_lines, blocks_before(stores, split, encoding)))
    for block in line_blocks(stores, split, encoding):
        number += _count_lines(block[:offset])
        if (offset := offset - len(block)) <= 0:
            break
    return number


def content(
    stream: BinaryIO, file: FileInfo, start: int, end: int, encoding: str, step: int = BLOCK_BYTES
) -> Iterator[bytes]:
    """A range of a file, decompressed and recoded to UTF-8, in chunks that end anywhere."""
    chunks = stored_content(stream, file, start, end, step)
    return chunks if encoding == "utf-8" else _recode(chunks, encoding, file.path, start)


def stored_content(
    stream: BinaryIO, file: FileInfo, start: int, end: int, step: int
) -> Iterator[bytes]:
    """A range of a plain file, or all that a compressed one holds."""
    if codec_of(file.path):
        return decompress(stream, file.path, step)
    return read_range(stream, file, start, end, step)


def next_line(stream: BinaryIO, file: FileInfo, position: int, limit: int) -> int:
    """Where the first line after `position` starts, or beyond `limit` if that is no earlier."""
    if position >= limit:
        return limit + 1
    for chunk in read_range(stream, file, position, limit, _PROBE_BYTES):
        if match := _LINE_END.search(chunk):
            position += match.end()
            cut_crlf = match[0] == b"\r" and match.end() == len(chunk) and position < file.size
            return position + (cut_crlf and stream.read(1) == b"\n")
        position += len(chunk)
    return limit + 1


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes in blocks that end where a line does."""
    pending: list[bytes | memoryview] = []
    for chunk in chunks:
        # A CR at the very end may be half of a CRLF.
        cut = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if not cut:
            pending.append(chunk)
            continue
        whole = not pending and cut == len(chunk)
        yield chunk if whole else b"".join([*pending, memoryview(chunk)[:cut]])
        pending = [chunk[cut:]] if cut < len(chunk) else []
    if last := b"".join(pending):
        yield last


def _count_lines(block: bytes) -> int:
    return block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")


def _without_mark(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = b""
    while len(first) < len(codecs.BOM_UTF8) and (chunk := next(chunks, None)) is not None:
        first += chunk
    yield first.removeprefix(codecs.BOM_UTF8)
    yield from chunks


def _recode(chunks: Iterable[bytes], encoding: str, path: str, position: int) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for chunk in chunks:
            yield decoder.decode(chunk).encode()
            position += len(chunk)
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        position += getattr(error, "start", 0)
        raise MalformedInputError(
            f"{path} is not {encoding} near byte {position}; name its encoding with `encoding`"
        ) from error
