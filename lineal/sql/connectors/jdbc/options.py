"""A URL and the options beside it. Each is taken by the code that honours it, or else refused.

No message here quotes a URL or an unknown value, as either may hold a password.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from lineal.sql.errors import IllegalArgumentException, UnsupportedOperationException

T = TypeVar("T")

_URL = re.compile(r"jdbc:(\w+):([^?]*)(?:\?(.*))?", re.S | re.I)
_SERVER = re.compile(r"//(\[[\da-fA-F:.]+\]|[\w.-]*)(?::(\d{1,5}))?(?:/([^/;&=@]*))?")
_HIDDEN = "*****"


class Server(NamedTuple):
    host: str
    port: int
    database: str


class Options:
    """The options and the URL's parameters together, by names in any letter case."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._left = {name.lower(): value for name, value in given.items()}
        self._unnamed: set[str] = set()
        passwords = [value for name, value in self._left.items() if "password" in name]
        if not (url := _URL.fullmatch(self._left.pop("url", "").strip())):
            raise IllegalArgumentException(
                "The option `url` is needed, in a form such as jdbc:postgresql://host/database"
            )
        self.scheme, self.address = url[1].lower(), url[2]
        after_password = False
        for pair in filter(None, (url[3] or "").split("&")):
            name, _, value = pair.partition("=")
            if self._left.setdefault(name.lower(), unquote_plus(value)) != unquote_plus(value):
                # Java's drivers differ on which counts.
                raise IllegalArgumentException(f"The option `{name}` has two different values")
            if after_password:  # it may be the rest of one that has an ampersand
                self._unnamed.add(name.lower())
            if "password" in name.lower():
                passwords += [value, unquote_plus(value)]
                after_password = True
        self.secrets = Secrets(passwords)

    def server(self, port: int) -> Server:
        if not (found := _SERVER.fullmatch(self.address)):
            raise IllegalArgumentException(
                f"The URL must be jdbc:{self.scheme}://host:port/database?name=value, with one "
                "host. `user` and `password` are parameters or options"
            )
        host = found[1].strip("[]") or "localhost"
        return Server(host, int(found[2] or port), unquote(found[3] or ""))

    def text(self, name: str, default: str = "") -> str:
        return self._left.pop(name.lower(), default)

    def number(self, name: str, default: int = 0, least: int = 0) -> int:
        if not (text := self.text(name).strip()):
            return default
        if not re.fullmatch(r"[+-]?\d+", text) or int(text) < least:
            raise IllegalArgumentException(
                f"The option `{name}` must be a whole number, and at least {least}"
            )
        return int(text)

    def choice(self, name: str, meanings: Mapping[str, T], default: T) -> T:
        if not (text := self.text(name).lower()):
            return default
        for spelling, meaning in meanings.items():
            if spelling.lower() == text:
                return meaning
        raise IllegalArgumentException(f"The option `{name}` can only be {' or '.join(meanings)}")

    def flag(self, name: str, default: bool = False) -> bool:
        return self.choice(name, {"true": True, "false": False}, default)

    def allow(self, names: str) -> None:
        """These change neither results nor security."""
        for name in names.split():
            self.text(name)

    def refuse_the_rest(self) -> None:
        for name in self._left:
            what = f"The option `{name}`"
            if name in self._unnamed:
                what = "A parameter after the password in the URL (where a password's & is %26)"
            raise UnsupportedOperationException(f"{what} is not supported for jdbc:{self.scheme}")


class Secrets:
    """The passwords that were given, to keep them out of text that others wrote."""

    def __init__(self, passwords: list[str]) -> None:
        forms = {y for x in passwords if x for y in (x, repr(x)[1:-1], quote(x, ""), quote_plus(x))}
        self._forms = sorted(forms, key=len, reverse=True)

    def hide(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, _HIDDEN)
        return text
