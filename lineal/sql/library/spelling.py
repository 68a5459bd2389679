"""Functions that compare how texts are spelled, check their digits, or hide them."""

import string
import unicodedata
from functools import lru_cache

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import IS_ASCII
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal

_SOUNDS = dict(zip(string.ascii_letters, "01230127022455012623017202" * 2))
_VOWEL, _SILENT = "0", "7"
_PREFIX_WEIGHT, _LONGEST_PREFIX = 0.1, 4


@function("levenshtein", "left: string, right: string, threshold: int = ?")
def _levenshtein(site: Site, a: Expr, b: Expr, threshold: Expr | None) -> Expr:
    """How many characters must be added, removed or replaced; or -1, if over `threshold`."""
    # The kernel counts bytes.
    fast = f"CASE WHEN {IS_ASCII} AND {IS_ASCII.format('{1}')} THEN levenshtein({{0}}, {{1}}) END"
    edits = site.per_row(_edits, k.INT, a, b, fast=fast, strict=True)
    if threshold is None:
        return edits
    code = "invoke(lambda n: CASE WHEN n > {1} THEN -1 WHEN n <= {1} THEN n END, {0})"
    return site.native(code, k.INT, edits, threshold, strict=True)


def _edits(a: str, b: str) -> int:
    costs = list(range(len(b) + 1))
    for x in a:
        above, costs = costs, [costs[0] + 1]
        for y, diagonal, straight in zip(b, above, above[1:]):
            costs.append(min(diagonal + (x != y), straight + 1, costs[-1] + 1))
    return costs[-1]


@function("jaro_winkler_similarity", "left: string, right: string")
def _jaro_winkler(site: Site, a: Expr, b: Expr) -> Expr:
    """How alike two texts are, from 0 to 1. A common start counts for more."""
    return site.per_row(_likeness, k.DOUBLE, a, b, nullable=True, strict=True)


def _likeness(*texts: str) -> float:
    a, b = (memoryview(each.encode("utf-16-le")).cast("H") for each in texts)  # Java's characters
    if a == b:
        return 1.0
    reach, matched = max(max(len(a), len(b)) // 2 - 1, 0), dict[int, int]()
    for at, character in enumerate(a):
        near = range(max(at - reach, 0), min(at + reach + 1, len(b)))
        place = next((n for n in near if b[n] == character and n not in matched), None)
        if place is not None:
            matched[place] = character
    if not (count := len(matched)):
        return 0.0
    swaps = sum(b[n] != character for n, character in zip(sorted(matched), matched.values())) / 2
    jaro = (count / len(a) + count / len(b) + (count - swaps) / count) / 3
    prefix = max(n for n in range(_LONGEST_PREFIX + 1) if a[:n] == b[:n])
    return jaro + _PREFIX_WEIGHT * prefix * (1 - jaro)


@function("soundex", "col: string")
def _soundex(site: Site, col: Expr) -> Expr:
    """A letter and three digits for how an English name sounds."""
    return site.per_row(_sound, k.STRING, col, strict=True)


def _sound(text: str) -> str:
    if text[:1] not in _SOUNDS:
        return text
    code, last = text[0].upper(), _SOUNDS[text[0]]
    for character in text[1:]:
        if (digit := _SOUNDS.get(character, _VOWEL)) != _SILENT:
            code += digit * (digit not in (_VOWEL, last))
            last = digit
    return code[:4].ljust(4, "0")


@function("luhn_check", "col: string", in_python=False)
def _luhn_check(site: Site, col: Expr) -> Expr:
    return site.per_row(_passes_luhn, k.BOOLEAN, col, nullable=True, strict=True)


def _passes_luhn(text: str) -> bool:
    if not text.isdecimal():
        return False
    weighted = [int(digit) << at % 2 for at, digit in enumerate(reversed(text))]
    return sum(each // 10 + each % 10 for each in weighted) % 10 == 0


@function(
    "mask",
    "col: string, upperChar: string = 'X', lowerChar: string = 'x', digitChar: string = 'n', "
    "otherChar: string = None",
)
def _mask(site: Site, col: Expr, *given: Expr) -> Expr:
    """The text with one character for each capital, small letter, digit and other. Null keeps."""
    marks = [site.constant(each, "a character to mask with").value for each in given]
    if any(each is not None and len(each) != 1 for each in marks):
        raise site.mismatch("each mask must be one character", "INPUT_SIZE_NOT_ONE")
    # One argument, for a null among several would give null.
    joined = Literal("".join([each or "\0" for each in marks]), k.STRING)
    return site.per_row(_masked, k.STRING, col, joined, nullable=True)


class _Masks(dict[int, str]):
    """A table for `str.translate` that grows as characters are met."""

    def __init__(self, marks: str) -> None:
        *kinds, self._other = [each.strip("\0") for each in marks]
        self._by_category = dict(zip(("Lu", "Ll", "Nd"), kinds))

    def __missing__(self, code: int) -> str:
        mark = self._by_category.get(unicodedata.category(chr(code)), self._other)
        return self.setdefault(code, mark or chr(code))


_masks = lru_cache(maxsize=64)(_Masks)


def _masked(text: str, marks: str) -> str:
    return text.translate(_masks(marks))
