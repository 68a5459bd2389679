"""Delta Lake. `deltalake` reads and extends the log; lineal's tasks read and write the rows."""

from lineal.sql.connectors.delta.source import DeltaSource

__all__ = ["DeltaSource"]
