"""A lineage as text, in Spark's layout."""

from collections.abc import Callable

from lineal.rdd.base import BaseRDD
from lineal.rdd.dependencies import ShuffleDependency
from lineal.sizes import format_size

# A parent that is used twice is shown twice, which can double the text at every step.
_LINES_WITH_REPEATS = 10_000


class DebugString(bytes):
    """Bytes, as PySpark returns, that print as text."""

    def __str__(self) -> str:
        return self.decode()

    __repr__ = __str__


def debug_string(root: BaseRDD, cached_sizes: Callable[[BaseRDD], list[int]]) -> DebugString:
    """`cached_sizes` gives the size of each partition that an RDD has in the cache."""
    lines: list[str] = []
    shown: set[BaseRDD] = set()
    # An RDD, its gutter, and what leads to it if it ends a stage.
    stack: list[tuple[BaseRDD, str, str | None]] = [(root, "", "")]
    while stack:
        rdd, gutter, branch = stack.pop()
        if branch is None:
            start = gutter
        else:
            count = f"({len(rdd.partitions)})"
            start = f"{branch}{count} "
            gutter += " " * ((len(count) - 1) // 2) + "|"
            gutter = gutter.ljust(len(start))
        lines.append(f"{start}{rdd!r} [{rdd.storage_level or ''}]")
        if rdd.storage_level and (sizes := cached_sizes(rdd)):
            memory, disk = (sum(sizes), 0) if rdd.storage_level.useMemory else (0, sum(sizes))
            lines.append(
                f"{gutter}    CachedPartitions: {len(sizes)}; "
                f"MemorySize: {format_size(memory)}; DiskSize: {format_size(disk)}"
            )
        if rdd in shown and rdd.declared and len(lines) > _LINES_WITH_REPEATS:
            lines.append(f"{gutter}... as above")
            continue
        shown.add(rdd)
        margin = gutter.rstrip()[:-1]
        for from_last, dependency in enumerate(reversed(rdd.declared)):
            if isinstance(dependency, ShuffleDependency):
                below = margin + ("| " if from_last else "  ")
                stack.append((dependency.rdd, below, margin + "+-"))
            else:
                stack.append((dependency.rdd, gutter, None))
    return DebugString("\n".join(lines).encode())
