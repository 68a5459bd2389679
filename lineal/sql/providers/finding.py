"""The data source that a format's name means."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

from lineal.sql.datasource import CaseInsensitiveDict, DataSource, TableDataSource

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

# In `lineal.sql.connectors`, each in the package of its name. They are imported only when used.
_CONNECTORS = {"delta": "DeltaSource", "hudi": "HudiSource", "jdbc": "JdbcSource"}


def provider_class(state: SessionState, name: str) -> type[DataSource] | None:
    """None for a format of plain files."""
    if (name := name.lower()) not in _CONNECTORS:
        return state.data_sources.get(name)
    found: type[DataSource] = getattr(
        importlib.import_module(f"lineal.sql.connectors.{name}"), _CONNECTORS[name]
    )
    return found


def in_directory(state: SessionState, name: str) -> bool:
    return bool(getattr(provider_class(state, name), "inDirectory", False))


def make_provider(state: SessionState, name: str, options: Mapping[str, str]) -> DataSource:
    kind = provider_class(state, name)
    assert kind, name
    provider = kind(CaseInsensitiveDict(options))
    if isinstance(provider, TableDataSource):
        provider.spark = state.session
    return provider
