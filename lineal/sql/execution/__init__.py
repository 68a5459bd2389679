"""Physical plans as RDDs of Arrow batches, which the engine runs like any others."""
