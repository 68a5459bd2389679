"""Running one task: its instructions in order, then its output to a file or to the driver."""

import importlib
import os
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from lineal import broadcast
from lineal.executor.failures import describe
from lineal.executor.messages import Run
from lineal.executor.object_cache import Candidate, ObjectCache
from lineal.files import SparkFiles
from lineal.memory import gauge
from lineal.pipeline.pairs import Batch
from lineal.pipeline.records import Records
from lineal.rdd.base import Compute
from lineal.scheduler import tasks
from lineal.scheduler.events import ResultBlock, TaskEnded
from lineal.serialization import loads_code
from lineal.shuffle import reader
from lineal.shuffle.blocks import creating
from lineal.shuffle.encoding import encode
from lineal.shuffle.packing import unpacked
from lineal.shuffle.spill import shallow
from lineal.shuffle.storage import Fetcher, FetchError, Location, Storage
from lineal.shuffle.writer import ShuffleWriter, check_witness
from lineal.taskcontext import Meter, TaskContext


class TaskKilled(BaseException):
    """Raised in a task that the driver has cancelled."""


class TaskRunner:
    """What a worker keeps from task to task."""

    def __init__(self, storage: Storage, send: Callable[[ResultBlock], None]) -> None:
        self.storage, self.send = storage, send
        self.objects = ObjectCache()
        self.frozen: dict[int, bytes] = {}
        self.outputs: dict[int, reader.MapOutputs] = {}  # those of `frozen` that have been read
        self._added_files: tuple[str, ...] = ()
        gauge.shed = self.objects.clear
        SparkFiles._use(storage.scratch)

    def run(self, message: Run, set_interruptible: Callable[[bool], None]) -> TaskEnded:
        self.frozen = {k: self.frozen[k] if v is None else v for k, v in message.frozen.items()}
        self.outputs = {k: v for k, v in self.outputs.items() if k in self.frozen}
        attempt = _Attempt(self)
        gauge.spilled_bytes = 0
        outcome: tasks.Outcome
        try:
            try:
                set_interruptible(True)
                outcome = attempt.run(pickle.loads(message.task))
            finally:
                set_interruptible(False)
        except TaskKilled:
            outcome = tasks.Killed()
        except BaseException as error:
            if advice := self.storage.advice(error):
                error.add_note(advice)
            outcome = tasks.Failed(describe(error))
        TaskContext._current = None
        if attempt.fetch_errors:  # even if the user's code caught it and carried on
            first = attempt.fetch_errors[0]
            outcome = tasks.FetchFailed(first.lost, str(first))
        meter = attempt.meter
        measured = gauge.spilled_bytes, meter.read_records, meter.read_bytes, meter.readings
        return TaskEnded(message.attempt, outcome, attempt.cached, *measured)

    def follow(self, environment: tasks.Environment) -> None:
        """Take on the driver's import path, added files and working directory."""
        with suppress(OSError):
            os.chdir(environment.directory)
        path = self.storage.import_path(environment.path)
        if sys.path != path or self._added_files != environment.added_files:
            for added in environment.added_files:
                self.storage.copy_of(added)
            sys.path[:], self._added_files = path, environment.added_files
            importlib.invalidate_caches()
        if environment.as_pyspark:
            importlib.import_module("lineal.activation").activate()

    def forget(self, paths: list[str]) -> None:
        self.objects.forget(set(paths))
        broadcast.unload(paths)


