"""HDFS through its REST interface, which needs no JVM. Only simple authentication is spoken."""

import getpass
import http.client
import io
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, BinaryIO
from urllib.parse import quote, urlencode, urlsplit

from lineal.errors import UnsupportedError
from lineal.io.stores.base import FileInfo, Store
from lineal.io.stores.remote import RangeReader

_TIMEOUT_SECONDS = 120
_ERRORS = {401: PermissionError, 403: PermissionError, 404: FileNotFoundError}


class WebHdfsStore(Store):
    concurrency = 16

    def __init__(self, scheme: str, authority: str, hadoop: Mapping[str, str]) -> None:
        if str(hadoop.get("hadoop.security.authentication")).lower() == "kerberos":
            raise UnsupportedError("Kerberos is not supported; use an HttpFS gateway or a mount")
        if scheme == "hdfs":
            # An hdfs:// URL has the port of the binary protocol, not that of the web server.
            host = urlsplit(f"//{authority}" if authority else hadoop.get("fs.defaultFS", ""))
            authority = hadoop.get("dfs.namenode.http-address") or f"{host.hostname or ''}:9870"
        if not authority.partition(":")[0]:
            raise ValueError("an HDFS path needs a host, or the setting spark.hadoop.fs.defaultFS")
        self._root = f"{'https' if scheme == 'swebhdfs' else 'http'}://{authority}/webhdfs/v1"
        self._user = os.environ.get("HADOOP_USER_NAME") or getpass.getuser()

    def stat(self, path: str) -> FileInfo | None:
        try:
            return _describe(path, self._ask("GET", path, "GETFILESTATUS")["FileStatus"])
        except FileNotFoundError:
            return None

    def children(self, directory: str) -> list[FileInfo]:
        try:
            entries = self._ask("GET", directory, "LISTSTATUS")["FileStatuses"]["FileStatus"]
        except FileNotFoundError:
            return []
        return [_describe(f"{directory}/{e['pathSuffix']}", e) for e in entries if e["pathSuffix"]]

    def open(self, path: str) -> tuple[BinaryIO, FileInfo]:
        def fetch(offset: int, length: int) -> bytes:
            return _request("GET", self._url(path, "OPEN", offset=offset, length=length))

        if (info := self.stat(path)) is None:
            raise FileNotFoundError(path)
        return RangeReader.open(fetch, info.size), info

    def create(self, path: str) -> BinaryIO:
        url = self._url(path, "CREATE", overwrite="true")
        return _Upload(lambda body: _request("PUT", url, body))

    def move(self, source: str, target: str) -> None:
        if not self._ask("PUT", source, "RENAME", destination=_inside(target))["boolean"]:
            raise OSError(f"HDFS refused to rename {source} to {target}")

    def make_dirs(self, directory: str) -> None:
        self._ask("PUT", directory, "MKDIRS")

    def delete(self, path: str) -> None:
        self._ask("DELETE", path, "DELETE", recursive="false")

    def delete_tree(self, directory: str) -> None:
        self._ask("DELETE", directory, "DELETE", recursive="true")

    def delete_if_empty(self, directory: str) -> None:
        if not self.children(directory):
            self.delete(directory)

    def _ask(self, method: str, path: str, operation: str, **parameters: object) -> Any:
        return json.loads(_request(method, self._url(path, operation, **parameters)))

    def _url(self, path: str, operation: str, **parameters: object) -> str:
        query = urlencode({"op": operation, "user.name": self._user, **parameters}, quote_via=quote)
        return f"{self._root}{quote(_inside(path))}?{query}"


class _Upload(io.BufferedRandom):
    """Collects a file on the local disk, and sends it when closed."""

    def __init__(self, send: Callable[[BinaryIO], object]) -> None:
        super().__init__(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._send = send

    def close(self) -> None:
        if not self.closed:
            try:
                self._send(self)
            finally:
                super().close()


def _request(method: str, url: str, body: BinaryIO | None = None) -> bytes:
    """Ask the name node and, if it redirects, the data node. Only that one is sent the body."""
    response, data = _exchange(method, url, None)
    if response.status in (302, 303, 307):
        response, data = _exchange(method, response.headers["Location"], body)
    elif body is not None and response.status < 300:
        raise OSError(f"{url} did not say where to send the file")
    if response.status < 300:
        return data
    try:
        reason = json.loads(data)["RemoteException"]["message"]
    except (ValueError, KeyError, TypeError):
        reason = response.reason
    raise _ERRORS.get(response.status, OSError)(f"WebHDFS answered {response.status}: {reason}")


def _exchange(method: str, url: str, body: BinaryIO | None) -> tuple[Any, bytes]:
    parts, headers = urlsplit(url), {}
    if body is not None:
        size = body.seek(0, io.SEEK_END)
        headers = {"Content-Length": str(size), "Content-Type": "application/octet-stream"}
        body.seek(0)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(kind(parts.netloc, timeout=_TIMEOUT_SECONDS, blocksize=1 << 20)) as server:
            server.request(method, f"{parts.path}?{parts.query}", body, headers)
            response = server.getresponse()
            return response, response.read()
    except (OSError, http.client.HTTPException) as error:
        raise ConnectionError(
            f"no answer from WebHDFS at {parts.netloc} ({error}). For hdfs:// paths, "
            "spark.hadoop.dfs.namenode.http-address says where it listens"
        ) from error


def _inside(path: str) -> str:
    return "/" + path.partition("://")[2].partition("/")[2]


def _describe(path: str, status: Mapping[str, Any]) -> FileInfo:
    modified, is_dir = status["modificationTime"] * 10**6, status["type"] == "DIRECTORY"
    return FileInfo(path, status["length"], modified, status.get("fileId", 0), is_dir)
