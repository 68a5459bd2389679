"""Looking at a running context from outside, and doing it harm."""

import glob
import os
import signal
import time
from pathlib import Path

import psutil

from lineal.scheduler.commands import StageNotice, Status, TaskNotice


class Watcher:
    """Notes each task that starts from now on, as (operation, partition)."""

    def __init__(self, sc):
        self.started, self.workers, self.spilled, self._operations = [], [], 0, {}
        sc._engine.loop.listeners.append(self._listen)

    def _listen(self, notice):
        if isinstance(notice, StageNotice):
            self._operations[notice.stage] = notice.site.split()[0]
        elif isinstance(notice, TaskNotice):
            self.spilled += notice.spilled_bytes
            if notice.status is Status.RUNNING:
                self.started.append((self._operations[notice.stage], notice.partition))
                self.workers.append((notice.partition, notice.worker))

    def partitions(self, operation):
        return sorted(partition for name, partition in self.started if name == operation)


class Scratch:
    """The scratch directories of the driver and of each machine, as if they were one."""

    def __init__(self, sc):
        hosts = getattr(sc._engine.pool, "hosts", {}).values()
        self._paths = [sc._engine.scratch, *(host.joined.scratch for host in hosts)]

    def glob(self, pattern):
        return [found for path in self._paths for found in matching(path, pattern)]

    def names(self):
        return sorted({path.name for path in self.glob("*")})


def matching(directory, pattern):
    """For a directory that is changing: `Path.glob` raises if a part of it goes during the walk."""
    names = glob.glob(pattern, root_dir=directory, recursive=True, include_hidden=True)
    return sorted(Path(directory, name) for name in names)


def stored(sc, kind):
    """The files of each "shuffle", "rdd" or "broadcast", oldest first, in partition order."""
    scratch = Scratch(sc)
    numbers = sorted({int(path.name.split("-")[1]) for path in scratch.glob(f"{kind}-*")})
    return [sorted(scratch.glob(f"{kind}-{n}/*"), key=lambda path: path.name) for n in numbers]


def worker_pids(sc):
    count = sum(sc._engine.pool.cores())
    eventually(lambda: len(sc._engine.pool.pids()) == count)
    return sc._engine.pool.pids()


def kill_workers(sc):
    old = worker_pids(sc)
    for pid in old:
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: not set(old) & set(sc._engine.pool.pids()))


def first_time(marker):
    """True once, across all processes."""
    try:
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def delete(path):
    path.unlink()


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def flip(path, position=5):
    with open(path, "r+b") as file:
        file.seek(position)
        byte = file.read(1)
        file.seek(position)
        file.write(bytes([byte[0] ^ 0x10]))


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
