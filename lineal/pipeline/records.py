"""A partition inside a task: where its records come from, and the steps still to be applied."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from lineal.pipeline.inlining import expression_of, variable
from lineal.pipeline.loop import MOST_STEPS, Loop
from lineal.pipeline.pairs import Batch, Pairs
from lineal.pipeline.steps import Kind, Step

Chunks = Iterable[Iterable[Any]]


class Records:
    """Nothing runs until the records are read, and reading them again runs it again.

    Between the user's functions records flow one at a time, as in PySpark. The engine's own
    consumers take batches, or add their code to `loop()`. No consumer may alter a batch.
    """

    __slots__ = ("_arguments", "_source", "_steps", "depth")

    def __init__(self, source: Callable[..., Chunks], *arguments: Any) -> None:
        """The records in the chunks of `source(*arguments)`. Any iterable is a chunk."""
        self._source, self._arguments = source, arguments
        self._steps: tuple[Step, ...] = ()
        # How many generators are stacked up when this is read.
        self.depth: int = 1 + max((a.depth for a in arguments if type(a) is Records), default=0)

    def then(self, step: Step, index: int) -> "Records":
        """These records, which are partition `index`, after one more step."""
        if step.kind is Kind.PARTITION:
            return Records(step.function.call, index, self)
        if len(self._steps) == MOST_STEPS:
            return Records(Records.chunks, self).then(step, index)
        return self._with((*self._steps, step))

    def _with(self, steps: tuple[Step, ...]) -> "Records":
        other = Records(self._source, *self._arguments)
        other._steps = steps
        return other

    @property
    def is_plain(self) -> bool:
        """Whether the source's chunks are the records, with no step to apply."""
        return not self._steps

    def __iter__(self) -> Iterator[Any]:
        if not self._steps:
            return chain.from_iterable(self.source_chunks())
        *earlier, last = self._steps
        if last.kind is Kind.FLAT_MAP:  # whose items then need no Python code at all
            loop = Loop(earlier)
            loop.line(f"yield {loop.bind(iter)}({loop.call(last.function)})")
            return chain.from_iterable(loop.compile()(self.source_chunks()))
        loop = self.loop()
        loop.line(f"yield {loop.record()}")
        return loop.compile()(self.source_chunks())

    def keys_if_ones(self) -> Iterator[Any] | None:
        """Just the keys, if the last step is seen to make pairs of the form `(key, 1)`."""
        last = self._steps[-1] if self._steps else None
        made = expression_of(last.function, 1) if last and last.kind is Kind.MAP else None
        if made is None or made.items[1:] != ("1",):
            return None
        if made.items[0] == variable(0) and not made.before:
            return iter(self._with(self._steps[:-1]))
        loop = self.loop()
        loop.line(f"yield {loop.pair()[0]}")
        return loop.compile()(self.source_chunks())

    def loop(self) -> Loop:
        """The loop that applies the steps to `source_chunks()`."""
        return Loop(self._steps)

    def source_chunks(self) -> Iterator[Iterable[Any]]:
        # A generator, so that a StopIteration from the source is an error to its reader.
        yield from self._source(*self._arguments)

    def chunks(self) -> Iterator[Iterable[Any]]:
        """The records in whatever form they have, with no batching that was not there."""
        return iter([self]) if self._steps else self.source_chunks()

    def batches(self) -> Iterator[Batch]:
        """Non-empty batches, none of which took more than a tick to compute."""
        return self._gathered(keyed=False)

    def lists(self) -> Iterator[list[Any]]:
        return (batch if type(batch) is list else list(batch) for batch in self.batches())

    def pairs(self, loose: bool = False) -> Iterator[Pairs]:
        return self._gathered(keyed=True, loose=loose)

    def _gathered(self, keyed: bool, loose: bool = False) -> Iterator[Any]:
        columns: list[list[Any]] = [[], []] if keyed else [[]]

        def taken() -> Batch:
            copies = [column.copy() for column in columns]
            for column in columns:
                column.clear()
            return Pairs(*copies) if keyed else copies[0]

        run = None
        for chunk in self.source_chunks():
            if not self._steps and (type(chunk) is Pairs or (type(chunk) is list and not keyed)):
                if chunk:
                    yield chunk
                continue
            if run is None:
                loop = self.loop()
                for column, name in zip(columns, loop.pair(loose) if keyed else [loop.record()]):
                    loop.line(f"{loop.bind(column)}.append({name})")
                loop.pause_each_tick()
                run = loop.compile()
            for _ in run([chunk]):
                yield taken()
            del chunk  # before its source frees the rest; see `Loop.compile`
            if columns[0]:
                yield taken()
