"""The methods of `RDD` that write files.

Each writes a directory of part files and `_SUCCESS`, which appears only if the whole job succeeds.
`mode` says what to do if it exists: `error`, `append`, `overwrite` or `ignore`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

    from lineal.io.paths import PathLike
    from lineal.io.staging import Part, Staging


def saveAsTextFile(
    self: RDD[Any],
    path: PathLike,
    compressionCodecClass: str | None = None,
    *,
    mode: str = "error",
) -> None:
    """Write each record as a line. The codec is a Hadoop class, or a short name such as `gzip`.

    >>> sc.parallelize([1, (2, "b")]).saveAsTextFile("lines", "gzip")
    >>> sc.textFile("lines").collect()
    ['1', "(2, 'b')"]
    """
    from lineal.io.compression import codec_named
    from lineal.io.formats.text import write_lines
    from lineal.io.staging import write_part

    _save(self, path, mode, partial(write_part, write_lines, codec_named(compressionCodecClass)))


def saveAsPickleFile(
    self: RDD[Any], path: PathLike, batchSize: int = 10, *, mode: str = "error"
) -> None:
    """Write pickled records for `pickleFile`. `batchSize` is a hint; larger batches may be used.

    >>> sc.parallelize([{1, 2}, None]).saveAsPickleFile("objects")
    >>> sc.pickleFile("objects").collect()
    [{1, 2}, None]
    """
    from lineal.io.formats.pickles import write_pickles
    from lineal.io.staging import write_part

    _save(self, path, mode, partial(write_part, partial(write_pickles, batch_size=batchSize), None))


def _save(
    rdd: RDD[Any],
    path: PathLike,
    mode: str,
    write: Callable[[Staging, int, Iterable[list[Any]]], list[Part]],
) -> None:
    from lineal.io.commit import Output
    from lineal.io.stores import Stores

    output = Output(Stores(rdd.context._conf.getAll()), path, mode)
    if output.wanted:
        with output:
            output.publish(rdd._map_batches(partial(write, output.staging)).collect())
