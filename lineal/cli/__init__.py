"""The `lineal` command. Each subcommand is a module with `configure` and `execute`."""

import argparse
import importlib
import sys

from lineal.version import __version__

_COMMANDS = {
    "run": "run a PySpark script, with spark-submit's options",
    "shell": "open a Python prompt with sc and spark ready",
    "history": "show an event log in the web UI",
    "plan": "show how files are cut into partitions, and why",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="lineal", description="Spark's model, with no JVM.")
    parser.add_argument("--version", action="version", version=f"lineal {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if sys.argv[1:2] == [name]:  # the others are not even imported
            module = importlib.import_module(f"lineal.cli.{name}")
            module.configure(command)
            command.set_defaults(execute=module.execute)
    arguments = parser.parse_args()
    status: int = arguments.execute(arguments)
    return status
