"""`format_string`, with the conversions of `java.util.Formatter`."""

import re
import struct
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache, partial
from typing import Any, NamedTuple

from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    UnsupportedOperationException,
)
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import double_text
from lineal.sql.plans.logic import coalesce
from lineal.types import datatypes as t

_PIECE = re.compile(r"(?s)%(?:([0-9]+)\$)?([-#+ 0,(<]*)([0-9]*)(?:\.([0-9]+))?(.?)|[^%]+")
# The flags that each conversion takes.
_FLAGS = {"s": "-", "b": "-", "c": "-", "%": "-", "n": "", "d": "-+ 0,(", "o": "-#0", "x": "-#0"}
_FLAGS |= {"e": "-#+ 0(", "f": "-#+ 0,(", "g": "-+ 0,("}
_KERNEL_PLACES = 12


class _Field(NamedTuple):
    source: str
    argument: int
    flags: str
    width: int
    precision: int | None
    conversion: str


@function("format_string", "format: lit string, *cols: any")
@function("printf", "format: string, *cols: any")
def _format(site: Site, form: Expr, *cols: Expr) -> Expr:
    """The values written into a template, as by C's `printf`."""
    plain = t.NumericType | t.BooleanType
    values = [x if isinstance(x.type, plain) else site.cast(x, k.STRING) for x in cols]
    if (template := known(site, form)) is None:
        return _in_python(site, form, values)
    parts = [
        site.let(values[each.argument], partial(_bound, site, each))
        if isinstance(each, _Field)
        else Literal(each, k.STRING)
        for each in _pieces(template, len(values))
    ]
    return site.apply("concat", *parts)


def _in_python(site: Site, form: Expr, values: list[Expr]) -> Expr:
    fill = partial(_filled, [each.type for each in values])
    return site.per_row(fill, k.STRING, form, *values, nulls=True, nullable=form.nullable)


def _bound(site: Site, field: _Field, value: Expr) -> Expr:
    """One field, in the kernel if it is of the usual kinds."""
    source, _, flags, width, places, conversion = field
    whole, null = isinstance(value.type, t.IntegralType), Literal("null".rjust(width), k.STRING)
    if places is None and whole and conversion == "d" and flags in ("", "0"):
        code = f"printf('%{flags}{width or ''}d', {{0}})"
        return coalesce(site.native(code, k.STRING, value), null)
    if places is None and conversion == "s" and not width:
        return coalesce(site.cast(value, k.STRING), null)
    alone = Literal(re.sub(r"[0-9]+\$|<", "", source), k.STRING)
    slow = _in_python(site, alone, [value])
    places = 6 if places is None else places
    if conversion != "f" or flags or width or value.type != k.DOUBLE or places > _KERNEL_PLACES:
        return slow
    rounded = site.apply("round", value, Literal(places, k.INT))
    digits = f"CASE WHEN signbit({{0}}) THEN '-' ELSE '' END || printf('%.{places}f', abs({{1}}))"
    code = f"CASE WHEN abs({{0}}) < 1e{14 - places} THEN {digits} END"
    return coalesce(site.native(code, k.STRING, value, rounded), slow)


@lru_cache(maxsize=1024)
def _pieces(template: str, count: int) -> list[str | _Field]:
    pieces: list[str | _Field] = []
    taken, argument = 0, -1
    for found in _PIECE.finditer(template):
        index, flags, width, precision, conversion = found.groups()
        if conversion is None:
            pieces.append(found[0])
            continue
        if conversion in tuple("tThHaA"):
            raise UnsupportedOperationException(f"The conversion %{conversion} is not supported")
        kind, own = conversion.lower(), flags.replace("<", "")
        if (
            kind not in _FLAGS
            or conversion in "DFNO"
            or not set(own) <= set(_FLAGS[kind])
            or (precision and kind not in "sbefg")
            or len(set(own) & set("-0")) > bool(width)
            or set("+ ") <= set(own)
        ):
            raise IllegalArgumentException(f"In the format {template!r}, {found[0]} means nothing")
        places = int(precision) if precision else None
        field = _Field(found[0], -1, own, int(width or 0), places, conversion)
        if kind in "%n":
            pieces.append(_padded(field, "%" if kind == "%" else "\n"))
            continue
        if index and not int(index):
            raise AnalysisException("[INVALID_PARAMETER_VALUE.ZERO_INDEX] Values count from %1$")
        if "<" not in flags:
            argument, taken = (int(index) - 1, taken) if index else (taken, taken + 1)
        if not 0 <= argument < count:
            raise IllegalArgumentException(f"In the format {template!r}, {found[0]} has no value")
        pieces.append(field._replace(argument=argument))
    return pieces


