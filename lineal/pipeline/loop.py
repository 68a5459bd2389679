"""One generated loop for a run of steps and whatever consumes their output.

Word count becomes, less the prefix that keeps these names apart from the user's:

    for chunk in chunks:
        for v1 in chunk:
            v2 = split(v1)
            for v3 in v2:
                v4 = 1
                v5 = table.get(v3, missing)
                ...

No generator is stacked on another, no pair is built only to be taken apart, and simple lambdas
are not even called. The loop is itself a generator, so a `StopIteration` from a user's function
becomes an error and cannot pass for the end of the data.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, cast

from lineal.memory import gauge
from lineal.pipeline.inlining import PREFIX, Expression, expression_of, variable
from lineal.pipeline.steps import Function, Kind, Step

FILE_NAME = "<lineal loop>"
MOST_STEPS = 16  # Python nests at most 20 loops

_ORIGINS = f"{PREFIX}origins"
_HEADER_LINES = 2


class Origin(NamedTuple):
    """Whose code a generated line stands for."""

    site: str
    frame: tuple[str, int, str] | None


def origin_of(frame: FrameType, line: int) -> Origin | None:
    """The origin of a line in a traceback, if the frame is that of a generated loop."""
    if frame.f_code.co_filename != FILE_NAME or line <= _HEADER_LINES:
        return None
    origins: list[Origin] = frame.f_locals[_ORIGINS]
    return origins[line - _HEADER_LINES - 1]


class Loop:
    """A loop being written. The consumer adds its own lines to the innermost body, and runs it."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self._lines: list[str] = []
        self._origins: list[Origin] = []
        self._arguments: dict[str, Any] = {_ORIGINS: self._origins}
        self._cells: dict[str, CellType] = {}
        self._globals: dict[str, Any] | None = None
        self._numbers = itertools.count()
        self._depth = 0
        self._site = ""
        # The current record: one variable, or two if it is a pair that was never built.
        self._record: tuple[str, ...] = (self.variable(),)
        self._enter(f"for {PREFIX}chunk in {PREFIX}chunks:")
        self._enter(f"for {self._record[0]} in {PREFIX}chunk:")
        for step in steps:
            self._add(step)
        self._site = ""

    def variable(self) -> str:
        return f"{PREFIX}{next(self._numbers)}"

    def bind(self, value: Any) -> str:
        """A local variable that starts as `value`."""
        name = self.variable()
        self._arguments[name] = value
        return name

    def line(self, text: str, frame: tuple[str, int, str] | None = None) -> None:
        self._lines.append(" " * self._depth + text)
        self._origins.append(Origin(self._site, frame))

    def _enter(self, header: str) -> None:
        self.line(header)
        self._depth += 1

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self._enter(header)
        yield
        self._depth -= 1

    def finally_yield(self, variable: str) -> None:
        """End the loop's body, and yield a variable after the last record."""
        self._depth = 0
        self.line(f"yield {variable}")

    def record(self) -> str:
        """A variable that holds the current record."""
        if len(self._record) == 2:
            pair, self._record = self._record, (self.variable(),)
            self.line(f"{self._record[0]} = {pair[0]}, {pair[1]}")
        return self._record[0]

    def pair(self, loose: bool = False) -> tuple[str, ...]:
        """Variables that hold the record's key and value. If `loose`, it may have more items."""
        if len(self._record) == 1:
            record, self._record = self._record[0], (self.variable(), self.variable())
            items = f"{record}[0], {record}[1]" if loose else record
            self.line(f"{', '.join(self._record)} = {items}")
        return self._record

    def call(self, function: Function, *arguments: str) -> str:
        """A variable that holds the function's result."""
        return self._call(function, arguments, split=False)[0]

    def pause_each_tick(self) -> None:
        """Yield whenever memory is due for a look."""
        clock, seen = self.bind(gauge.clock), self.bind(gauge.tick)
        self.line(f"if {clock}.tick is not {seen}: yield; {seen} = {clock}.tick")

    def compile(self) -> Callable[[Iterable[Iterable[Any]]], Iterator[Any]]:
        """The generator function that runs this loop over some chunks of records."""
        code = _compile(
            f"def outer({', '.join(self._cells)}):\n"
            f" def loop({', '.join(self._arguments)}, {PREFIX}chunks):\n"
            + "".join(f"  {line}\n" for line in self._lines)
        )
        cells = tuple(self._cells[name] for name in code.co_freevars)
        function = FunctionType(code, self._globals or {}, closure=cells)
        return functools.partial(function, *self._arguments.values())

    def _add(self, step: Step) -> None:
        kind, function = step
        self._site = function.site
        if kind is Kind.MAP:
            self._record = self._call(function, (self.record(),), split=True)
        elif kind is Kind.FILTER:
            self.line(f"if not {self.call(function, self.record())}: continue")
        elif kind is Kind.FLAT_MAP:
            self._record = (self._each(self.call(function, self.record())),)
        elif kind is Kind.KEY_BY:
            self._record = (self.call(function, self.record()), self.record())
        else:
            key, value = self.pair(loose=True)
            value = self.call(function, value)
            self._record = (key, value if kind is Kind.MAP_VALUES else self._each(value))

    def _each(self, items: str) -> str:
        item = self.variable()
        self._enter(f"for {item} in {items}:")
        return item

    def _call(self, function: Function, arguments: tuple[str, ...], split: bool) -> tuple[str, ...]:
        self._site = function.site
        expression = self._inlined(function, arguments) or Expression(
            f"{self.bind(function.call)}({', '.join(arguments)})"
        )
        results = []
        for source in expression.items if split and expression.items else [expression.source]:
            if source in arguments:
                results.append(source)
            else:
                results.append(self.variable())
                self.line(f"{results[-1]} = {source}", expression.frame)
        return tuple(results)

    def _inlined(self, function: Function, arguments: tuple[str, ...]) -> Expression | None:
        expression = expression_of(function, len(arguments))
        if expression is None:
            return None
        if expression.uses_globals:
            # The loop runs in the function's own globals, and can have only one set of them.
            namespace = cast(FunctionType, function.call).__globals__
            if self._globals is not None and self._globals is not namespace:
                return None
            self._globals = namespace
        closure = getattr(function.call, "__closure__", None)
        cells = {self.variable(): cell for cell in closure or ()}
        self._cells |= cells
        sources = [expression.source, *expression.items]
        for index, name in enumerate([*arguments, *cells]):
            sources = [source.replace(variable(index), name) for source in sources]
        return expression._replace(source=sources[0], items=tuple(sources[1:]))


@functools.lru_cache(maxsize=512)
def _compile(source: str) -> CodeType:
    code = compile(source, FILE_NAME, "exec", dont_inherit=True)
    for _ in range(2):
        code = next(inner for inner in code.co_consts if isinstance(inner, CodeType))
    return code
