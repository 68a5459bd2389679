"""Steps that are spelled out as plainer parsed plans, for SQL and `DataFrame` alike."""
