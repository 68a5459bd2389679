"""What readers and writers share: a format and its options."""

from __future__ import annotations

import inspect
import json
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

from lineal.sql.column import flattened
from lineal.sql.conf import as_text
from lineal.sql.errors import (
    AnalysisException,
)
from lineal.sql.providers.finding import provider_class

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

NO_XML = "use another format, or write a DataSource"
_OLD_NAMES = {"com.databricks.spark.csv": "csv", "org.apache.hudi": "hudi"}


class Configured:
    # Options that programs give to every format, and the formats for which each means something.
    # Spark ignores them elsewhere, as it does any unknown option. A misspelt one is still an error.
    _habits: Mapping[str, tuple[str, ...]]

    def __init__(self, state: SessionState) -> None:
        self._state = state
        self._format = str(state.session.conf.get("spark.sql.sources.default"))
        self._options: dict[str, str] = {}
        self._format_given = False

    def format(self, source: str) -> Self:
        """The format: parquet, orc, csv, json, text, delta, hudi, jdbc, or a registered one."""
        self._format, self._format_given = _OLD_NAMES.get(source.lower(), source.lower()), True
        return self

    def option(self, key: str, value: Any) -> Self:
        """One option of the format."""
        self._options = {k: v for k, v in self._options.items() if k.lower() != key.lower()}
        if value is not None:
            self._options[key] = as_text(value)
        return self

    def options(self, **options: Any) -> Self:
        """Several options of the format."""
        for key, value in options.items():
            self.option(key, value)
        return self

    def _take(self, source: str | None, options: dict[str, Any]) -> None:
        if source:
            self.format(source)
        self.options(**{k: v for k, v in options.items() if v is not None})

    def _meant(self, source: str) -> dict[str, str]:
        """The options, without the habitual ones that mean nothing to this format."""
        if provider_class(self._state, source):
            return dict(self._options)
        idle = {key for key, formats in self._habits.items() if source not in formats}
        return {k: v for k, v in self._options.items() if k.lower() not in idle}

    def _for_provider(self, path: Any) -> dict[str, str]:
        """All the options, among which a data source finds its path."""
        paths = [os.fspath(x) for x in flattened(() if path is None else (path,))]
        if paths and any(key.lower() in ("path", "paths") for key in self._options):
            raise AnalysisException("Give a path, either as an argument or as the option `path`")
        if paths[1:]:
            return self._options | {"paths": json.dumps(paths)}
        return self._options | dict(zip(["path"], paths))

    def _take_jdbc(self, url: str, table: str, properties: Mapping[str, Any] | None) -> None:
        self.format("jdbc").options(**properties or {}).options(url=url, dbtable=table)

    def _settled(self, path: Any) -> tuple[Any, dict[str, str]]:
        """The path, which may have been given as an option, and the other options."""
        paths = [path, *(value for key, value in self._options.items() if key.lower() == "path")]
        if len(given := [each for each in paths if each is not None]) != 1:
            raise AnalysisException("Give a path, either as an argument or as the option `path`")
        return given[0], {k: v for k, v in self._meant(self._format).items() if k.lower() != "path"}


def shorthand(source: str, via: str, parameters: str, doc: str) -> Callable[..., Any]:
    """`load` or `save` in one format. The parameters are in PySpark's order, and the path first."""
    first, *names = parameters.split()
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [inspect.Parameter(name, kind) for name in ("self", first)]
        + [inspect.Parameter(name, kind, default=None) for name in names]
        + [inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)]
    )

    def method(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        owner, path, options = given.pop("self"), given.pop(first), given.pop("options", {})
        return getattr(owner, via)(path, source, **given, **options)

    method.__name__, method.__doc__ = source, doc
    method.__code__ = method.__code__.replace(co_name=source)  # which is what a call site names
    method.__signature__ = signature  # type: ignore[attr-defined]
    return method
