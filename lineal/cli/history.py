"""`lineal history`: an event log in the web UI."""

import argparse
import sys
import threading
from contextlib import closing, suppress

from lineal.cli.options import setting
from lineal.conf import SparkConf
from lineal.context.settings import watching_of
from lineal.errors import LinealError
from lineal.extras import require_extra
from lineal.ui.history import History
from lineal.ui.server import Server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="an event log, or a directory for its latest one")
    parser.add_argument("--port", help="the first port to try (default: 4040)")
    parser.add_argument(
        "-c",
        "--conf",
        action="append",
        type=setting,
        default=[],
        metavar="KEY=VALUE",
        help="a limit on what is kept, such as spark.ui.retainedJobs=5000",
    )


def execute(arguments: argparse.Namespace) -> int:
    conf = SparkConf().setAll(arguments.conf)
    if arguments.port:
        conf.set("spark.ui.port", arguments.port)
    try:
        require_extra("ui")
        watching = watching_of(conf)
        history = History(arguments.path, watching)
        server = Server(history, watching.port)
    except (OSError, ValueError, LinealError) as error:
        print(f"lineal history: {error}", file=sys.stderr)
        return 1
    with closing(server), suppress(KeyboardInterrupt):
        print(f"{history.path} is at {server.url} until you press Ctrl-C", flush=True)
        threading.Event().wait()
    return 0
