"""Writes compatibility.md from the code: `python docs/make_compatibility.py`."""

import inspect
from pathlib import Path

import lineal
from lineal.activation import MODULES
from lineal.context.settings import REFUSED
from lineal.sql import SparkSession
from lineal.unsupported import Unsupported
from lineal.version import SPARK_VERSION

PAGE = Path(__file__).with_name("compatibility.md")
CLASSES = "SparkContext RDD SparkConf Broadcast Accumulator TaskContext SparkFiles StatusTracker"


def rows(cls):
    for name, member in sorted(vars(cls).items(), key=lambda item: item[0].lower()):
        if isinstance(member, Unsupported):
            yield f"| `{name}` | **Not supported**: {member.advice}. |"
        elif not name.startswith("_"):
            summary = (inspect.getdoc(getattr(cls, name)) or "").partition("\n")[0]
            yield f"| `{name}` | {summary} |"


def page():
    lines = [
        "# Compatibility",
        "",
        f"What lineal has of PySpark {SPARK_VERSION}. `help()` on a method shows an example, and",
        "[differences.md](differences.md) lists where results differ on purpose.",
        "This page is written by `python docs/make_compatibility.py` and checked by a test.",
    ]
    for cls in [*(getattr(lineal, name) for name in CLASSES.split()), SparkSession]:
        lines += ["", f"## {cls.__name__}", "", "| Name | What it gives |", "|---|---|", *rows(cls)]
    lines += ["", "## Modules", "", "These resolve under `lineal run`; any other says so.", ""]
    lines += [", ".join(f"`{name}`" for name in MODULES)]
    lines += ["", "## Settings that are refused", "", "| Name | Allowed |", "|---|---|"]
    lines += [
        f"| `{key}` | {f'`{value}`' if value else 'unset'} |" for key, value in REFUSED.items()
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
