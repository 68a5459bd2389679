"""What a running task can learn about itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from lineal.scheduler.tasks import Header, Reading


class Meter:
    """What a task has measured of itself."""

    read_records = read_bytes = 0
    readings: tuple[Reading, ...] = ()


class TaskContext:
    """The task that this worker is running.

    >>> sc.range(2, numSlices=2).map(lambda _: TaskContext.get().partitionId()).collect()
    [0, 1]
    """

    _current: ClassVar[TaskContext | None] = None

    def __init__(self, header: Header, properties: dict[str, str], meter: Meter) -> None:
        self._meter = meter
        self._header = header
        self._properties = properties
        self._updates: dict[int, Any] = {}  # to accumulators, by id

    @classmethod
    def get(cls) -> TaskContext | None:
        """The running task, or None in the driver.

        >>> TaskContext.get() is None
        True
        """
        return cls._current

    def stageId(self) -> int:
        """The stage of this task.

        >>> len(set(sc.range(4).map(lambda _: TaskContext.get().stageId()).collect()))
        1
        """
        return self._header.stage

    def partitionId(self) -> int:
        """The partition that this task computes.

        >>> sc.parallelize("ab", 2).map(lambda x: (x, TaskContext.get().partitionId())).collect()
        [('a', 0), ('b', 1)]
        """
        return self._header.partition

    def attemptNumber(self) -> int:
        """How often this task has been tried before.

        >>> sc.range(1).map(lambda _: TaskContext.get().attemptNumber()).first()
        0
        """
        return self._header.earlier_attempts

    def taskAttemptId(self) -> int:
        """A number that no other attempt of any task in this context has.

        >>> sc.range(3, numSlices=3).map(lambda _: TaskContext.get().taskAttemptId()).distinct().count()
        3
        """  # noqa: E501
        return self._header.attempt

    def getLocalProperty(self, key: str) -> str | None:
        """A property of the thread that started the job.

        >>> sc.setLocalProperty("owner", "billing")
        >>> sc.range(1).map(lambda _: TaskContext.get().getLocalProperty("owner")).first()
        'billing'
        """
        return self._properties.get(key)

    def cpus(self) -> int:
        """How many cores this task holds.

        >>> sc.range(1).map(lambda _: TaskContext.get().cpus()).first()
        1
        """
        return self._header.cores

    def cpuAmount(self) -> float:
        """The same as `cpus`.

        >>> sc.range(1).map(lambda _: TaskContext.get().cpuAmount()).first()
        1.0
        """
        return float(self._header.cores)

    def resources(self) -> dict[str, Any]:
        """The devices given to this task: none.

        >>> sc.range(1).map(lambda _: TaskContext.get().resources()).first()
        {}
        """
        return {}

    def _take_updates(self) -> bytes:
        from lineal.serialization import dumps  # which imports this module

        updates, self._updates = self._updates, {}
        return dumps(updates) if updates else b""
