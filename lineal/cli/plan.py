"""`lineal plan`: which bytes make up each partition of an input, and why there are that many."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from lineal.errors import LinealError
from lineal.resources import available_cores
from lineal.sizes import format_size

if TYPE_CHECKING:
    from lineal.io.planning import Plan

_TABLES = {"parquet": "parquet", "orc": "orc", "csv": "csv", "tsv": "csv"}
_TABLES |= {"json": "json", "jsonl": "json", "ndjson": "json"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a file, directory or glob, or several separated by commas")
    parser.add_argument(
        "--format",
        choices=["text", "whole-text", "binary", "pickle", *dict.fromkeys(_TABLES.values())],
        help="the reader to plan for (default: by the first file's extension, or else text)",
    )
    parser.add_argument("--cores", type=int, help="the default parallelism (default: all cores)")
    parser.add_argument("--min-partitions", type=int, help="as for textFile")
    parser.add_argument("--glob", help="as pathGlobFilter: only files with such a name")
    parser.add_argument("--recursive", action="store_true", help="as recursiveFileLookup")
    parser.add_argument(
        "--conf",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting, such as spark.sql.files.maxPartitionBytes=64m",
    )


def execute(args: argparse.Namespace) -> int:
    try:
        file_format, plan = _plan(args)
    except (OSError, ValueError, LinealError) as error:
        print(f"lineal plan: {error}", file=sys.stderr)
        return 1
    files = {split.file for splits in plan.partitions for split in splits}
    size = format_size(sum(file.size for file in files))
    print(
        f"{len(plan.partitions)} partitions from {len(files)} files ({size}), read as {file_format}"
    )
    for reason in plan.reasons:
        print(f"  {reason}")
    for index, splits in enumerate(plan.partitions):
        print(f"partition {index}: {format_size(sum(each.end - each.start for each in splits))}")
        for split in splits:
            print(f"  {split.file.path} [{split.start}, {split.end})")
    return 0


def _plan(args: argparse.Namespace) -> tuple[str, Plan]:
    from lineal.io import sources
    from lineal.io.inputs import Files
    from lineal.io.lines import can_cut
    from lineal.io.paths import name_of
    from lineal.io.planning import Limits, plan_scan

    if malformed := [each for each in args.conf if "=" not in each]:
        raise ValueError(f"--conf takes KEY=VALUE, not {malformed[0]!r}")
    files = Files(args.path, [each.split("=", 1) for each in args.conf], args.glob, args.recursive)
    cores = args.cores or int(files.conf.get("spark.default.parallelism", 0)) or available_cores()
    least = args.min_partitions or min(cores, 2)
    file_format = args.format
    if file_format is None or file_format in _TABLES:
        found = [each.file for each in files.partitioned()]
        extensions = name_of(found[0].path).lower().split(".")[1:] if found else []
        known = [_TABLES[each] for each in extensions if each in _TABLES]
        if file_format := file_format or next(iter(known), None):
            limits = Limits.from_conf(files.conf, cores, "spark.sql.files")
            textual = file_format in ("csv", "json")
            return file_format, plan_scan(found, limits, lambda p: not textual or can_cut(p))
    if file_format == "whole-text":
        return file_format, sources.whole_text(files, least, "utf-8", True).plan
    if file_format == "binary":
        return file_format, sources.whole_binary(files, max(least, cores)).plan
    if file_format == "pickle":
        return file_format, sources.pickled(files, least).plan
    return "text", sources.text(files, least, "utf-8", True).plan
