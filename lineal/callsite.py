"""Where in the user's program a lineal call was made."""

import os
import sys

PACKAGE_DIRECTORY = os.path.dirname(__file__) + os.sep


def call_site() -> str:
    """The outermost lineal method on the stack and its caller, as in `map at job.py:3`."""
    frame = sys._getframe()
    operation = ""
    while frame.f_code.co_filename.startswith(PACKAGE_DIRECTORY) and frame.f_back:
        operation, frame = frame.f_code.co_name, frame.f_back
    return f"{operation} at {os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
