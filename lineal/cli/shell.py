"""`lineal shell`: a Python prompt with a context ready."""

import argparse
import code
import importlib
import linecache
import sys
from contextlib import suppress
from types import ModuleType

from lineal.cli import options
from lineal.sql import SparkSession
from lineal.version import __version__

configure = options.configure


class _Console(code.InteractiveConsole):
    def runsource(self, source: str, filename: str = "", symbol: str = "single") -> bool:
        # Keeping the source gives tracebacks their lines, also those of tasks.
        name = f"<input-{len(linecache.cache)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        return super().runsource(source, name, symbol)


def execute(arguments: argparse.Namespace) -> int:
    options.apply(arguments, "shell", "")
    with suppress(ImportError):
        importlib.import_module("readline")
    main = sys.modules["__main__"] = ModuleType("__main__")
    namespace = vars(main)
    with SparkSession.builder.getOrCreate() as spark:
        namespace.update(spark=spark, sc=spark.sparkContext)
        master = spark.sparkContext.master
        banner = f"lineal {__version__} on {master}. `sc` and `spark` are ready."
        _Console(namespace).interact(banner, exitmsg="")
    return 0
