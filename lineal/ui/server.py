"""The socket that the pages are served on. Flask is not imported until a browser connects."""

import errno
import os
import selectors
import socket
import threading
from contextlib import AbstractContextManager
from socketserver import BaseServer
from typing import Protocol

from lineal.ui.model import Model

LOOPBACK = "127.0.0.1"
_MOST_PORTS = 100


class Source(Protocol):
    @property
    def live(self) -> bool: ...

    @property
    def damaged(self) -> int:
        """How many lines of a log could not be read."""

    def reading(self) -> AbstractContextManager[Model]:
        """The model, up to date, and for this thread alone."""


class Server:
    def __init__(self, source: Source, port: int) -> None:
        self._source, self._token = source, os.urandom(16).hex()
        self._socket = _listening(port)
        self.url = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/{self._token}"
        self._bell, self._rope = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="lineal-ui", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._rope.send(b"!")
        self._thread.join()
        for each in (self._socket, self._bell, self._rope):
            each.close()

    def _run(self) -> None:
        server: BaseServer | None = None
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            selector.register(self._bell, selectors.EVENT_READ)
            while all(key.fileobj is not self._bell for key, _ in selector.select()):
                if server is None:
                    from lineal.ui.app import http_server

                    server = http_server(self._source, self._token, self._socket)
                server.handle_request()
        if server:
            server.server_close()


def _listening(first: int) -> socket.socket:
    """On this port or the next free one. Port 0 is any."""
    for port in range(first, min(first + _MOST_PORTS, 1 << 16)):
        try:
            return socket.create_server((LOOPBACK, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise OSError(errno.EADDRINUSE, f"the web UI found no free port from {first} to {port}")
