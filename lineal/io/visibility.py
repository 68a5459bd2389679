"""Refusing a local path that is not the same file for the driver and for every worker."""

import os
from collections.abc import Callable

from lineal.errors import ClusterError
from lineal.io.paths import scheme_of

# Empty if there is no such path. A directory's size and time change with what is put in it.
Look = tuple[int, ...]

ADVICE = (
    "Put it on a file system that the driver and all workers mount at the same path, or in a "
    "store such as s3a://. For a small input, use sc.addFile or sc.parallelize"
)

# While there is a cluster: how some paths look from each of its machines.
survey: Callable[[list[str]], dict[str, list[Look]]] | None = None


def look_at(path: str) -> Look:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return (-1,) if os.path.isdir(path) else (found.st_size, found.st_mtime_ns)


def require_shared(samples: dict[str, str]) -> None:
    """For each path that the program named: a file in it, or a directory with a new name."""
    local = {named: path for named, path in samples.items() if not scheme_of(path)}
    if not (survey and local):
        return
    before = list(map(look_at, local.values()))
    for machine, looks in sorted(survey(list(local.values())).items()):
        for (named, path), theirs, ours in zip(local.items(), looks, before):
            # A live log may grow while it is looked at.
            if not theirs or (theirs != ours and ours == look_at(path)):
                fault = "has a different copy of" if theirs else "cannot see"
                raise ClusterError(f"The worker at {machine} {fault} {named}. {ADVICE}")
