"""Spark's date patterns, which are Java's: `dd/MM/yyyy`, `yyyy-MM-dd'T'HH:mm[:ss]XXX`.

Names of months and days are English, in any letter case.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from lineal.errors import UnsupportedError
from lineal.types.zones import CYCLE_YEARS, cycles_beyond, parse_zone

_QUARTERS = ("1st", "2nd", "3rd", "4th")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
_TOKEN = re.compile(r"'((?:[^']|'')+)'|(([A-Za-z])\3*)|(''|.)", re.DOTALL)
_ZONE = r"Z|[+-]\d\d(?::?\d\d){0,2}"
_SIXTY = r"[0-5]\d"
# What follows the hours of an offset, by the number of its letters.
_EXACT_ZONES = (
    *(f"(?:{_SIXTY})?", _SIXTY, f":{_SIXTY}"),
    *(f"{_SIXTY}(?:{_SIXTY})?", f":{_SIXTY}(?::{_SIXTY})?"),
)
_NUMBERS: dict[str, Callable[[datetime], int]] = {
    "y": lambda at: at.year,
    "M": lambda at: at.month,
    "d": lambda at: at.day,
    "D": lambda at: at.timetuple().tm_yday,
    "H": lambda at: at.hour,
    "k": lambda at: at.hour or 24,
    "K": lambda at: at.hour % 12,
    "h": lambda at: at.hour % 12 or 12,
    "m": lambda at: at.minute,
    "s": lambda at: at.second,
}


class Field(NamedTuple):
    # What its text means to `parse`; empty for punctuation.
    key: str
    regex: str
    write: Callable[[datetime], str]
    # Its letters in the pattern; empty for punctuation.
    letters: str = ""


class DatePattern:
    """Parses and writes dates and times in one spelling.

    If `exact`, it follows Java where that is likely a slip, as in `yyyy-mm-dd`, and an offset must
    have the form that its letters ask for.

    >>> pattern = date_pattern("d MMM yyyy[ h:mm a]")
    >>> pattern.parse("3 feb 2024 4:05 PM")
    datetime.datetime(2024, 2, 3, 16, 5)
    >>> pattern.format(datetime(2024, 2, 3))
    '3 Feb 2024 12:00 AM'
    """

    def __init__(self, text: str, exact: bool = False) -> None:
        self._text, self._exact = text, exact
        self.fields = [self._field(*token) for token in _TOKEN.findall(text)]
        self._keys = [field.key for field in self.fields if field.key]
        self.has_zone = "zone" in self._keys
        keys = set(self._keys)
        if not exact and keys & {"y", "yy"} and "m" in keys and keys.isdisjoint("HkKh"):
            raise ValueError(f"in the date pattern {text!r}, mm is minutes; a month is MM")
        self._overlaps = len(keys) < len(self._keys) or bool(keys & {"D", "MMM", "a"})
        regex = "".join(f"({f.regex})" if f.key else f.regex for f in self.fields)
        if exact and _is_ambiguous(self.fields):
            regex += r"[^\s\S]"
        try:
            self.regex = re.compile(regex, re.IGNORECASE | re.ASCII)
        except re.error:
            raise ValueError(f"the brackets of the date pattern {text!r} do not match") from None

    def parse(self, text: str) -> datetime:
        """The time that a text spells, with a zone only if it gives one; or `ValueError`."""
        moment, cycles = self.parse_far(text)
        if cycles:
            raise ValueError(f"the year of {text!r} is out of range")
        return moment

    def parse_far(self, text: str) -> tuple[datetime, int]:
        """For any year: the time, and how many cycles of 400 years were taken from it."""
        match = self.regex.fullmatch(text)
        if match is None:
            raise ValueError(f"{text!r} does not match {self._text!r}")
        given = [(key, value) for key, value in zip(self._keys, match.groups()) if value]
        found = dict(given)
        year = 2000 + int(found["yy"]) if "yy" in found else int(found.get("y", 1970))
        if found.get("G", "")[:1] in ("B", "b"):
            year = 1 - year
        cycles = cycles_beyond(year)
        year -= cycles * CYCLE_YEARS
        if cycles:
            given = [(key, value) for key, value in given if key != "y"]
        month = _MONTH_NUMBERS[found["MMM"][:3].lower()] if "MMM" in found else found.get("M", 1)
        moment = datetime(
            year,
            int(month),
            int(found.get("d", 1)),
            _hour(found),
            int(found.get("m", 0)),
            int(found.get("s", 0)),
            int(found.get("S", "0")[:6].ljust(6, "0")),
            parse_zone(re.sub("^z$", "Z", found["zone"])) if "zone" in found else None,
        )
        if "D" in found:
            moment = moment.replace(month=1, day=1) + timedelta(int(found["D"]) - 1)
        if moment.year != year:
            raise ValueError(f"{year} has no day {found['D']}")
        # Fields that overlap must agree, or a slip such as yyyy-MM-DD or HH:MM gives another date.
        if self._overlaps and not all(_agrees(moment, key, value) for key, value in given):
            raise ValueError(f"the fields of {text!r} contradict each other in {self._text!r}")
        return moment, cycles

    def format(self, moment: datetime, cycles: int = 0) -> str:
        """`cycles` of 400 years are added to the moment."""
        if not cycles:
            return "".join([field.write(moment) for field in self.fields])
        year = moment.year + cycles * CYCLE_YEARS
        shown = 1 - year if year < 1 and "G" in self._keys else year

        def write(field: Field) -> str:
            count = len(field.letters)
            if field.key == "y":
                sign = "-" if shown < 0 else "+" * (count >= 4 and shown >= 10**count)
                return f"{sign}{abs(shown):0{count}d}"
            if field.key == "G" and year < 1:
                return "Before Christ" if count == 4 else "BC"
            return f"{abs(shown) % 100:02d}" if field.key == "yy" else field.write(moment)

        return "".join(map(write, self.fields))

    def _field(self, quoted: str, run: str, letter: str, other: str) -> Field:
        if other in ("[", "]"):
            return Field("", "(?:" if other == "[" else ")?", lambda _: "")
        if other == "'":
            raise ValueError(f"the date pattern {self._text!r} has a quote that is never closed")
        if other in ("{", "}", "#") and self._exact:
            raise ValueError(f"{other} must be quoted in the date pattern {self._text!r}")
        if other == "%" and not self._exact:
            raise ValueError(f"{self._text!r} is a strftime format; write it like dd/MM/yyyy HH:mm")
        if not run:
            literal = (quoted or other).replace("''", "'")
            return Field("", re.escape(literal), lambda _: literal)
        if field := _letters("M" if letter == "L" else letter, len(run)):
            if self._exact and letter in "XxZ":
                field = field._replace(regex=_exact_offset(letter, len(run)))
            return field._replace(letters=run)
        raise UnsupportedError(
            f"{run!r} in the date pattern {self._text!r} is not supported; "
            "the letters are G y Q q M L d D E F a H k K h m s S X x Z O z V"
        )


@lru_cache(maxsize=256)
def date_pattern(text: str) -> DatePattern:
    return DatePattern(text)


def _letters(letter: str, count: int) -> Field | None:
    length = None if count == 4 else 3
    if letter == "y" and count == 2:
        return Field("yy", r"\d\d", lambda at: f"{at.year % 100:02d}")
    if letter == "y" and count <= 6:
        wide = rf"-\d{{{count},6}}" + (rf"|\+\d{{{count + 1},7}}" if count >= 4 else "")
        regex = rf"\d{{{count},{count if count >= 4 else 6}}}|{wide}"
        return Field("y", regex, lambda at: f"{at.year:0{count}d}")
    if letter == "G" and count <= 4:
        eras = ("Anno Domini", "Before Christ") if count == 4 else ("AD", "BC")
        return Field("G", "|".join(eras), lambda _: eras[0])
    if letter in "Qq" and count <= 4:
        names = [(f"{n}", f"0{n}", f"Q{n}", f"{x} quarter") for n, x in enumerate(_QUARTERS, 1)]
        texts = [each[count - 1] for each in names]
        return Field("Q", "|".join(texts), lambda at: texts[(at.month - 1) // 3])
    if letter == "F" and count == 1:
        return Field("F", r"\d", lambda at: str((at.day - 1) % 7 + 1))
    if (letter == "O" and count in (1, 4)) or (letter, count) == ("Z", 4):
        return Field("zone", r"GMT(?:[+-][\d:]+)?", lambda at: _from_greenwich(at, count == 4))
    if letter == "M" and count in (3, 4):
        regex = "|".join(name[:length] for name in _MONTHS)
        return Field("MMM", regex, lambda at: _MONTHS[at.month - 1][:length])
    if letter == "E" and count <= 4:
        regex = "|".join(name[:length] for name in _DAYS)
        return Field("E", regex, lambda at: _DAYS[at.weekday()][:length])
    if letter in _NUMBERS and count <= (most := {"D": 3}.get(letter, 2)):
        number = _NUMBERS[letter]
        return Field(letter, rf"\d{{{count},{most}}}", lambda at: f"{number(at):0{count}d}")
    if letter == "S" and count <= 9:
        return Field("S", rf"\d{{1,{count}}}", lambda at: f"{at.microsecond:06d}000"[:count])
    if letter == "a" and count == 1:
        return Field("a", "AM|PM", lambda at: "AM" if at.hour < 12 else "PM")
    if letter in "XxZ" and count <= 5:
        return Field("zone", _ZONE, lambda at: _offset(at, letter, count))
    if letter == "V" and count == 2:
        return Field("zone", r"[\w/:+-]+", _zone_name)
    if letter == "z" and count <= 3:
        return Field("zone", r"[\w/:+-]+", lambda at: at.tzname() or "UTC")
    return None


def _hour(found: dict[str, str]) -> int:
    if "k" in found and 1 <= int(found["k"]) <= 24:
        return int(found["k"]) % 24
    if "h" in found or "K" in found or "k" in found:
        least, hour = int("K" not in found), int(found.get("h") or found.get("K") or -1)
        if not least <= hour < least + 12:
            raise ValueError("the hour is out of range")
        return hour % 12 + 12 * (found.get("a", "").upper() == "PM")
    return int(found.get("H", 0))


def _agrees(moment: datetime, key: str, text: str) -> bool:
    if key == "a":
        return (text.upper() == "PM") == (moment.hour >= 12)
    return key not in _NUMBERS or _NUMBERS[key](moment) == int(text)


def _is_ambiguous(fields: list[Field]) -> bool:
    """In Java, a number of no fixed width leaves no digits for another that it runs into."""
    is_open = False
    for field in fields:
        if field.key not in _NUMBERS and field.key != "yy":
            is_open = False
        elif len(field.letters) == 1 and is_open:
            return True
        else:
            is_open = is_open or len(field.letters) == 1 or field.key == "y"
    return False


def _exact_offset(letter: str, count: int) -> str:
    if (letter, count) == ("Z", 4):
        return r"GMT(?:[+-]\d\d:\d\d)?"
    digits = r"[+-](?:0\d|1[0-8])" + _EXACT_ZONES[1 if letter == "Z" and count < 4 else count - 1]
    return f"Z|{digits}" if letter == "X" or (letter, count) == ("Z", 5) else digits


def _zone_name(moment: datetime) -> str:
    return re.sub(r"^UTC(?=[+-])", "", str(moment.tzinfo or UTC))


def _from_greenwich(moment: datetime, full: bool) -> str:
    text = _offset(moment, "X", 5).removesuffix("Z")
    return "GMT" + (text if full else re.sub(r"(?<=[+-])0|:00$", "", text))


def _offset(moment: datetime, letter: str, count: int) -> str:
    text = moment.strftime("%z") or "+0000"
    if text == "+0000" and (letter == "X" or (letter, count) == ("Z", 5)):
        return "Z"
    if count >= 4 and text[5:]:
        return f"{text[:3]}:{text[3:5]}:{text[5:]}" if count == 5 else text
    if count == 5 or (count == 3 and letter != "Z"):
        return f"{text[:3]}:{text[3:5]}"
    return text[:3] if count == 1 and letter != "Z" and text[3:5] == "00" else text[:5]
