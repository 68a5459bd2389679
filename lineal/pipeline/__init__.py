"""Inside a task: a partition's records, and the generated loops that run steps over them."""
