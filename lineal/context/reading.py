"""The methods of `SparkContext` that read files.

A path is a file, a directory or a glob, or several in a list or separated by commas. Each method
imports `lineal.io` itself, so that a program without files never pays for it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lineal.context.core import SparkContext
    from lineal.rdd.api.core import RDD

    from lineal.io.paths import Paths
    from lineal.io.sources import Source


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

    files = sources.Files(name, self._conf.getAll(), pathGlobFilter, recursiveFileLookup)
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

    files = sources.Files(path, self._conf.getAll(), pathGlobFilter, recursiveFileLookup)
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

    files = sources.Files(path, self._conf.getAll(), pathGlobFilter, recursiveFileLookup)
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

    files = sources.Files(path, self._conf.getAll(), pathGlobFilter, recursiveFileLookup)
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

    files = sources.Files(name, self._conf.getAll(), pathGlobFilter, recursiveFileLookup)
    return _as_rdd(self, sources.pickled(files, minPartitions or self.defaultMinPartitions))


def _as_rdd(context: SparkContext, source: Source) -> RDD[Any]:
    return context._source(source, source.read, source.name)
