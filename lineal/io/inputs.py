"""The input that a program named, with the settings under which to read it."""

from collections.abc import Iterable

from lineal.io.listing import Descend, Listed, list_files
from lineal.io.paths import Paths, absolute_all
from lineal.io.stores import FileInfo, Stores

_HADOOP_RECURSIVE = "spark.hadoop.mapreduce.input.fileinputformat.input.dir.recursive"


class Files:
    """Relative paths are resolved now. Nothing is listed until it is asked for."""

    def __init__(
        self,
        paths: Paths,
        conf: Iterable[tuple[str, str]] = (),
        name_glob: str | None = None,
        recursive: bool = False,
    ) -> None:
        self.conf = dict(conf)
        self.stores = Stores(self.conf.items())
        self.paths = absolute_all(paths, self.stores.default)
        self.recursive, self._name_glob = recursive, name_glob

    @property
    def name(self) -> str:
        more = f" and {len(self.paths) - 3} more" if len(self.paths) > 3 else ""
        return ",".join(self.paths[:3]) + more

    def flat(self) -> list[FileInfo]:
        """The files as Spark's RDD readers see them."""
        recursive = self.recursive or str(self.conf.get(_HADOOP_RECURSIVE)).lower() == "true"
        descend = Descend.ALWAYS if recursive else Descend.NEVER
        return [each.file for each in list_files(self.stores, self.paths, descend, self._name_glob)]

    def partitioned(self) -> list[Listed]:
        """The files as Spark's DataFrame readers see them, inside `name=value` directories too."""
        descend = Descend.ALWAYS if self.recursive else Descend.PARTITIONS
        return list_files(self.stores, self.paths, descend, self._name_glob)
