"""Where in the user's program a lineal call was made."""

import functools
import os
import sys

PACKAGE_DIRECTORY = os.path.dirname(__file__) + os.sep
# A cached property is called from there.
_OURS = (PACKAGE_DIRECTORY, functools.__file__)


def call_site() -> str:
    """The outermost lineal method on the stack and its caller, as in `map at job.py:3`."""
    frame = sys._getframe()
    operation = ""
    while frame.f_code.co_filename.startswith(_OURS) and frame.f_back:
        if frame.f_code.co_name != "__get__":
            operation = frame.f_code.co_name
        frame = frame.f_back
    return f"{operation} at {os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
