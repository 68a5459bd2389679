"""Making `import pyspark` give lineal, in this process and its workers. Nothing is installed."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from lineal.errors import UsageError
from lineal.version import SPARK_VERSION

# Each module of PySpark's, and those of lineal that hold its names.
MODULES = {
    "pyspark": ["lineal"],
    "pyspark.accumulators": ["lineal.accumulators"],
    "pyspark.broadcast": ["lineal.broadcast"],
    "pyspark.conf": ["lineal.conf"],
    "pyspark.context": ["lineal.context"],
    "pyspark.core": [],
    "pyspark.core.broadcast": ["lineal.broadcast"],
    "pyspark.core.context": ["lineal.context"],
    "pyspark.core.files": ["lineal.files"],
    "pyspark.core.rdd": ["lineal.rdd"],
    "pyspark.core.status": ["lineal.status"],
    "pyspark.errors": ["lineal.sql.errors"],
    "pyspark.errors.exceptions": [],
    "pyspark.errors.exceptions.base": ["lineal.sql.errors"],
    "pyspark.errors.exceptions.captured": ["lineal.sql.errors"],
    "pyspark.files": ["lineal.files"],
    "pyspark.rdd": ["lineal.rdd"],
    "pyspark.resultiterable": ["lineal.resultiterable"],
    "pyspark.serializers": ["lineal.serializers"],
    "pyspark.sql": ["lineal.sql"],
    "pyspark.sql.catalog": ["lineal.sql.catalog"],
    "pyspark.sql.classic": [],
    "pyspark.sql.classic.column": ["lineal.sql.column"],
    "pyspark.sql.classic.dataframe": ["lineal.sql.dataframe"],
    "pyspark.sql.column": ["lineal.sql.column"],
    "pyspark.sql.conf": ["lineal.sql.conf"],
    "pyspark.sql.context": ["lineal.sql.context"],
    "pyspark.sql.dataframe": ["lineal.sql.dataframe", "lineal.sql"],
    "pyspark.sql.datasource": ["lineal.sql.datasource"],
    "pyspark.sql.functions": ["lineal.sql.functions"],
    "pyspark.sql.functions.builtin": ["lineal.sql.functions"],
    "pyspark.sql.group": ["lineal.sql.group"],
    "pyspark.sql.observation": ["lineal.sql.observation"],
    "pyspark.sql.pandas": [],
    "pyspark.sql.pandas.functions": ["lineal.sql.udf"],
    "pyspark.sql.pandas.group_ops": ["lineal.sql.python.methods"],
    "pyspark.sql.readwriter": ["lineal.sql.readwriter"],
    "pyspark.sql.session": ["lineal.sql.session"],
    "pyspark.sql.tvf": ["lineal.sql.tvf"],
    "pyspark.sql.types": ["lineal.sql.types"],
    "pyspark.sql.udf": ["lineal.sql.udf"],
    "pyspark.sql.utils": ["lineal.sql.errors", "lineal.sql"],
    "pyspark.sql.window": ["lineal.sql.window"],
    "pyspark.statcounter": ["lineal.statcounter"],
    "pyspark.status": ["lineal.status"],
    "pyspark.storagelevel": ["lineal.storagelevel"],
    "pyspark.taskcontext": ["lineal.taskcontext"],
    "pyspark.testing": ["lineal.testing"],
    "pyspark.testing.utils": ["lineal.testing"],
    "pyspark.util": ["lineal.threads"],
    "pyspark.version": [],
    # delta-spark's, which would otherwise look for a JVM.
    "delta": ["lineal.sql.connectors.delta.table"],
    "delta.exceptions": ["lineal.sql.connectors.delta.errors"],
    "delta.pip_utils": ["lineal.sql.connectors.delta.table"],
    "delta.tables": ["lineal.sql.connectors.delta.table"],
}


def activate() -> None:
    """From now on `import pyspark` gives lineal, whether or not PySpark is installed."""
    if "pyspark" in sys.modules and not hasattr(sys.modules["pyspark"], "__lineal__"):
        raise UsageError("PySpark is already imported; call lineal.activate() before that")
    if _Importer not in sys.meta_path:
        sys.meta_path.insert(0, _Importer)
    importlib.import_module("pyspark")


class _Alias(ModuleType):
    __lineal__ = True

    def __getattr__(self, name: str) -> Any:
        homes = [importlib.import_module(home) for home in MODULES[self.__name__]]
        if name == "__all__":
            return [n for home in homes for n in getattr(home, "__all__", None) or _defined(home)]
        if f"{self.__name__}.{name}" in MODULES:
            return importlib.import_module(f"{self.__name__}.{name}")
        for home in homes:
            if not name.startswith("__") and hasattr(home, name):
                return getattr(home, name)
        raise AttributeError(f"lineal does not support {self.__name__}.{name}")


def _defined(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]


def _has_other_delta() -> bool:
    """Whether `delta` is a module of the program's own, and neither delta-spark nor mere data."""
    if "delta" in sys.modules:
        return not isinstance(sys.modules["delta"], _Alias)
    found = PathFinder.find_spec("delta")
    return bool(
        found and found.origin and not Path(found.origin).with_name("pip_utils.py").exists()
    )


class _Importer:
    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package != "pyspark" and (package != "delta" or _has_other_delta()):
            return None
        if name not in MODULES:
            raise ModuleNotFoundError(f"lineal does not support {name}")
        return ModuleSpec(name, cls, is_package=True)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> ModuleType:
        return _Alias(spec.name)

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        vars(module)["__version__"] = SPARK_VERSION
