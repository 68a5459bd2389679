"""The packages of each extra, and the error that says how to install one that is missing."""

import importlib
from functools import cache
from importlib.util import find_spec
from typing import Any

from lineal.errors import UnsupportedError

# What each is for, and the packages that are looked for before it is used.
_EXTRAS = {
    "cluster": ("Dask clusters", "distributed lz4"),
    "delta": ("Delta tables", "deltalake"),
    "hudi": ("Hudi tables", "hudi"),
    "jdbc": ("Database servers", ""),
    "pandas": ("pandas frames", "pandas"),
    "sql": ("DataFrames and SQL", "duckdb filelock sqlglot"),
    "ui": ("The web UI and pictures", "flask fast_sugiyama"),
}


@cache
def require_extra(extra: str) -> None:
    """Imports nothing."""
    if not all(map(find_spec, _EXTRAS[extra][1].split())):
        raise _missing(extra)


def library(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module.partition(".")[0]:
            raise
        raise _missing(extra) from None


def _missing(extra: str) -> UnsupportedError:
    return UnsupportedError(
        f"{_EXTRAS[extra][0]} need the {extra} extra. In lineal's checkout, run: "
        f"pip install '.[{extra}]'"
    )
