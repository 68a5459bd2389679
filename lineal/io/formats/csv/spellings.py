"""Notices spellings that a reader must not guess at, and names the option that settles them."""

import re
import warnings

from lineal.io.errors import MalformedInputError
from lineal.types.datatypes import StructField
from lineal.types.merging import DOUBLE, STRING
from lineal.types.parsing import TextParser

_NUMBER = re.compile(r"[(+\-\u2212$€£¥ ]*+\d++(?:[.,'\u2019\s]\d{3})*(?:[.,]\d++)?[)%\-€\s]*+")
_THOUSANDS = re.compile(r"[+-]?(?:[1-9]\d{0,2}\.\d{3}|\d{1,3})")
_DATE = re.compile(
    r"(?:\d{1,2}([/.-])\d{1,2}\1(?:\d\d){1,2}|\d{4}([/.])\d{1,2}\2\d{1,2}"
    r"|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
    r"|\d{4}-\d\d-\d\d)(?:[ T,].*)?"
)
_KINDS = (
    (_DATE, "dates", "`dateFormat`, `timestampFormat`"),
    (_NUMBER, "numbers", "`decimalSeparator`, `groupingSeparator`"),
)


def review_names(path: str, names: list[str]) -> None:
    if padded := [name for name in names if name != name.strip()]:
        _warn(
            f"{path}: the column name {padded[0]!r} keeps its spaces, as values do. Pass "
            "ignoreLeadingWhiteSpace=True or ignoreTrailingWhiteSpace=True to drop them"
        )


def refuse_thousands(path: str, column: StructField, texts: list[str]) -> None:
    """Where semicolons separate the fields, 1.234 is as likely to be over a thousand."""
    doubtful = column.dataType == DOUBLE and all(map(_THOUSANDS.fullmatch, texts))
    if doubtful and (example := next((text for text in texts if "." in text), "")):
        raise MalformedInputError(
            f"{path}: {example!r} in column {column.name!r} may be a fraction or thousands. Pass "
            "decimalSeparator='.', or decimalSeparator=',' with groupingSeparator='.'"
        )


def explain_text(path: str, column: StructField, texts: list[str], parser: TextParser) -> None:
    """Say why a column stays text, if most of its first values look like dates or numbers."""
    if column.dataType != STRING:
        return
    for pattern, kind, options in _KINDS:
        if 2 * sum(pattern.fullmatch(text.strip()) is not None for text in texts) > len(texts):
            odd = next((repr(text) for text in texts if parser.classify(text) == STRING), None)
            _warn(
                f"{path}: column {column.name!r} looks like {kind}, but stays text because of "
                f"{odd or 'a later value'}. See {options}, `nullValue` and `schema`"
            )
            return


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
