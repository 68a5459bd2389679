"""Options as Spark takes them: in any letter case, and with values that may be text."""

import re
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any

from lineal.errors import UnsupportedError
from lineal.types.patterns import date_pattern
from lineal.types.zones import parse_zone


class Options:
    """A reader or writer asks for each option that it knows; `finish` refuses the others."""

    def __init__(self, given: Mapping[str, Any], conf: Mapping[str, str] | None = None) -> None:
        self._given = {k.lower(): (k, v) for k, v in given.items() if v is not None}
        self._conf = conf or {}
        self._known: list[str] = []

    def text(self, *names: str, setting: str = "") -> str | None:
        """The value under any of an option's names, or else that of a setting."""
        self._known += names
        values = [self._given[name.lower()][1] for name in names if name.lower() in self._given]
        value = values[0] if values else self._conf.get(setting)
        return None if value is None else str(value)

    def choice(self, name: str, *choices: str, setting: str = "") -> str | None:
        value = self.text(name, setting=setting)
        if value is not None and value.lower() not in choices:
            raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        return value and value.lower()

    def flag(self, name: str, setting: str = "") -> bool | None:
        value = self.choice(name, "true", "false", setting=setting)
        return None if value is None else value == "true"

    def count(self, name: str, setting: str = "") -> int | None:
        value = self.text(name, setting=setting)
        if value is not None and not value.isdecimal():
            raise ValueError(f"{name} must be a whole number from 0, not {value!r}")
        return None if value is None else int(value)

    def character(self, name: str, default: str | None) -> str | None:
        """One ASCII character, or the empty string for none."""
        value = _unescape(self.text(name))
        value = default if value is None else value.replace("\0", "")
        if value and (len(value) > 1 or not value.isascii() or value in "\r\n"):
            raise ValueError(f"{name} must be one ASCII character, not {value!r}")
        return value

    def separator(self) -> str | None:
        value = _unescape(self.text("sep", "delimiter"))
        if value is not None and (not value or "\r" in value or "\n" in value):
            raise ValueError(f"sep cannot be empty or hold a line end: {value!r}")
        return value

    def date_formats(self) -> tuple[str | None, str | None, str | None, tzinfo | None]:
        """The first arguments of `TextParser` and `TextRenderer`."""
        date, instant, clock = map(
            self.text, ("dateFormat", "timestampFormat", "timestampNTZFormat")
        )
        for pattern in filter(None, (date, instant, clock)):
            date_pattern(pattern)
        return date, instant, clock, self.zone()

    def zone(self) -> tzinfo | None:
        name = self.text("timeZone", setting="spark.sql.session.timeZone")
        return parse_zone(name) if name else None

    def ignore(self, *names: str) -> None:
        """Accept options that only tune how Spark's own parsers work."""
        self._known += names

    def finish(self, what: str) -> None:
        known = {name.lower() for name in self._known}
        if unknown := [name for key, (name, _) in self._given.items() if key not in known]:
            raise UnsupportedError(
                f"{what} does not support the option {unknown[0]!r}. "
                f"It has: {', '.join(sorted(set(self._known)))}"
            )


def _unescape(text: str | None) -> str | None:
    r"""Spark lets a character be spelled `\t` or `\u0001`."""
    return text and re.sub(r"\\(?:t|u([0-9a-fA-F]{4}))", lambda m: chr(int(m[1] or "9", 16)), text)