class _Attempt:
    def __init__(self, runner: TaskRunner) -> None:
        self._runner, self._storage = runner, runner.storage
        self.cached: list[tasks.Stored] = []
        self.fetch_errors: list[FetchError] = []
        self.meter = Meter()
        self._used: set[int] = set()
        self._fetchers: dict[int, Fetcher] = {}

    def run(self, task: tasks.Task) -> tasks.Succeeded:
        header = self._header = task.header
        steps = task.instructions
        self._runs = _runs_of_reducers(steps)
        readings = Counter(i for s in steps if isinstance(s, tasks.Compute) for i in s.inputs)
        self._rereads = any(n > 1 and type(steps[i]) is tasks.Compute for i, n in readings.items())
        environment: tasks.Environment = self._load(header.environment)
        self._runner.follow(environment)
        context = TaskContext._current = TaskContext(header, environment.properties, self.meter)
        values: list[Records] = []
        for instruction in task.instructions:
            values.append(self._evaluate(instruction, values, context))

        if isinstance(task, tasks.ShuffleMapTask):
            writer: ShuffleWriter = self._load(task.writer)
            path = self._path(task.dataset, header.partition)
            file, witness = writer.write(values[-1], header.partition, path)
            location = Location(task.dataset, header.partition, self._storage.host, file)
            return tasks.Succeeded(tasks.Stored(location, context._take_updates(), witness))
        last = b""
        for block in encode(values[-1].batches()):
            if last:
                self._runner.send(ResultBlock(header.attempt, last))
            last = block.data
        return tasks.Succeeded(None, last, context._take_updates())

    def _load(self, key: int) -> Any:
        # Afresh each time, so that no partition sees what another did to its closure.
        return loads_code(self._runner.frozen[key])

    def _compute(
        self, function: int, partition: int, description: Any, *inputs: Records
    ) -> Records:
        compute: Compute = self._load(function)
        return compute(partition, description, list(inputs))

    def _path(self, dataset: str, partition: int) -> str:
        return os.path.join(self._storage.scratch, dataset, f"{partition}-{self._header.attempt}")

    def _evaluate(
        self, instruction: tasks.Instruction, values: list[Records], context: TaskContext
    ) -> Records:
        match instruction:
            case tasks.Compute(function, partition, description, inputs):
                sources = [values[position] for position in inputs]
                call = partial(self._compute, function, partition, description)
                if function not in self._used and not self._rereads:
                    self._used.add(function)
                    return shallow(call(*sources))
                # Each reading of a partition has a closure of its own, loaded only then.
                return shallow(Records(lambda *parts: call(*parts).chunks(), *sources))
            case tasks.ReadShuffle(outputs, partition, reducers):
                if outputs not in self._runner.outputs:
                    locations, witnesses = self._load(outputs)
                    for witness in witnesses:
                        check_witness(witness)
                    self._runner.outputs[outputs] = reader.MapOutputs(locations, reducers)
                listed = self._runner.outputs[outputs]
                run = self._runs[len(values)]
                if partition == run[0]:
                    self._fetchers[outputs] = self._storage.fetcher(listed.readings(run))
                read = partial(_read, self._fetchers[outputs], self.fetch_errors, self.meter)
                return reader.ShuffleInput(read, listed.of(partition), partition, reducers)
            case tasks.ReadCache(location):
                return self._cached(location)
            case tasks.WriteCache():
                return self._cached(self._write(instruction, values[instruction.input], context))

    def _cached(self, location: Location) -> Records:
        read = partial(_read, self._storage.fetcher([(location, 0)]), self.fetch_errors, Meter())
        return Records(_read_cached, self._runner.objects, read, location)

    def _write(self, target: tasks.WriteCache, records: Records, context: TaskContext) -> Location:
        path, candidate = self._path(target.dataset, target.partition), Candidate()
        # These updates belong to the partition, which later tasks will read and not compute.
        outer, context._updates = context._updates, {}
        with creating(path, 1) as writer:
            for _, batch, data, _ in encode(records.batches()):
                writer.write(0, data, len(batch))
                if target.in_memory:
                    candidate.add(batch, data)
            if self.fetch_errors:
                raise self.fetch_errors[0]
            location = Location(
                target.dataset, target.partition, self._storage.host, writer.finish(path)
            )
        self.cached.append(tasks.Stored(location, context._take_updates()))
        context._updates = outer
        if target.in_memory:
            self._runner.objects.put(path, candidate)
        return location


def _runs_of_reducers(steps: list[tasks.Instruction]) -> dict[int, list[int]]:
    """For each reading of a shuffle, all the rising partitions of it that are read in a row."""
    runs: dict[int, list[int]] = {}
    latest: dict[int, list[int]] = {}
    for position, step in enumerate(steps):
        if isinstance(step, tasks.ReadShuffle):
            if step.outputs not in latest or latest[step.outputs][-1] >= step.partition:
                latest[step.outputs] = []
            runs[position] = latest[step.outputs]
            runs[position].append(step.partition)
    return runs


def _read(
    fetcher: Fetcher,
    errors: list[FetchError],
    meter: Meter,
    locations: Sequence[Location],
    partition: int,
) -> Iterator[Batch]:
    try:
        for block in fetcher.blocks(locations, partition):
            batch = unpacked(block)
            meter.read_bytes += len(block)
            meter.read_records += len(batch)
            yield batch
    except FetchError as error:
        errors.append(error)
        raise


def _read_cached(
    objects: ObjectCache, read: Callable[..., Iterable[Batch]], location: Location
) -> Iterable[Batch]:
    held = objects.get(location.file.path)
    return read([location], 0) if held is None else held
