"""`format("jdbc")`: Spark's URLs and options, over Python's database drivers."""

from lineal.sql.connectors.jdbc.source import JdbcSource

__all__ = ["JdbcSource"]
