"""What a worker process does differently on a cluster, where it shares no disk with the driver."""

import os
import sys
from collections.abc import Iterable

from lineal.executor.cluster.door import Door
from lineal.executor.cluster.fetching import ClusterFetcher, Reading
from lineal.executor.cluster.messages import Program, address_of
from lineal.io.errors import FileChangedError
from lineal.io.visibility import ADVICE
from lineal.memory import gauge
from lineal.shuffle.storage import Fetcher, Storage


class ClusterStorage(Storage):
    def __init__(self, door: Door, program: Program, host: str, scratch: str) -> None:
        super().__init__(host, scratch)
        self._door, self._program = door, program
        self._own_path = list(sys.path)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=door.idle.clear)

    def fetcher(self, expected: Iterable[Reading]) -> Fetcher:
        budget = min(self._program.bytes_in_flight, gauge.budget // 4)
        return ClusterFetcher(self._door, self.host, budget, expected)

    def copy_of(self, path: str) -> str:
        name = os.path.relpath(path, self._program.worker.scratch)
        if not os.path.lexists(copy := os.path.join(self.scratch, name)):
            [fault] = self._door.ask(name).answers()
            if isinstance(fault, str):
                raise OSError(fault)
        return copy

    def import_path(self, of_driver: list[str]) -> list[str]:
        scratch, libraries = self._program.worker.scratch, self._program.libraries
        chosen = [str(x).replace(scratch, self.scratch) for x in of_driver if x not in libraries]
        return chosen + self._own_path

    def advice(self, error: BaseException) -> str | None:
        where = f"This ran on the worker at {address_of(self.host)}"
        if isinstance(error, ModuleNotFoundError):
            return f"{where}. Install the module there, or send it with sc.addPyFile"
        if isinstance(error, FileNotFoundError | FileChangedError):
            return f"{where}, which may not see the driver's file. {ADVICE}"
        return None
