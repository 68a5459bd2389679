"""The formats that have columns, by name. Each is imported when it is first used."""

from importlib import import_module
from typing import Any

from lineal.errors import UnsupportedError
from lineal.io.formats.base import Reader, Writer
from lineal.io.options import Options
from lineal.io.stores import Stores

FORMATS = ("parquet", "orc", "csv", "json", "text")
_MODULES = {"csv": "csv.{}", "json": "json.{}", "text": "text_column"}


def make_reader(name: str, stores: Stores, options: Options) -> Reader:
    reader: Reader = _load(name, "reader")(stores, options)
    return reader


def make_writer(name: str, options: Options) -> Writer:
    writer: Writer = _load(name, "writer")(options)
    return writer


def _load(name: str, role: str) -> Any:
    if name not in FORMATS:
        raise UnsupportedError(f"the format {name!r} is not supported; use {', '.join(FORMATS)}")
    module = _MODULES.get(name, name).format(role)
    return getattr(import_module(f"lineal.io.formats.{module}"), f"{name.title()}{role.title()}")
