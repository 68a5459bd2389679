"""Tells JSON Lines from a document, and streams the records of a document as lines.

A document is an array of records, or records that span lines. It cannot be cut, and reading cannot
resume after a fault in its syntax.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from lineal.io.errors import MalformedInputError
from lineal.io.formats.textual import ENCODING_ADVICE, MAX_RECORD_BYTES

_DOCUMENT = re.compile(rb"\s*+(?:\[\s*+(?:[{\]]|\Z)|\{[ \t]*+[\r\n])")
_FIRST_LINE = re.compile(rb"\s*+([^\r\n]*+)\s*+")
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


def is_document(head: bytes) -> bool:
    """Judge by the start of a file."""
    if _DOCUMENT.match(head):
        return True
    first = _FIRST_LINE.match(head)
    assert first is not None
    if first[1].rstrip().endswith(b"}") or first.end() == len(head) or first[1][:1] != b"{":
        return False
    # The first line is no record. Either it goes on in the next ones, or it is just malformed.
    text = head.decode(errors="replace").strip()
    try:
        return "\n" in text[: _DECODER.raw_decode(text)[1]]
    except json.JSONDecodeError as error:
        return error.lineno > 3
    except (ValueError, RecursionError):
        return False


def document_blocks(
    path: str, chunks: Iterable[bytes], step: int
) -> Iterator[tuple[bytes, list[int]]]:
    """Blocks of about `step` bytes with a record on each line, and where in the file each began."""
    texts: list[str] = []
    lines: list[int] = []
    size = 0
    for text, line in _Document(path, chunks).records():
        # Outside of strings a line end is only space, and inside them it cannot occur.
        texts.append(text.replace("\n", " ").replace("\r", " "))
        lines.append(line)
        if (size := size + len(text)) >= step:
            yield "\n".join(texts).encode(), lines
            texts, lines, size = [], [], 0
    if texts:
        yield "\n".join(texts).encode(), lines


class _Document:
    def __init__(self, path: str, chunks: Iterable[bytes]) -> None:
        self._path, self._texts = path, codecs.iterdecode(chunks, "utf-8")
        self._text, self._at = "", 0
        # The line on which the text at `_counted` stands.
        self._line, self._counted = 1, 0

    def records(self) -> Iterator[tuple[str, int]]:
        while mark := self._peek():
            if mark != "[":
                yield self._value()
                continue
            self._at += 1
            mark = self._peek()
            while mark != "]":
                yield self._value()
                if (mark := self._peek()) == ",":
                    self._at += 1
                    self._peek()
                elif mark != "]":
                    raise self._error(self._at, "expected ',' or ']' after a record")
            self._at += 1

    def _peek(self) -> str:
        """The next character that is not space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._load():
                return self._text[self._at : self._at + 1]

    def _value(self) -> tuple[str, int]:
        while True:
            try:
                end = _DECODER.raw_decode(self._text, self._at)[1]
                if end < len(self._text) or not self._load():
                    break
            except json.JSONDecodeError as error:
                # An error well before the end of the text is not for want of more.
                cut = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if len(self._text) - self._at > MAX_RECORD_BYTES:
                    raise self._error(self._at, "a record is longer than 128 MiB") from None
                if not cut or not self._load():
                    raise self._error(error.pos, error.msg.removesuffix(" at")) from None
            except (ValueError, RecursionError):
                raise self._error(
                    self._at, "a record is nested too deep, or a number too long"
                ) from None
        start, self._at = self._at, end
        return self._text[start:end], self._line_at(start)

    def _load(self) -> bool:
        """Double the unread text, which keeps the reparsing of one long record linear."""
        more, wanted = [], len(self._text) - self._at
        try:
            while wanted >= 0 and (text := next(self._texts, "")):
                more.append(text)
                wanted -= len(text)
        except UnicodeDecodeError as error:
            line = self._line_at(len(self._text)) + "".join(more).count("\n")
            line += error.object.count(b"\n", 0, error.start)
            raise MalformedInputError(
                f"{self._path}, line {line}: this is not UTF-8; {ENCODING_ADVICE}"
            ) from None
        if more:
            self._line_at(self._at)
            self._text, self._at, self._counted = "".join([self._text[self._at :], *more]), 0, 0
        return bool(more)

    def _line_at(self, position: int) -> int:
        self._line += self._text.count("\n", self._counted, position)
        self._counted = position
        return self._line

    def _error(self, position: int, problem: str) -> MalformedInputError:
        return MalformedInputError(
            f"{self._path}, line {self._line_at(position)}: this is not valid JSON ({problem}). "
            "The file is read as one document; if each line is a record, pass multiLine=False"
        )
