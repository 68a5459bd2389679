"""Tables: directories of files that a session knows by name."""
