"""spark-submit's options, which `run` and `shell` share."""

import argparse
import os
import re
import sys
from pathlib import Path

from lineal.activation import activate
from lineal.conf import system_properties

_SETTINGS = {
    "--master": ("spark.master", "local, local[N], local[*] (the default), or dask://HOST"),
    "--name": ("spark.app.name", "the program's name"),
    "--py-files": ("spark.submit.pyFiles", "modules and zips to import, separated by commas"),
    "--files": ("spark.files", "files for SparkFiles.get, separated by commas"),
    "--archives": ("spark.archives", "archives to unpack for SparkFiles.get"),
}
_FOR_A_JVM_OR_CLUSTER = (
    "--deploy-mode --driver-class-path --driver-cores --driver-java-options --driver-library-path "
    "--driver-memory --exclude-packages --executor-cores --executor-memory --jars --num-executors "
    "--packages --queue --repositories --total-executor-cores"
)


def configure(parser: argparse.ArgumentParser) -> None:
    for flag, (key, summary) in _SETTINGS.items():
        parser.add_argument(flag, dest=key, metavar=flag[2:].upper(), help=summary)
    parser.add_argument(
        "-c", "--conf", action="append", type=setting, default=[], metavar="KEY=VALUE"
    )
    parser.add_argument("--ui", action="store_true", help="serve the web UI, and print its address")
    parser.add_argument("--properties-file", type=_settings_in, default=[], metavar="FILE")
    for flag in _FOR_A_JVM_OR_CLUSTER.split():
        parser.add_argument(flag, help=argparse.SUPPRESS)
    parser.add_argument("-v", "--verbose", action="store_true", help=argparse.SUPPRESS)
    parser.epilog = "Options that only tune a JVM or a cluster are accepted, and do nothing."


def apply(arguments: argparse.Namespace, name: str, directory: str) -> None:
    """Make these the defaults of any context, and have `import pyspark` give lineal."""
    # As under spark-submit, `hash` then gives the same in the driver as in a task.
    if os.environ.get("PYTHONHASHSEED") != "0":
        command = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0"})
    flags = [(key, value) for key, _ in _SETTINGS.values() if (value := vars(arguments)[key])]
    flags += [("spark.ui.enabled", "true")] * arguments.ui
    system_properties.update(
        [("spark.app.name", name), *arguments.properties_file, *arguments.conf, *flags]
    )
    # The script imports these before it has made a context.
    paths = filter(None, system_properties.get("spark.submit.pyFiles", "").split(","))
    importable = [os.path.dirname(p) if p.endswith(".py") else p for p in paths]
    sys.path[:1] = [directory, *map(os.path.abspath, importable)]
    activate()


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    return key, value


def _settings_in(path: str) -> list[tuple[str, str]]:
    try:
        text = Path(path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path}: {error}") from None
    return re.findall(r"^[ \t]*([^\s#!=:][^\s=:]*)[ \t]*[=:]?[ \t]*(.*?)[ \t]*$", text, re.M)
