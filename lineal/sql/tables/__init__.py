"""Tables: directories of files, and data sources, that are known by name."""
