"""Rows, data types and date patterns, as Spark has them. Shared by files and SQL."""
