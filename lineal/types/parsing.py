"""Text as typed values: the fields of CSV, the strings of JSON, the names of directories.

`TextParser.value` defines what is accepted. Whole columns go through Arrow's casts, but only when
they hold nothing on which the two could disagree.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK, to_arrow
from lineal.types.from_python import round_decimal
from lineal.types.merging import DOUBLE, NULL, STRING, merge, whole_number_type, widen_or_text
from lineal.types.patterns import date_pattern
from lineal.types.zones import instants, parse_zone, to_micros

_WHOLE = re.compile(r"[+-]?[0-9]{1,400}")
_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?")
_ISO = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:[ T](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d+))?)?)? ?([A-Z+-][\w/:+-]*)?)?",
    re.ASCII,
)
_INTERVAL = re.compile(r"INTERVAL '(-?)(\d+) (\d+):(\d+):(\d+)(?:\.(\d+))?' DAY TO SECOND")
_SPECIAL = {"NaN": "nan", "Infinity": "inf", "+Infinity": "inf", "-Infinity": "-inf"}
_DIGITS = b"0123456789-"
# In days since 1970.
_YEAR_ONE = -719_162


@dataclass(frozen=True)
class TextParser:
    date_format: str | None = None
    timestamp_format: str | None = None
    timestamp_ntz_format: str | None = None
    zone: tzinfo | None = None
    decimal_separator: str = "."
    grouping_separator: str | None = None
    nan: str = "NaN"
    positive_inf: str = "Inf"
    negative_inf: str = "-Inf"

    def column(self, texts: pa.Array, kind: t.DataType) -> tuple[pa.Array, Sequence[int]]:
        """The values, and the places of the texts that spell none and were left null."""
        if (values := self._cast(texts, kind)) is not None:
            return values, ()
        encoded = texts.dictionary_encode()
        parsed, failed = [], []
        for index, text in enumerate(encoded.dictionary.to_pylist()):
            try:
                parsed.append(self.value(text, kind) if text.strip() else None)
            except ValueError:
                parsed.append(None)
                failed.append(index)
        bad = pc.is_in(encoded.indices, pa.array(failed, pa.int32()))
        values = pa.array(parsed, to_arrow(kind)).take(encoded.indices)
        return values, pc.indices_nonzero(bad).to_pylist()

    def infer(self, texts: pa.Array, known: t.DataType = NULL) -> t.DataType:
        """The narrowest type that holds these texts and all that `known` does."""
        if known == STRING or texts.null_count == len(texts):
            return known
        if known == NULL:
            known = self.classify(texts.drop_null()[0].as_py())
        if known == STRING or self._cast(texts, known) is not None:
            return known
        for text in texts.drop_null().unique().to_pylist():
            known = merge(known, self.classify(text), widen_or_text)
            if known == STRING:
                break
        return known

    def classify(self, text: str) -> t.DataType:
        """The narrowest type of one text."""
        if not text.strip():
            return NULL
        # A pattern comes first, since yyyyMMdd also spells a number.
        patterned = (self.date_format, t.DateType()), (self.timestamp_format, t.TimestampType())
        ntz = (self.timestamp_ntz_format, t.TimestampNTZType())
        for pattern, kind in (*patterned, ntz):
            if pattern and self._spells(text, kind):
                return kind
        if _WHOLE.fullmatch(number := self._number(text.strip())):
            return whole_number_type(int(number), t.IntegerType())
        if self._spells(text, DOUBLE):
            return DOUBLE
        if (match := _ISO.fullmatch(text.strip())) is not None:
            moment = t.TimestampType() if match[4] else t.DateType()
            return moment if self._spells(text, moment) else STRING
        return t.BooleanType() if self._spells(text, t.BooleanType()) else STRING

    def value(self, text: str, kind: t.DataType) -> Any:
        """One value as Arrow takes it, or `ValueError`. An instant is in microseconds."""
        if isinstance(kind, t.StringType | t.BinaryType):
            return text
        text = text.strip()
        if isinstance(kind, t.NumericType):
            return self._numeric(text, kind)
        if isinstance(kind, t.BooleanType) and text.lower() in ("true", "false"):
            return text.lower() == "true"
        if isinstance(kind, t.DateType):
            return _moment(text, self.date_format).date()
        if isinstance(kind, t.TimestampType):
            return to_micros(self._timestamp(text, self.timestamp_format), self.zone)
        if isinstance(kind, t.TimestampNTZType):
            if (clock := self._timestamp(text, self.timestamp_ntz_format)).tzinfo:
                raise ValueError(text)
            return clock
        if isinstance(kind, t.TimeType):
            return time.fromisoformat(text)
        if isinstance(kind, t.DayTimeIntervalType) and (match := _INTERVAL.fullmatch(text)):
            days, hours, minutes, seconds = map(int, match.groups()[1:5])
            span = timedelta(days, seconds, _microseconds(match[6]), 0, minutes, hours)
            return -span if match[1] else span
        if isinstance(kind, t.NullType):
            return None
        raise ValueError(text)

    def _spells(self, text: str, kind: t.DataType) -> bool:
        try:
            self.value(text, kind)
        except ValueError:
            return False
        return True

    def _timestamp(self, text: str, pattern: str | None) -> datetime:
        try:
            return _moment(text, pattern)
        except ValueError:
            # A column of timestamps may hold plain dates too.
            return datetime.combine(_moment(text, self.date_format, whole=True).date(), time())

    def _numeric(self, text: str, kind: t.NumericType) -> int | float | Decimal:
        number = self._number(text)
        if isinstance(kind, t.IntegralType):
            limit = 1 << kind.bits - 1
            if _WHOLE.fullmatch(number) and -limit <= int(number) < limit:
                return int(number)
        elif _NUMBER.fullmatch(number):
            if isinstance(kind, t.DecimalType):
                return round_decimal(Decimal(number), kind)
            return float(number)
        elif not isinstance(kind, t.DecimalType):
            own = {self.nan: "nan", self.positive_inf: "inf", self.negative_inf: "-inf"}
            return float(own.get(text) or _SPECIAL.get(text, "no number"))
        raise ValueError(text)

    def _number(self, text: str) -> str:
        """A number respelled as Python's; anything else comes back as no number."""
        if (grouping := self.grouping_separator) and grouping in text:
            whole, point, fraction = text.partition(self.decimal_separator)
            if re.fullmatch(rf"[+-]?\d{{1,3}}(?:{re.escape(grouping)}\d{{3}})+", whole):
                text = whole.replace(grouping, "") + point + fraction
        if self.decimal_separator == ".":
            return text
        return "" if "." in text else text.replace(self.decimal_separator, ".")

    def _cast(self, texts: pa.Array, kind: t.DataType) -> pa.Array | None:
        try:
            if isinstance(kind, t.StringType | t.BinaryType) or texts.null_count == len(texts):
                return texts.cast(to_arrow(kind))
            return self._cast_plain(texts, kind)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return None

    def _cast_plain(self, texts: pa.Array, kind: t.DataType) -> pa.Array | None:
        others = characters(texts).translate(None, _DIGITS)
        if isinstance(kind, t.IntegralType):
            return None if others else texts.cast(to_arrow(kind))
        if isinstance(kind, t.NumericType):
            point = self.decimal_separator
            if others.translate(None, b"eE+" + point.encode()) or self._has_own_specials():
                return None
            texts = texts if point == "." else pc.replace_substring(texts, point, ".")
            if isinstance(kind, t.DecimalType):
                return None if b"e" in others.lower() else _decimals(texts, kind)
            return texts.cast(to_arrow(kind))
        if isinstance(kind, t.BooleanType):
            return texts.cast(pa.bool_()) if others == characters(texts) else None
        if isinstance(kind, t.DateType) and not self.date_format:
            return _in_calendar(texts.cast(pa.date32()))
        if isinstance(kind, t.TimestampNTZType) and not self.timestamp_ntz_format:
            return _in_calendar(texts.cast(WALL_CLOCK))
        if isinstance(kind, t.TimestampType) and not self.timestamp_format:
            first = _ISO.fullmatch(texts.drop_null()[0].as_py())
            if first and first[8]:
                return _in_calendar(texts.cast(INSTANT))
            clocks = _in_calendar(texts.cast(WALL_CLOCK))
            return None if clocks is None else instants(clocks, self.zone)
        return None

    def _has_own_specials(self) -> bool:
        return any(map(_NUMBER.fullmatch, (self.nan, self.positive_inf, self.negative_inf)))


