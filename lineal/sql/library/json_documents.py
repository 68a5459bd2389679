"""JSON text as Spark reads and rewrites it, and the texts on which the kernel agrees.

Spark takes single quotes, ignores what follows the first value, and rewrites fractions as Java
prints them. The kernel takes commas before a closing bracket, and words such as `inf`.
"""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lineal.io.formats.json.values import Fraction
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import double_text
from lineal.sql.plans.logic import case, slots
from lineal.types.datatypes import ArrayType

TEXTS = ArrayType(k.STRING)
INSIDE_QUOTES = "substr({0}, 2, length({0}) - 2)"
_LAX = r",\s*[\]}]|(?:^|[:,\[])\s*-?(?i:inf|infinity|nan)\s*(?:$|[,\]}])"
# Spark escapes a character beyond U+FFFF, and gives more numbers an exponent.
_UNLIKE_JAVA = r"(?:^|[:,\[])-?(?:\d{8,}\.|0\.000|[\d.]+[eE])|[\x{10000}-\x{10FFFF}]"
_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|/\*.*?\*/|//[^\n]*|[\w$.+-]+(?:\s*:)?""", re.DOTALL
)
_ESCAPE = re.compile(r'\\.|"', re.DOTALL)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SPECIAL = {"+Infinity": "Infinity", "+INF": "Infinity", "-INF": "-Infinity"}


class Members(dict[str, Any]):
    """An object. Of a repeated key, the dict has the last value, and `pairs` has all."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _refuse(word: str) -> None:
    raise ValueError(word)


_DECODERS = {
    (special, controls): json.JSONDecoder(
        parse_float=Fraction,
        parse_constant=Fraction if special else _refuse,
        object_pairs_hook=Members,
        strict=not controls,
    )
    for special in (False, True)
    for controls in (False, True)
}


class Dialect(NamedTuple):
    """What is allowed beyond the standard."""

    single_quotes: bool = True
    special_numbers: bool = False
    control_characters: bool = False
    comments: bool = False
    bare_names: bool = False
    leading_zeros: bool = False
    any_escape: bool = False

    def parse(self, text: str) -> Any:
        """The first value in a text, or `ValueError`."""
        decode = _DECODERS[self.special_numbers, self.control_characters].raw_decode
        try:
            try:
                value, end = decode(text := text.lstrip(" \t\r\n"))
            except ValueError:
                value, end = decode(text := _TOKEN.sub(self._standard, text).lstrip(" \t\r\n"))
        except RecursionError:
            raise ValueError("it is nested too deep") from None
        if text[end - 1] not in '"]}' and text[end : end + 1].strip():
            raise ValueError("a number or a word goes on")
        return value

    def _standard(self, found: re.Match[str]) -> str:
        token = found[0]
        if token[0] == '"' or (token[0] == "'" and self.single_quotes):
            return f'"{_ESCAPE.sub(self._escape, token[1:-1])}"'
        if token[0] == "/":
            return " " if self.comments else token
        if token[-1] == ":" and self.bare_names:
            return f'"{token[:-1].rstrip()}":'
        if self.leading_zeros:
            token = re.sub(r"^(-?)0+(?=\d)", r"\1", token)
        return _SPECIAL.get(token, token)

    def _escape(self, found: re.Match[str]) -> str:
        last = found[0][-1]
        if last == '"':
            return '\\"'
        needless = self.any_escape or (last == "'" and self.single_quotes)
        return last if needless and last not in "\\/bfnrtu" else found[0]


def written(value: Any) -> str:
    """A parsed value as compact JSON."""
    if type(value) is Fraction:
        text = double_text(number := float(value))
        return text if math.isfinite(number) else f'"{text}"'
    if type(value) is list:
        return listed(map(written, value))
    if type(value) is Members:
        return "{" + ",".join([f"{written(key)}:{written(x)}" for key, x in value.pairs]) + "}"
    return _ASTRAL.sub(_surrogates, quoted(value)) if type(value) is str else json.dumps(value)


def _surrogates(found: re.Match[str]) -> str:
    return json.dumps(found[0])[1:-1].upper().replace("U", "u")


def quoted(string: str) -> str:
    text = json.dumps(string, ensure_ascii=False)
    if "\\u" in text:
        text = re.sub(r"\\(?:u(....)|.)", lambda m: f"\\u{m[1].upper()}" if m[1] else m[0], text)
    return encodable(text)


def listed(texts: Iterable[str]) -> str:
    return f"[{','.join(texts)}]"


def unquoted(value: Any) -> str:
    """A string itself, and any other value as JSON."""
    return encodable(value) if type(value) is str else written(value)


def encodable(text: str) -> str:
    """Half of a surrogate pair becomes a question mark, as in Java."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def is_standard(site: Site, text: Expr) -> Expr:
    """Whether the kernel may read a text."""
    code = "(json_valid({0}) AND NOT regexp_matches({0}, {1}))"
    return site.native(code, k.BOOLEAN, text, Literal(_LAX, k.STRING), name="is_json", text="{0}")


def kernel_unquoted(site: Site, piece: Expr) -> Expr:
    """As `unquoted`, for JSON that the kernel wrote. It is null where Spark's would differ."""
    string = f"if(contains({{0}}, '\\'), json_extract_string({{0}}, '$'), {INSIDE_QUOTES})"
    code = (
        f"CASE WHEN prefix({{0}}, '\"') THEN {string} "
        "WHEN NOT regexp_matches({0}, {1}) THEN {0} END"
    )
    pattern = Literal(_UNLIKE_JAVA, k.STRING)
    return site.native(code, k.STRING, piece, pattern, nullable=True, name="unquote")


def kernel_members(site: Site, text: Expr, names: Sequence[str]) -> Expr:
    """The JSON of some members of an object; null if it is none, or repeats one of them."""
    pointers = [f"/{name.replace('~', '~0').replace('/', '~1')}" for name in names]
    count = len(names)
    wanted = f"list_filter(json_keys({{0}}), lambda name: name IN ({slots(count, start=1)}))"
    found = f"CAST(json_extract({{0}}, [{slots(count, start=count + 1)}]) AS VARCHAR[])"
    code = f"invoke(lambda vs: CASE WHEN len({wanted}) = list_count(vs) THEN vs END, {found})"
    arguments = [Literal(each, k.STRING) for each in (*names, *pointers)]
    members = site.native(code, TEXTS, text, *arguments, nullable=True, name="members")
    return case([(starts_with(site, text, "{"), members)], Literal(None, TEXTS))


def starts_with(site: Site, text: Expr, mark: str) -> Expr:
    return site.native("prefix({0}, {1})", k.BOOLEAN, text, Literal(mark, k.STRING), name="prefix")
