"""The methods of `DataFrame` that print."""

from __future__ import annotations

import html
import re
from typing import TYPE_CHECKING

from lineal.sql.column import call
from lineal.sql.errors import PySparkTypeError, PySparkValueError

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame

_ESCAPES = str.maketrans({c: f"\\{x}" for c, x in zip("\n\r\t\f\b\v\a", "nrtfbva")})
# The characters that a terminal draws two cells wide.
_WIDE = re.compile(
    "[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]"
)
_MOST_ROWS = (1 << 31) - 2


def show(self: DataFrame, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
    """Print the first rows, with each value cut to 20 characters or to `truncate`.

    >>> spark.sql("SELECT 'Ada' AS name, array(1, NULL) AS scores").show()
    +----+---------+
    |name|   scores|
    +----+---------+
    | Ada|[1, NULL]|
    +----+---------+
    """
    if not isinstance(n, int) or isinstance(n, bool) or not isinstance(truncate, int):
        raise PySparkTypeError(f"show needs numbers for n and truncate, not {n!r} and {truncate!r}")
    print(_text(self, n, 20 if truncate is True else int(truncate), vertical))


def _text(frame: DataFrame, count: int, width: int, vertical: bool = False) -> str:
    cells, more = cells_of(frame, count, width)
    return (_records(cells) if vertical else _table(cells, right=width > 0)) + _note(cells) * more


def _note(cells: list[list[str]]) -> str:
    return f"only showing top {len(cells) - 1} row{'s' * (len(cells) != 2)}"


def _eager(frame: DataFrame) -> tuple[int, int] | None:
    """How many rows and characters a notebook shows, if it is to show any."""
    enabled, count, width = (
        str(frame.sparkSession.conf.get(f"spark.sql.repl.eagerEval.{name}", default))
        for name, default in (("enabled", "false"), ("maxNumRows", "20"), ("truncate", "20"))
    )
    return (int(count), int(width)) if enabled.lower() == "true" else None


def as_text(self: DataFrame) -> str:
    if limits := _eager(self):
        return _text(self, *limits)
    return f"DataFrame[{', '.join(f'{name}: {kind}' for name, kind in self.dtypes)}]"


def as_html(self: DataFrame) -> str | None:
    """A table for notebooks, if `spark.sql.repl.eagerEval.enabled` is set."""
    if not (limits := _eager(self)):
        return None
    cells, more = cells_of(self, *limits)
    tags = ["th", *["td"] * len(cells)]
    rows = (
        f"<tr>{''.join(f'<{tag}>{html.escape(each)}</{tag}>' for each in row)}</tr>\n"
        for tag, row in zip(tags, cells)
    )
    return f"<table border='1'>\n{''.join(rows)}</table>\n" + f"{_note(cells)}\n" * more


def cells_of(frame: DataFrame, count: int, width: int) -> tuple[list[list[str]], bool]:
    """The heading and the first rows as text, and whether there are more."""
    count = min(max(count, 0), _MOST_ROWS)
    some = frame.limit(count + 1)
    rows = some.select([call("#shown", some._pinned(x)) for x in some._plan.output]).collect()

    def cut(text: str) -> str:
        text = text.translate(_ESCAPES)
        if 0 < width < len(text):
            return text[:width] if width < 4 else f"{text[: width - 3]}..."
        return text

    heading = [name.translate(_ESCAPES) for name in frame.columns]
    return [heading, *([cut(each) for each in row] for row in rows[:count])], len(rows) > count


def _width(text: str) -> int:
    return len(text) + len(_WIDE.findall(text))


def _padded(text: str, width: int, right: bool = False) -> str:
    space = " " * (width - _width(text))
    return space + text if right else text + space


def _table(cells: list[list[str]], right: bool) -> str:
    widths = [max(3, *map(_width, column)) for column in zip(*cells)]
    rule = f"+{'+'.join('-' * each for each in widths)}+\n"
    heading, *rows = (
        f"|{'|'.join(_padded(x, w, right) for x, w in zip(row, widths))}|\n" for row in cells
    )
    return "".join([rule, heading, rule, *rows, rule])


def _records(cells: list[list[str]]) -> str:
    names, *rows = cells
    left = max([3, *map(_width, names)])
    right = max([3, *(_width(each) for row in rows for each in row)])
    lines = [] if rows else ["(0 rows)"]
    for number, row in enumerate(rows):
        lines.append(f"-RECORD {number}".ljust(left + right + 5, "-"))
        lines += [f" {_padded(name, left)} | {_padded(x, right)} " for name, x in zip(names, row)]
    return "\n".join(lines) + "\n"


def printSchema(self: DataFrame, level: int | None = None) -> None:
    """Print its columns as a tree, down to some level of nesting.

    >>> spark.range(1).printSchema()
    root
     |-- id: long (nullable = false)
    """
    print(self.schema.treeString(level or 0))


def explain(self: DataFrame, extended: bool | str | None = None, mode: str | None = None) -> None:
    """Print how it is run. The mode is simple, extended, cost, formatted or codegen."""
    if extended is not None and mode is not None:
        raise PySparkValueError("[CANNOT_SET_TOGETHER] Give `extended` or `mode`, and not both")
    chosen = (
        extended if isinstance(extended, str) else mode or ("extended" if extended else "simple")
    )
    print(self._explanation(chosen.lower()))
