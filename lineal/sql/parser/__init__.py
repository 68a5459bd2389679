"""SQL text as parsed plans. sqlglot reads it, and whatever it finds that is not used is refused."""
