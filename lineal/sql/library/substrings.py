"""Functions that find one text in another, or take a part of one."""

from collections.abc import Callable

from lineal.sql.errors import SparkRuntimeException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import text_or_bytes
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import raising

_ALL = Literal(2**31 - 1, k.INT)
_ONE = Literal(1, k.INT)
_TESTS: dict[str, tuple[str, Callable[[bytes, bytes], bool]]] = {
    "contains": ("contains", bytes.__contains__),
    "startswith": ("starts_with", bytes.startswith),
    "endswith": ("ends_with", bytes.endswith),
}


def _is_positive(value: Expr) -> bool:
    return isinstance(value, Literal) and (value.value or 0) > 0


@function("contains", "left: string|binary, right: string|binary")
@function("startswith", "str: string|binary, prefix: string|binary")
@function("endswith", "str: string|binary, suffix: string|binary")
def _has(site: Site, whole: Expr, part: Expr) -> Expr:
    """Whether the first value has the second in it, at its start, or at its end."""
    values, (name, test) = text_or_bytes(site, whole, part), _TESTS[site.name]
    if values[0].type == k.BINARY:
        return site.per_row(test, k.BOOLEAN, *values, strict=True)
    return site.native(f"{name}({{0}}, {{1}})", k.BOOLEAN, *values, strict=True)


@function("substring substr", "str: string|binary, pos: int, len: int = 2147483647")
def _substring(site: Site, text: Expr, pos: Expr, length: Expr) -> Expr:
    """`len` characters from a position, which counts from 1, or from the end if negative."""
    if text.type == k.STRING and _is_positive(pos) and _is_positive(length):
        return site.native("substring({0}, {1}, {2})", k.STRING, text, pos, length, strict=True)
    size = "length({0})" if text.type == k.STRING else "octet_length({0})"
    skipped = f"CASE WHEN {{1}} < 0 THEN {size} + {{1}} ELSE {{1}} - sign({{1}}) END"
    part = "({0})[greatest(skipped, 0) + 1:greatest(skipped + {2}, 0)]"
    code = f"CASE WHEN skipped + {{2}} IS NOT NULL THEN {part} END"
    code = f"invoke(lambda skipped: {code}, CAST({skipped} AS BIGINT))"
    return site.native(code, text.type, text, pos, length, strict=True)


@function("left", "str: string|binary, len: int")
def _left(site: Site, text: Expr, length: Expr) -> Expr:
    """The first so many characters."""
    return _substring(site, text, _ONE, length)


@function("right", "str: string, len: int")
def _right(site: Site, text: Expr, length: Expr) -> Expr:
    """The last so many characters."""
    code = "right({0}, CASE WHEN {1} < 0 THEN 0 ELSE {1} END)"
    return site.native(code, k.STRING, text, length, nullable=True, strict=True)


@function("overlay", "src: string|binary, replace: string|binary, pos: int, len: int = -1")
def _overlay(site: Site, text: Expr, patch: Expr, pos: Expr, length: Expr) -> Expr:
    """The value with `len` characters from `pos` replaced: by default, as many as it gains."""
    if text.type != patch.type:
        text, patch = site.common(text, patch)

    def patched(whole: Expr) -> Expr:
        code = "{0} + CASE WHEN {1} < 0 THEN {2} ELSE {1} END"
        resumed = site.native(code, k.INT, pos, length, site.apply("length", patch))
        before = _substring(site, whole, _ONE, site.native("{0} - 1", k.INT, pos))
        return site.apply("concat", before, patch, _substring(site, whole, resumed, _ALL))

    return site.let(text, patched)


@function("instr", "str: string, substr: lit string, start: int = ?, occurrence: int = ?")
def _instr(site: Site, text: Expr, part: Expr, start: Expr | None, nth: Expr | None) -> Expr:
    """Where a text occurs, counting from 1, or 0. A negative `start` searches backwards."""
    if start is None:
        return site.native("instr({0}, {1})", k.INT, text, part, strict=True)
    if nth is None:
        site.labels.append("1")
    return site.per_row(_occurrence, k.INT, text, part, start, nth or _ONE, strict=True)


