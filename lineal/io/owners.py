"""Telling whether the process that left something behind is still running."""

import os
import zlib
from contextlib import suppress

_BOOT_ID = "/proc/sys/kernel/random/boot_id"


def machine() -> str:
    """Names the processes among which this one's id has a meaning, in eight hex digits."""
    import socket

    namespace = os.stat("/proc/self/ns/pid").st_ino if os.path.exists("/proc/self/ns/pid") else 0
    # Cloned machines share a host name, and the first namespace has one number everywhere.
    boot = ""
    with suppress(OSError), open(_BOOT_ID) as file:
        boot = file.read()
    return f"{zlib.crc32(f'{socket.gethostname()} {namespace} {boot}'.encode()):08x}"
