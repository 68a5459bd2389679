"""Database servers on loopback, each in a directory that goes when it stops."""

import importlib.util
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "s3cr'et &pa55"
_PATH = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
)
# PostgreSQL will not run as root, and the others had better not.
_USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.getuid() == 0 else {}


class Missing(Exception):
    """The server is not installed."""


class Home:
    """A server's directory and port. `certificate` is self-signed, for the name localhost."""

    def __init__(self, path):
        self.path, self.port = Path(path), free_port()
        self.certificate, self.key = self.path / "server.crt", self.path / "server.key"
        if _USER:
            shutil.chown(path, _USER["user"])
        self.run(
            *["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-subj", "/CN=localhost"],
            *[
                "-pkeyopt",
                "ec_paramgen_curve:prime256v1",
                "-addext",
                "subjectAltName=DNS:localhost",
            ],
            *["-keyout", self.key, "-out", self.certificate],
        )

    def run(self, name, *args):
        subprocess.run(
            [_find(name), *args], cwd=self.path, check=True, capture_output=True, **_USER
        )

    def file(self, name, text):
        (self.path / name).write_text(text)
        (self.path / name).chmod(0o644)
        return self.path / name

    @contextmanager
    def serving(self, ready, stop, name, *args, user=_USER):
        with open(self.path / "output", "w") as log:
            server = subprocess.Popen(
                [_find(name), *args], cwd=self.path, stdout=log, stderr=log, **user
            )
        try:
            deadline = time.monotonic() + 60
            while not _succeeds(ready):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((self.path / "output").read_text())
                time.sleep(0.05)
            yield self
        finally:
            server.send_signal(stop)
            server.wait()


def free_port():
    """It is left in TIME_WAIT, so a server may ask for it but nobody else is handed it."""
    with (
        socket.create_server(("127.0.0.1", 0)) as probe,
        socket.create_connection(address := probe.getsockname()),
    ):
        probe.accept()[0].close()
    return address[1]


def _find(name):
    if not (found := shutil.which(name, path=_PATH)):
        raise Missing(f"{name} is not installed")
    return found


def _succeeds(action):
    try:
        action()
    except Exception:
        return False
    return True


@contextmanager
def postgresql(*settings):
    """The user `tester` has the database `postgres`."""
    with tempfile.TemporaryDirectory() as path:
        home = Home(path)
        home.run(
            *["initdb", "-D", "data", "-U", "tester", "-A", "scram-sha-256", "-E", "UTF8", "-N"],
            *["--locale=C", f"--pwfile={home.file('password', PASSWORD)}"],
        )
        settings = [
            *["listen_addresses=127.0.0.1", f"port={home.port}", "unix_socket_directories="],
            *["fsync=off", f"ssl_cert_file={home.certificate}", f"ssl_key_file={home.key}"],
            *settings,
        ]
        with home.serving(
            lambda: home.run("pg_isready", "-h", "127.0.0.1", "-p", str(home.port)),
            signal.SIGQUIT,
            *["postgres", "-D", "data", *(f"--{each}" for each in settings)],
        ):
            yield home


@contextmanager
def mariadb():
    """The user `tester` has the database `test`."""
    with tempfile.TemporaryDirectory() as path:
        home = Home(path)
        common = ["--no-defaults", f"--datadir={path}/data", "--innodb-log-file-size=8M"]
        common.append(f"--tmpdir={path}")  # it clears this as it starts, whoever else uses it
        home.run("mariadb-install-db", *common, "--skip-test-db")
        password = PASSWORD.replace("'", "''")
        start = home.file(
            "start.sql",
            f"CREATE DATABASE test;\nGRANT ALL ON *.* TO tester@'%' IDENTIFIED BY '{password}';\n",
        )
        with home.serving(
            lambda: socket.create_connection(("127.0.0.1", home.port)).close(),
            signal.SIGKILL,
            *["mariadbd", *common, "--bind-address=127.0.0.1", f"--port={home.port}"],
            *[f"--socket={path}/socket", f"--init-file={start}", "--skip-name-resolve"],
            *["--character-set-server=utf8mb4", "--default-time-zone=+05:00"],
            *["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync", "--sql-mode="],
            *[f"--ssl-cert={home.certificate}", f"--ssl-key={home.key}"],
        ):
            yield home


@contextmanager
def clickhouse():
    """The user `tester` has the database `default`. The port speaks HTTP."""
    with tempfile.TemporaryDirectory() as path:
        home = Home(path)
        account = "<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>"
        password = f"<password><![CDATA[{PASSWORD}]]></password>"
        config = home.file(
            "config.xml",
            f"""<yandex>
            <logger><console>1</console><level>warning</level></logger>
            <keep_alive_timeout>1</keep_alive_timeout>
            <listen_host>127.0.0.1</listen_host><http_port>{home.port}</http_port>
            <path>{path}/data/</path><mark_cache_size>10000000</mark_cache_size>
            <timezone>Asia/Tokyo</timezone><users_config>config.xml</users_config>
            <profiles><default/></profiles><quotas><default/></quotas>
            <users><tester>{password}{account}</tester></users>
            </yandex>""",
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with home.serving(
            lambda: direct.open(f"http://127.0.0.1:{home.port}/ping").close(),
            signal.SIGKILL,
            *["clickhouse-server", f"--config-file={config}"],
        ):
            yield home


@contextmanager
def chdb():
    """Today's ClickHouse, which is a library, behind the HTTP interface of a server."""
    if not importlib.util.find_spec("chdb"):
        raise Missing("chdb is not installed")
    with tempfile.TemporaryDirectory() as path:
        home = Home(path)
        with home.serving(
            lambda: socket.create_connection(("127.0.0.1", home.port)).close(),
            signal.SIGKILL,
            *[sys.executable, Path(__file__).with_name("chdb_server.py"), str(home.port)],
            user={},
        ):
            yield home
