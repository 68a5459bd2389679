"""All that the scheduler knows of executors."""

from typing import NamedTuple, Protocol

from lineal.scheduler.commands import Order
from lineal.scheduler.events import Event


class Printed(NamedTuple):
    """Whole lines that a task wrote to `stdout` or `stderr`, or a `warning` that it gave."""

    job: int
    stream: str
    text: str


class Executor(Protocol):
    """Runs tasks on workers, one at a time on each, and announces workers as they come and go.

    Every launch is answered by a `TaskEnded`, or by the loss of its worker or host. Workers read
    stored partitions through a `shuffle.storage.Storage` of the executor's. Only `wake`, `cores`
    and `memory` may be called from more than one thread.
    """

    def execute(self, command: Order) -> None: ...

    def wait(self) -> list[Event | Printed]:
        """Block until something happens or `wake` is called."""

    def wake(self) -> None:
        """Never blocks, and is safe in a finalizer."""

    def cores(self) -> list[int]:
        """How many workers each machine has now."""

    def memory(self) -> int:
        """The sum of their budgets."""

    def disown(self) -> None:
        """For a fork of the driver: let go of all, and leave it running."""

    def close(self) -> None:
        """Stop every worker and remove all that they stored."""
