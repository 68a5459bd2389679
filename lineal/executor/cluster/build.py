"""What must be the same on every machine. Other versions call `build` by this name."""

import functools
import sys
import zlib
from importlib import metadata
from pathlib import Path

from lineal.callsite import PACKAGE_DIRECTORY
from lineal.version import __version__

Build = dict[str, str]


@functools.cache
def build() -> Build:
    source = 0
    for file in sorted(Path(PACKAGE_DIRECTORY).rglob("*.py"), key=Path.as_posix):
        source = zlib.crc32(file.read_bytes(), source)
    hashing = sys.hash_info
    return {
        "Python": "{}.{}".format(*sys.version_info),  # functions travel as bytecode
        "lineal": f"{__version__} (source {source:08x})",
        "the hash function": f"{hashing.algorithm}/{hashing.width}/{sys.byteorder}",
        # Its hash gives a row's partition. A machine without it can still run RDDs.
        **{each.name: each.version for each in metadata.distributions(name="duckdb")},
    }


def mismatch(machine: str, theirs: Build | BaseException, drivers: Build) -> str | None:
    """Why a machine, which answered `build` or failed to, cannot work for this driver."""
    if isinstance(theirs, BaseException):
        return (
            f"{machine} cannot load lineal {drivers['lineal']}: {theirs}. In the driver's "
            "checkout of lineal, run `pip install '.[cluster]'` there, and restart it"
        )
    for name, wanted in drivers.items():
        if theirs.get(name, wanted) != wanted:
            return (
                f"{machine} has {name} {theirs[name]}, but the driver has {wanted}. "
                "Install the same on both, and restart it"
            )
    return None
