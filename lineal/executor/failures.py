"""An exception in a task, cut down to what its user needs to see."""

import traceback

from lineal.callsite import PACKAGE_DIRECTORY
from lineal.pipeline.loop import FILE_NAME, origin_of
from lineal.scheduler.tasks import Frame, Raised
from lineal.serialization import dumps

_LONGEST_CHAIN = 4
_LARGEST_PICKLE = 1 << 20


def describe(error: BaseException, chain: int = _LONGEST_CHAIN) -> Raised:
    frames, site = _frames(error)
    if isinstance(error.__cause__, StopIteration) and not frames:
        # The RuntimeError is only how one of our generators passed it on.
        raised = describe(error.__cause__, chain)
        return raised._replace(site=raised.site or site)
    summary = "".join(traceback.format_exception_only(error)).rstrip()
    if isinstance(error, TypeError) and "unhashable type" in summary and not frames:
        summary += "\nKeys must be hashable: use a tuple, not a list, and a frozenset, not a set."
    if isinstance(error, MemoryError):
        summary += "\nUse more partitions, or keep less in the task's own code."
    try:
        pickled = dumps(error, _LARGEST_PICKLE)
    except Exception:
        pickled = b""
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return Raised(
        summary, frames, site, pickled, describe(earlier, chain - 1) if earlier and chain else None
    )


def _frames(error: BaseException) -> tuple[list[Frame], str]:
    """The frames that are not lineal's, with those of inlined functions put back."""
    frames, site = [], ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if origin := origin_of(frame, line):
            site = origin.site
            if origin.frame:
                frames.append(Frame(*origin.frame))
        elif code.co_filename != FILE_NAME and not code.co_filename.startswith(PACKAGE_DIRECTORY):
            frames.append(Frame(code.co_filename, line, code.co_name))
    return frames, site
