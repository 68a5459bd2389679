"""LIKE and ILIKE."""

import re

from lineal.sql.errors import AnalysisException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal


@function("like ilike", "str: string, pattern: string, escapeChar: const string = ?")
def _like(site: Site, text: Expr, pattern: Expr, escape: Literal | None) -> Expr:
    """Whether the text fits a pattern in which `%` is any text and `_` any character."""
    character = escape.value if escape else "\\"
    site.label = ("{} LIKE {}" if site.name == "like" else "ilike({}, {})").format(*site.labels)
    if site.name == "like" and character != "\\":
        site.label += f" ESCAPE '{character}'"
    if len(character or "") != 1:
        raise AnalysisException("[INVALID_ESCAPE_CHAR] The escape must be one character")
    if site.name == "ilike":
        text, pattern = site.apply("lower", text), site.apply("lower", pattern)
    code, escape = "({0} LIKE {1} ESCAPE {2})", Literal(character, k.STRING)
    if (fixed := known(site, pattern)) is None:
        fast = "CASE WHEN NOT contains({0}, {1}) THEN {0} END"
        pattern = site.per_row(_checked, k.STRING, pattern, escape, fast=fast, text="{0}")
    else:
        pattern = Literal(_checked(fixed, character), k.STRING)
        if character not in fixed:  # then the kernel has faster ways
            code = "({0} LIKE {1})"
    return site.native(code, k.BOOLEAN, text, pattern, escape, text="{0} LIKE {1}", strict=True)


def _checked(pattern: str, escape: str) -> str:
    mark = re.escape(escape)
    if not re.fullmatch(f"(?:[^{mark}]|{mark}[%_{mark}])*", pattern):
        raise AnalysisException(
            f"[INVALID_FORMAT] In the pattern {pattern!r}, {escape} must be followed by %, _ or "
            "itself"
        )
    return pattern
