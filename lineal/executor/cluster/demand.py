"""Showing Dask the tasks that wait, so that an adaptive cluster grows for them.

lineal submits a task only when a worker is free for it. Each that waits has a placeholder, which
needs a resource that nobody has. It has the real tasks' name, and so Dask's estimate of their time.
"""

import itertools

from distributed import Client, Future

_MOST = 1000  # for each name
_RESOURCE = "a free lineal worker"


def task_name(site: str, program: str) -> str:
    """Dask's dashboard groups tasks by the words before the first that is not one."""
    return f"{site.partition(' ')[0]}-{program.rpartition('-')[2]}"


class Placeholders:
    def __init__(self, client: Client, program: str) -> None:
        self._client, self._program = client, program
        self._numbers = itertools.count(-1, -1)  # attempts have the others
        self._futures: dict[str, list[Future]] = {}

    def match(self, waiting: dict[str, int]) -> None:
        kept = {site: self._futures.get(site, [])[:count] for site, count in waiting.items()}
        # Most stages are over within a tick, and a task that waits through one is rarely alone.
        for site in kept.keys() & self._futures.keys():
            name, futures = task_name(site, self._program), kept[site]
            keys = [
                (name, next(self._numbers)) for _ in range(len(futures), min(waiting[site], _MOST))
            ]
            if keys:
                futures += self._client.map(
                    int, [0] * len(keys), key=keys, resources={_RESOURCE: 1}
                )
        self._futures = kept

    def release(self) -> None:
        self._futures.clear()
