"""What a session's configuration means to the query compiler."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from lineal.resources import zone_name
from lineal.sizes import parse_size
from lineal.sql.errors import IllegalArgumentException, UnsupportedOperationException

T = TypeVar("T")

SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions"
TIME_ZONE = "spark.sql.session.timeZone"

DEFAULTS = {
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "67108864b",
    "spark.sql.adaptive.coalescePartitions.enabled": "true",
    "spark.sql.adaptive.enabled": "true",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.autoBroadcastJoinThreshold": "10485760b",
    "spark.sql.caseSensitive": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "10000",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.execution.pythonUDF.arrow.enabled": "true",
    "spark.sql.files.maxPartitionBytes": "134217728b",
    "spark.sql.files.openCostInBytes": "4194304b",
    "spark.sql.mapKeyDedupPolicy": "EXCEPTION",
    "spark.sql.optimizer.excludedRules": "",
    SHUFFLE_PARTITIONS: "200",
    "spark.sql.sources.default": "parquet",
    "spark.sql.sources.partitionOverwriteMode": "STATIC",
}

# Settings that would change results, and the one value of each that holds.
_FIXED = {
    "spark.sql.ansi.doubleQuotedIdentifiers": "false",
    "spark.sql.charAsVarchar": "false",
    "spark.sql.decimalOperations.allowPrecisionLoss": "true",
    "spark.sql.execution.pandas.structHandlingMode": "legacy",
    "spark.sql.execution.pyspark.binaryAsBytes": "true",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.function.concatBinaryAsString": "false",
    "spark.sql.function.eltOutputAsString": "false",
    "spark.sql.groupByAliases": "true",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.jsonGenerator.ignoreNullFields": "true",
    "spark.sql.legacy.timeParserPolicy": "corrected",
    "spark.sql.orderByOrdinal": "true",
    "spark.sql.parquet.binaryAsString": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    "spark.sql.pyspark.inferNestedDictAsStruct.enabled": "false",
    "spark.sql.retainGroupColumns": "true",
    "spark.sql.timestampType": "timestamp_ltz",
}


class Settings(NamedTuple):
    ansi: bool = True
    case_sensitive: bool = False
    zone: str = "UTC"
    adaptive: bool = True
    coalesce: bool = True
    advisory_bytes: int = 64 << 20
    broadcast_bytes: int = 10 << 20
    shuffle_partitions: int | None = None  # unless the program chose a count
    excluded_rules: frozenset[str] = frozenset()
    parallelism: int = 1
    last_key_wins: bool = False
    on_cluster: bool = False
    database: str = "default"  # the current one

    def same_name(self, a: str, b: str) -> bool:
        return a == b if self.case_sensitive else a.lower() == b.lower()


def settings_of(conf: Mapping[str, str]) -> Settings:
    for key, value in conf.items():
        legacy = key.startswith("spark.sql.legacy.") and "Rebase" not in key
        allowed = _FIXED.get(key, "false" if legacy else None)
        if allowed is not None and value.lower() != allowed:
            raise UnsupportedOperationException(
                f"{key}={value} is not supported, and ignoring it would change results"
            )

    def read(name: str, parse: Callable[[str], T]) -> T:
        key = f"spark.sql.{name}"
        text = conf[key] if key in conf else default_of(key) or ""
        try:
            return parse(text.strip())
        except ValueError as error:
            message = f"[INVALID_CONF_VALUE] {key} cannot be {text!r}: {error}"
            raise IllegalArgumentException(message) from None

    return Settings(
        read("ansi.enabled", _flag),
        read("caseSensitive", _flag),
        read("session.timeZone", _zone),
        read("adaptive.enabled", _flag),
        read("adaptive.coalescePartitions.enabled", _flag),
        read("adaptive.advisoryPartitionSizeInBytes", parse_size),
        read(
            "autoBroadcastJoinThreshold", lambda text: -1 if text[:1] == "-" else parse_size(text)
        ),
        read("shuffle.partitions", _count) if SHUFFLE_PARTITIONS in conf else None,
        read("optimizer.excludedRules", lambda text: frozenset(text.replace(",", " ").split())),
        last_key_wins=read("mapKeyDedupPolicy", _last_wins),
    )


def default_of(key: str) -> str | None:
    return _machine_zone() if key == TIME_ZONE else DEFAULTS.get(key, _FIXED.get(key))


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("it must be true or false")
    return text.lower() == "true"


def _last_wins(text: str) -> bool:
    if text.upper() not in ("EXCEPTION", "LAST_WIN"):
        raise ValueError("it must be EXCEPTION or LAST_WIN")
    return text.upper() == "LAST_WIN"


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ValueError("it must be a whole number from 1")
    return int(text)


def _zone(name: str) -> str:
    from lineal.types.zones import parse_zone  # an RDD program never imports pyarrow

    parse_zone(name)
    return name


def _machine_zone() -> str:
    try:
        return _zone(zone_name())
    except ValueError:
        return time.strftime("%z")
