"""From an optimized plan to a physical one: which joins, which exchanges, how many partitions."""
