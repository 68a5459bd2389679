"""What a `SparkConf` means to the engine. All is checked before any process starts."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from lineal.conf import SparkConf
from lineal.errors import UnsupportedError
from lineal.executor.messages import WorkerSettings
from lineal.resources import available_cores
from lineal.scheduler.dag_scheduler import Limits
from lineal.scheduler.speculation import Speculation
from lineal.sizes import parse_size

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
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


class Cluster(NamedTuple):
    master: str
    timeout: float
    bytes_in_flight: int


class Settings(NamedTuple):
    worker: WorkerSettings
    limits: Limits
    parallelism: int | None
    local_directory: str | None
    variables: dict[str, str]
    fork: bool
    watching: Watching
    cluster: Cluster | None


def settings_of(conf: SparkConf) -> Settings:
    for key, allowed in REFUSED.items():
        if (value := conf.get(key, allowed)).lower() != allowed:
            raise UnsupportedError(
                f"{key}={value} is not supported, and ignoring it would change what the job does"
            )

    number = functools.partial(_number, conf)
    master = conf.get("spark.master", "local[*]")
    cluster = _cluster_of(conf, master)
    workers, attempts = (
        (0, number("spark.task.maxFailures") or 1) if cluster else _parse_local(master)
    )
    memory = number("spark.python.worker.memory", lambda text: parse_size(text, "m"))
    result_bytes = number("spark.driver.maxResultSize", parse_size, least=0)
    directories = os.environ.get("SPARK_LOCAL_DIRS") or conf.get("spark.local.dir", "")
    spill_after = number("spark.shuffle.spill.numElementsForceSpillThreshold")
    return Settings(
        WorkerSettings("", workers, memory, spill_after),
        Limits(
            exceptions=attempts,
            deaths=max(attempts, Limits().deaths),
            result_bytes=1 << 30 if result_bytes is None else result_bytes,
            task_cores=number("spark.task.cpus") or 1,
            speculation=_speculation_of(conf),
        ),
        number("spark.default.parallelism"),
        directories.split(",")[0].strip() or None,
        {k.removeprefix(_ENVIRONMENT): v for k, v in conf.getAll() if k.startswith(_ENVIRONMENT)},
        hasattr(os, "fork") and conf.get("spark.python.use.daemon", "true").lower() != "false",
        watching_of(conf),
        cluster,
    )


def _cluster_of(conf: SparkConf, master: str) -> Cluster | None:
    if not re.match(r"dask(\+\w+)?://", master):
        return None
    timeout = _number(conf, "spark.network.timeout", functools.partial(_seconds, "s"))
    in_flight = _number(conf, "spark.reducer.maxSizeInFlight", lambda text: parse_size(text, "m"))
    master = master.rstrip("/")
    port = "" if re.search(r":\d+$|^dask\+inproc", master) else ":8786"
    return Cluster(master + port, timeout or 120, in_flight or 48 << 20)


def _speculation_of(conf: SparkConf) -> Speculation | None:
    if not _number(conf, "spark.speculation", _flag, least=0):
        return None
    parsers: dict[str, Callable[[str], float]] = {
        "quantile": _share,
        "multiplier": float,
        "minTaskRuntime": functools.partial(_seconds, "ms"),
    }
    given = [_number(conf, f"spark.speculation.{k}", parse, 0) for k, parse in parsers.items()]
    return Speculation(*(usual if x is None else x for x, usual in zip(given, Speculation())))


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


def _number(conf: SparkConf, key: str, parse: Callable[[str], Any] = int, least: int = 1) -> Any:
    if (text := conf.get(key)) is None:
        return None
    try:
        if not (value := parse(text)) >= least:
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


def _seconds(unit: str, text: str) -> float:
    if not (match := re.fullmatch(r"(\d+)\s*([a-z]*)", text.strip().lower())) or (
        (match[2] or unit) not in _SECONDS
    ):
        raise ValueError("it must be a time such as 500ms, 30s or 2min")
    return int(match[1]) * _SECONDS[match[2] or unit]


def _share(text: str) -> float:
    if (share := float(text)) > 1:
        raise ValueError("it must be at most 1")
    return share


def _parse_local(master: str) -> tuple[int, int]:
    """How many workers, and how many attempts a task that raises gets."""
    match = re.fullmatch(r"local(?:\[\s*(\*|[1-9]\d*)\s*(?:,\s*([1-9]\d*)\s*)?\])?", master)
    if match is None:
        error = ValueError if master.startswith("local[") else UnsupportedError
        raise error(
            "the master must be local, local[N], local[*], local[N,F], dask://host:port or a "
            f"distributed.Client, not {master!r}"
        )
    return available_cores() if match[1] == "*" else int(match[1] or 1), int(match[2] or 1)
