"""How deep a query may be, and the room that walking it needs."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lineal.sql.errors import AnalysisException

MOST_PLAN_DEPTH = 2000
MOST_EXPRESSION_DEPTH = 2000
_FRAMES = 24_000

_lock = threading.Lock()
_outer_limits: list[int] = []


def too_deep(what: str, limit: int) -> AnalysisException:
    return AnalysisException(
        f"[TOO_DEEP] The {what} is nested more than {limit:,} deep. "
        "Compute it in steps, with localCheckpoint() between them"
    )


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """The compiler recurses through Python functions alone, which takes no native stack."""
    with _lock:
        _outer_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_FRAMES, _outer_limits[-1]))
    try:
        yield
    except RecursionError:
        raise too_deep("query", MOST_EXPRESSION_DEPTH) from None
    finally:
        with _lock:
            sys.setrecursionlimit(_outer_limits.pop())
