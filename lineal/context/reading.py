"""The methods of `SparkContext` that read files.

A path is a file, a directory or a glob, or several in a list or separated by commas. Each method
imports `lineal.io` itself, so that a program without files never pays for it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from lineal.errors import JobFailedError

if TYPE_CHECKING:
    from lineal.context.core import SparkContext
    from lineal.io.inputs import Files
    from lineal.io.paths import Paths
    from lineal.io.planning import Split
    from lineal.io.sources import Source
    from lineal.rdd.api.core import RDD


def textFile(
    self: SparkContext,
    name: Paths,
    minPartitions: int | None = None,
    use_unicode: bool = True,
    *,
    encoding: str = "utf-8",
    pathGlobFilter: str | None = None,
    recursiveFileLookup: bool = False,
) -> RDD[str]:
    """The lines of text files, which may be compressed. `use_unicode=False` gives UTF-8 bytes.

    >>> sc.parallelize(["to be", "or not"]).saveAsTextFile("play")
    >>> sc.textFile("play").collect()
    ['to be', 'or not']
    """
    from lineal.io import sources

    files = _files(self, name, pathGlobFilter, recursiveFileLookup)
    count = minPartitions or self.defaultMinPartitions
    return _as_rdd(self, sources.text(files, count, encoding, use_unicode))


def wholeTextFiles(
    self: SparkContext,
    path: Paths,
    minPartitions: int | None = None,
    use_unicode: bool = True,
    *,
    encoding: str = "utf-8",
    pathGlobFilter: str | None = None,
    recursiveFileLookup: bool = False,
) -> RDD[tuple[str, str]]:
    r"""A pair of URL and content for each text file.

    >>> sc.parallelize(["to be", "or not"], 1).saveAsTextFile("play")
    >>> sc.wholeTextFiles("play").collect()
    [('file:/.../play/part-00000', 'to be\nor not\n')]
    """
    from lineal.io import sources

    files = _files(self, path, pathGlobFilter, recursiveFileLookup)
    count = minPartitions or self.defaultMinPartitions
    return _as_rdd(self, sources.whole_text(files, count, encoding, use_unicode))


def binaryFiles(
    self: SparkContext,
    path: Paths,
    minPartitions: int | None = None,
    *,
    pathGlobFilter: str | None = None,
    recursiveFileLookup: bool = False,
) -> RDD[tuple[str, bytes]]:
    r"""A pair of URL and bytes for each file.

    >>> sc.parallelize(["abc"], 1).saveAsTextFile("letters")
    >>> sc.binaryFiles("letters").collect()
    [('file:/.../letters/part-00000', b'abc\n')]
    """
    from lineal.io import sources

    files = _files(self, path, pathGlobFilter, recursiveFileLookup)
    count = max(minPartitions or 1, self.defaultParallelism)
    return _as_rdd(self, sources.whole_binary(files, count))


def binaryRecords(
    self: SparkContext,
    path: Paths,
    recordLength: int,
    *,
    pathGlobFilter: str | None = None,
    recursiveFileLookup: bool = False,
) -> RDD[bytes]:
    r"""The records of files in which each one is `recordLength` bytes long.

    >>> sc.parallelize(["ab", "cd"], 1).saveAsTextFile("letters")
    >>> sc.binaryRecords("letters", 3).collect()
    [b'ab\n', b'cd\n']
    """
    from lineal.io import sources

    files = _files(self, path, pathGlobFilter, recursiveFileLookup)
    return _as_rdd(self, sources.binary_records(files, recordLength))


def pickleFile(
    self: SparkContext,
    name: Paths,
    minPartitions: int | None = None,
    *,
    pathGlobFilter: str | None = None,
    recursiveFileLookup: bool = False,
) -> RDD[Any]:
    """What `saveAsPickleFile` wrote, here or in PySpark. Pickles run code: trust their source.

    >>> sc.parallelize([{"a": 1}, (2, 3)]).saveAsPickleFile("objects")
    >>> sc.pickleFile("objects").collect()
    [{'a': 1}, (2, 3)]
    """
    from lineal.io import sources

    files = _files(self, name, pathGlobFilter, recursiveFileLookup)
    return _as_rdd(self, sources.pickled(files, minPartitions or self.defaultMinPartitions))


def parquetFile(
    self: SparkContext,
    path: Paths,
    schema: Any = None,
    *,
    columns: Sequence[str] | None = None,
    filter: Sequence[Any] | None = None,
    batches: bool = False,
    **options: Any,
) -> RDD[Any]:
    """The rows of Parquet files as `Row`s, or with `batches` as Arrow record batches.

    `columns` and `filter` choose what is read. Options are named as for Spark's DataFrame reader.

    >>> sc.parallelize([("a", 1), ("b", 2)]).saveAsParquetFile("table", "name string, n int")
    >>> sc.parquetFile("table", columns=["name"], filter=[("n", ">", 1)]).collect()
    [Row(name='b')]
    """
    return _scan(self, "parquet", path, schema, columns, filter, batches, options)


def orcFile(
    self: SparkContext,
    path: Paths,
    schema: Any = None,
    *,
    columns: Sequence[str] | None = None,
    filter: Sequence[Any] | None = None,
    batches: bool = False,
    **options: Any,
) -> RDD[Any]:
    """The rows of ORC files. The arguments are those of `parquetFile`.

    >>> sc.parallelize([{"day": 1, "n": 2.5}]).saveAsOrcFile("table", partitionBy="day")
    >>> sc.orcFile("table").collect()
    [Row(n=2.5, day=1)]
    """
    return _scan(self, "orc", path, schema, columns, filter, batches, options)


def csvFile(
    self: SparkContext,
    path: Paths,
    schema: Any = None,
    *,
    columns: Sequence[str] | None = None,
    filter: Sequence[Any] | None = None,
    batches: bool = False,
    **options: Any,
) -> RDD[Any]:
    """The rows of CSV files, with the arguments of `parquetFile` and Spark's CSV options.

    >>> sc.parallelize(["name;n", "a;1"], 1).saveAsTextFile("table")
    >>> sc.csvFile("table", header=True, inferSchema=True).collect()
    [Row(name='a', n=1)]
    """
    return _scan(self, "csv", path, schema, columns, filter, batches, options)


def jsonFile(
    self: SparkContext,
    path: Paths,
    schema: Any = None,
    *,
    columns: Sequence[str] | None = None,
    filter: Sequence[Any] | None = None,
    batches: bool = False,
    **options: Any,
) -> RDD[Any]:
    """The records of JSON Lines or JSON arrays as rows. The arguments are those of `parquetFile`.

    >>> sc.parallelize(['{"n": 1}', '{"at": {"x": 2.5}}'], 1).saveAsTextFile("table")
    >>> sc.jsonFile("table").collect()
    [Row(at=None, n=1), Row(at=Row(x=2.5), n=None)]
    """
    return _scan(self, "json", path, schema, columns, filter, batches, options)


def _scan(
    context: SparkContext,
    file_format: str,
    path: Paths,
    schema: Any,
    columns: Sequence[str] | None,
    where: Any,
    batches: bool,
    options: dict[str, Any],
) -> RDD[Any]:
    from lineal.io import rows
    from lineal.io.scan import Table

    conf, run = dict(context._conf.getAll()), partial(run_over_splits, context)
    table = Table(file_format, path, schema, options, conf, context.defaultParallelism, run)
    scan, pieces = table.scan(columns, where)
    read = partial(rows.read_batches if batches else rows.read_rows, scan)
    return context._source(pieces, read, table.input.name)


def run_over_splits(
    context: SparkContext, inspect: Callable[[list[Split]], Any], partitions: Sequence[list[Split]]
) -> list[Any]:
    """Apply a function to the splits of each partition: as a job, unless they are tiny."""
    from lineal.io.errors import MalformedInputError

    if sum(split.end - split.start + 4096 for each in partitions for split in each) < 1 << 20:
        return [inspect(splits) for splits in partitions]
    try:
        return context._source(partitions, lambda each: [[inspect(each)]], "inspection").collect()
    except JobFailedError as error:
        # The program asked for no job, so it gets the same error as for a small file.
        if isinstance(error.__cause__, MalformedInputError):
            raise error.__cause__ from None
        raise


def _files(context: SparkContext, paths: Paths, name_glob: str | None, recursive: bool) -> Files:
    from lineal.io.inputs import Files

    return Files(paths, context._conf.getAll(), name_glob, recursive)


def _as_rdd(context: SparkContext, source: Source) -> RDD[Any]:
    return context._source(source, source.read, source.name)
