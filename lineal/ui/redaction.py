"""Making a program's text fit to show and to store: no secrets, no stray controls, not endless."""

import functools
import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

HIDDEN = "*****"
_LONGEST = 8000
_SHORTEST_SOUGHT = 6  # a shorter secret would turn up by chance

_WORDS = (
    r"secret|passw(?:or)?d|passphrase|pwd|token|credential|authorization|signature"
    r"|(?:access|account|api|private|encryption)[._-]?key"
)
_SECRET_KEY = re.compile(rf"{_WORDS}|[._-](?:key|pass|sas|auth)(?:$|[._-])", re.I)
# A string literal, which may have tripled quotes or escapes.
_QUOTED = "|".join(
    rf"{q * 3}[^\n]{{0,4096}}?{q * 3}|{q}(?:[^{q}\\\n]|\\.)*{q}|{q}[^{q}\n]*{q}" for q in "'\""
)
_ANNOTATION = r": ?[\w.|\[\] ]{1,40}="
# In each, the first group is kept and the rest hidden.
_SECRET_PARTS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(://[^\s/:@]{0,256}:)(?!\d+/)[^\s'\"]{1,1024}(?=@)",
        r"(https?://)[\w.~-]{16,1024}(?=@)",
        r"(\b(?:bearer|authorization['\"]?[=:] ?['\"]?basic) )[\w.~+/=-]{8,}",
        # Before the next, which would take a literal's prefix for the whole value.
        rf"((?:{_WORDS})[\w.-]{{0,80}}(?:['\"]\]? ?[,:=]| ?[:=]|{_ANNOTATION}) ?)"
        rf"[bfru]{{0,2}}(?:{_QUOTED})",
        rf"((?:{_WORDS}|[?&]sig)(?:=|['\"]: ?(?=\w)))[^\s&;,'\")]+",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\w+/=\\]+",
    )
]
# Most text has none of these, and one search says so.
_SUSPECT = re.compile(rf"{_WORDS}|://|sig=|bearer|-----", re.I)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """Without what XML or UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", str(text))


def _spellings(secret: str) -> set[str]:
    """As it is, and as an error message, JSON or a URL would quote it."""
    data = secret.encode(errors="replace")
    quoted = (repr(secret)[1:-1], repr(secret + '"')[1:-2], repr(data)[2:-1])
    return {secret, *quoted, json.dumps(secret)[1:-1], quote(data, ""), quote_plus(data)}


class Redactor:
    """Hides what looks like a secret, and the secrets among these settings wherever they recur."""

    def __init__(self, settings: Iterable[tuple[str, str]]) -> None:
        values = dict(settings)
        pattern = values.get("spark.redaction.regex")
        try:
            own = re.compile(pattern) if pattern else _SECRET_KEY
        except re.error as error:
            raise ValueError(f"spark.redaction.regex cannot be {pattern!r}: {error}") from None
        hidden = {key for key in values if _SECRET_KEY.search(key) or own.search(key)}
        secrets = {values[key] for key in hidden}
        for value in values.values():
            found = (match for part in _SECRET_PARTS for match in part.finditer(value))
            secrets.update(match[0][len(match[1]) :].strip("'\"") for match in found)
        sought = {x for each in secrets if len(each) >= _SHORTEST_SOUGHT for x in _spellings(each)}
        self._secrets = sorted(sought, key=len, reverse=True)
        # For names and call sites, which recur.
        self.name = functools.lru_cache(maxsize=1024)(self.text)
        self.settings = [
            (self.text(key), HIDDEN if key in hidden else self.text(value))
            for key, value in sorted(values.items())
        ]

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        if _SUSPECT.search(text):
            for part in _SECRET_PARTS:
                text = part.sub(rf"\1{HIDDEN}", text)
        if len(text) > _LONGEST:  # cut last, so that no secret is left half recognisable
            text = f"{text[: _LONGEST // 2]}\n[…]\n{text[-_LONGEST // 2 :]}"
        return printable(text)
