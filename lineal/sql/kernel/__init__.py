"""DuckDB as the code that runs one stage over one partition. It decides nothing of the plan."""
