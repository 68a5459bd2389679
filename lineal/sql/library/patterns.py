"""LIKE and regular expressions."""

import re

from lineal.sql.errors import AnalysisException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal


@function("like ilike", "str: string, pattern: string, escapeChar: const string = ?")
def _like(site: Site, text: Expr, pattern: Expr, escape: Literal | None) -> Expr:
    """Whether the text fits a pattern in which `%` is any text and `_` any character."""
    name, character = site.name, escape.value if escape else "\\"
    site.label = ("{} LIKE {}" if name == "like" else "ilike({}, {})").format(*site.labels)
    if name == "like" and character != "\\":
        site.label += f" ESCAPE '{character}'"
    if len(character or "") != 1:
        raise AnalysisException("[INVALID_ESCAPE_CHAR] The escape must be one character")
    code = f"({{0}} {name.upper()} {{1}} ESCAPE {{2}})"
    if isinstance(pattern, Literal) and pattern.value is not None:
        mark = re.escape(character)
        if not re.fullmatch(f"(?:[^{mark}]|{mark}[%_{mark}])*", pattern.value):
            raise AnalysisException(
                f"[INVALID_FORMAT] In the pattern {pattern.value!r}, {character} must be followed "
                "by %, _ or itself"
            )
        if character not in pattern.value:  # then the kernel has faster ways
            code = f"({{0}} {name.upper()} {{1}})"
    shown = f"{{0}} {name.upper()} {{1}}"
    escape = Literal(character, k.STRING)
    return site.native(code, k.BOOLEAN, text, pattern, escape, text=shown, strict=True)
