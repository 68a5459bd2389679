"""Job groups and other local properties, which belong to the thread that set them."""

import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _Local(threading.local):
    def __init__(self) -> None:
        self.properties: dict[str, str] = {}


local = _Local()


def inheritable_thread_target(f: Callable[P, T]) -> Callable[P, T]:
    """Wrap `f` so that any thread runs it with the local properties that this one has now.

    >>> from concurrent.futures import ThreadPoolExecutor
    >>> sc.setLocalProperty("owner", "billing")
    >>> with ThreadPoolExecutor() as pool:
    ...     pool.submit(inheritable_thread_target(sc.getLocalProperty), "owner").result()
    'billing'
    """
    if not callable(f):  # a session, which PySpark also takes, to give the decorator
        return inheritable_thread_target
    properties = dict(local.properties)

    @functools.wraps(f)
    def inheriting(*args: P.args, **kwargs: P.kwargs) -> T:
        local.properties = dict(properties)
        return f(*args, **kwargs)

    return inheriting


class InheritableThread(threading.Thread):
    """A thread that begins with the local properties of the thread that starts it."""

    def __init__(
        self, target: Callable[..., Any], *args: Any, session: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(None, target, *args, **kwargs)

    def start(self) -> None:
        self.run = inheritable_thread_target(self.run)  # type: ignore[method-assign]
        super().start()
