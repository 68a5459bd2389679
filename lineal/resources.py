"""The cores, memory and time zone of this process, as its container has them."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress


def available_cores(root: str = "/") -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    for group in _control_groups("cpu", root):
        quota = _numbers(f"{group}/cpu.max") or (
            _numbers(f"{group}/cpu.cfs_quota_us") + _numbers(f"{group}/cpu.cfs_period_us")
        )
        if len(quota) == 2:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
    return cores


def available_memory(root: str = "/") -> int:
    import psutil

    limits = [psutil.virtual_memory().total]
    for group in _control_groups("memory", root):
        limits += _numbers(f"{group}/memory.max") + _numbers(f"{group}/memory.limit_in_bytes")
    return min(limits)


def zone_name() -> str:
    """The name of this process's time zone, as `TZ` would give it, if it has one."""
    name = os.environ.get("TZ", "").lstrip(":")
    before, _, after = (name or os.path.realpath("/etc/localtime")).rpartition("zoneinfo/")
    return after if before or name else ""


def out_of_memory_kills() -> int | None:
    """How many processes the system has ever killed for memory, where it says."""
    counters = dict(line.split() for line in _lines("/proc/vmstat"))
    return int(counters["oom_kill"]) if "oom_kill" in counters else None


def _control_groups(controller: str, root: str) -> Iterator[str]:
    """The directories of this process's cgroup and its ancestors, whose limits all apply."""
    for line in _lines(os.path.join(root, "proc/self/cgroup")):
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = os.path.join(root, "sys/fs/cgroup", controllers and controller)
            names = path.strip("/").split("/")
            for depth in range(len(names) + 1):
                yield os.path.join(mount, *names[:depth])


def _numbers(path: str) -> list[int]:
    """The numbers in a limit file; `max` and `-1`, which mean no limit, are left out."""
    return [int(word) for line in _lines(path) for word in line.split() if word.isdigit()]


def _lines(path: str) -> list[str]:
    with suppress(OSError), open(path) as file:
        return file.read().splitlines()
    return []
