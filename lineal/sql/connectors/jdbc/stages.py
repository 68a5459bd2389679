"""The names of the tables that jobs stage rows in, which tell when one has been abandoned."""

import os
import re
import secrets
import time
from contextlib import suppress

import psutil

from lineal.errors import LinealError
from lineal.io.owners import machine
from lineal.sql.connectors.jdbc.database import Database, TableName

_NAME = re.compile(r"lineal_stage_([\da-f]{8})_(\d{1,8})_(\d{10})_[\da-f]{8}(_new)?")
_LONGEST_JOB = 7 * 86_400


def new_stage(table: TableName) -> TableName:
    owner = f"{machine()}_{os.getpid()}"
    return table.beside(f"lineal_stage_{owner}_{int(time.time())}_{secrets.token_hex(4)}")


def spare_for(stage: TableName) -> TableName:
    return stage.beside(f"{stage.last}_new")


def sweep(database: Database, table: TableName) -> None:
    """Drop what killed drivers left. Were one still alive, its job would fail and lose nothing."""
    with suppress(LinealError), database.session() as db:
        for name in filter(_is_abandoned, db.names_beside(table)):
            with suppress(LinealError), database.session() as other:  # it may be another user's
                other.drop_stage(table.beside(name))


def _is_abandoned(name: str) -> bool:
    if not (found := _NAME.fullmatch(name)):
        return False
    if found[1] == machine():
        return not psutil.pid_exists(int(found[2]))
    return time.time() - int(found[3]) > _LONGEST_JOB
