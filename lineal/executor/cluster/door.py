"""A worker process's way to its machine's gateway. It needs no thread, and nothing of Dask's."""

import pickle
import socket
import struct

LENGTH = struct.Struct("<Q")


class Door:
    def __init__(self, port: int, secret: bytes) -> None:
        self._port, self._secret = port, secret
        self.idle: list[socket.socket] = []

    def ask(self, question: str | dict[str, bytes]) -> "Question":
        """For a parcel, or with a request to each of some machines."""
        try:
            connection = self.idle.pop()
        except IndexError:
            connection = socket.create_connection(("127.0.0.1", self._port))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.sendall(self._secret)
        data = pickle.dumps(question)
        connection.sendall(LENGTH.pack(len(data)) + data)
        return Question(self, connection)


class Question:
    """It has its connection to itself until the answer has been read."""

    def __init__(self, door: Door, connection: socket.socket) -> None:
        self._door, self._connection, self._answered = door, connection, False

    def answers(self) -> list[bytearray | str]:
        """Text says what went wrong."""
        heading = pickle.loads(self._read(*LENGTH.unpack(self._read(LENGTH.size))))
        parts = [each if isinstance(each, str) else self._read(each) for each in heading]
        self._answered = True
        self._door.idle.append(self._connection)
        return parts

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            if not (count := self._connection.recv_into(rest, 0, socket.MSG_WAITALL)):
                raise ConnectionError("the Dask worker has closed")
            rest = rest[count:]
        return data

    def __del__(self) -> None:
        if not self._answered:
            self._connection.close()
