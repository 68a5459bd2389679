"""Real Dask clusters: on loopback, or with each machine in a network namespace of its own."""

import contextlib
import ctypes
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from tests.observing import eventually

ROOT = Path(__file__).parent.parent


class Cluster:
    """Each worker is an interpreter of its own, with a hash seed of its own."""

    def __init__(self, directory, machines, threads=1, env=None, options=(), nanny=False):
        self.directory, self._threads, self._options = Path(directory), threads, options
        self._nanny = "--nanny" if nanny else "--no-nanny"
        self._env = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
        self._numbers = itertools.count(1)
        self.workers, self._processes = {}, []
        self._file = self.directory / "scheduler.json"
        try:
            self.scheduler = self._start(0, "scheduler", "--port", 0)
            numbers = [self.add_worker(wait=False) for _ in range(machines)]
            self._await(0, "Scheduler at")
            for number in numbers:
                self._await(number, "Registered to")
        except BaseException:
            self.close()
            raise

    @property
    def address(self):
        return json.loads(self._file.read_text())["address"]

    @property
    def master(self):
        return self.address.replace("tcp:", "dask:").replace("tls:", "dask+tls:")

    def ip(self, number):
        return "127.0.0.1"

    def add_worker(self, *options, wait=True, env=None):
        number = next(self._numbers)
        own = ["--nthreads", self._threads, "--name", number, self._nanny]
        own += ["--local-directory", self.directory / "private", *options]
        self.workers[number] = self._start(number, "worker", *own, env=env)
        if wait:
            self._await(number, "Registered to")
        return number

    def kill(self, number):
        """The whole machine, so that nothing on it can say goodbye."""
        _kill_tree(self.workers[number])

    def log(self, number):
        return (self.directory / f"{number}.log").read_text()

    def close(self):
        for process in self._processes:
            _kill_tree(process)

    def _prefix(self, number):
        return []

    def _start(self, number, command, *options, env=None):
        shared = ["--host", self.ip(number), "--scheduler-file", self._file, *self._options]
        shared += ["--dashboard-address", f"{self.ip(number)}:0", "--no-dashboard"]
        line = [
            *self._prefix(number),
            sys.executable,
            "-P",
            "-m",
            "dask",
            command,
            *shared,
            *options,
        ]
        with open(self.directory / f"{number}.log", "w") as log:
            process = subprocess.Popen(
                list(map(str, line)),
                env=self._env | {"PYTHONHASHSEED": str(1000 + number)} | (env or {}),
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process

    def _await(self, number, text):
        process = self.workers[number] if number else self.scheduler
        eventually(lambda: text in self.log(number) or process.poll() is not None, 60)
        assert process.poll() is None, self.log(number)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


class IsolatedCluster(Cluster):
    """Machine 0 has the scheduler and a bridge. Nothing leads from there to the real network.

    Each worker has an empty file system of its own at `private`. Needs root and iproute2.
    """

    def __init__(self, directory, machines, **options):
        self._names = []
        self.private = Path(directory) / "private"
        self.private.mkdir()
        super().__init__(directory, machines, **options)

    def ip(self, number):
        return f"10.77.0.{number + 1}"

    @contextlib.contextmanager
    def entered(self):
        """Put this thread, and the threads and processes that it starts, on machine 0."""
        with (
            open("/proc/thread-self/ns/net") as home,
            open(f"/run/netns/{self._names[0]}") as there,
        ):
            _join(there)
            try:
                yield
            finally:
                _join(home)

    def cut_off(self, number):
        """Its packets vanish, both ways."""
        self._ip(0, f"link set port{number} nomaster")

    def reconnect(self, number):
        self._ip(0, f"link set port{number} master bridge0")

    def separate(self, *numbers, on=True):
        """From each other, but not from the scheduler or the rest."""
        for number in numbers:
            self._ip(0, f"link set port{number} type bridge_slave isolated {'on' if on else 'off'}")

    def bar(self, number, others):
        """It can no longer send anything to these."""
        for other in others:
            self._ip(number, f"route add prohibit {self.ip(other)}/32")

    def bytes_at(self, number):
        """That a machine has received and sent."""
        device = "eth0" if number else "bridge0"
        [link] = json.loads(self._ip(number, f"-json -stats link show {device}"))
        return link["stats64"]["rx"]["bytes"], link["stats64"]["tx"]["bytes"]

    def close(self):
        super().close()
        while self._names:
            subprocess.run(["ip", "netns", "delete", self._names.pop()], check=True)

    def _prefix(self, number):
        name = f"lineal-{os.urandom(4).hex()}-{number}"
        subprocess.run(["ip", "netns", "add", name], check=True)
        self._names.append(name)
        device = "eth0" if number else "bridge0"
        if number:
            self._ip(0, f"link add port{number} type veth peer name eth0 netns {name}")
            self._ip(0, f"link set port{number} master bridge0 up")
        else:
            self._ip(0, "link add bridge0 address 02:00:00:00:00:01 type bridge")
        self._ip(number, f"address add {self.ip(number)}/24 dev {device}")
        self._ip(number, f"link set {device} up")
        self._ip(number, "link set lo up")
        mounted = ["sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', self.private]
        return ["ip", "netns", "exec", name, *(mounted if number else [])]

    def _ip(self, number, command):
        return subprocess.check_output(["ip", "-n", self._names[number], *command.split()])


def _join(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
        raise OSError(ctypes.get_errno(), "setns")


def _kill_tree(process):
    if process.poll() is None:
        root = psutil.Process(process.pid)
        for each in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                each.send_signal(signal.SIGKILL)
        process.wait()