def characters(texts: pa.Array) -> bytes:
    """The UTF-8 of all the texts, end to end: a quick way to tell what none of them holds."""
    _, offsets, data = texts.buffers()
    if data is None or not len(texts):
        return b""
    bounds = memoryview(offsets).cast("B")[: 4 * (texts.offset + len(texts) + 1)].cast("i")
    return bytes(memoryview(data)[bounds[texts.offset] : bounds[-1]])


def _decimals(texts: pa.Array, kind: t.DecimalType) -> pa.Array | None:
    """Arrow's cast wraps around silently, so it must have room for every digit."""
    digits = pc.max(pc.binary_length(texts)).as_py() + kind.scale
    if digits > 2 * t.MAX_PRECISION:
        return None
    if digits > t.MAX_PRECISION:
        texts = texts.cast(pa.decimal256(2 * t.MAX_PRECISION, kind.scale))
    return texts.cast(to_arrow(kind))


def _in_calendar(moments: pa.Array) -> pa.Array | None:
    """Arrow has a year 0, and Python does not."""
    days = pc.min(moments).cast(pa.date32()).cast(pa.int32()).as_py()
    return moments if days >= _YEAR_ONE else None


def _moment(text: str, pattern: str | None, whole: bool = False) -> datetime:
    if pattern:
        return date_pattern(pattern).parse(text)
    match = _ISO.fullmatch(text)
    if match is None or (whole and match[4]):
        raise ValueError(text)
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    zone = parse_zone(match[8]) if match[8] else None
    return datetime(year, month, day, hour, minute, second, _microseconds(match[7]), zone)


def _microseconds(fraction: str | None) -> int:
    return int((fraction or "")[:6].ljust(6, "0"))
