"""Bytes as text and text as bytes: character sets, hexadecimal, base 64 and base 32."""

import base64
import re

from lineal.sql.errors import IllegalArgumentException, SparkRuntimeException
from lineal.sql.library.comparison import compared
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import case, coalesce, failure, is_not_null

_CHARSETS = "us-ascii", "iso-8859-1", "utf-8", "utf-16be", "utf-16le", "utf-16", "utf-32"
_BASE64 = "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?"
_LINE_BYTES = 57  # that fill a line of base 64


@function("hex", "col: long|binary|string")
def _hex(site: Site, col: Expr) -> Expr:
    """The number or the bytes in hexadecimal."""
    return site.native("hex({0})", k.STRING, col, strict=True)


@function("unhex", "col: string")
def _unhex(site: Site, col: Expr) -> Expr:
    """The bytes that hexadecimal digits spell, or null if there is anything else."""
    return site.native("TRY(from_hex({0}))", k.BINARY, col, nullable=True, strict=True)


@function("base64", "col: binary")
def _base64(site: Site, col: Expr) -> Expr:
    """The bytes in base 64, in lines of 76 characters."""
    lines = "regexp_extract_all(to_base64({0}), '.{{1,76}}')"
    code = (
        f"CASE WHEN octet_length({{0}}) > {_LINE_BYTES} "
        f"THEN concat_ws(chr(13) || chr(10), {lines}) ELSE to_base64({{0}}) END"
    )
    return site.native(code, k.STRING, col, strict=True)


@function("unbase64", "col: string")
def _unbase64(site: Site, col: Expr) -> Expr:
    """The bytes that base 64 spells. Characters that are not of its alphabet are skipped."""
    return site.per_row(_from_base64, k.BINARY, col, fast="TRY(from_base64({0}))", strict=True)


def _from_base64(text: str) -> bytes:
    digits = re.sub("[^A-Za-z0-9+/=]", "", text)
    if not re.fullmatch(f"{_BASE64}(?:(?<==)=*)?", digits):
        raise IllegalArgumentException(f"{text!r} does not end as base 64 must")
    return base64.b64decode(digits + "==")


@function("to_base32", "col: binary")
def _to_base32(site: Site, col: Expr) -> Expr:
    """The bytes in base 32."""
    return site.cast(site.per_row(base64.b32encode, k.BINARY, col, strict=True), k.STRING)


@function("from_base32", "col: string")
def _unbase32(site: Site, col: Expr) -> Expr:
    """The bytes that base 32 spells."""
    return site.per_row(_from_base32, k.BINARY, col, strict=True)


