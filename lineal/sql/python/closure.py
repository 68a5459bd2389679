"""A user's function inside a plan."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from lineal.closures import Frozen, freeze, keep_alive
from lineal.serialization import loads_code


class Closure:
    """The function as it was when this was made, however much later the plan is run."""

    def __init__(self, frozen: Frozen, name: str) -> None:
        self._frozen, self.name = frozen, name

    @classmethod
    def of(cls, function: Callable[..., Any], name: str) -> "Closure":
        return cls(freeze(function, f"The function `{name}`"), name)

    @cached_property
    def function(self) -> Callable[..., Any]:
        return loads_code(self._frozen.data)  # type: ignore[no-any-return]

    def __reduce__(self) -> tuple[Any, ...]:
        keep_alive(self._frozen)
        return Closure, (self._frozen._replace(captured=()), self.name)


def name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)
