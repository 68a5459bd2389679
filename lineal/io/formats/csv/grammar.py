"""What a record and a field are, as regular expressions over bytes.

Arrow's parser is fast, but reads on through faults such as `"a"b`. So it only sees text that
`is_plain` has vouched for, and the expressions here tokenize the rest.

Each repeated group is atomic, `(?>...)*+`, because Python before 3.11.5 gets `(?:...)*+` wrong.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from lineal.io.formats.textual import MAX_RECORD_BYTES

_LINE = re.compile(rb"([^\r\n]*+)(?:\r\n?|\n|\Z)")


class Rule(Enum):
    """What may stand between the quotes of a field."""

    NEITHER = "no quote and no escape character, on which all rules agree"
    DOUBLED = "quotes are doubled, as in RFC 4180"
    ESCAPED = "the escape character precedes each quote and itself, as Spark writes"
    LENIENT = "the same, but it may also stand alone, as Spark reads"


class Dialect(NamedTuple):
    sep: bytes
    # Each of these is one byte, or empty for none.
    quote: bytes
    escape: bytes
    comment: bytes
    rule: Rule
    multi_line: bool
    # Whether blanks may precede an opening quote.
    padded: bool


class Record(NamedTuple):
    offset: int
    text: bytes
    well_formed: bool


class Chunk(NamedTuple):
    """Whole records."""

    offset: int
    data: bytes
    grammar: "Grammar"
    plain: bool


class RecordTooLong(Exception):
    """Its argument is the offset of a record with a quote that stays open past the limit."""


class Grammar:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        sep, quote = re.escape(dialect.sep), re.escape(dialect.quote)
        self.blanks = b" \t".translate(None, dialect.sep)
        blanks = b"[%s]*+" % self.blanks if self.blanks else b""
        single = len(dialect.sep) == 1
        bare = rb"[^%s\r\n]*+" % sep if single else rb"(?>(?!%s)[^\r\n])*+" % sep
        opening = (blanks if dialect.padded else b"") + quote if quote else b"(?!)"
        body = _body(dialect) if quote else b""
        field = b"(?:%s%s%s%s|(?!%s)%s)" % (opening, body, quote, blanks, opening, bare)
        comment = rb"%s[^\r\n]*+|" % re.escape(dialect.comment) if dialect.comment else b""
        record = rb"(?>%s%s(?>%s%s)*+)" % (comment, field, sep, field)
        self._record = re.compile(rb"(%s)(?:\r\n?|\n|\Z)" % record)
        self._records = re.compile(rb"(?>%s(?:[\r\n]|\Z))*+" % record)
        self._open = re.compile(rb"(?>%s%s)*+%s%s\Z" % (field, sep, opening, body))
        self._field = re.compile(
            b"(?:%s(%s%s)%s|(%s))%s" % (opening, body, quote, blanks, bare, sep)
        )
        self._plain = _plain_text(dialect) if quote and single else None
        escape = re.escape(dialect.escape)
        self._escaped = re.compile(b"%s([%s%s])" % (escape, quote, escape))

    def is_plain(self, data: bytes) -> bool:
        """Whether these are whole, well-formed records that Arrow reads as this grammar does."""
        dialect = self.dialect
        if len(dialect.sep) > 1 or (dialect.comment and _starts_a_line(dialect.comment, data)):
            return False
        if self._plain is None or dialect.quote not in data:
            return True
        if dialect.padded and any(bytes([blank]) + dialect.quote in data for blank in self.blanks):
            return False
        if dialect.rule is Rule.LENIENT:
            return grammar(dialect._replace(rule=Rule.ESCAPED)).is_plain(data)
        return self._plain.fullmatch(data) is not None

    def first_fault(self, data: bytes) -> int | None:
        """The offset of the first record that is malformed or unfinished."""
        if self.is_plain(data) or (end := _end(self._records, data, 0)) == len(data):
            return None
        return end

    def finished(self, data: bytes) -> int:
        """How much of the data is not a last record with a quote still open."""
        at = 0 if self.dialect.multi_line else len(data)
        while (at := _end(self._records, data, at)) < len(data) and not self._open.match(data, at):
            at = _end(_LINE, data, at)
        return at

    def records(self, data: bytes, at: int = 0) -> Iterator[Record]:
        """Each record but for comments and blank lines. A malformed one ends with its line."""
        comment = self.dialect.comment
        while at < len(data):
            found = self._record.match(data, at)
            match = found or _LINE.match(data, at)
            assert match is not None
            if match[1].strip(self.blanks) and not (comment and match[1].startswith(comment)):
                yield Record(at, match[1], found is not None)
            at = match.end()

    def fields(self, text: bytes) -> list[bytes | None]:
        """The values in a record. One that is empty and has no quotes is `None`."""
        sep, quote = self.dialect.sep, self.dialect.quote
        if not quote or quote not in text:
            return [field or None for field in text.split(sep)]
        return [
            self._unescape(quoted[:-1]) if quoted else bare or None
            for quoted, bare in self._field.findall(text + sep)
        ]

    def _unescape(self, body: bytes) -> bytes:
        if self.dialect.rule is Rule.DOUBLED:
            return body.replace(self.dialect.quote * 2, self.dialect.quote)
        return self._escaped.sub(rb"\1", body) if self.dialect.escape in body else body


@lru_cache(maxsize=128)
def grammar(dialect: Dialect) -> Grammar:
    return Grammar(dialect)


def chunks(
    blocks: Iterable[bytes], grammar_for: Callable[[bytes], Grammar], offset: int = 0
) -> Iterator[Chunk]:
    """Regroup blocks of whole lines into whole records."""
    pending: list[bytes] = []
    size = enough = 0
    for block in chain(blocks, [None]):
        if block is not None:
            pending.append(block)
            size += len(block)
            if size < enough:
                continue
        data = b"".join(pending)
        rules = grammar_for(data)
        plain = rules.is_plain(data)
        cut = size if plain or block is None else rules.finished(data)
        if cut:
            whole = data[:cut]
            yield Chunk(offset, whole, rules, plain or (cut < size and rules.is_plain(whole)))
        offset, size = offset + cut, size - cut
        if size > MAX_RECORD_BYTES:
            raise RecordTooLong(offset)
        # Waiting for twice as much keeps the rescanning of one long record linear.
        pending, enough = [data[cut:]] if size else [], min(2 * size, MAX_RECORD_BYTES + 1)


def _plain_text(dialect: Dialect) -> re.Pattern[bytes]:
    """Leaps from quote to quote, which is twice as fast as going from field to field."""
    quote, inside = re.escape(dialect.quote), rb"[^%s\r\n]" % re.escape(dialect.sep)
    field = b"(?<!%s)%s%s%s(?!%s)" % (inside, quote, _body(dialect), quote, inside)
    stray = b"(?<=%s)%s" % (inside, quote)
    # Arrow would also act on an escape character outside of quotes.
    escape = re.escape(dialect.escape) if dialect.rule is Rule.ESCAPED else b""
    between = b"[^%s%s]*+" % (quote, escape)
    return re.compile(b"%s(?>(?:%s|%s)%s)*+" % (between, field, stray, between))


def _body(dialect: Dialect) -> bytes:
    quote, escape = re.escape(dialect.quote), re.escape(dialect.escape)
    ends = b"" if dialect.multi_line else rb"\r\n"
    run = b"[^%s%s%s]*+" % (quote, b"" if dialect.rule is Rule.DOUBLED else escape, ends)
    if dialect.rule is Rule.NEITHER:
        return run
    special = quote * 2 if dialect.rule is Rule.DOUBLED else b"%s[%s%s]" % (escape, quote, escape)
    return b"%s(?>%s%s%s)*+" % (run, special, b"?+" * (dialect.rule is Rule.LENIENT), run)


def _end(pattern: re.Pattern[bytes], data: bytes, at: int) -> int:
    match = pattern.match(data, at)
    return match.end() if match else at


def _starts_a_line(mark: bytes, data: bytes) -> bool:
    return mark in data and (data.startswith(mark) or b"\n" + mark in data or b"\r" + mark in data)
