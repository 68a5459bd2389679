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
        # Where a path without a scheme is, if not on this machine.
        self.default = dict(self._settings).get("fs.defaultFS", "")

    def at(self, path: str) -> Store:
        scheme = scheme_of(path)
        return _connect(scheme, path.split("/")[2], self._settings) if scheme else _LOCAL


@lru_cache(maxsize=64)
def _connect(scheme: str, authority: str, settings: tuple[tuple[str, str], ...]) -> Store:
    if scheme in ("s3", "s3a", "s3n"):
        from lineal.io.stores.objects import connect_s3

        return connect_s3(authority, dict(settings))
    if scheme in ("gs", "gcs"):
        from lineal.io.stores.objects import connect_gcs

        return connect_gcs(dict(settings))
    if scheme in ("hdfs", "webhdfs", "swebhdfs"):
        from lineal.io.stores.webhdfs import WebHdfsStore

        return WebHdfsStore(scheme, authority, dict(settings))
    raise UnsupportedError(
        f"{scheme}:// is not supported; use a local path, s3a://, gs://, hdfs:// or webhdfs://"
    )
