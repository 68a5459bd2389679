"""What a function's type hints say about how it is to be called."""

import inspect
import re
import typing
from collections.abc import Callable
from typing import Any, NamedTuple

_ITERATOR = re.compile(r"(?:[\w.]+\.)?(?:Iterator|Iterable|Generator)\b")
_COLUMNS = {
    "pandas": re.compile(r"\b(?:pandas|pd)\.[\w.]*\b(?:Series|DataFrame)\b|^(?:Series|DataFrame)$"),
    "arrow": re.compile(r"\b(?:pyarrow|pa)\.[\w.]*Array\b"),
}


class Hints(NamedTuple):
    """As text, since those that name local imports cannot be evaluated. A missing one is empty."""

    parameters: list[str]
    result: str

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Hints":
        try:
            signature = inspect.signature(function)
        except ValueError:
            return cls([], "")
        try:
            known = typing.get_type_hints(function)
        except Exception:
            known = {}

        def text(name: str, written: Any) -> str:
            hint = known.get(name, written)
            if hint is inspect.Parameter.empty:
                return ""
            plain = isinstance(hint, type) and not typing.get_args(hint)
            return f"{hint.__module__}.{hint.__name__}" if plain else str(hint)

        parameters = [text(name, each.annotation) for name, each in signature.parameters.items()]
        return cls(parameters, text("return", signature.return_annotation))

    @property
    def library(self) -> str | None:
        """Whose columns all the parameters are."""
        for name, pattern in _COLUMNS.items():
            if self.parameters and self.result and all(map(pattern.search, self.parameters)):
                return name
        return None

    @property
    def takes_iterator(self) -> bool:
        return bool(self.parameters and _ITERATOR.match(self.parameters[-1]))

    @property
    def aggregates(self) -> bool:
        """Whether it returns one value, and not columns."""
        columns = any(each.search(self.result) for each in (_ITERATOR, *_COLUMNS.values()))
        return bool(self.result) and any(self.parameters) and not columns
