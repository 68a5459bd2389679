"""The methods of `RDD` that write files.

Each writes a directory of part files and `_SUCCESS`, which appears only if the whole job succeeds.
`mode` says what to do if it exists: `error`, `append`, `overwrite` or `ignore`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from lineal.errors import JobFailedError

if TYPE_CHECKING:
    from lineal.io.commit import Output
    from lineal.io.paths import PathLike
    from lineal.io.staging import Part, Staging
    from lineal.rdd.api.core import RDD
    from lineal.types.datatypes import StructType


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


def saveAsParquetFile(
    self: RDD[Any],
    path: PathLike,
    schema: Any = None,
    *,
    mode: str = "error",
    partitionBy: str | Sequence[str] | None = None,
    **options: Any,
) -> None:
    """Write rows, dicts, tuples, dataclasses or Arrow batches as Parquet.

    `schema` is DDL text, a `StructType` or a list of names. Types that it does not give are
    inferred, which computes some of the RDD twice. Options are those of Spark's DataFrame writer.

    >>> sc.parallelize([("a", 1)]).saveAsParquetFile("table", ["name", "n"], partitionBy="name")
    >>> sc.parquetFile("table/name=a").collect()
    [Row(n=1)]
    """
    _save_table(self, "parquet", path, schema, mode, partitionBy, options)


def saveAsOrcFile(
    self: RDD[Any],
    path: PathLike,
    schema: Any = None,
    *,
    mode: str = "error",
    partitionBy: str | Sequence[str] | None = None,
    **options: Any,
) -> None:
    """Write records as ORC. The arguments are those of `saveAsParquetFile`.

    >>> sc.parallelize([{"tags": ["a", "b"]}]).saveAsOrcFile("table", compression="zlib")
    >>> sc.orcFile("table").collect()
    [Row(tags=['a', 'b'])]
    """
    _save_table(self, "orc", path, schema, mode, partitionBy, options)


def saveAsCsvFile(
    self: RDD[Any],
    path: PathLike,
    schema: Any = None,
    *,
    mode: str = "error",
    partitionBy: str | Sequence[str] | None = None,
    **options: Any,
) -> None:
    """Write records as CSV, with the arguments of `saveAsParquetFile` and Spark's CSV options.

    >>> sc.parallelize([(1, "a, b")], 1).saveAsCsvFile("table", ["id", "note"], header=True)
    >>> sc.textFile("table").collect()
    ['id,note', '1,"a, b"']
    """
    _save_table(self, "csv", path, schema, mode, partitionBy, options)


def saveAsJsonFile(
    self: RDD[Any],
    path: PathLike,
    schema: Any = None,
    *,
    mode: str = "error",
    partitionBy: str | Sequence[str] | None = None,
    **options: Any,
) -> None:
    """Write records as JSON Lines. The arguments are those of `saveAsParquetFile`.

    >>> sc.parallelize([{"id": 1, "tags": ["a"]}]).saveAsJsonFile("table")
    >>> sc.textFile("table").collect()
    ['{"id":1,"tags":["a"]}']
    """
    _save_table(self, "json", path, schema, mode, partitionBy, options)


def _save_table(
    rdd: RDD[Any],
    file_format: str,
    path: PathLike,
    schema: Any,
    mode: str,
    partition_by: str | Sequence[str] | None,
    options: dict[str, Any],
) -> None:
    from lineal.io import rows
    from lineal.io.writing import Layout
    from lineal.types.ddl import as_schema
    from lineal.types.merging import TypeConflict

    layout = Layout(file_format, partition_by, options, dict(rdd.context._conf.getAll()))

    def save(chosen: StructType, inferred: StructType | None = None) -> None:
        layout.divide(chosen)
        _save(rdd, path, mode, partial(rows.write_rows, layout, chosen, inferred), layout.dynamic)

    def save_as_found(found: list[StructType]) -> None:
        inferred = rows.final_schema(found, schema)
        save(rows.renamed(inferred, schema), inferred)

    if not _output(rdd, path, mode).wanted:
        return
    if schema is not None and not isinstance(schema, list | tuple):
        save(as_schema(schema))
        return
    # The first records nearly always tell the types of all. If not, the write fails unseen.
    sampled = rdd._map_batches(rows.sample_schema).take(1)
    if rows.is_complete(sampled):
        try:
            save_as_found(sampled)
            return
        except JobFailedError as error:
            if not isinstance(error.__cause__, TypeConflict):
                raise
    save_as_found(rdd._map_batches(rows.full_schema).collect())


def _save(
    rdd: RDD[Any],
    path: PathLike,
    mode: str,
    write: Callable[[Staging, int, Iterable[list[Any]]], list[Part]],
    dynamic: bool = False,
) -> None:
    output = _output(rdd, path, mode, dynamic)
    if output.wanted:
        with output:
            output.publish(rdd._map_batches(partial(write, output.staging)).collect())


def _output(rdd: RDD[Any], path: PathLike, mode: str, dynamic: bool = False) -> Output:
    from lineal.io.commit import Output
    from lineal.io.stores import Stores

    return Output(Stores(rdd.context._conf.getAll()), path, mode, dynamic)
