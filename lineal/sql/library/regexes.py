"""Functions of regular expressions, in Java's syntax.

The kernel runs a constant pattern wherever it is sure to agree with Java, and Python the rest.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from lineal.sql.errors import SparkRuntimeException
from lineal.sql.library import regex_matching as matching
from lineal.sql.library.java_regex import Translation, translate
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import IS_ASCII, known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import case
from lineal.types.datatypes import ArrayType, DataType

# Kernel code, and its arguments after the text and the pattern.
Code = tuple[str, *tuple[Expr, ...]]

_text = partial(Literal, type=k.STRING)
_ZERO = Literal(0, k.INT)
_OPEN_END = "unicode(right({0}, 1)) NOT IN (10, 13, 133, 8232, 8233)"
_KERNEL_GROUPS = 9  # that the kernel can name


def _for_kernel(site: Site, pattern: Expr) -> Translation | None:
    # A bad pattern is an error only once a row meets it.
    with suppress(ValueError, NotImplementedError):
        if (text := known(site, pattern)) is not None:
            found = translate(text)
            return None if found.kernel is None else found
    return None


def _either(
    site: Site,
    found: Translation | None,
    kernel: Code | None,
    python: Callable[..., Any],
    kind: DataType,
    text: Expr,
    *rest: Expr,
) -> Expr:
    """The kernel's result where there is one, or else that of `python(text, *rest)`."""

    def choose(value: Expr) -> Expr:
        slow = site.per_row(python, kind, value, *rest, strict=True)
        if not (found and kernel):
            return slow
        code, *more = kernel
        fast = site.native(code, kind, value, _text(found.kernel), *more, strict=True)
        if not guards:
            return fast
        unsure = site.native(f"(NOT ({' AND '.join(guards)}))", k.BOOLEAN, value, name="unusual")
        return case([(unsure, slow)], fast)

    needs = (found.needs_ascii, found.needs_open_end) if found and kernel else ()
    guards = [guard for guard, needed in zip((IS_ASCII, _OPEN_END), needs) if needed]
    return site.let(text, choose) if guards else choose(text)


@function("rlike regexp regexp_like", "str: string, regexp: string")
def _rlike(site: Site, text: Expr, pattern: Expr) -> Expr:
    """Whether the regular expression matches anywhere in the text."""
    site.name = site.name.upper()
    found = _for_kernel(site, pattern)
    kernel = ("regexp_matches({0}, {1})",)
    return _either(site, found, kernel, matching.has_match, k.BOOLEAN, text, pattern)


def _group(site: Site, found: Translation | None, index: Expr) -> int | None:
    number = known(site, index)
    return number if found and number in range(min(found.groups, _KERNEL_GROUPS) + 1) else None


@function("regexp_extract", "str: string, pattern: lit string, idx: int = 1")
def _extract(site: Site, text: Expr, pattern: Expr, index: Expr) -> Expr:
    """A group of the first match, or the empty text. Group 0 is the whole match."""
    group = _group(site, found := _for_kernel(site, pattern), index)
    kernel = None if group is None else (f"regexp_extract({{0}}, {{1}}, {group:d})",)
    return _either(site, found, kernel, matching.extract, k.STRING, text, pattern, index)


@function("regexp_extract_all", "str: string, regexp: string, idx: int = 1")
def _extract_all(site: Site, text: Expr, pattern: Expr, index: Expr) -> Expr:
    """A group of each match."""
    group, kernel = _group(site, found := _for_kernel(site, pattern), index), None
    if found and group is not None and not found.may_be_empty:
        code = f"regexp_extract_all({{0}}, {{1}}, {group:d})"
        kernel = (f"list_transform({code}, lambda g: coalesce(g, ''))" if group else code,)
    kind = ArrayType(k.STRING)
    return _either(site, found, kernel, matching.extract_all, kind, text, pattern, index)


@function("regexp_count", "str: string, regexp: string")
def _count(site: Site, text: Expr, pattern: Expr) -> Expr:
    """How many matches there are."""
    matches = site.apply("regexp_extract_all", text, pattern, _ZERO)
    return site.native("len({0})", k.INT, matches, strict=True)


@function("regexp_substr", "str: string, regexp: string")
def _substr(site: Site, text: Expr, pattern: Expr) -> Expr:
    """The first match, or null."""
    return site.apply("nullif", site.apply("regexp_extract", text, pattern, _ZERO), _text(""))


@function("regexp_instr", "str: string, regexp: string, idx: int = 0")
def _instr(site: Site, text: Expr, pattern: Expr, index: Expr) -> Expr:
    """Where the first match starts, counting from 1, or 0."""
    return site.per_row(matching.position, k.INT, text, pattern, index, strict=True)


@function(
    "regexp_replace",
    "string: string, pattern: lit string, replacement: lit string, position: const int = 1",
)
def _replace(site: Site, text: Expr, pattern: Expr, replacement: Expr, start: Literal) -> Expr:
    """The text with each match replaced. In the replacement, `$1` is the match's first group."""
    if start.value is not None and start.value < 1:
        raise site.mismatch("`position` must be positive", "VALUE_OUT_OF_RANGE")
    found, kernel = _for_kernel(site, pattern), None
    if found and start.value == 1:
        kernel = _replacing(found, known(site, pattern), known(site, replacement))
    arguments = text, pattern, replacement, start
    return _either(site, found, kernel, matching.replace, k.STRING, *arguments)


def _replacing(found: Translation, pattern: str, replacement: str | None) -> Code | None:
    # The kernel skips an empty match that is just after another match.
    once = re.fullmatch(r"\\A[^|]*", found.kernel or "")
    if replacement is None or (found.may_be_empty and replacement and not once):
        return None
    try:
        parts = matching.replacement_parts(replacement, pattern)
    except SparkRuntimeException:  # it is raised if a row matches
        return None
    groups = [each for each in parts if isinstance(each, int)]
    if found.literal and not groups:
        return "replace({0}, {2}, {3})", _text(found.literal), _text("".join(map(str, parts)))
    if max(groups, default=0) > _KERNEL_GROUPS:
        return None
    written = [x.replace("\\", "\\\\") if isinstance(x, str) else f"\\{x}" for x in parts]
    return "regexp_replace({0}, {1}, {2}, 'g')", _text("".join(written))


@function("split", "str: string, pattern: lit string, limit: int = -1")
def _split(site: Site, text: Expr, pattern: Expr, limit: Expr) -> Expr:
    """The parts between matches. With a positive `limit`, the last of so many has the rest."""
    found, most = _for_kernel(site, pattern), known(site, limit)
    kernel: Code | None = None
    if found and most is not None:
        if found.literal or known(site, pattern) == "":
            code = "string_split({0}, {2})"
            if not found.literal:
                code = f"CASE WHEN {{0}} = '' THEN [''] ELSE {code} END"
            if most > 0:
                joined = "list_append(p[:{3} - 1], concat_ws({2}, p[{3}:]))"
                code = (
                    f"invoke(lambda p: CASE WHEN len(p) > {{3}} THEN {joined} ELSE p END, {code})"
                )
            kernel = code, _text(found.literal), limit
        elif most <= 0 and not (found.may_be_empty or found.has_anchors):
            kernel = ("regexp_split_to_array({0}, {1})",)
    kind = ArrayType(k.STRING, False)
    return _either(site, found, kernel, matching.split, kind, text, pattern, limit)
