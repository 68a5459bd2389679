"""Records through an outside program."""

from __future__ import annotations

import shlex
import signal
import subprocess
import threading
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

from lineal.pipeline.records import Chunks, Records

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

_READ_BYTES = 256 << 10


def pipe(
    self: RDD[Any], command: str, env: dict[str, str] | None = None, checkCode: bool = False
) -> RDD[str]:
    """The lines that a command prints when given each partition's records as lines.

    The command is run without a shell, and with only the variables in `env`. Any exit status
    but 0 fails the job if `checkCode` is set; being killed by a signal always does.

    >>> sc.parallelize(["b", "a"], 1).pipe("sort").collect()
    ['a', 'b']
    """
    arguments = shlex.split(command)
    return self._transform(lambda _, records: _through(arguments, env or {}, checkCode, records))


def _through(arguments: list[str], env: dict[str, str], check: bool, records: Records) -> Chunks:
    process = subprocess.Popen(arguments, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin and process.stdout
    errors: list[BaseException] = []
    feeder = threading.Thread(target=_feed, args=(records, process.stdin, errors), daemon=True)
    feeder.start()
    try:
        while lines := process.stdout.readlines(_READ_BYTES):
            yield b"".join(lines).removesuffix(b"\n").decode().split("\n")
        status = process.wait()
    finally:
        process.kill()
        process.stdout.close()
        process.wait()
        feeder.join()
    if errors:
        raise errors[0]
    # SIGPIPE is how the first half of `a | head` ends.
    if status and (check or (status < 0 and -status != signal.SIGPIPE)):
        raise subprocess.CalledProcessError(status, shlex.join(arguments))


def _feed(records: Records, stdin: IO[bytes], errors: list[BaseException]) -> None:
    try:
        for batch in records.batches():
            text = "\n".join([str(record).rstrip("\n") for record in batch]) + "\n"
            try:
                stdin.write(text.encode())
            except BrokenPipeError:  # the command has read all that it wants
                return
    except BaseException as error:
        errors.append(error)
    finally:
        with suppress(BrokenPipeError):
            stdin.close()
