"""`json.loads`, less the three layers of Python that are most of its time on a short line."""

import json
from typing import Any

_scan = json.JSONDecoder().scan_once  # type: ignore[attr-defined]


def json_loads(text: Any) -> Any:
    if type(text) is str:
        try:
            value, end = _scan(text, 0)
            if end == len(text):
                return value
        except (StopIteration, ValueError, RecursionError):
            pass
    # Padding, bytes and every error are the library's own business.
    return json.loads(text)