def _occurrence(text: str, part: str, start: int, nth: int) -> int:
    if nth <= 0:
        raise SparkRuntimeException(
            f"[INVALID_PARAMETER_VALUE.OCCURRENCE] `occurrence` must be positive, not {nth}"
        )
    if not part or not start:
        return int(not part)
    at = start - 2 if start > 0 else len(text) + start + 1
    for _ in range(nth):
        at = (
            text.find(part, at + 1)
            if start > 0
            else text.rfind(part, 0, max(at - 1 + len(part), 0))
        )
        if at < 0:
            break
    return at + 1


@function("locate", "substr: lit string, str: string, pos: int = 1")
@function("position", "substr: string, str: string, start: int = 1")
def _locate(site: Site, part: Expr, text: Expr, start: Expr) -> Expr:
    """Where a text first occurs from a position on, counting from 1, or 0."""
    if start == _ONE:
        return site.native("instr({1}, {0})", k.INT, part, text, strict=True)
    found = "coalesce(nullif(instr(substring({1}, {2}), {0}), 0) + {2} - 1, 0)"
    code = (
        "CASE WHEN {2} IS NULL THEN 0 WHEN {0} IS NULL OR {1} IS NULL THEN NULL "
        f"WHEN {{2}} < 1 THEN 0 WHEN {{0}} = '' THEN 1 ELSE {found} END"
    )
    return site.native(code, k.INT, part, text, start, nullable=part.nullable or text.nullable)


@function("find_in_set", "str: string, str_array: string")
def _find_in_set(site: Site, item: Expr, items: Expr) -> Expr:
    """The place of a text among some that have commas between them, from 1, or 0."""
    found = "coalesce(list_position(string_split({1}, ','), {0}), 0)"
    code = f"CASE WHEN {{0}} IS NOT NULL AND {{1}} IS NOT NULL THEN {found} END"
    return site.native(code, k.INT, item, items, strict=True)


@function("split_part", "src: string, delimiter: string, partNum: int")
def _split_part(site: Site, text: Expr, delimiter: Expr, number: Expr) -> Expr:
    """One of the parts between delimiters, counting from 1, or from the end if negative."""
    zero = raising(SparkRuntimeException, "'[INVALID_INDEX_OF_ZERO] Parts count from 1 or -1'")
    code = (
        f"CASE WHEN {{0}} IS NULL OR {{1}} IS NULL OR {{2}} IS NULL THEN NULL WHEN {{2}} = 0 "
        f"THEN {zero} WHEN {{1}} <> '' THEN split_part({{0}}, {{1}}, {{2}}) "
        "WHEN {2} IN (1, -1) THEN {0} ELSE '' END"
    )
    return site.native(code, k.STRING, text, delimiter, number, strict=True)


@function("substring_index", "str: string, delim: lit string, count: int")
def _substring_index(site: Site, text: Expr, delimiter: Expr, count: Expr) -> Expr:
    """What is before so many delimiters, or after so many from the end if `count` is negative."""
    parts = "string_split({0}, {1})"
    kept = f"CASE WHEN {{2}} < 0 THEN {parts}[{{2}}:] ELSE {parts}[:{{2}}] END"
    # Occurrences of a longer delimiter may overlap, and then each counts.
    apart = "length({1}) = 1 OR length({1}) > 1 AND NOT contains(({1})[2:], ({1})[1])"
    fast = f"CASE WHEN {{0}} IS NOT NULL AND {{2}} IS NOT NULL AND ({apart}) THEN "
    fast += f"concat_ws({{1}}, {kept}) END"
    return site.per_row(_up_to, k.STRING, text, delimiter, count, fast=fast, strict=True)


def _up_to(text: str, delimiter: str, count: int) -> str:
    if not delimiter or not count:
        return ""
    at = _occurrence(text, delimiter, 1 if count > 0 else -1, abs(count)) - 1
    if at < 0:
        return text
    return text[:at] if count > 0 else text[at + len(delimiter) :]
