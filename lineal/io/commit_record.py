"""The commit record, which makes many renames look like one to lineal's listing.

While a job publishes into `table`, `table/_lineal/` holds its record under one of two names:

    <job>.prepared     the files in `added` are arriving, and do not count yet
    <job>.committed    they count, and the files in `removed` no longer do

The rename from the first name to the second is the commit. An object store renames by copying,
so both may exist, and then the second wins. The record is deleted once the directory agrees with
it. The format is JSON: `{"version": 1, "added": [...], "removed": [...]}`, with paths relative to
the table.
"""

from typing import NamedTuple

from lineal.io.errors import MalformedInputError
from lineal.io.paths import join, name_of
from lineal.io.stores import Store

WORKSPACE = "_lineal"
SUCCESS = "_SUCCESS"
PREPARED, COMMITTED = ".prepared", ".committed"
VERSION = 1


class Record(NamedTuple):
    job: str
    committed: bool
    added: list[str]
    removed: list[str]

    @property
    def void(self) -> list[str]:
        """The files that may exist but are not part of the table."""
        return self.removed if self.committed else self.added

    def path(self, table: str) -> str:
        return join(table, f"{WORKSPACE}/{self.job}{COMMITTED if self.committed else PREPARED}")

    def encode(self) -> bytes:
        import json

        content = {"version": VERSION, "added": self.added, "removed": self.removed}
        return json.dumps(content).encode()


def read_records(store: Store, table: str) -> list[Record]:
    """The records of the jobs that are publishing into a table, or died doing so."""
    records: dict[str, Record] = {}
    entries = store.children(join(table, WORKSPACE))
    for path in sorted(e.path for e in entries if e.path.endswith((COMMITTED, PREPARED))):
        job = name_of(path).rpartition(".")[0]
        if job not in records:
            try:
                stream, _ = store.open(path)
            except FileNotFoundError:  # The job has moved on since the listing above.
                return read_records(store, table)
            with stream:
                records[job] = Record(job, path.endswith(COMMITTED), *_decode(path, stream.read()))
    return list(records.values())


def void_files(store: Store, table: str) -> set[str]:
    """The paths under a table that a listing must leave out."""
    return {join(table, name) for record in read_records(store, table) for name in record.void}


def _decode(path: str, data: bytes) -> tuple[list[str], list[str]]:
    import json

    try:
        content = json.loads(data)
        if content["version"] != VERSION:
            raise ValueError(f"its version is {content['version']}; upgrade lineal")
        added, removed = content["added"], content["removed"]
        # These files get deleted, so a damaged record must not reach outside its table.
        if any(".." in name.split("/") for name in added + removed):
            raise ValueError("it names a file outside of its directory")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise MalformedInputError(f"cannot read the commit record {path}: {error}") from None
    return added, removed
