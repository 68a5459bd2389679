"""Marks that narrow the fixture `db` to some of the databases."""

import pytest


def only(*names):
    return pytest.mark.parametrize("database", names)


def cases(parameters, **by_database):
    """Each database with its own list of tuples."""
    rows = [(name, *case) for name, some in by_database.items() for case in some]
    return pytest.mark.parametrize(f"database, {parameters}", rows, ids=lambda x: str(x)[:30])
