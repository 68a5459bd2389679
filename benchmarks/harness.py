"""Running the same function on several engines, each in a process tree of its own."""

import contextlib
import importlib
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
CORES = len(os.sched_getaffinity(0))
ENVIRONMENT = os.environ | {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
    "PYTHONPATH": str(ROOT),
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "PYTHONDONTWRITEBYTECODE": "",
}


class Engine:
    """`run(module, name, *args)` times `module.name(context, *args)` in that engine's driver."""

    def __init__(self, name, conf=None, python=sys.executable):
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        self._process = subprocess.Popen(
            [python, "-m", "benchmarks.harness", name, str(requests), str(replies)],
            pass_fds=[requests, replies],
            env=ENVIRONMENT,
            stderr=subprocess.DEVNULL if name in ("pyspark", "dask", "sail") else None,
        )
        os.close(requests)
        os.close(replies)
        self._requests, self._replies = open(self._requests, "wb"), open(self._replies, "rb")  # noqa: SIM115
        self._ask(conf or {})

    def run(self, module, name, *args):
        """Seconds, and the result."""
        seconds, result = self._ask((module, name, args))
        if seconds is None:
            raise RuntimeError(result)
        return seconds, result

    def best(self, repeats, *request):
        return min((self.run(*request) for _ in range(repeats)), key=lambda timed: timed[0])

    def processes(self):
        root = psutil.Process(self._process.pid)
        return [root, *root.children(recursive=True)]

    def peak_memory(self, *request):
        """The most PSS that the whole tree held in a run. Sampling takes time, so none is kept."""
        with self.watching_memory() as totals:
            self.run(*request)
        return max(totals)

    @contextlib.contextmanager
    def watching_memory(self):
        totals = []

        def look():
            total = 0
            for process in self.processes():
                with contextlib.suppress(psutil.Error):
                    total += process.memory_full_info().pss
            totals.append(total)

        with sampling(look, 0.05):
            yield totals

    def _ask(self, request):
        pickle.dump(request, self._requests)
        self._requests.flush()
        return pickle.load(self._replies)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        tree = self.processes()
        self._requests.close()
        self._replies.close()
        self._process.wait()
        psutil.wait_procs(tree[1:], timeout=3)


@contextlib.contextmanager
def sampling(look, seconds):
    done = threading.Event()

    def watch():
        while not done.wait(seconds):
            look()

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        look()


def check_equal(name, left, right):
    if not _close(left, right):
        raise SystemExit(f"{name}: results differ:\n{left!r:.300}\n{right!r:.300}")


def _close(left, right):
    if isinstance(left, float) and isinstance(right, float):
        return math.isclose(left, right, rel_tol=1e-9)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_close, left, right))
    return left == right


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


@contextlib.contextmanager
def _context(name, settings):
    if name == "plain":
        yield None
    elif name == "sail":
        from pysail.spark import SparkConnectServer
        from pyspark.sql import SparkSession

        server = SparkConnectServer("127.0.0.1")
        server.start()
        session = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address))
        yield (session := session.getOrCreate())
        session.stop()
        server.stop()
    elif name == "dask" and settings:
        import dask.bag
        import distributed

        with distributed.Client(settings["address"]):
            yield dask.bag
    elif name == "dask":
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        import dask
        import dask.bag

        # A pool that is kept, so that Dask is as warm as the others.
        with (
            ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool,
            dask.config.set(scheduler="processes", pool=pool, chunksize=1),
        ):
            yield dask.bag
    else:
        engine = importlib.import_module(name)
        conf = engine.SparkConf().setAll(settings.items())
        conf.setIfMissing("spark.ui.enabled", "false").set("spark.ui.showConsoleProgress", "false")
        conf.setIfMissing("spark.master", f"local[{CORES}]")
        with engine.SparkContext(appName="benchmark", conf=conf) as sc:
            yield sc


def _serve(name, requests, replies):
    def answer(reply):
        pickle.dump(reply, replies)
        replies.flush()

    with _context(name, pickle.load(requests)) as context:
        answer(None)
        while requests.peek(1):
            module, function, args = pickle.load(requests)
            job = importlib.import_module(module)
            for part in function.split("."):
                job = getattr(job, part)
            start = time.perf_counter()
            try:
                result = job(context, *args)
                answer((time.perf_counter() - start, result))
            except Exception as error:
                answer((None, f"{name} failed on {function}: {error}"))


if __name__ == "__main__":
    with open(int(sys.argv[2]), "rb") as requests, open(int(sys.argv[3]), "wb") as replies:
        _serve(sys.argv[1], requests, replies)
