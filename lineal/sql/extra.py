"""The packages that a query needs, and the core install lacks."""

from functools import cache
from importlib.util import find_spec

from lineal.errors import UnsupportedError


@cache
def require_extra() -> None:
    if not all(map(find_spec, ("duckdb", "filelock", "sqlglot"))):
        raise UnsupportedError(
            "DataFrames and SQL need the sql extra. In lineal's checkout, run: pip install '.[sql]'"
        )
