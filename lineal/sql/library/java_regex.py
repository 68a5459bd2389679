"""Java's regular expressions, rewritten for the kernel's RE2 and for the `regex` package.

Classes, case folding and line ends are spelled out, so neither engine's own defaults matter.
"""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from lineal.sql.library.character_sets import (
    CLASSES,
    LAST_CASED,
    LINE_ENDS,
    case_families,
    escaped,
    members_of,
    ranges_of,
)

_MOST_REPEATS = 256  # RE2 refuses a pattern that unrolls too far
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
_JAVA_PROPERTIES = {
    "javaLowerCase": "Lowercase",
    "javaUpperCase": "Uppercase",
    "javaAlphabetic": "Alphabetic",
    "javaDigit": "Nd",
    "javaLetter": "L",
}
_CATEGORY = re.compile("L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cf]")
_NUMBERED = re.compile(r"0([0-3]?[0-7]{1,2})|x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4})")
_WORD = r"[\p{L}\p{Nd}_]"
# An accent on a letter is part of its word.
_AFTER_WORD = rf"(?<=[\p{{L}}\p{{Nd}}]\p{{Mn}}+|{_WORD})"
_WORD_EDGE = rf"(?:{_AFTER_WORD}(?!{_WORD}|\p{{Mn}})|(?!{_AFTER_WORD})(?={_WORD}))"


class Translation(NamedTuple):
    python: str  # for version 1 of `regex`
    kernel: str | None
    literal: str | None  # the one text that it matches, if it is so plain
    groups: int
    may_be_empty: bool
    # The kernel's form holds only for texts in ASCII, or only for those that no line end ends.
    needs_ascii: bool
    needs_open_end: bool
    has_anchors: bool


class _Piece(NamedTuple):
    python: str
    kernel: str | None
    may_be_empty: bool = False
    literal: str | None = None


def _joined(pieces: list[_Piece], between: str, may_be_empty: bool) -> _Piece:
    forms = [each.kernel for each in pieces if each.kernel is not None]
    kernel = between.join(forms) if len(forms) == len(pieces) else None
    texts = [each.literal for each in pieces if each.literal is not None]
    plain = len(texts) == len(pieces) and (not between or len(pieces) == 1)
    python = between.join([each.python for each in pieces])
    return _Piece(python, kernel, may_be_empty, "".join(texts) if plain else None)


def _inside(before: str, piece: _Piece, after: str) -> _Piece:
    kernel = None if piece.kernel is None else before + piece.kernel + after
    return _Piece(before + piece.python + after, kernel, piece.may_be_empty)


