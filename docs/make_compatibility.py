"""Writes compatibility.md from the code: `python docs/make_compatibility.py`."""

import inspect
from pathlib import Path

import lineal.sql
from lineal.activation import MODULES
from lineal.context.settings import REFUSED
from lineal.sql import SparkSession, functions
from lineal.sql.library import registry
from lineal.sql.tvf import TableValuedFunction
from lineal.unsupported import Unsupported
from lineal.version import SPARK_VERSION

PAGE = Path(__file__).with_name("compatibility.md")
CLASSES = "SparkContext RDD SparkConf Broadcast Accumulator TaskContext SparkFiles StatusTracker"
SQL_CLASSES = """DataFrame DataFrameNaFunctions DataFrameStatFunctions Column GroupedData Window
DataFrameReader DataFrameWriter Catalog Observation UDFRegistration"""


def rows(cls):
    for name, member in sorted(vars(cls).items(), key=lambda item: item[0].lower()):
        if isinstance(member, Unsupported):
            yield f"| `{name}` | **Not supported**: {member.advice}. |"
        elif not name.startswith("_"):
            summary = (inspect.getdoc(getattr(cls, name)) or "").partition("\n")[0]
            yield f"| `{name}` | {summary} |"


def listed(names):
    return ", ".join(f"`{name}`" for name in sorted(names, key=lambda name: (name.lower(), name)))


def summary_of(cls):
    """Just the names, since there are many, and PySpark's own reference describes them."""
    members = {name: inspect.getattr_static(cls, name) for name in dir(cls) if name[0] != "_"}
    missing = {name: x.advice for name, x in members.items() if isinstance(x, Unsupported)}
    yield from ("", f"### {cls.__name__}", "", listed(members.keys() - missing.keys()))
    if missing:
        yield from ("", "| Not supported | Why, and what to use |", "|---|---|")
    for advice in dict.fromkeys(missing.values()):
        names = listed(name for name in missing if missing[name] == advice)
        yield f"| {names} | {advice[0].upper()}{advice[1:]}. |"


def function_lines():
    in_sql = {name for name in registry.functions() if name.isidentifier()}
    missing = functions._missing_names()
    in_python = set(functions.__all__) - missing
    groups = {
        "In SQL and in `pyspark.sql.functions`": in_sql & in_python,
        "Only in SQL": in_sql - in_python,
        "Only in `pyspark.sql.functions`": in_python - in_sql,
        "Not supported": missing,
    }
    for title, names in groups.items():
        yield from ("", f"**{title}** ({len(names)}): {listed(names)}")


def page():
    lines = [
        "# Compatibility",
        "",
        f"What lineal has of PySpark {SPARK_VERSION}. `help()` on a method shows an example, and",
        "[differences.md](differences.md) lists where results differ on purpose.",
        "This page is written by `python docs/make_compatibility.py` and checked by a test.",
    ]
    for cls in (getattr(lineal, name) for name in CLASSES.split()):
        lines += ["", f"## {cls.__name__}", "", "| Name | What it gives |", "|---|---|", *rows(cls)]
    lines += ["", "## DataFrames and SQL"]
    classes = [getattr(lineal.sql, name) for name in SQL_CLASSES.split()]
    for cls in SparkSession, *classes, TableValuedFunction:
        lines += summary_of(cls)
    lines += ["", "### Functions", *function_lines()]
    lines += ["", "## Modules", "", "These resolve under `lineal run`; any other says so.", ""]
    lines += [", ".join(f"`{name}`" for name in MODULES)]
    lines += ["", "## Settings that are refused", "", "| Name | Allowed |", "|---|---|"]
    lines += [
        f"| `{key}` | {f'`{value}`' if value else 'unset'} |" for key, value in REFUSED.items()
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
