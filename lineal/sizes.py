"""Byte counts as Spark's settings spell them."""

import re

_UNITS = "bkmgtp"


def parse_size(text: str, default_unit: str = "b") -> int:
    """The bytes in a size such as `512m`, `1.5GB` or `2GiB`; a bare number is in `default_unit`.

    >>> parse_size("64k"), parse_size("2", "m")
    (65536, 2097152)
    """
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:(b)|([kmgtp])(?:i?b)?)?", text.strip().lower())
    if match is None:
        raise ValueError(f"{text!r} is not a size; write it like 512m or 2g")
    unit = match[2] or match[3] or default_unit
    return int(float(match[1]) * (1 << 10 * _UNITS.index(unit)))


def format_size(size: float) -> str:
    """A byte count for people to read.

    >>> format_size(1536)
    '1.5 KiB'
    """
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"
