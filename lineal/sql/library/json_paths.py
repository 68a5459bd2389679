"""Picking parts out of JSON text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from lineal.sql.library import json_documents as documents
from lineal.sql.library.json_documents import TEXTS, Members, is_standard, listed, written
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import case, coalesce, is_null

_STEP = re.compile(r"\[(\d+)\]|(\[\*\])|\.([^.\[]+)|\['([^'?]+)'\]", re.ASCII)
_DIALECT = documents.Dialect(control_characters=True)
_NULL = Literal(None, k.STRING)
# A key, an index, or None for every item.
Step = str | int | None


@lru_cache(maxsize=256)
def _steps(path: str) -> tuple[Step, ...] | None:
    """None for a path that matches nothing, as one with a wildcard for a key does in Spark."""
    found = list(_STEP.finditer(path))
    if "$" + "".join(each[0] for each in found) != path:
        return None
    steps = tuple(int(each[1]) if each[1] else each[3] or each[4] for each in found)
    return None if "*" in steps else steps


def _parsed(text: str) -> Any:
    try:
        return _DIALECT.parse(text)
    except ValueError:
        return None


@function("get_json_object", "col: string, path: lit string")
def _get_json_object(site: Site, col: Expr, path: Expr) -> Expr:
    """The part of a JSON text at a path such as `$.items[0].name`, as text."""
    steps = _steps(site.constant(path).value or "") if path.is_constant else None
    if steps is None or any(x is None or re.search(r'["\\]|^\d{10}', str(x)) for x in steps):
        return site.per_row(_at_path, k.STRING, col, path, nullable=True)
    own = "".join([f"[{x}]" if isinstance(x, int) else f'."{x}"' for x in steps])
    # A member that is null counts as missing, but an item does not.
    code = "CAST(json_extract({0}, {1}) AS VARCHAR)"
    code = f"nullif({code}, 'null')" if steps and isinstance(steps[-1], str) else code

    def extract(text: Expr) -> Expr:
        rare = site.per_row(_at_path, k.STRING, text, path, fast="NULL", nullable=True)
        piece = site.native(code, k.STRING, text, Literal(f"${own}", k.STRING), nullable=True)

        def finish(piece: Expr) -> Expr:
            text = coalesce(documents.kernel_unquoted(site, piece), rare)
            return case([(is_null(piece), _NULL)], text)

        return case([(is_standard(site, text), site.let(piece, finish))], rare)

    return site.let(col, extract)


def _at_path(text: str, path: str) -> str | None:
    if (steps := _steps(path)) is None:
        return None
    try:
        found = _select(_DIALECT.parse(text), steps, "raw")
    except (ValueError, RecursionError):
        return None
    return found[0] if found else None


def _select(value: Any, steps: Sequence[Step], style: str) -> list[str]:
    """The JSON of each match.

    The style is `raw` until a wildcard is passed: a string has no quotes, and one match no
    brackets. It is `flat` after two wildcards in a row, and otherwise `quoted`.
    """
    if not steps:
        if style == "flat" and type(value) is list:
            return [text for item in value for text in _select(item, (), style)]
        return [documents.unquoted(value) if style == "raw" else written(value)]
    step, rest = steps[0], steps[1:]
    if isinstance(step, str):
        pairs = value.pairs if type(value) is Members else ()
        tried = (_select(x, rest, style) for key, x in pairs if key == step and x is not None)
        return next(filter(None, tried), [])
    if type(value) is not list:
        return []
    spreads = bool(rest) and rest[0] is None
    if step is not None:
        return (
            _select(value[step], rest, "quoted" if spreads else style) if step < len(value) else []
        )
    if spreads:
        rest, inner = rest[1:], "flat"
    else:
        inner = "flat" if style == "flat" else "quoted"
    found = [matches for item in value if (matches := _select(item, rest, inner))]
    if len(found) == 1 and not spreads and style != "quoted":
        return [",".join(found[0])]
    return [listed(text for matches in found for text in matches)] if found else []


@function("json_tuple", "col: any, *fields: lit any")
def _json_tuple(site: Site, col: Expr, *fields: Expr) -> Expr:
    """A row with a column for each of these members of a JSON object, as text."""
    if not fields:
        raise site.wrong_count(1, "a text, and at least one name")
    if any(each.type != k.STRING for each in (col, *fields)):
        raise site.mismatch("all arguments must be strings", "NON_STRING_TYPE")
    names = [site.constant(each).value if each.is_constant else None for each in fields]

    def texts(members: Expr) -> Expr:
        pieces = site.each(members, lambda x: site.native("nullif({0}, 'null')", k.STRING, x))
        made = site.each(pieces, lambda piece: documents.kernel_unquoted(site, piece))
        code = "CASE WHEN list_count({0}) = list_count({1}) THEN {1} END"
        return site.native(code, TEXTS, pieces, made, nullable=True)

    def values(text: Expr) -> Expr:
        if None in names or len(set(names)) < len(names):
            return site.per_row(_members, TEXTS, text, array_of(fields), nullable=True)
        usual = site.let(documents.kernel_members(site, text, list(map(str, names))), texts)
        rare = site.per_row(_members, TEXTS, text, array_of(fields), fast="NULL", nullable=True)
        return coalesce(case([(is_standard(site, text), usual)], Literal(None, TEXTS)), rare)

    def columns(item: Expr, _: Expr) -> list[tuple[str, Expr]]:
        return [
            (f"c{n}", site.native(f"list_extract({{0}}, {n + 1})", k.STRING, item, nullable=True))
            for n in range(len(fields))
        ]

    return site.generator(array_of([site.let(col, values)]), columns)


def _members(text: str, names: list[str]) -> list[str | None] | None:
    if type(value := _parsed(text)) is not Members:
        return None
    present = {key: x for key, x in value.pairs if x is not None}
    return [documents.unquoted(present[name]) if name in present else None for name in names]


@function("json_array_length", "col: string")
def _json_array_length(site: Site, col: Expr) -> Expr:
    """The number of items of a JSON array; null for any other text."""
    return _of_container(site, col, "[", "json_array_length({0})")


@function("json_object_keys", "col: string")
def _json_object_keys(site: Site, col: Expr) -> Expr:
    """The keys of a JSON object; null for any other text."""
    return _of_container(site, col, "{", "json_keys({0})")


def _of_container(site: Site, col: Expr, mark: str, code: str) -> Expr:
    kind, in_python = (k.INT, _length) if mark == "[" else (TEXTS, _keys)

    def compute(text: Expr) -> Expr:
        usual = site.apply("and", documents.starts_with(site, text, mark), is_standard(site, text))
        rare = site.per_row(in_python, kind, text, fast="NULL", nullable=True)
        return case([(usual, site.native(code, kind, text))], rare)

    return site.let(col, compute)


def _length(text: str) -> int | None:
    return len(value) if type(value := _parsed(text)) is list else None


def _keys(text: str) -> list[str] | None:
    value = _parsed(text)
    return [documents.encodable(key) for key, _ in value.pairs] if type(value) is Members else None
