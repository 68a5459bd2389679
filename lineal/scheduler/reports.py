"""Failures as the user reads them."""

import linecache

from lineal.scheduler.commands import Failure
from lineal.scheduler.tasks import Raised

_MOST_FRAMES = 30


def failure_text(failure: Failure) -> str:
    if (raised := failure.raised) is None:
        return failure.message
    where = f", in {raised.site}" if raised.site else ""
    return f"{failure.message}{where}:\n{traceback_text(raised)}"


def traceback_text(raised: Raised) -> str:
    lines = [traceback_text(raised.earlier), "which led to:"] if raised.earlier else []
    hidden = len(raised.frames) - _MOST_FRAMES
    if hidden > 0:
        lines.append(f"  [{hidden} earlier frames]")
    # Source is read here, because only the driver has that of a notebook's cells.
    for file, number, function in raised.frames[-_MOST_FRAMES:]:
        lines.append(f'  File "{file}", line {number}, in {function}')
        if source := linecache.getline(file, number).strip():
            lines.append(f"    {source}")
    return "\n".join([*lines, raised.summary])