def _filled(kinds: list[t.DataType], template: str | None, *values: Any) -> str | None:
    if template is None:
        return None
    return "".join(
        [
            x
            if isinstance(x, str)
            else _padded(x, _written(x, values[x.argument], kinds[x.argument]))
            for x in _pieces(template, len(values))
        ]
    )


def _padded(field: _Field, text: str) -> str:
    text = text.upper() if field.conversion.isupper() else text
    return text.ljust(field.width) if "-" in field.flags else text.rjust(field.width)


def _written(field: _Field, value: Any, kind: t.DataType) -> str:
    conversion, flags = field.conversion.lower(), field.flags
    if conversion == "b":
        value, kind = value is not None and value is not False, k.BOOLEAN
    if value is None or conversion in "sb":
        return _as_text(value, kind)[: field.precision]
    if isinstance(kind, t.IntegralType):
        if conversion == "d":
            return _signed(field, value < 0, format(abs(value), "," * ("," in flags)))
        if conversion in "ox":
            prefix = {"o": "0", "x": "0x"}[conversion] * ("#" in flags)
            digits = format(value % 2**kind.bits, conversion)
            return prefix + digits.zfill((field.width - len(prefix)) * ("0" in flags))
        if conversion == "c" and (0 <= value < 0xD800 or 0xE000 <= value <= 0x10FFFF):
            return chr(value)
    elif isinstance(kind, t.NumericType) and conversion in "efg":
        number = Decimal(str(value))
        if number.is_nan():
            return "NaN"
        if number.is_infinite():
            return _signed(field._replace(width=0), number < 0, "Infinity")
        return _signed(field, number.is_signed(), _fraction(field, number.copy_abs()))
    raise IllegalArgumentException(f"{field.source} cannot write the {k.type_sql(kind)} {value!r}")


def _as_text(value: Any, kind: t.DataType) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if kind == k.FLOAT:  # with the fewest digits that tell it from other floats
        spellings = [f"{value:.{n}g}" for n in range(1, 10)]
        bits = struct.pack("f", value)
        value = next((float(x) for x in spellings if struct.pack("f", float(x)) == bits), value)
    if isinstance(value, float):
        return double_text(value)
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _fraction(field: _Field, number: Decimal) -> str:
    """Java rounds the shortest digits of a double, and not its binary value."""
    conversion, places = field.conversion.lower(), 6 if field.precision is None else field.precision
    with localcontext(rounding=ROUND_HALF_UP):
        places = max(places - 1, 0) if conversion == "g" else places
        mantissa, _, power = f"{number:.{places}e}".partition("e")
        exponent, point = int(power) if number else 0, "." * ("#" in field.flags and not places)
        if conversion == "g" and -4 <= exponent <= places:
            conversion, places = "f", places - exponent
        if conversion == "f":
            return f"{number:{',' * (',' in field.flags)}.{places}f}{point}"
    return f"{mantissa}{point}e{exponent:+03d}"


def _signed(field: _Field, negative: bool, digits: str) -> str:
    before, after = "".join(set(field.flags) & set("+ ")), ""
    if negative:
        before, after = ("(", ")") if "(" in field.flags else ("-", "")
    return before + digits.zfill((field.width - len(before + after)) * ("0" in field.flags)) + after
