"""Hudi's snapshot queries. `hudi` reads the timeline, and merges the files that have logs."""

from lineal.sql.connectors.hudi.source import HudiSource

__all__ = ["HudiSource"]
