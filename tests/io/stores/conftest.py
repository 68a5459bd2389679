"""Servers on loopback. Each fixture gives an empty directory, and the settings to reach it."""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest


@pytest.fixture(autouse=True)
def _no_cloud_metadata(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def s3_endpoint():
    """moto, unless LINEAL_TEST_S3 names another server that accepts the key `test`."""
    if endpoint := os.environ.get("LINEAL_TEST_S3"):
        yield endpoint
        return
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def s3_client(s3_endpoint):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3 = pytest.importorskip("boto3")
    return boto3.client("s3", "us-east-1", endpoint_url=s3_endpoint, **keys)


@pytest.fixture
def s3(s3_endpoint, s3_client):
    s3_client.create_bucket(Bucket=(bucket := uuid.uuid4().hex))
    settings = {
        f"bucket.{bucket}.endpoint": s3_endpoint,
        "access.key": "test",
        "secret.key": "test",
    }
    settings |= {"endpoint.region": "us-east-1", "path.style.access": "true"}
    return f"s3a://{bucket}", {f"spark.hadoop.fs.s3a.{k}": v for k, v in settings.items()}


GCS_SERVER = """
import os, sys
from gcp_storage_emulator.server import create_server
server = create_server("127.0.0.1", 0, in_memory=True, default_bucket="bucket")
server.start()
print(server._api._httpd.server_port, flush=True)
sys.stdin.read()
os._exit(0)
"""


@pytest.fixture
def gcs():
    """In a process of its own, since Arrow's client holds the GIL during some requests."""
    pytest.importorskip("gcp_storage_emulator")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", GCS_SERVER], **pipes) as server:
        url = f"http://127.0.0.1:{int(server.stdout.readline())}"
        settings = {"storage.root.url": url, "auth.type": "UNAUTHENTICATED"}
        yield "gs://bucket", {f"spark.hadoop.fs.gs.{k}": v for k, v in settings.items()}


@pytest.fixture
def hdfs(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), WebHdfs, bind_and_activate=False) as server:
        server.request_queue_size, server.root = 64, tmp_path / "hdfs"
        server.root.mkdir()
        server.server_bind()
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"127.0.0.1:{server.server_port}"
        yield "hdfs://127.0.0.1:8020", {"spark.hadoop.dfs.namenode.http-address": address}
        server.shutdown()


class WebHdfs(BaseHTTPRequestHandler):
    """Stands in for a name node and its data node. Hadoop's own client is run against it too."""

    def answer(self):
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        path = self.local(unquote(url.path).removeprefix("/webhdfs/v1"))
        operation = self.query["op"].lower()
        if operation in ("open", "create") and "datanode" not in self.query:
            return self.send(307, Location=f"http://{self.headers['Host']}{self.path}&datanode=1")
        try:
            result = getattr(self, operation)(path)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            name = "FileNotFoundException" if missing else "IOException"
            cause = {"exception": name, "javaClassName": f"java.io.{name}", "message": str(error)}
            return self.send(404 if missing else 403, {"RemoteException": cause})
        return self.send(201 if operation == "create" else 200, result)

    do_GET = do_PUT = do_DELETE = answer

    def send(self, status, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def local(self, path):
        return self.server.root / path.lstrip("/")

    def describe(self, path, suffix):
        status = path.stat()
        return {
            "pathSuffix": suffix,
            "type": "DIRECTORY" if path.is_dir() else "FILE",
            "length": 0 if path.is_dir() else status.st_size,
            "modificationTime": status.st_mtime_ns // 10**6,
            "fileId": status.st_ino,
            "accessTime": 0,
            "blockSize": 1 << 27,
            "replication": 1,
            "owner": "test",
            "group": "test",
            "permission": "755",
        }

    def getfilestatus(self, path):
        return {"FileStatus": self.describe(path, "")}

    def liststatus(self, path):
        entries = [(path, "")] if path.is_file() else [(p, p.name) for p in sorted(path.iterdir())]
        return {"FileStatuses": {"FileStatus": [self.describe(*entry) for entry in entries]}}

    def getfileblocklocations(self, path):
        block = {"offset": 0, "length": path.stat().st_size, "corrupt": False}
        lists = ("hosts", "names", "cachedHosts", "topologyPaths", "storageTypes", "storageIds")
        return {"BlockLocations": {"BlockLocation": [block | {name: [] for name in lists}]}}

    def open(self, path):
        return path.read_bytes()[int(self.query.get("offset", 0)) :][
            : int(self.query.get("length", 1 << 40))
        ]

    def create(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if length := self.headers["Content-Length"]:
            path.write_bytes(self.rfile.read(int(length)))
            return b""
        with path.open("wb") as file:
            while length := int(self.rfile.readline(), 16):
                file.write(self.rfile.read(length + 2)[:-2])
        return b""

    def mkdirs(self, path):
        path.mkdir(parents=True, exist_ok=True)
        return {"boolean": True}

    def rename(self, path):
        target = self.local(self.query["destination"])
        free = path.exists() and target.parent.is_dir() and not target.exists()
        return {"boolean": free and bool(path.rename(target))}

    def delete(self, path):
        if not path.exists():
            return {"boolean": False}
        remove = shutil.rmtree if self.query.get("recursive") == "true" else Path.rmdir
        (remove if path.is_dir() else Path.unlink)(path)
        return {"boolean": True}

    def log_message(self, *_):
        pass
