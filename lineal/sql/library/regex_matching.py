"""Regular expressions in Python, a row at a time, for what the kernel would match otherwise."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from lineal.sql.errors import SparkRuntimeException, UnsupportedOperationException
from lineal.sql.library.java_regex import translate

_REPLACEMENT_PART = re.compile(r"(?s)\\(.)|\$([0-9]+)|\$\{(\w+)\}|([^\\$]+)|.")


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    import regex  # type: ignore[import-untyped]

    try:
        return regex.compile(translate(pattern).python, regex.VERSION1)
    except (ValueError, regex.error) as error:
        raise SparkRuntimeException(
            f"[INVALID_PARAMETER_VALUE.PATTERN] {pattern!r} is no regular expression: "
            f"{getattr(error, 'msg', error)}"
        ) from None
    except NotImplementedError as error:
        raise UnsupportedOperationException(
            f"In the regular expression {pattern!r}, {error} is not supported"
        ) from None


def _matches(text: str, pattern: str, start: int = 0) -> Iterator[re.Match[str]]:
    """Python would try again where an empty match was. Java moves on."""
    search = compiled(pattern).search
    while start <= len(text) and (found := search(text, start)):
        yield found
        start = found.end() + (not found[0])


def _group(found: re.Match[str], index: int) -> str:
    if not 0 <= index <= found.re.groups:
        raise SparkRuntimeException(
            f"[INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX] The pattern has {found.re.groups} "
            f"groups, so the index cannot be {index}"
        )
    return found[index] or ""


def has_match(text: str, pattern: str) -> bool:
    return compiled(pattern).search(text) is not None


def extract(text: str, pattern: str, index: int) -> str:
    found = compiled(pattern).search(text)
    return _group(found, index) if found else ""


def extract_all(text: str, pattern: str, index: int) -> list[str]:
    return [_group(each, index) for each in _matches(text, pattern)]


def position(text: str, pattern: str, index: int) -> int:
    """Spark ignores the index."""
    found = compiled(pattern).search(text)
    return found.start() + 1 if found else 0


@lru_cache(maxsize=1024)
def replacement_parts(replacement: str, pattern: str) -> list[str | int]:
    """Its texts, and the numbers of the groups between them."""
    parts: list[str | int] = []
    known = compiled(pattern)
    for found in _REPLACEMENT_PART.finditer(replacement):
        escaped, digits, name, plain = found.groups()
        if escaped or plain:
            parts.append(escaped or plain)
        elif name in known.groupindex:
            parts.append(known.groupindex[name])
        elif digits and int(digits[0]) <= known.groups:
            size = max(n for n in range(1, len(digits) + 1) if int(digits[:n]) <= known.groups)
            parts += [int(digits[:size]), digits[size:]]
        else:
            raise SparkRuntimeException(
                f"[INVALID_REGEXP_REPLACE] In the replacement {replacement!r}, {found[0]} names "
                "no group of the pattern. Put a backslash before a $ or a backslash that is text"
            )
    return parts


@lru_cache(maxsize=1024)
def _substitution(pattern: str, replacement: str) -> Callable[[str], str] | None:
    """The engine's own loop, which is faster, if it is sure to do what Java's would."""
    try:
        parts = replacement_parts(replacement, pattern)
    except SparkRuntimeException:  # it is raised if a row matches
        return None
    template = [x.replace("\\", "\\\\") if isinstance(x, str) else f"\\g<{x}>" for x in parts]
    return (
        None
        if translate(pattern).may_be_empty
        else partial(compiled(pattern).sub, "".join(template))
    )


def replace(text: str, pattern: str, replacement: str, start: int) -> str:
    if start > max(len(text), 1):
        return text
    if start == 1 and (substitute := _substitution(pattern, replacement)):
        return substitute(text)
    pieces, text, at = [text[: start - 1]], text[start - 1 :], 0
    for found in _matches(text, pattern):
        pieces.append(text[at : found.start()])
        for part in replacement_parts(replacement, pattern):
            pieces.append(part if isinstance(part, str) else found[part] or "")
        at = found.end()
    return "".join(pieces) + text[at:]


def split(text: str, pattern: str, limit: int) -> list[str]:
    parts, at = list[str](), 0
    for found in _matches(text, pattern):
        if len(parts) == limit - 1:
            break
        # An empty match at the start cuts off nothing, nor does the empty pattern at the end.
        if found.end() and (pattern or found.end() < len(text)):
            parts.append(text[at : found.start()])
            at = found.end()
    return [*parts, text[at:]]
