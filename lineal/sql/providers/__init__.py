"""Running a `DataSource`: finding it, its scans, and the job that writes to it."""
