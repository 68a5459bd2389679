"""S3 and Google Cloud Storage, through pyarrow's clients and Hadoop's names for their settings."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, BinaryIO, cast

from pyarrow import fs

from lineal.errors import UnsupportedError
from lineal.io.stores.base import FileInfo, Store
from lineal.io.stores.remote import RangeReader

# S3 copies no larger object in one request.
_MAX_COPY = 5 << 30
_S3_SETTINGS = {
    "access.key": "access_key",
    "secret.key": "secret_key",
    "session.token": "session_token",
    "endpoint": "endpoint_override",
    "endpoint.region": "region",
    "assumed.role.arn": "role_arn",
}


class ObjectStore(Store):
    """A directory here is only a prefix that some object has."""

    concurrency = 16

    def __init__(self, client: fs.FileSystem, list_subtrees: bool = False) -> None:
        self._client, self._list_subtrees = client, list_subtrees

    def stat(self, path: str) -> FileInfo | None:
        found = self._client.get_file_info(_key(path))
        return None if found.type == fs.FileType.NotFound else _describe(path, found)

    def children(self, directory: str) -> list[FileInfo]:
        key = _key(directory)
        selector = fs.FileSelector(key, allow_not_found=True, recursive=self._list_subtrees)
        found = set()
        for entry in self._client.get_file_info(selector):
            name, deeper, _ = entry.path[len(key) :].strip("/").partition("/")
            path = f"{directory}/{name}"
            if name:
                found.add(FileInfo(path, is_dir=True) if deeper else _describe(path, entry))
        return list(found)

    def open(self, path: str) -> tuple[BinaryIO, FileInfo]:
        source = self._client.open_input_file(_key(path))
        if (info := self.stat(path)) is None:
            raise FileNotFoundError(path)
        return RangeReader.open(lambda at, length: source.read_at(length, at), info.size), info

    def create(self, path: str) -> BinaryIO:
        return cast(BinaryIO, self._client.open_output_stream(_key(path), compression=None))

    def move(self, source: str, target: str) -> None:
        try:
            self._client.copy_file(_key(source), _key(target))
        except OSError:
            if (info := self.stat(source)) is None or info.size <= _MAX_COPY:
                raise
            with self.open(source)[0] as reader, self.create(target) as writer:
                shutil.copyfileobj(reader, writer, 8 << 20)
        self.delete(source)

    def make_dirs(self, directory: str) -> None:
        pass

    def delete(self, path: str) -> None:
        try:
            self._client.delete_file(_key(path))
        except OSError:
            if self.stat(path) is not None:
                raise

    def delete_tree(self, directory: str) -> None:
        if "/" in _key(directory) and self.stat(directory):
            with suppress(FileNotFoundError):
                self._client.delete_dir(_key(directory))


def connect_s3(bucket: str, hadoop: Mapping[str, str]) -> ObjectStore:
    """Without keys in the settings, the client looks where every AWS tool does."""
    settings = {**_under("fs.s3a.", hadoop), **_under(f"fs.s3a.bucket.{bucket}.", hadoop)}
    for key in ("encryption.algorithm", "server-side-encryption-algorithm", "acl.default"):
        if settings.get(key):
            raise UnsupportedError(f"fs.s3a.{key} is not supported; set it on the bucket instead")
    options: dict[str, Any] = {new: settings[k] for k, new in _S3_SETTINGS.items() if k in settings}
    if "Anonymous" in settings.get("aws.credentials.provider", "") and "access_key" not in options:
        options["anonymous"] = True
    if str(settings.get("connection.ssl.enabled")).lower() == "false":
        options["scheme"] = "http"
    if str(settings.get("path.style.access")).lower() == "false":
        options["force_virtual_addressing"] = True
    if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        options.setdefault("endpoint_override", endpoint)
    if "region" not in options and "endpoint_override" not in options:
        options["region"] = fs.resolve_s3_region(bucket)
    return ObjectStore(fs.S3FileSystem(**options))


def connect_gcs(hadoop: Mapping[str, str]) -> ObjectStore:
    settings = {**_under("google.cloud.", hadoop), **_under("fs.gs.", hadoop)}
    if "auth.service.account.json.keyfile" in settings:
        raise UnsupportedError(
            "a key file in the settings is not supported; name it in GOOGLE_APPLICATION_CREDENTIALS"
        )
    # The default is to retry for a quarter of an hour.
    options: dict[str, Any] = {"retry_time_limit": timedelta(seconds=30)}
    options["anonymous"] = settings.get("auth.type") == "UNAUTHENTICATED"
    if url := settings.get("storage.root.url"):
        options["scheme"], _, options["endpoint_override"] = url.rstrip("/").partition("://")
    # Asked for one level, Arrow's client leaves out each directory that has no marker object.
    return ObjectStore(fs.GcsFileSystem(**options), list_subtrees=True)


def _under(prefix: str, settings: Mapping[str, str]) -> dict[str, str]:
    return {k.removeprefix(prefix): v for k, v in settings.items() if k.startswith(prefix)}


def _key(path: str) -> str:
    return path.partition("://")[2]


def _describe(path: str, found: fs.FileInfo) -> FileInfo:
    if found.type == fs.FileType.Directory:
        return FileInfo(path, is_dir=True)
    # A listing gives milliseconds, but a request for one object only seconds.
    return FileInfo(path, found.size, (found.mtime_ns or 0) // 10**9 * 10**9)
