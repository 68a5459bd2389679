"""The bits of integers, and their digits in other bases."""

import re
import string
from functools import partial

from lineal.sql.errors import ArithmeticException, IllegalArgumentException
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.logic import raising
from lineal.types.datatypes import IntegralType

_DIGITS = string.digits + string.ascii_uppercase
_WORD = 2**64
# The bases that the kernel reads: their digits, and how it is told.
_PLAIN = {2: ("[01]+", "0b"), 10: ("[0-9]+", ""), 16: ("[0-9a-fA-F]+", "0x")}
_BITMAP = 32768  # bits

native("bin", "col: long", k.STRING, "bin({0})", "The number's 64 bits, from the first 1 on.")
native(
    "bit_count",
    "col: integral|boolean",
    k.INT,
    "bit_count(CAST({0} AS BIGINT))",
    "How many bits are set, once the number is widened to 64.",
)
native(
    "bitmap_bit_position",
    "col: long",
    k.LONG,
    f"CASE WHEN {{0}} > 0 THEN ({{0}} - 1) % {_BITMAP} ELSE -({{0}} % {_BITMAP}) END",
    "Which bit of its bitmap stands for the number.",
)
native(
    "bitmap_bucket_number",
    "col: long",
    k.LONG,
    f"CASE WHEN {{0}} > 0 THEN ({{0}} - 1) // {_BITMAP} + 1 ELSE {{0}} // {_BITMAP} END",
    "Which bitmap holds the number.",
)
native(
    "bitmap_count",
    "col: binary",
    k.LONG,
    "CASE WHEN octet_length({0}) = 0 THEN 0 ELSE bit_count(CAST({0} AS BIT)) END",
    "How many bits of the bytes are set.",
)


@function("bit_get getbit", "col: integral, pos: int")
def _bit_get(site: Site, col: Expr, pos: Expr) -> Expr:
    """The bit at a position, where 0 is the least significant."""
    assert isinstance(col.type, IntegralType)
    last = col.type.bits - 1
    message = f"'[INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE] ', {{1}}, ' is not from 0 to {last}'"
    code = (
        f"CASE WHEN {{0}} IS NOT NULL AND {{1}} NOT BETWEEN 0 AND {last} "
        f"THEN {raising(IllegalArgumentException, message)} ELSE ({{0}} >> {{1}}) & 1 END"
    )
    return site.native(code, k.BYTE, col, pos, strict=True)


@function("conv", "col: string, fromBase: int, toBase: int")
def _conv(site: Site, col: Expr, source: Expr, target: Expr) -> Expr:
    """The digits of a 64-bit number in another base. Only a negative `toBase` gives a sign."""
    converted = partial(_converted, site.mode == "ansi")
    fast = ""
    if (base := known(site, source)) in _PLAIN:
        digits, prefix = _PLAIN[base]
        usual = f"regexp_full_match({{0}}, '{digits}') AND {{2}} BETWEEN 2 AND {len(_DIGITS)}"
        value = f"TRY_CAST('{prefix}' || {{0}} AS UBIGINT)"
        other = f"to_base(TRY_CAST({value} AS BIGINT), {{2}})"
        written = f"CASE WHEN {{2}} = 10 THEN CAST({value} AS VARCHAR) ELSE {other} END"
        fast = f"CASE WHEN {usual} THEN {written} END"
    arguments = col, source, target
    return site.per_row(converted, k.STRING, *arguments, fast=fast, nullable=True, strict=True)


def _converted(raises: bool, text: str, source: int, target: int) -> str | None:
    text = text.strip(" ")
    if not (text and 2 <= source <= len(_DIGITS) and 2 <= abs(target) <= len(_DIGITS)):
        return None
    found = re.match(f"(?ai)(-?)0*([{_DIGITS[:source]}]*)", text)
    assert found
    negative, value = bool(found[1]), int(found[2][:65] or "0", source)
    if value >= _WORD and raises:
        raise ArithmeticException(f"[ARITHMETIC_OVERFLOW] {text} does not fit in 64 bits")
    value = min(value, _WORD - 1)
    if negative and target > 0:
        value = _WORD - 1 if value >= _WORD // 2 else -value % _WORD
    elif target < 0 and value >= _WORD // 2:
        negative, value = True, _WORD - value
    digits = ""
    while value or not digits:
        value, digit = divmod(value, abs(target))
        digits = _DIGITS[digit] + digits
    return "-" * (negative and target < 0) + digits


@function("py:shiftLeft py:shiftRight py:shiftRightUnsigned", "col: int|long, numBits: int")
def _shift(site: Site, col: Expr, bits: Expr) -> Expr:
    """An older name of the function in lower case."""
    site.name = site.name.lower()
    return site.apply(site.name, col, bits)
