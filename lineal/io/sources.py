"""Joins listing, planning and a format into what an RDD needs: partitions and their reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from lineal.io import planning
from lineal.io.formats import binary
from lineal.io.formats import text as text_format
from lineal.io.inputs import Files
from lineal.io.lines import BLOCK_BYTES, can_cut, normal_encoding
from lineal.io.opening import seal
from lineal.io.paths import as_url
from lineal.io.planning import Limits, Plan, Split
from lineal.sizes import parse_size

Reader = Callable[[Any], Iterable[Iterable[Any]]]


class Source(Sequence[Any]):
    """The partitions of an input. As in Spark, it is listed once, when they are first needed."""

    def __init__(self, name: str, make_plan: Callable[[], Plan], read: Reader) -> None:
        self.name, self._make_plan, self.read = name, make_plan, read

    @cached_property
    def plan(self) -> Plan:
        return self._make_plan()

    def __len__(self) -> int:
        return len(self.plan.partitions)

    def __getitem__(self, index: Any) -> Any:
        return self.plan.partitions[index]


def text(files: Files, min_partitions: int, encoding: str, use_unicode: bool) -> Source:
    encoding = normal_encoding(encoding)

    def plan() -> Plan:
        cut = _plan_text(files, min_partitions, partial(can_cut, encoding=encoding))
        return cut._replace(partitions=seal(files.stores, cut.partitions))

    read = partial(text_format.read_lines, files.stores, encoding=encoding, use_unicode=use_unicode)
    return Source(files.name, plan, partial(_each_split, read))


def whole_text(files: Files, min_partitions: int, encoding: str, use_unicode: bool) -> Source:
    def plan() -> Plan:
        found = files.flat()
        share = -(-sum(file.size for file in found) // max(min_partitions, 1))
        return planning.plan_whole_files(found, share)

    read = partial(text_format.read_whole, files.stores, encoding=normal_encoding(encoding))
    return Source(files.name, plan, partial(_each_file, read, encode=not use_unicode))


def whole_binary(files: Files, parallelism: int) -> Source:
    def plan() -> Plan:
        found = files.flat()
        size, reasons = Limits.from_conf(files.conf, parallelism, "spark.files").split_size(found)
        packed = planning.plan_whole_files(found, size)
        return packed._replace(reasons=reasons + packed.reasons)

    return Source(files.name, plan, partial(_each_file, partial(binary.read_whole, files.stores)))


def binary_records(files: Files, length: int) -> Source:
    if length < 1:
        raise ValueError(f"recordLength must be positive, not {length}")
    read = partial(_each_split, partial(binary.read_records, files.stores, length=length))
    return Source(files.name, lambda: planning.plan_records(files.flat(), length, can_cut), read)


def pickled(files: Files, min_partitions: int) -> Source:
    from lineal.io.formats.pickles import read_pickles

    read = partial(_each_split, partial(read_pickles, files.stores))
    return Source(files.name, lambda: _plan_text(files, min_partitions, lambda _: True), read)


def _plan_text(files: Files, min_partitions: int, splittable: Callable[[str], bool]) -> Plan:
    block = files.conf.get("spark.hadoop.fs.local.block.size", planning.BLOCK_SIZE)
    return planning.plan_text(files.flat(), min_partitions, splittable, parse_size(str(block)))


def _each_split(
    read: Callable[[Split], Iterable[list[Any]]], splits: list[Split]
) -> Iterator[list[Any]]:
    for split in splits:
        yield from read(split)


def _each_file(
    read: Callable[[Split], Any], splits: list[Split], encode: bool = False
) -> Iterator[list[tuple[Any, Any]]]:
    pairs, size = [], 0
    for split in splits:
        url, content = as_url(split.file.path), read(split)
        pairs.append((url.encode(), content.encode()) if encode else (url, content))
        size += len(url) + len(content)
        if size >= BLOCK_BYTES:
            yield pairs
            pairs, size = [], 0
    yield pairs
