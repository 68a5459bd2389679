"""`to_char` and `to_number`, whose formats picture a number, as `S$9,999.00` does."""

import re
from decimal import Decimal
from functools import lru_cache, partial
from typing import NamedTuple

from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.sql.library.registry import function
from lineal.sql.library.rounding import as_exact
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.types.datatypes import MAX_PRECISION, DecimalType

_FORMAT = re.compile(r"(S|MI|)(\$?)((?:[09]+(?:,[09]+)*)?)(\.?)([09]*)(S|MI|PR|)")
_SIGNS = {"": "", "S": "[+-]?", "MI": "-?", "PR": ">?"}


class _Picture(NamedTuple):
    leading: str
    currency: str
    groups: list[str]  # of the whole part
    point: str
    scale: int
    trailing: str

    @property
    def digits(self) -> int:
        return sum(map(len, self.groups))


@lru_cache(maxsize=1024)
def _picture(form: str) -> _Picture:
    if found := _FORMAT.fullmatch(form.upper().replace("G", ",").replace("D", ".")):
        leading, currency, whole, point, fraction, trailing = found.groups()
        picture = _Picture(leading, currency, whole.split(","), point, len(fraction), trailing)
        twice = leading and leading == trailing
        if 0 < picture.digits + picture.scale <= MAX_PRECISION and not twice:
            return picture
    raise AnalysisException(
        f"[INVALID_FORMAT] {form!r} is no format for a number. In order, one may have S or MI, $, "
        "digits (0 or 9) with commas between them, a point, more digits, and S, MI or PR"
    )


@function("to_number try_to_number", "col: string, format: string")
def _to_number(site: Site, col: Expr, given: Expr) -> Expr:
    """The decimal that a text spells in a format. With `try_`, null if it does not fit that."""
    form = site.constant(given, "`format`")
    if form.value is None:
        return Literal(None, DecimalType(10, 0))
    picture, tries = _picture(form.value), site.name == "try_to_number"
    kind = DecimalType(picture.digits + picture.scale, picture.scale)
    return site.per_row(partial(_read, tries), kind, col, form, nullable=tries or col.nullable)


@lru_cache(maxsize=1024)
def _reader(form: str) -> re.Pattern[str]:
    picture, whole, needed = _picture(form), "", False
    for at, group in enumerate(picture.groups):
        # A group that starts with 0 must be full, and so the comma after it must be there.
        whole = f"{whole}," if needed else f"(?:{whole},)?" if at else ""
        whole += f"[0-9]{{{len(group) * group.startswith('0')},{len(group)}}}"
        needed = needed or group.startswith("0")
    before = "<?" * (picture.trailing == "PR") + _SIGNS[picture.leading]
    fraction = rf"(?:\.([0-9]{{0,{picture.scale}}}))?" if picture.point else "()"
    currency = re.escape(picture.currency)
    return re.compile(f"{before}{currency}({whole}){fraction}{_SIGNS[picture.trailing]}")


def _read(tries: bool, text: str, form: str) -> Decimal | None:
    found = _reader(form).fullmatch("".join(text.split()))
    if found and ("<" in text) == (">" in text):
        whole, fraction = found[1].replace(",", ""), found[2] or ""
        if whole or fraction:
            negative = (text.count("-") + text.count("<")) % 2
            return Decimal(f"{'-' * negative}{whole}.{fraction}")
    if tries:
        return None
    raise IllegalArgumentException(
        f"[INVALID_FORMAT.MISMATCH_INPUT] {text!r} does not fit the format {form}. "
        "Use try_to_number to get null"
    )


@function("to_char to_varchar", "col: any, format: string")
def _to_char(site: Site, col: Expr, given: Expr) -> Expr:
    """A number, a date or a time written in a format, or bytes in `hex`, `base64` or `utf-8`."""
    if isinstance(col.type, k.DATETIMES):
        site.label = f"date_format({', '.join(site.labels)})"
        return site.apply("date_format", col, given)
    form = site.constant(given, "`format`")
    if col.type == k.BINARY:
        name = str(form.value).lower().strip()
        if name == "utf-8":
            return site.apply("decode", col, Literal(name, k.STRING))
        if name not in ("hex", "base64"):
            raise AnalysisException(
                "[INVALID_PARAMETER_VALUE.BINARY_FORMAT] Bytes are written in hex, base64 or utf-8"
            )
        site.label = f"{name}({site.labels[0]})"
        return site.apply(name, col)
    site.label = f"to_char({', '.join(site.labels)})"
    if form.value is not None:
        _picture(form.value)
    if col.type == k.STRING:
        col = site.cast(col, DecimalType(38, 18))
    return site.per_row(_write, k.STRING, as_exact(site, site.expect(col, "numeric")), form)


def _write(value: Decimal, form: str) -> str:
    picture, negative = _picture(form), value < 0
    whole, _, fraction = f"{value.copy_abs():f}".partition(".")
    whole, fraction = whole.lstrip("0"), fraction.rstrip("0")
    if len(whole) > picture.digits or len(fraction) > picture.scale:
        whole, fraction = "#" * picture.digits, "#" * picture.scale
    text, whole = "", whole.rjust(picture.digits)
    for at, group in enumerate(picture.groups):
        part, whole = whole[: len(group)], whole[len(group) :]
        text += ("," if text[-1:].isdigit() else " ") * bool(at)
        text += part.replace(" ", "0") if group.startswith("0") else part
    marks = {"": "", "S": "+-"[negative], "MI": " -"[negative], "PR": ">" if negative else "  "}
    before = "<" * (negative and picture.trailing == "PR") + marks[picture.leading]
    # A sign moves up to the digits, unless a $ is between.
    text = before + picture.currency + text
    text = re.sub(r"^([<+-]+)( +)", r"\2\1", text)
    if picture.point:
        text = re.sub(" $", "0", text) + "." * bool(picture.scale)
    text += fraction.ljust(picture.scale, "0") + marks[picture.trailing]
    return text + " " * (bool(picture.point) and not picture.scale)
