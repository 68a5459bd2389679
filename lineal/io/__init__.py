"""Files: the one place that lists, splits, reads and commits them.

    paths -> listing -> planning -> formats -> records or Arrow batches
    records or Arrow batches -> formats -> commit

Everything reaches a disk or a server through `stores`. This module imports nothing, and reading
local text never imports pyarrow, so that a short job starts quickly.
"""
