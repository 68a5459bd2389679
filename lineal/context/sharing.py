"""What the driver shares with its tasks: variables, files and a place for checkpoints."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from lineal import accumulators
from lineal.accumulators import Accumulator, AccumulatorParam
from lineal.broadcast import Broadcast
from lineal.errors import UnsupportedError
from lineal.files import SparkFiles
from lineal.io.visibility import require_shared

if TYPE_CHECKING:
    from lineal.context.core import SparkContext

T = TypeVar("T")
Path = str | os.PathLike[str]

PACKAGE_EXTENSIONS = (".zip", ".egg", ".jar", ".whl")
_DEFAULT_PARAMS: dict[type, AccumulatorParam[Any]] = {
    int: accumulators.INT_ACCUMULATOR_PARAM,
    float: accumulators.FLOAT_ACCUMULATOR_PARAM,
    complex: accumulators.COMPLEX_ACCUMULATOR_PARAM,
}


def broadcast(self: SparkContext, value: T) -> Broadcast[T]:
    """Send a value to each worker once, rather than with every stage that uses it.

    >>> names = sc.broadcast({1: "one", 2: "two"})
    >>> sc.range(1, 3).map(lambda n: names.value[n]).collect()
    ['one', 'two']
    """
    return Broadcast._create(value, self._engine.scratch, self._engine.loop.release)


def accumulator(
    self: SparkContext, value: T, accum_param: AccumulatorParam[T] | None = None
) -> Accumulator[T]:
    """A total that tasks add to. Anything but a number needs an `AccumulatorParam`.

    >>> seen = sc.accumulator(0)
    >>> sc.range(4).foreach(lambda _: seen.add(1))
    >>> seen.value
    4
    """
    if accum_param is None:
        known = [param for kind, param in _DEFAULT_PARAMS.items() if isinstance(value, kind)]
        if not known:
            raise TypeError(f"an accumulator of {type(value).__name__} needs an AccumulatorParam")
        accum_param = known[0]
    return Accumulator(None, value, accum_param)


def addFile(self: SparkContext, path: Path, recursive: bool = False) -> None:
    """Copy a file, or with `recursive` a directory, to where `SparkFiles.get` finds it.

    >>> import pathlib
    >>> _ = pathlib.Path("stop.txt").write_text("the")
    >>> sc.addFile("stop.txt")
    >>> pathlib.Path(SparkFiles.get("stop.txt")).read_text()
    'the'
    """
    source = _local(path)
    if os.path.isdir(source) and not recursive:
        raise IsADirectoryError(f"{source} is a directory; add it with recursive=True")
    if target := _claim(self, "files", source, os.path.basename(source)):
        (shutil.copytree if os.path.isdir(source) else shutil.copy)(source, target)
        self._engine.added_files.append(target)


def addPyFile(self: SparkContext, path: Path) -> None:
    """Make a module, or a zip of packages, importable in the driver and in tasks.

    >>> import pathlib
    >>> _ = pathlib.Path("tax_rates.py").write_text("VAT = 20")
    >>> sc.addPyFile("tax_rates.py")
    >>> sc.range(1).map(lambda _: __import__("tax_rates").VAT).collect()
    [20]
    """
    self.addFile(path)
    copy = SparkFiles.get(os.path.basename(_local(path)))
    if copy.lower().endswith(PACKAGE_EXTENSIONS) and copy not in sys.path:
        sys.path.insert(1, copy)
    importlib.invalidate_caches()


def addArchive(self: SparkContext, path: Path) -> None:
    """Unpack a zip or tar file into a directory of its name, or of the name after a `#`.

    >>> import zipfile
    >>> with zipfile.ZipFile("model.zip", "w") as archive:
    ...     archive.writestr("weights.txt", "1 2 3")
    >>> sc.addArchive("model.zip#model")
    >>> os.listdir(SparkFiles.get("model"))
    ['weights.txt']
    """
    import tarfile
    import zipfile

    name, _, alias = os.fspath(path).partition("#")
    source = _local(name)
    if target := _claim(self, "archives", source, os.path.basename(alias or source)):
        if zipfile.is_zipfile(source):
            shutil.unpack_archive(source, target, "zip")
        else:
            with tarfile.open(source) as archive:
                archive.extractall(target, filter="data")
        self._engine.added_files.append(target)


def listFiles(self: SparkContext) -> list[str]:
    """The files that have been added.

    >>> isinstance(sc.listFiles, list)
    True
    """
    return [f"file:{source}" for source in self._added["files"].values()]


def listArchives(self: SparkContext) -> list[str]:
    """The archives that have been added.

    >>> isinstance(sc.listArchives, list)
    True
    """
    return [f"file:{source}" for source in self._added["archives"].values()]


def setCheckpointDir(self: SparkContext, dirName: Path) -> None:
    """Choose the directory under which `RDD.checkpoint` writes. All workers must see it.

    >>> sc.setCheckpointDir("checkpoints")
    """
    directory = os.path.join(_local(dirName), os.urandom(16).hex())
    os.makedirs(directory)
    require_shared({_local(dirName): directory})
    self._engine.checkpoints.directory = directory


def getCheckpointDir(self: SparkContext) -> str | None:
    """This context's own directory for checkpoints, if one was chosen.

    >>> sc.setCheckpointDir("checkpoints")
    >>> sc.getCheckpointDir()
    'file:/.../checkpoints/...'
    """
    directory = self._engine.checkpoints.directory
    return directory and f"file:{directory}"


def add_configured_files(context: SparkContext, python_files: Iterable[str]) -> None:
    def listed(key: str) -> list[str]:
        return [name.strip() for name in context._conf.get(key, "").split(",") if name.strip()]

    os.mkdir(SparkFiles.getRootDirectory())
    sys.path.insert(1, SparkFiles.getRootDirectory())
    for path in [*python_files, *listed("spark.submit.pyFiles")]:
        context.addPyFile(path)
    for path in listed("spark.files"):
        context.addFile(path)
    for path in listed("spark.archives"):
        context.addArchive(path)


def _local(path: Path) -> str:
    text = os.fspath(path).removeprefix("file://").removeprefix("file:")
    if "://" in text:
        raise UnsupportedError(f"only a local path is supported here; download {text} first")
    return os.path.abspath(text)


def _claim(context: SparkContext, kind: str, source: str, name: str) -> str | None:
    """Where to put a file, or None if that very file is there."""
    os.stat(source)
    earlier = context._added["files"].get(name) or context._added["archives"].get(name)
    if earlier not in (None, source):
        raise ValueError(f"cannot add {source}: {earlier} has been added under the same name")
    context._added[kind][name] = source
    return None if earlier else SparkFiles.get(name)
