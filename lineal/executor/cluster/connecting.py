"""From a master's address to a client of that cluster, and the driver's end of its line."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from distributed import Client, Security, comm

from lineal.errors import ClusterError
from lineal.executor.cluster import messages as m
from lineal.executor.cluster.build import Build, build, mismatch
from lineal.executor.cluster.hub import Hub
from lineal.executor.cluster.lines import Line
from lineal.executor.cluster.parcels import Depot

_SECONDS_TO_CLOSE = 10


def connect(master: str, like: Client | None, timeout: float) -> Client:
    """Certificates are those of the program's own client, or else of Dask's configuration."""
    scheme, _, place = master.partition("://")
    security = like.security if like else Security(scheme == "dask+tls" or None)
    encrypted = not like and security.require_encryption
    if encrypted and not (security.tls_ca_file and security.tls_client_cert):
        raise ClusterError(
            f"{master} needs certificates. Set distributed.comm.tls.ca-file and "
            "distributed.comm.tls.client in Dask's configuration, or pass a distributed.Client"
        )
    protocol = "tls" if encrypted else scheme.partition("+")[2] or "tcp"
    address = f"{protocol}://{place}"
    try:
        # A client would wait for ever at a port that is open and silent, such as the dashboard's.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _knock(address, security, timeout)).result()
        # Given a cluster, a client closes quietly when that does.
        target = (like and like.cluster) or address
        client = Client(target, timeout=timeout, security=security, set_as_default=False)
    except OSError as error:
        raise ClusterError(
            f"cannot reach Dask's scheduler at {master}: {error.__cause__ or error!r}. Check that "
            "it runs there, that the port is not its dashboard's, "
            "and that both ends use TLS (dask+tls://) or neither"
        ) from None
    # A worker has one task at a time, and would idle while Dask gathers messages to send together.
    client.scheduler_comm.interval = 0
    return client


async def _knock(address: str, security: Security, timeout: float) -> None:
    arguments = security.get_connection_args("client")
    (await asyncio.wait_for(comm.connect(address, timeout, **arguments), timeout + 1)).abort()


class Uplink:
    """Has a thread of its own, so that it outlives a client that Dask closes at exit."""

    def __init__(
        self, client: Client, program: m.Program, depot: Depot, deliver: Callable[[Any], None]
    ) -> None:
        theirs: Build | BaseException
        try:
            theirs = client.run_on_scheduler(build)
        except ImportError as error:
            theirs = error
        if reason := mismatch("Dask's scheduler", theirs, program.build):
            raise ClusterError(reason)
        client.register_plugin(Hub(program))
        self._depot, self._deliver = depot, deliver
        self._address, self._timeout = client.scheduler.address, program.timeout
        self._loop = asyncio.new_event_loop()
        self._work = self._run(program.id, client.connection_args)
        self._thread = threading.Thread(target=self._main, name="lineal-cluster", daemon=True)
        self._thread.start()

    def send(self, message: object) -> None:
        """Only once the hub has been heard from."""
        with suppress(RuntimeError):  # the line has closed, and that has been delivered
            self._loop.call_soon_threadsafe(lambda: self._line.send(message))

    def close(self) -> None:
        self.send(m.Bye())
        self._thread.join(_SECONDS_TO_CLOSE)

    def _main(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._work)
        finally:
            lost = f"the connection to Dask's scheduler at {self._address} was lost"
            self._deliver(ClusterError(lost))

    async def _run(self, handler: str, arguments: dict[str, Any]) -> None:
        with suppress(OSError), ThreadPoolExecutor(1) as reader:
            self._line = await Line.handed_to(
                handler, await comm.connect(self._address, **arguments)
            )
            async for message in self._line:
                if isinstance(message, m.Wanted):
                    reader.submit(self._supply, message)
                else:
                    self._deliver(message)
            self._line.abort()

    def _supply(self, wanted: m.Wanted) -> None:
        self.send(m.Chunk(*wanted, self._depot.chunk(*wanted)))
