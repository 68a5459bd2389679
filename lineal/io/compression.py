"""Whole-file compression, which a file's extension names, as in Hadoop."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, Protocol

from lineal.errors import UnsupportedError
from lineal.io.errors import MalformedInputError

EXTENSIONS = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst", "deflate": ".deflate"}
_UNSUPPORTED = ("snappy", "lz4", "lzo", "zip")
_BY_EXTENSION = {
    **{extension[1:]: codec for codec, extension in EXTENSIONS.items()},
    **{codec: codec for codec in ("gzip", "zstd", *_UNSUPPORTED)},
}
_ALIASES = {**_BY_EXTENSION, "bzip2": "bzip2", "default": "deflate", "zstandard": "zstd"}


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


def codec_of(path: str) -> str | None:
    """The codec that a file's name calls for."""
    return _BY_EXTENSION.get(path.rpartition(".")[2].lower())


def codec_named(name: str | None) -> str | None:
    """The codec for a short name, or for a Hadoop class such as `...compress.GzipCodec`."""
    short = (name or "none").rpartition(".")[2].lower().removesuffix("codec")
    if short in ("none", "uncompressed"):
        return None
    if _ALIASES.get(short) not in EXTENSIONS:
        raise UnsupportedError(f"{name} is not supported; use one of {', '.join(EXTENSIONS)}")
    return _ALIASES[short]


def decompress(stream: BinaryIO, path: str, step: int) -> Iterator[bytes]:
    """The content of all members of a compressed file, at most `step` bytes at a time."""
    import lzma

    codec = codec_of(path)
    if codec not in EXTENSIONS:
        raise UnsupportedError(
            f"{path}: {codec} files are not supported; use one of {', '.join(EXTENSIONS)}"
        )
    position = 0
    try:
        for chunk in _read(stream, codec, step):
            position += len(chunk)
            yield chunk
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise MalformedInputError(
            f"{path} is cut short, damaged, or not the {codec} that its name says: "
            f"{error} (after {position} bytes of content)"
        ) from error


@contextmanager
def compressing(stream: BinaryIO, codec: str | None) -> Iterator[Writable]:
    """Something to write to, which compresses into `stream`."""
    if codec is None:
        yield stream
    elif codec == "deflate":
        deflater = _Deflater(stream)
        yield deflater
        deflater.finish()
    else:
        with _open(stream, codec, "wb") as packed:
            yield packed


def _open(stream: BinaryIO, codec: str, mode: str) -> Any:
    if codec == "gzip":
        import gzip

        return gzip.GzipFile("", mode, compresslevel=6, fileobj=stream, mtime=0)
    if codec == "bzip2":
        import bz2

        return bz2.open(stream, mode)
    if codec == "xz":
        import lzma

        return lzma.open(stream, mode)
    import pyarrow as pa

    return (pa.CompressedInputStream if mode == "rb" else pa.CompressedOutputStream)(stream, codec)


def _read(stream: BinaryIO, codec: str, step: int) -> Iterator[bytes]:
    if codec == "deflate":
        yield from _inflate(stream, step)
    elif codec in ("bzip2", "xz"):
        yield from _members(stream, codec, step)
    else:
        with _open(stream, codec, "rb") as content:
            while chunk := content.read(step):
                yield chunk


def _members(stream: BinaryIO, codec: str, step: int) -> Iterator[bytes]:
    """Python's file classes take padding or a damaged later member for the end of the file."""
    import bz2
    import lzma

    pending, first = b"", True
    while pending := pending or stream.read(step):
        if not first and not (pending := pending.lstrip(b"\0")):
            continue
        member = bz2.BZ2Decompressor() if codec == "bzip2" else lzma.LZMADecompressor()
        while not member.eof:
            if member.needs_input and not (pending := pending or stream.read(step)):
                raise EOFError("the stream has no end marker")
            if chunk := member.decompress(pending, step):
                yield chunk
            pending = b""
        pending, first = member.unused_data, False


def _inflate(stream: BinaryIO, step: int) -> Iterator[bytes]:
    """Hadoop's default codec is a bare zlib stream, for which Python has no file class."""
    pending = stream.read(step)
    while pending:
        inflater = zlib.decompressobj()
        while not inflater.eof:
            chunk = inflater.decompress(pending, step)
            if not chunk and not pending and not inflater.eof:
                raise EOFError("the stream has no end marker")
            yield chunk
            rest = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            pending = rest or stream.read(step)


class _Deflater:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._deflater = stream, zlib.compressobj()

    def write(self, data: bytes) -> None:
        self._stream.write(self._deflater.compress(data))

    def finish(self) -> None:
        self._stream.write(self._deflater.flush())
