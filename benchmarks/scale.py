"""A simulation: the real scheduler among workers that answer at once, and compute nothing.

One job shuffles N partitions to N. Every launch and answer is pickled, as on a cluster, but there
is no Dask and no network. Each row runs in a process of its own.
"""

import argparse
import pickle
import resource
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import print_header, print_row
from lineal.scheduler import commands, events, tasks
from lineal.scheduler.dag_scheduler import DAGScheduler, Limits
from lineal.scheduler.speculation import Speculation
from lineal.shuffle.blocks import BlockFile
from lineal.shuffle.storage import Location
from tests.scheduler import harness


def answer(launch, host, size):
    task, header = launch.task, launch.task.header

    def stored(dataset, partitions):
        path = f"/var/dask/lineal-scratch-{host[-8:]}/{dataset}/{header.partition}-{header.attempt}"
        file = BlockFile(path, 128 << 20, partitions, 10**6, hash((dataset, header.partition)))
        return tasks.Stored(Location(dataset, header.partition, host, file), b"")

    cached = [stored(x.dataset, 1) for x in task.instructions if isinstance(x, tasks.WriteCache)]
    output = stored(task.dataset, size) if isinstance(task, tasks.ShuffleMapTask) else None
    outcome = tasks.Succeeded(output, b"" if output else b"a small result")
    return pickle.dumps(events.TaskEnded(header.attempt, outcome, cached))


def simulate(workers, size, variant):
    limits = Limits(speculation=Speculation() if variant == "speculation" else None)
    scheduler, running = DAGScheduler(limits, lambda name: None), deque()
    hosts = [f"tcp://10.0.{n // 250}.{n % 250}:40000#{n}" for n in range(workers)]
    spent = launches = listing = 0

    def send(event):
        nonlocal spent, launches, listing
        start = time.perf_counter()
        event = pickle.loads(event) if isinstance(event, bytes) else event
        launched = [x for x in scheduler.handle(event) if isinstance(x, commands.Launch)]
        for launch in launched:
            pickle.dumps(launch.task)
        spent += time.perf_counter() - start
        running.extend(launched)
        launches += len(launched)
        listing = max([listing, *(len(data) for x in launched for data in x.frozen.values())])

    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for worker, host in enumerate(hosts):
        send(events.WorkerAdded(worker, host))
    source = harness.source(size)
    rdds = [harness.shuffled(size, harness.cached(source) if variant == "cached" else source)]
    if variant == "cached":  # the second job's tasks each prefer a worker
        rdds.append(harness.shuffled(size, source))
    answered, failing, victims = 0, {}, iter(range(10 * (variant == "losses")))
    for job, rdd in enumerate(rdds):
        send(harness.submission(job, rdd))
        while running:
            attempt = (launch := running.popleft()).task.header.attempt
            if lost := failing.pop(attempt, None):
                send(pickle.dumps(events.TaskEnded(attempt, tasks.FetchFailed(lost, "gone"))))
                continue
            send(answer(launch, hosts[launch.worker], size))
            if (answered := answered + 1) % 100 == 0:
                send(events.Tick(answered / 1000))
            due = answered > size and answered % (size // 11) == 0
            if due and (victim := next(victims, None)) is not None:
                # Every reducer that is running misses its map outputs.
                lost = [x for x in scheduler.datasets.locations() if x.host == hosts[victim]]
                reducers = [x.task for x in running if isinstance(x.task, tasks.ResultTask)]
                failing.update((each.header.attempt, lost) for each in reducers)
                send(events.HostLost(hosts[victim], "went"))
    assert not harness.leftovers(scheduler)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return (
        launches,
        f"{spent:.2f}",
        f"{1e6 * spent / launches:.0f}",
        f"{grown / 1e3:.0f}",
        f"{listing / 1e6:.1f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1000)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    print_header("N", "With", "Tasks", "Driver s", "µs a task", "Driver MB", "Map outputs' list MB")
    for size in arguments.sizes:
        for variant in ("nothing", "losses", "speculation", "cached"):
            with ProcessPoolExecutor(1) as process:
                row = process.submit(simulate, arguments.workers, size, variant).result()
            print_row(f"{size:,}", variant, *row)


if __name__ == "__main__":
    main()
