"""From parsed plans to logical ones. Spark's names, types and errors are settled here."""
