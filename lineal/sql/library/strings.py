"""Functions that measure, join, trim, pad and change the case of text."""

from typing import Any

from lineal.sql.errors import ArrayIndexOutOfBoundsException
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import raising, slots
from lineal.types.datatypes import ArrayType

IS_ASCII = "strlen({0}) = length({0})"
# The kernel maps one character to one, whatever is around it. For these that is not enough.
_SPECIAL_CASES = {"upper": "[ßŉǰΐΰևẖ-ẚὐ-ῼﬀ-ﬗ]", "lower": "[İΣ]"}
_SIDES = {"trim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}


def known(site: Site, value: Expr) -> Any:
    """What a constant comes to. `None` if it is null, or no constant."""
    return site.constant(value).value if value.is_constant else None


def text_or_bytes(site: Site, *values: Expr) -> list[Expr]:
    """The values as they are if all are binary, and otherwise as text."""
    if values and all(each.type == k.BINARY for each in values):
        return list(values)
    return [site.expect(each, "string") for each in values]


@function("length", "col: string|binary")
@function("len", "col: string|binary", in_python=False)
@function("char_length character_length", "str: string|binary")
def _length(site: Site, col: Expr) -> Expr:
    """How many characters a text has, or how many bytes a binary value."""
    code = "length({0})" if col.type == k.STRING else "octet_length({0})"
    return site.native(code, k.INT, col, strict=True)


@function("octet_length bit_length", "col: string|binary")
def _size(site: Site, col: Expr) -> Expr:
    """How many bytes or bits the value takes. Text counts as UTF-8."""
    code = "strlen({0})" if col.type == k.STRING else "octet_length({0})"
    return site.native(code + " * 8" * (site.name == "bit_length"), k.INT, col, strict=True)


@function("upper lower", "col: string")
@function("ucase lcase", "str: string")
def _case(site: Site, col: Expr) -> Expr:
    """The text in upper or lower case."""
    name = "upper" if site.name.startswith("u") else "lower"
    plain = f"{IS_ASCII} OR NOT regexp_matches({{0}}, '{_SPECIAL_CASES[name]}')"
    fast = f"CASE WHEN {plain} THEN {name}({{0}}) END"
    return site.per_row(getattr(str, name), k.STRING, col, fast=fast, strict=True)


@function("initcap", "col: string")
def _initcap(site: Site, col: Expr) -> Expr:
    """The text in lower case, with a capital at its start and after each space."""
    words = "list_transform(string_split(lower({0}), ' '), lambda w: upper(w[:1]) || w[2:])"
    fast = f"CASE WHEN {IS_ASCII} THEN concat_ws(' ', {words}) END"
    return site.per_row(_capitalized, k.STRING, col, fast=fast, strict=True)


def _capitalized(text: str) -> str:
    return " ".join([word.capitalize() for word in text.split(" ")])


@function("trim ltrim rtrim", "first: string, second: string = ?", in_python=False)
def _trim(site: Site, first: Expr, second: Expr | None) -> Expr:
    """With two arguments, the first has the characters to remove."""
    if second is None:
        return _trimmed(site, site.name, first, None)
    site.label = "TRIM({} {} FROM {})".format(_SIDES[site.name], *site.labels)
    return _trimmed(site, site.name, second, first)


@function("py:trim py:ltrim py:rtrim", "col: string, trim: string = ?")
def _python_trim(site: Site, col: Expr, characters: Expr | None) -> Expr:
    """The text without spaces, or the characters of `trim`, at both its ends or at one."""
    site.labels.reverse()
    return _trim(site, characters, col) if characters else _trim(site, col, None)


@function("btrim", "str: string, trim: string = ?")
def _btrim(site: Site, text: Expr, characters: Expr | None) -> Expr:
    """The text without spaces, or the characters of `trim`, at its ends."""
    return _trimmed(site, "trim", text, characters)


def _trimmed(site: Site, name: str, text: Expr, characters: Expr | None) -> Expr:
    if characters:
        return site.native(f"{name}({{0}}, {{1}})", k.STRING, text, characters, strict=True)
    # Looking is several times faster than trimming.
    padded = "starts_with({0}, ' ') OR ends_with({0}, ' ')"
    code = f"CASE WHEN {padded} THEN {name}({{0}}, ' ') ELSE {{0}} END"
    return site.native(code, k.STRING, text, strict=True)


@function("concat", "*cols: any")
def _concat(site: Site, *cols: Expr) -> Expr:
    """The texts, binary values or arrays one after another, or null if any is null."""
    if not cols:
        return Literal("", k.STRING)
    arrays = [isinstance(each.type, ArrayType) for each in cols]
    if any(arrays) and not all(arrays):
        raise site.mismatch("an array can be joined only to arrays", "DATA_DIFF_TYPES")
    values = site.common(*cols) if any(arrays) else text_or_bytes(site, *cols)
    return site.native(f"({slots(len(cols), ' || ')})", values[0].type, *values, strict=True)


@function("concat_ws", "sep: lit string, *cols: string|array")
def _concat_ws(site: Site, sep: Expr, *cols: Expr) -> Expr:
    """The texts and the items of arrays, but for the nulls, with a separator between them."""
    parts = [
        site.each(each, lambda item: site.expect(item, "string"))
        if isinstance(each.type, ArrayType)
        else each
        for each in cols or [Literal("", k.STRING)]
    ]
    code = f"concat_ws({slots(len(parts) + 1)})"
    return site.native(code, k.STRING, sep, *parts, nullable=sep.nullable)


@function("elt", "*inputs: any")
def _elt(site: Site, *inputs: Expr) -> Expr:
    """Of the arguments after the first, the one that the first numbers, from 1."""
    if len(inputs) < 2:
        raise site.wrong_count(len(inputs), "an index and at least one value")
    index, values = site.expect(inputs[0], "int"), text_or_bytes(site, *inputs[1:])
    code = "".join([f" WHEN {{0}} = {n} THEN {{{n}}}" for n in range(1, len(inputs))])
    if site.mode == "ansi":
        message = f"'[INVALID_ARRAY_INDEX] The index ', {{0}}, ' is not from 1 to {len(values)}'"
        code += f" WHEN {{0}} IS NOT NULL THEN {raising(ArrayIndexOutOfBoundsException, message)}"
    return site.native(f"CASE{code} END", values[0].type, index, *values, nullable=True)


@function("lpad rpad", "col: string|binary, len: lit int, pad: lit string|binary = ?")
def _pad(site: Site, col: Expr, length: Expr, pad: Expr | None) -> Expr:
    """The value cut to a length, or filled up to it on the left or the right."""
    if pad is None:
        pad = Literal(b"\0", k.BINARY) if col.type == k.BINARY else Literal(" ", k.STRING)
        site.labels.append("X'00'" if col.type == k.BINARY else " ")
    col, pad = text_or_bytes(site, col, pad)
    if col.type == k.BINARY:
        filling = "repeat({2}, {1})[:greatest({1} - octet_length({0}), 0)]"
        code = f"({filling} || {{0}})" if site.name == "lpad" else f"({{0}} || {filling})"
        code = f"CASE WHEN {{1}} IS NOT NULL THEN {code}[:greatest({{1}}, 0)] END"
    else:
        cut = "left({0}, CASE WHEN {1} < 0 THEN 0 ELSE {1} END)"
        code = f"CASE WHEN {{2}} = '' THEN {cut} ELSE {site.name}({{0}}, {{1}}, {{2}}) END"
    return site.native(code, col.type, col, length, pad, strict=True)


def _plain(names: str, signature: str, code: str, doc: str, **options: Any) -> None:
    def bind(site: Site, *arguments: Expr) -> Expr:
        return site.native(code, k.STRING, *arguments, strict=True)

    function(names, signature, doc=doc, **options)(bind)


_plain("repeat", "col: string, n: int", "repeat({0}, {1})", "The text so many times over.")
_plain("space", "n: int", "repeat(' ', {0})", "So many spaces.", in_python=False)
_plain(
    "replace",
    "src: string, search: string, replace: string = ''",
    "replace({0}, {1}, {2})",
    "The text with each occurrence of another replaced.",
)
_plain(
    "translate",
    "srcCol: string, matching: lit string, replace: lit string",
    "translate({0}, {1}, {2})",
    "The text with each character of `matching` replaced by its counterpart, or else removed.",
)
_plain(
    "char chr",
    "col: long",
    "CASE WHEN {0} < 0 THEN '' ELSE chr(CAST({0} % 256 AS INTEGER)) END",
    "The character whose code is the number's last byte.",
)
native("ascii", "col: string", k.INT, "ascii({0})", "The code of the first character, or 0.")
native(
    "quote",
    "col: string",
    k.STRING,
    r"('''' || replace({0}, '''', '\''') || '''')",
    "The text in single quotes, with a backslash before each of its own.",
    nullable=True,
)


@function("reverse", "col: string|binary|array")
def _reverse(site: Site, col: Expr) -> Expr:
    """The characters, bytes or items in the opposite order."""
    if isinstance(col.type, ArrayType):
        return site.native("list_slice({0}, -1, 1, -1)", col.type, col, strict=True)
    # The kernel would keep an accent after its letter, and a line feed after its return.
    plain = f"{IS_ASCII} AND NOT contains({{0}}, chr(13))"
    fast = f"CASE WHEN {plain} THEN reverse({{0}}) END" if col.type == k.STRING else ""
    return site.per_row(_reversed, col.type, col, fast=fast, strict=True)


def _reversed(value: str | bytes) -> str | bytes:
    return value[::-1]
