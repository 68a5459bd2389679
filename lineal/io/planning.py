"""Which bytes of which files make up each partition. Pure arithmetic, the same as Spark's."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lineal.io.stores import FileInfo
from lineal.sizes import format_size, parse_size

BLOCK_SIZE = 32 << 20
# Hadoop lets the last split of a file be a tenth larger, rather than leave a sliver.
_SLOP = 1.1


class Split(NamedTuple):
    """The bytes from `start` up to `end` of one version of a file."""

    file: FileInfo
    start: int
    end: int
    # A checksum that tells a file that has grown from one that was rewritten; see `opening`.
    seal: int | None = None

    @classmethod
    def whole(cls, file: FileInfo) -> "Split":
        return cls(file, 0, file.size)

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == self.file.size

    def widened(self) -> "Split":
        """All of the same version of the file."""
        return self._replace(start=0, end=self.file.size)


class Plan(NamedTuple):
    partitions: list[list[Split]]
    # Why there are that many, in sentences.
    reasons: list[str]


class Limits(NamedTuple):
    """The settings that size the partitions of a scan."""

    parallelism: int
    max_partition_bytes: int = 128 << 20
    open_cost: int = 4 << 20

    @classmethod
    def from_conf(cls, conf: Mapping[str, str], parallelism: int, prefix: str) -> "Limits":
        """Read `maxPartitionBytes` and the like under `spark.sql.files` or `spark.files`."""
        limits = cls(
            int(conf.get(f"{prefix}.minPartitionNum", parallelism)),
            parse_size(str(conf.get(f"{prefix}.maxPartitionBytes", "128m"))),
            parse_size(str(conf.get(f"{prefix}.openCostInBytes", "4m"))),
        )
        if limits.parallelism < 1 or limits.max_partition_bytes < 1:
            raise ValueError(f"{prefix}.maxPartitionBytes and minPartitionNum must be positive")
        return limits

    def split_size(self, files: Sequence[FileInfo]) -> tuple[int, list[str]]:
        total = sum(file.size + self.open_cost for file in files)
        share = total // self.parallelism
        size = max(1, min(self.max_partition_bytes, max(self.open_cost, share)))
        return size, [
            f"With openCostInBytes ({format_size(self.open_cost)}) for each file, the input weighs "
            f"{format_size(total)}: {format_size(share)} for each of {self.parallelism} cores.",
            f"Kept between the open cost and maxPartitionBytes "
            f"({format_size(self.max_partition_bytes)}), the split size is {format_size(size)}.",
        ]


def plan_text(
    files: Sequence[FileInfo],
    min_partitions: int,
    splittable: Callable[[str], bool],
    block_size: int = BLOCK_SIZE,
) -> Plan:
    """Hadoop's plan, used by `textFile` and `pickleFile`: one split a partition."""
    total = sum(file.size for file in files)
    share = total // max(min_partitions, 1)
    size = max(1, min(share, block_size))
    reasons = [
        f"{format_size(total)} over minPartitions ({min_partitions}) is {format_size(share)}; "
        f"at most {format_size(block_size)} is allowed, so the split size is {format_size(size)}.",
        "A file is cut while more than 1.1 splits of it remain. Files never share a partition.",
    ]
    return Plan(_cut_each(files, size, splittable), reasons + _note_whole(files, splittable))


def plan_records(
    files: Sequence[FileInfo], record_length: int, splittable: Callable[[str], bool]
) -> Plan:
    """Splits of a whole number of fixed-length records."""
    size = max(record_length, BLOCK_SIZE - BLOCK_SIZE % record_length)
    reason = f"Each file is cut every {format_size(size)}, between records."
    return Plan(_cut_each(files, size, splittable), [reason])


def plan_whole_files(files: Sequence[FileInfo], size: int) -> Plan:
    """Uncut files in order, a partition closing as soon as it holds `size` bytes."""
    partitions: list[list[Split]] = []
    filled = size = max(size, 1)
    for file in files:
        if filled >= size:
            partitions.append([])
            filled = 0
        partitions[-1].append(Split.whole(file))
        filled += file.size
    return Plan(partitions, [f"A partition takes whole files until it has {format_size(size)}."])


def plan_scan(files: Sequence[FileInfo], limits: Limits, splittable: Callable[[str], bool]) -> Plan:
    """The plan of Spark's DataFrame readers, which cuts large files and packs small ones."""
    files = [file for file in files if file.size]
    size, reasons = limits.split_size(files)
    pieces = []
    for file in files:
        step = size if splittable(file.path) else file.size
        pieces += [Split(file, at, min(at + step, file.size)) for at in range(0, file.size, step)]
    pieces.sort(key=lambda piece: piece.start - piece.end)
    partitions: list[list[Split]] = []
    filled = 0
    for piece in pieces:
        length = piece.end - piece.start
        if not partitions or filled + length > size:
            partitions.append([])
            filled = 0
        partitions[-1].append(piece)
        filled += length + limits.open_cost
    reasons.append(
        f"Cutting at that size gives {len(pieces)} pieces. Longest first, they fill a partition "
        "until the next would not fit, each adding the open cost."
    )
    return Plan(partitions, reasons + _note_whole(files, splittable))


def _cut_each(
    files: Sequence[FileInfo], size: int, splittable: Callable[[str], bool]
) -> list[list[Split]]:
    partitions = []
    for file in files:
        start = 0
        while (file.size - start) / size > _SLOP and splittable(file.path):
            partitions.append([Split(file, start, start + size)])
            start += size
        if start < file.size:
            partitions.append([Split(file, start, file.size)])
    return partitions


def _note_whole(files: Sequence[FileInfo], splittable: Callable[[str], bool]) -> list[str]:
    count = sum(not splittable(file.path) for file in files)
    return [f"{count} of the files cannot be cut, and are read whole."] if count else []