class _Reader:
    """Raises `ValueError` for a bad pattern, and `NotImplementedError` for what it cannot say."""

    def __init__(self, pattern: str) -> None:
        self.text = re.sub(r"(?s)\\Q(.*?)(?:\\E|\Z)|\\.", self._quoted, pattern)
        self.at, self.groups, self.flags = 0, 0, set[str]()
        self.needs_ascii = self.needs_open_end = self.has_anchors = False

    @staticmethod
    def _quoted(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else "".join([f"\\x{{{ord(c):x}}}" for c in found[1]])

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def _next(self) -> str:
        if self.at == len(self.text):
            raise ValueError("it ends too soon")
        self.at += 1
        return self.text[self.at - 1]

    def _peek(self) -> str:
        if "x" in self.flags:
            self.take(r"(?a)(?:\s|#.*)*")
        return self.text[self.at : self.at + 1]

    def choice(self) -> _Piece:
        branches = []
        while True:
            pieces = []
            while self._peek() not in ("", "|", ")"):
                pieces.append(self._repeated(self._atom()))
            branches.append(_joined(pieces, "", all(each.may_be_empty for each in pieces)))
            if not self.take(r"\|"):
                return _joined(branches, "|", any(each.may_be_empty for each in branches))

    def _repeated(self, atom: _Piece) -> _Piece:
        self._peek()
        if not (found := self.take(r"(?:[*+?]|\{([0-9]+)(?:,([0-9]*))?\})([?+]?)")):
            return atom
        least = int(found[1] or found[0][0] == "+")
        if found[2] and int(found[2]) < least:
            raise ValueError(f"{found[0]} counts backwards")
        made = _inside("(?:", atom, f"){found[0]}")
        copies = math.prod(int(n) or 1 for n in re.findall(r"([0-9]+),?\}", made.python))
        # The engines disagree on when to stop repeating what takes no text.
        if atom.may_be_empty or found[3] == "+" or copies > _MOST_REPEATS:
            made = made._replace(kernel=None)
        return made._replace(may_be_empty=atom.may_be_empty or not least)

    def _atom(self) -> _Piece:
        character = self._next()
        if character == "(":
            return self._group()
        if character == "[":
            return self._set()
        if character == ".":
            code = "(?s:.)" if "s" in self.flags else f"[^{self._line_ends()}]"
            return _Piece(code, code)
        if character in "^$":
            return self._anchor(character if "m" in self.flags else "AZ"[character == "$"])
        if character in "*+?{":
            raise ValueError(f"{character} has nothing to repeat")
        if character != "\\":
            return self._character(character)
        if found := self.take("[AZzbB](?!{g})"):
            return self._anchor(found[0])
        if self.take("R"):
            code = f"(?:\\r\\n|[{members_of(ranges_of(CLASSES['v']))}])"
            return _Piece(code, code)
        if self.take("X"):
            return _Piece(r"\X", None)
        if found := self.take(r"k<(\w+)>|[1-9]"):
            name = found[1] or found[0]
            while name.isdigit() and self._peek().isdigit():
                if int(name + self._peek()) > self.groups:
                    break
                name += self._next()
            return _Piece(f"(?{'i-f' * ('i' in self.flags)}:\\g<{name}>)", None, True)
        escape = self._escape()
        if isinstance(escape, str):
            return self._character(escape)
        return _inside("[", escape, "]")

    def _line_ends(self) -> str:
        return members_of(ranges_of("\n" if "d" in self.flags else LINE_ENDS))

    def _anchor(self, kind: str) -> _Piece:
        self.has_anchors, ends, unix = True, self._line_ends(), "d" in self.flags
        whole = "" if unix else r"(?!(?<=\r)\n)"  # a return and its line feed are one line end
        if kind in "bB":
            self.needs_ascii = True
            edge = r"\b" if "U" in self.flags else _WORD_EDGE
            return _Piece(edge if kind == "b" else f"(?!{edge})", f"\\{kind}", True)
        if kind == "Z":
            self.needs_open_end = True
            last = f"[{ends}]" if unix else rf"\r\n|[{ends}]"
            return _Piece(rf"(?=(?:{last})?\Z){whole}", r"\z", True)
        if kind == "^":
            return _Piece(rf"(?<![^{ends}]){whole}(?!\Z)", None, True)
        if kind == "$":
            return _Piece(f"(?![^{ends}]){whole}", None, True)
        return _Piece(r"\A", r"\A", True) if kind == "A" else _Piece(r"\Z", r"\z", True)

    def _group(self) -> _Piece:
        outer, opening = set(self.flags), "("
        if found := self.take(r"\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])"):
            self.flags = (outer | set(found[1].replace("U", "Uu"))) - set(found[2] or "")
            if found[3] == ")":
                return _Piece("", "", True)
            opening = "(?:"
        elif found := self.take(r"\?(?:<?[=!]|>)"):
            opening += found[0]
        else:
            self.groups += 1
        named = opening == "(" and self.take(r"\?<[a-zA-Z][a-zA-Z0-9]*>")
        made = _inside(opening, self.choice(), ")")
        if not self.take(r"\)"):
            raise ValueError("a group is not closed")
        self.flags = outer
        if named:
            return made._replace(python=f"({named[0]}{made.python[1:]}")
        if opening not in ("(", "(?:"):
            return _Piece(made.python, None, opening != "(?>" or made.may_be_empty)
        return made

    def _character(self, character: str) -> _Piece:
        if "i" in self.flags and character.swapcase() != character:
            return _inside("[", self._span(character, character), "]")
        return _Piece(escaped(character), escaped(character), literal=character)

    def _span(self, first: str, last: str) -> _Piece:
        """Members of a set. Unless it is told otherwise, Java ignores the case of ASCII alone."""
        others = ""
        if "i" in self.flags:
            families = case_families(LAST_CASED if "u" in self.flags else 127)
            others = "".join([x for x in families if any(first <= c <= last for c in x)])
        code = members_of([(ord(first), ord(last)), *ranges_of(others)])
        return _Piece(code, code)

    def _set(self) -> _Piece:
        opening, members = "[^" if self.take(r"\^") else "[", list[_Piece]()
        while self._peek() != "]" or not members:
            if self.take("&&"):
                members.append(_Piece("&&", None))
            elif self.take(r"\["):
                members.append(self._set()._replace(kernel=None))
            elif not isinstance(first := self._member(), str):
                members.append(first)
            else:
                last = self._member() if self.take(r"-(?![\[\]])") else first
                if not isinstance(last, str) or last < first:
                    raise ValueError(f"the range from {first} has a bad end")
                members.append(self._span(first, last))
        self._next()
        return _inside(opening, _joined(members, "", False), "]")

    def _member(self) -> str | _Piece:
        character = self._next()
        return self._escape() if character == "\\" else character

    def _escape(self) -> str | _Piece:
        """After a backslash: one character, or the members of a set."""
        if found := self.take(r"u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)"):
            return bytes.fromhex(found[1] + found[2]).decode("utf-16-be")
        if found := self.take(_NUMBERED):
            code = int(found[found.lastindex or 0], 8 if found[1] else 16)
            if 0xD800 <= code < 0xE000:
                raise NotImplementedError("half of a surrogate pair")
            return chr(code)
        if found := self.take(r"N\{(.*?)\}"):
            try:
                return unicodedata.lookup(found[1])
            except KeyError:
                raise ValueError(f"no character is called {found[1]}") from None
        if found := self.take(r"([pP])(?:\{(.*?)\}|(\w))"):
            return self._property(found[2] or found[3] or "", found[1] == "P")
        character = self._next()
        if character in "dwshvDWSHV":
            return self._class(character.lower(), character.isupper())
        if character == "c":
            return chr(ord(self._next()) ^ 64)
        if character in "Gb":
            raise NotImplementedError(f"\\{character} there")
        if character.isascii() and character.isalnum() and character not in _CONTROLS:
            raise ValueError(f"\\{character} means nothing")
        return _CONTROLS.get(character, character)

    def _class(self, name: str, negated: bool) -> _Piece:
        if "U" in self.flags and name not in ("h", "v", "ASCII"):
            code = {"d": "Nd", "w": "Word", "s": "Space"}.get(name, name)
            return _Piece(f"\\{'pP'[negated]}{{{code}}}", None)
        name = "Alpha" if "i" in self.flags and name in ("Lower", "Upper") else name
        code = members_of(ranges_of(CLASSES[name], negated))
        return _Piece(code, code)

    def _property(self, name: str, negated: bool) -> _Piece:
        if len(name) > 1 and name in CLASSES:
            return self._class(name, negated)
        if name.startswith("java") and name not in _JAVA_PROPERTIES:
            raise NotImplementedError(f"the property {name}")
        if not re.fullmatch(r"(Is|In|java|\w+=)[\w -]+|[LMNPSZC][a-zC]?", name):
            raise ValueError(f"no property is called {name}")
        name = _JAVA_PROPERTIES.get(name, name).removeprefix("Is")
        name = "LC" if "i" in self.flags and name in ("Lu", "Ll", "Lt") else name
        code = f"\\{'pP'[negated]}{{{name}}}"
        return _Piece(code, code if _CATEGORY.fullmatch(name) else None)


@lru_cache(maxsize=1024)
def translate(pattern: str) -> Translation:
    reader = _Reader(pattern)
    whole = reader.choice()
    if reader.take(r"\)"):
        raise ValueError("a ) closes no group")
    return Translation(
        whole.python,
        whole.kernel,
        whole.literal,
        reader.groups,
        whole.may_be_empty,
        reader.needs_ascii,
        reader.needs_open_end,
        reader.has_anchors,
    )
