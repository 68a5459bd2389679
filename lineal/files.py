"""Where the files given to `SparkContext.addFile` are."""

import os
from typing import ClassVar

from lineal.errors import UsageError


class SparkFiles:
    """On a cluster, each machine has its own copy, and so its own paths."""

    _root: ClassVar[str | None] = None

    @classmethod
    def get(cls, filename: str) -> str:
        """The path of an added file.

        >>> import pathlib
        >>> _ = pathlib.Path("rate.txt").write_text("3")
        >>> sc.addFile("rate.txt")
        >>> sc.range(1).map(lambda _: pathlib.Path(SparkFiles.get("rate.txt")).read_text()).first()
        '3'
        """
        return os.path.abspath(os.path.join(cls.getRootDirectory(), filename))

    @classmethod
    def getRootDirectory(cls) -> str:
        """The directory that holds all added files.

        >>> SparkFiles.get("a").startswith(SparkFiles.getRootDirectory())
        True
        """
        if cls._root is None:
            raise UsageError("SparkFiles needs a running SparkContext")
        return cls._root

    @classmethod
    def _use(cls, scratch: str | None) -> None:
        cls._root = scratch and os.path.join(scratch, "files")
