"""Runs the examples in the installed PySpark's SQL docstrings on lineal.

    python -m tests.sql.docstrings GROUP [PATTERN]

prints what fails among the docstrings whose names match, and a count. Those that differ on purpose
are in `differences/*.txt`: a name, and after it words that its report must hold.
"""

import ast
import contextlib
import doctest
import importlib
import importlib.util
import io
import json
import os
import re
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import lineal

GROUPS = {
    "DataFrame": "dataframe.py",
    "Column": "column.py",
    "GroupedData": "group.py",
    "Window": "window.py",
    "readwriter": "readwriter.py",
    "functions": "functions/builtin.py",
    "session": "session.py",
    "catalog": "catalog.py",
    "types": "types.py",
    "udf": "udf.py",
    "pandas": "pandas/group_ops.py",
    "pandas_udf": "pandas/functions.py",
}
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL


def differences():
    files = sorted(Path(__file__).with_name("differences").glob("*.txt"))
    lines = [line for file in files for line in file.read_text().splitlines()]
    return dict(line.split(None, 1) for line in lines if line.strip() and line[0] != "#")


def docstrings(node, prefix=""):
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef):
            yield prefix + child.name, ast.get_docstring(child) or ""
            if isinstance(child, ast.ClassDef):
                yield from docstrings(child, child.name + ".")


def scope_of(group):
    """The names that PySpark's own module has in scope."""
    scope = {"__name__": "__main__", "os": os, "sys": sys, "tempfile": tempfile, "Any": Any}
    modules = ["pyspark", "pyspark.sql", "pyspark.sql.types"]
    for name in modules + ["pyspark.sql.functions"] * (group == "functions"):
        module = importlib.import_module(name)
        scope |= {each: getattr(module, each) for each in module.__all__}
    return scope


def reports(directory, group, pattern=""):
    """For each docstring with an example to run, the report of its first failure, if any."""
    from lineal.sql import SparkSession

    scope = scope_of(group)
    for name, text in docstrings(ast.parse((directory / "sql" / GROUPS[group]).read_text())):
        test = doctest.DocTestParser().get_doctest(text, scope, name, None, 0)
        if re.search(pattern, name) and not all(x.options.get(doctest.SKIP) for x in test.examples):
            context = lineal.SparkContext.getOrCreate(lineal.SparkConf().setMaster("local[4]"))
            test.globs |= {"sc": context, "spark": SparkSession(context)}
            report, flags = io.StringIO(), FLAGS | doctest.REPORT_ONLY_FIRST_FAILURE
            with tempfile.TemporaryDirectory() as here, contextlib.chdir(here):
                doctest.DocTestRunner(optionflags=flags).run(test, out=report.write)
            yield name, report.getvalue()


def is_unsupported(report):
    return bool(re.search(r"Unsupported(Error|OperationException)|lineal does not support", report))


def main(group, pattern="", output=None):
    directory = Path(importlib.util.find_spec("pyspark").origin).parent
    lineal.activate()
    warnings.simplefilter("ignore")
    found = dict(reports(directory, group, pattern))
    if output:
        Path(output).write_text(json.dumps(found))
        return
    listed = differences()
    for name, report in found.items():
        if report and is_unsupported(report):
            print(f"{name}: {report.strip().splitlines()[-1].strip()}")
        elif report and name not in listed:
            print(re.sub(r'(?m)^ +File "/.*\n(?: {8}.*\n)*', "", report))
    print(f"{sum(not each for each in found.values())} of {len(found)} docstrings pass")


if __name__ == "__main__":
    main(*sys.argv[1:])
