"""Notices numbers and dates that are spelled in a way which inference must not guess at."""

import re
import warnings

from lineal.io.errors import MalformedInputError
from lineal.types.datatypes import DataType
from lineal.types.merging import DOUBLE, STRING

_NUMBER = re.compile(r"[+-]?\d+(?:[.,'\u2019 \xa0\u202f]\d{3})*(?:[.,]\d+)?")
_THOUSANDS = re.compile(r"[+-]?(?:[1-9]\d{0,2}\.\d{3}|\d{1,3})")
_DATE = re.compile(
    r"(?:\d{1,2}([/.-])\d{1,2}\1(?:\d\d){1,2}|\d{4}([/.])\d{1,2}\2\d{1,2}"
    r"|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d{1,2}, \d{4})(?:[ T,].*)?"
)


def review(path: str, name: str, kind: DataType, texts: list[str], point_in_doubt: bool) -> None:
    """Given the first values of a column, refuse an ambiguous type, or explain a textual one."""
    doubtful = kind == DOUBLE and point_in_doubt and all(map(_THOUSANDS.fullmatch, texts))
    if doubtful and (example := next((text for text in texts if "." in text), "")):
        raise MalformedInputError(
            f"{path}: {example!r} in column {name!r} may be a fraction or thousands. Pass "
            "decimalSeparator='.', or decimalSeparator=',' with groupingSeparator='.'"
        )
    if kind != STRING or not texts:
        return
    if all(map(_DATE.fullmatch, texts)):
        example, advice = texts[0], "dates, pass `dateFormat` or `timestampFormat`"
    elif all(map(_NUMBER.fullmatch, texts)):
        example = next((text for text in texts if re.search(r"[^\d.+-]", text)), "")
        advice = "numbers, pass `decimalSeparator` or `groupingSeparator`"
    else:
        return
    if example:
        warnings.warn(
            f"{path}: column {name!r} stays text. If values like {example!r} are {advice}",
            stacklevel=1,
        )