def _from_base32(text: str) -> bytes:
    digits = re.sub("[^A-Z2-7]", "", text.partition("=")[0].upper())
    return base64.b32decode(digits + "A" * (-len(digits) % 8))[: len(digits) * 5 // 8]


@function("to_binary try_to_binary", "col: string, format: string = ?")
def _to_binary(site: Site, col: Expr, form: Expr | None) -> Expr:
    """The bytes that a text spells in `hex`, `base64` or `utf-8`. With `try_`, null if none."""
    name = "hex" if form is None else site.constant(form, "`format`").value
    name, tries = name and name.lower(), site.name.startswith("try")
    if name in ("utf-8", "utf8"):
        return site.native("encode({0})", k.BINARY, col, nullable=True, strict=True)
    if name == "hex":
        made = _unhex(site, col)
    elif name == "base64":
        code = r"regexp_full_match(regexp_replace({0}, '\s', '', 'g'), {1})"
        valid = site.native(code, k.BOOLEAN, col, Literal(_BASE64, k.STRING))
        made = case([(valid, _unbase64(site, col))], Literal(None, k.BINARY))
    elif name is None or tries:
        return Literal(None, k.BINARY)
    else:
        raise site.mismatch("`format` must be hex, base64 or utf-8", "INVALID_ARG_VALUE")
    if tries:
        return made
    code = f"'[CONVERSION_INVALID_INPUT] ' || {{0}} || ' is not {name}. Use try_to_binary for null'"
    error = failure(IllegalArgumentException, site.native(code, k.STRING, col), k.BINARY)
    return coalesce(made, case([(is_not_null(col), error)], Literal(None, k.BINARY)))


@function("encode", "col: string, charset: lit string")
def _encode(site: Site, col: Expr, charset: Expr) -> Expr:
    """The text's bytes in a character set."""
    if str(known(site, charset)).lower() == "utf-8":
        return site.native("encode({0})", k.BINARY, col, nullable=True, strict=True)
    return site.per_row(_encoded, k.BINARY, col, charset, nullable=True, strict=True)


@function("py:decode", "col: binary, charset: lit string", label="decode({0}, {1})")
def _decode_bytes(site: Site, col: Expr, charset: Expr) -> Expr:
    """The text that bytes spell in a character set."""
    fast = "TRY(decode({0}))" if str(known(site, charset)).lower() == "utf-8" else ""
    return site.per_row(_decoded, k.STRING, col, charset, fast=fast, nullable=True, strict=True)


@function("decode", "*parts: any", in_python=False)
def _decode(site: Site, *parts: Expr) -> Expr:
    """With more than two arguments: a value, pairs of a choice and a result, and a default."""
    if len(parts) < 2:
        raise site.wrong_count(len(parts), "at least two values")
    if len(parts) == 2:
        return site.apply("py:decode", *parts)

    def choose(value: Expr) -> Expr:
        rest = list(parts[1:])
        rest[:-1:2] = [compared(site, "<=>", value, each) for each in rest[:-1:2]]
        return site.apply("case", *rest)

    return site.let(parts[0], choose)


def _codec(charset: str) -> str:
    """Java's UTF-16 and UTF-32 start with the most significant byte."""
    name = charset.lower()
    if name not in _CHARSETS:
        raise IllegalArgumentException(
            f"[INVALID_PARAMETER_VALUE.CHARSET] {charset!r} is none of {', '.join(_CHARSETS)}"
        )
    return f"{name}be" if name in ("utf-16", "utf-32") else name


def _malformed(error: UnicodeError) -> SparkRuntimeException:
    return SparkRuntimeException(f"[MALFORMED_CHARACTER_CODING] {error}")


def _encoded(text: str, charset: str) -> bytes:
    mark = "\ufeff" if text and charset.lower() == "utf-16" else ""
    try:
        return (mark + text).encode(_codec(charset))
    except UnicodeError as error:
        raise _malformed(error) from None


def _decoded(data: bytes, charset: str) -> str:
    codec = _codec(charset)
    marks = "\ufeff".encode(codec, "ignore"), "\ufeff".encode(codec, "ignore")[::-1]
    try:
        return data.decode(
            charset if codec != charset.lower() and data.startswith(marks) else codec
        )
    except UnicodeError as error:
        raise _malformed(error) from None


@function("is_valid_utf8 make_valid_utf8 validate_utf8 try_validate_utf8", "str: string|binary")
def _utf8(site: Site, value: Expr) -> Expr:
    """Whether bytes are UTF-8; or their text, with U+FFFD, an error or null where they are not."""
    if site.name == "make_valid_utf8":
        return site.native("{0}", k.STRING, site.cast(value, k.STRING), nullable=True)
    text = "{0}" if value.type == k.STRING else "TRY(decode({0}))"
    if site.name == "is_valid_utf8":
        code = f"CASE WHEN {{0}} IS NOT NULL THEN {text} IS NOT NULL END"
        return site.native(code, k.BOOLEAN, value, nullable=True, strict=True)
    if site.name == "validate_utf8":
        return site.per_row(_invalid, k.STRING, value, fast=text, nullable=True, strict=True)
    return site.native(text, k.STRING, value, nullable=True, strict=True)


def _invalid(data: bytes) -> str:
    raise IllegalArgumentException(f"[INVALID_UTF8_STRING] {data!r} is not UTF-8")
