"""Methods of PySpark's that lineal lacks. Each exists, and says what to use instead."""

from collections.abc import Callable
from typing import Any, NoReturn

from lineal.errors import UnsupportedError

HADOOP_READING = "it needs Hadoop's Java classes. Use textFile, binaryFiles or pickleFile"
HADOOP_WRITING = "it needs Hadoop's Java classes. Use saveAsTextFile or saveAsPickleFile"
NO_STREAMS = "there are no streams. Read and write in batches"
NO_TABLES = "use saveAsTable, insertInto, CREATE TABLE and INSERT"
NO_SERVER = "there is no server to connect to. Use master('local[*]')"


class Unsupported:
    """A class attribute that stands for such a method."""

    def __init__(self, advice: str) -> None:
        self.advice = advice

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., NoReturn]:
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise UnsupportedError(f"{self._name} is not supported: {self.advice}")


class UnsupportedProperty(Unsupported):
    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., NoReturn]:
        return self if instance is None else self()
