"""What a `SparkConf` means to the engine. All is checked before any process starts."""

import functools
import os
import re
from collections.abc import Callable
from typing import NamedTuple

from lineal.conf import SparkConf
from lineal.errors import UnsupportedError
from lineal.executor.messages import WorkerSettings
from lineal.memory import default_budget
from lineal.resources import available_cores
from lineal.scheduler.dag_scheduler import Limits
from lineal.sizes import parse_size

_CACHE_SHARE = 0.5
_ENVIRONMENT = "spark.executorEnv."

# Settings that would change what a job reads or writes, and the one value of each that holds.
REFUSED = {
    "spark.files.ignoreCorruptFiles": "false",
    "spark.files.ignoreMissingFiles": "false",
    "spark.hadoop.mapred.output.compress": "false",
    "spark.hadoop.mapreduce.output.fileoutputformat.compress": "false",
    "spark.hadoop.mapreduce.input.fileinputformat.split.minsize": "0",
    "spark.hadoop.mapreduce.input.linerecordreader.line.maxlength": "2147483647",
    "spark.hadoop.textinputformat.record.delimiter": "",
    "spark.hadoop.validateOutputSpecs": "true",
    "spark.hadoopRDD.ignoreEmptySplits": "true",
    "spark.io.encryption.enabled": "false",
    "spark.remote": "",
}


class Watching(NamedTuple):
    """How a program's jobs are shown, and how many of them are remembered for that."""

    bar: bool
    pages: bool | None  # None until the program asks for their address
    port: int
    log_directory: str | None
    jobs: int
    stages: int
    tasks: int
    queries: int


class Settings(NamedTuple):
    worker: WorkerSettings
    limits: Limits
    parallelism: int
    local_directory: str | None
    variables: dict[str, str]
    fork: bool
    watching: Watching


def settings_of(conf: SparkConf) -> Settings:
    for key, allowed in REFUSED.items():
        if (value := conf.get(key, allowed)).lower() != allowed:
            raise UnsupportedError(
                f"{key}={value} is not supported, and ignoring it would change what the job does"
            )

    number = functools.partial(_number, conf)
    workers, attempts = _parse_master(conf.get("spark.master", "local[*]"))
    memory = number("spark.python.worker.memory", lambda text: parse_size(text, "m"))
    result_bytes = number("spark.driver.maxResultSize", parse_size, least=0)
    cores = number("spark.task.cpus") or 1
    if cores > workers:
        raise ValueError(f"spark.task.cpus is {cores}, but there are only {workers} workers")

    @functools.cache
    def cache_bytes() -> int:
        return int(_CACHE_SHARE * workers * (memory or default_budget(workers)))

    directories = os.environ.get("SPARK_LOCAL_DIRS") or conf.get("spark.local.dir", "")
    spill_after = number("spark.shuffle.spill.numElementsForceSpillThreshold")
    return Settings(
        WorkerSettings("", workers, memory, spill_after),
        Limits(
            exceptions=attempts,
            deaths=max(attempts, Limits().deaths),
            result_bytes=1 << 30 if result_bytes is None else result_bytes,
            task_cores=cores,
            cache_bytes=cache_bytes,
        ),
        number("spark.default.parallelism") or workers,
        directories.split(",")[0].strip() or None,
        {k.removeprefix(_ENVIRONMENT): v for k, v in conf.getAll() if k.startswith(_ENVIRONMENT)},
        hasattr(os, "fork") and conf.get("spark.python.use.daemon", "true").lower() != "false",
        watching_of(conf),
    )


def watching_of(conf: SparkConf) -> Watching:
    number = functools.partial(_number, conf)
    pages = number("spark.ui.enabled", _flag, least=0)
    port = number("spark.ui.port", _port, least=0)
    logged = number("spark.eventLog.enabled", _flag, least=0)
    return Watching(
        number("spark.ui.showConsoleProgress", _flag, least=0) != 0,
        None if pages is None else bool(pages),
        4040 if port is None else port,
        conf.get("spark.eventLog.dir", "lineal-events") if logged else None,
        number("spark.ui.retainedJobs") or 1000,
        number("spark.ui.retainedStages") or 1000,
        number("spark.ui.retainedTasks") or 200_000,
        number("spark.sql.ui.retainedExecutions") or 200,
    )


def _number(
    conf: SparkConf, key: str, parse: Callable[[str], int] = int, least: int = 1
) -> int | None:
    if (text := conf.get(key)) is None:
        return None
    try:
        if (value := parse(text)) < least:
            raise ValueError(f"it must be at least {least}")
    except ValueError as error:
        raise ValueError(f"{key} cannot be {text!r}: {error}") from None
    return value


def _flag(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "false"):
        raise ValueError("it must be true or false")
    return word == "true"


def _port(text: str) -> int:
    if (port := int(text)) > 65535:
        raise ValueError("it must be at most 65535")
    return port


def _parse_master(master: str) -> tuple[int, int]:
    """How many workers, and how many attempts a task that raises gets."""
    match = re.fullmatch(r"local(?:\[\s*(\*|[1-9]\d*)\s*(?:,\s*([1-9]\d*)\s*)?\])?", master)
    if match is None:
        error = ValueError if master.startswith("local[") else UnsupportedError
        raise error(f"the master must be local, local[N], local[*] or local[N,F], not {master!r}")
    return available_cores() if match[1] == "*" else int(match[1] or 1), int(match[2] or 1)
