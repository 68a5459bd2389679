"""Where in the user's program a lineal call was made."""

import functools
import os
import sys

PACKAGE_DIRECTORY = os.path.dirname(__file__) + os.sep
# A cached property is called from there.
_OURS = (PACKAGE_DIRECTORY, functools.__file__)

# The file of each call site, which names only the last part of its path.
_files: dict[str, str] = {}


def call_site() -> str:
    """The outermost lineal method on the stack and its caller, as in `map at job.py:3`."""
    frame = sys._getframe()
    operation = ""
    while frame.f_code.co_filename.startswith(_OURS) and frame.f_back:
        if frame.f_code.co_name != "__get__":
            operation = frame.f_code.co_name
        frame = frame.f_back
    file = frame.f_code.co_filename
    site = f"{operation} at {os.path.basename(file)}:{frame.f_lineno}"
    _files[site] = file
    return site


def line_of(site: str) -> str:
    """The user's line of code at a call site, or nothing if its source is not to be had."""
    import linecache

    file = _files.get(site)
    return linecache.getline(file, int(site.rpartition(":")[2])).strip() if file else ""
