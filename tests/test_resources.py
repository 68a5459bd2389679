import os

import psutil
import pytest

from lineal.resources import available_cores, available_memory

LAYOUTS = {
    "v2, limited by an ancestor": {
        "proc/self/cgroup": "0::/pod/box",
        "sys/fs/cgroup/pod/cpu.max": "50000 100000",
        "sys/fs/cgroup/pod/memory.max": "4096",
        "sys/fs/cgroup/pod/box/cpu.max": "max 100000",
        "sys/fs/cgroup/pod/box/memory.max": "max",
    },
    "v1, mounted at the container's own group": {
        "proc/self/cgroup": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "100000",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": "4096",
    },
}


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return available_cores(str(root)), available_memory(str(root))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_control_group_limits_cores_and_memory(tmp_path, layout):
    assert lay_out(tmp_path, LAYOUTS[layout]) == (1, 4096)


def test_without_limits_the_machine_counts(tmp_path):
    unlimited = {
        "proc/self/cgroup": "1:cpu:/",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
    }
    machine = len(os.sched_getaffinity(0)), psutil.virtual_memory().total
    assert lay_out(tmp_path, unlimited) == machine
