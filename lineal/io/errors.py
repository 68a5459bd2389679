"""What can be wrong with an input file. A missing one is a plain `FileNotFoundError`."""

from lineal.errors import LinealError


class MalformedInputError(LinealError, ValueError):
    """A file is not what the reader was told. The message says where, and what would read it."""


class FileChangedError(LinealError, OSError):
    """A file is no longer the one that its splits were planned on."""
