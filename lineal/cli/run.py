"""`lineal run`: a script as `__main__`, as spark-submit runs it."""

import argparse
import os
import sys
from pathlib import Path
from types import ModuleType

from lineal.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.configure(parser)
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")


def execute(arguments: argparse.Namespace) -> int:
    path = os.path.abspath(arguments.script)
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        print(f"lineal run: cannot read {arguments.script}: {error.strerror}", file=sys.stderr)
        return 2
    options.apply(arguments, os.path.basename(path), os.path.dirname(os.path.realpath(path)))
    sys.argv = [arguments.script, *arguments.arguments]
    # Not runpy, which takes the module away again while the script's threads may be using it.
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = path
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(script))
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    return 0
