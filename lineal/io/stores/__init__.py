"""Finds the store behind a path."""

from collections.abc import Iterable
from functools import lru_cache

from lineal.errors import UnsupportedError
from lineal.io.paths import scheme_of
from lineal.io.stores.base import FileInfo, Store
from lineal.io.stores.local import LocalStore

__all__ = ["FileInfo", "Store", "Stores"]

_PREFIX = "spark.hadoop."
_LOCAL = LocalStore()


class Stores:
    """The `spark.hadoop.*` settings that reach each store. It travels to tasks; clients do not."""

    def __init__(self, conf: Iterable[tuple[str, str]] = ()) -> None:
        settings = ((k.removeprefix(_PREFIX), v) for k, v in conf if k.startswith(_PREFIX))
        self._settings = tuple(sorted(settings))

    def at(self, path: str) -> Store:
        scheme = scheme_of(path)
        return _connect(scheme, path.split("/")[2], self._settings) if scheme else _LOCAL


@lru_cache(maxsize=64)
def _connect(scheme: str, authority: str, settings: tuple[tuple[str, str], ...]) -> Store:
    raise UnsupportedError(f"{scheme}:// paths are not supported")
