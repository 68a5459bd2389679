"""SHOW, DESCRIBE, USE and the statements for the cache, which are simple enough for patterns."""

import re
from collections.abc import Callable

from lineal.sql.errors import UnsupportedOperationException
from lineal.sql.plans import commands
from lineal.sql.plans.parsed import Relation
from lineal.sql.plans.syntax import name_parts

_WORD = r"(?:\w++|(?:`[^`]*`)++)"
_NAME = rf"{_WORD}(?:\.{_WORD})*"
_PARTS = {
    "NAME": f"(?P<name>{_NAME})",
    "WITHIN": f"(?: (?:from|in) (?P<database>{_NAME}))?",
    "LIKE": r"""(?: (?:like )?(?P<pattern>'[^']*'|"[^"]*"|\w+))?""",
    "LEVEL": r"(?: options\s*\(\s*'?storageLevel'?\s*=?\s*'(?P<level>\w+)'\s*\))?",
    "QUERY": r"(?P<query>(?:\(|(?:select|with|values|from|table)\b).*)",
    " ": r"\s+",
}


def _compiled(form: str) -> re.Pattern[str]:
    for word, pattern in _PARTS.items():
        form = form.replace(word, pattern)
    return re.compile(form, re.IGNORECASE | re.DOTALL)


_SHOW = _compiled(
    "show (?:(?P<origin>user|system|all) )?"
    "(?P<what>tables|views|functions|databases|schemas|namespaces|catalogs)WITHINLIKE"
)
_COLUMNS = _compiled("show columns (?:from|in) NAMEWITHIN")
_FUNCTION = _compiled(r"desc(?:ribe)? function (?:extended )?(?P<name>\S+)")
_TABLE = _compiled("desc(?:ribe)? (?:table )?(?P<extended>(?:extended|formatted) )?NAME")
_QUERY = _compiled("desc(?:ribe)? (?:query )?QUERY")
_CACHE = _compiled("cache (?P<lazy>lazy )?table NAMELEVEL(?: (?:as )?QUERY)?")
_UNCACHE = _compiled("uncache table (?P<optional>if exists )?NAME")
_USE = _compiled("use (?:(?:database|schema|namespace) )?NAME")
_REFRESH = _compiled("refresh (?:table )?NAME")
_CLEAR = _compiled("clear cache")
_PARTITIONS = _compiled("show partitions NAME")
_TRUNCATE = _compiled("truncate table NAME")
_CREATE = _compiled("create (?:database|schema|namespace) (?P<optional>if not exists )?NAME")
_DROP = _compiled(
    "drop (?:database|schema|namespace) (?P<optional>if exists )?NAME"
    "(?: restrict| (?P<cascade>cascade))?"
)
# The first words of these, and of some that are refused here.
WORDS = "show|desc|describe|cache|uncache|use|refresh|clear|truncate"
WORDS += "|update|delete|merge|alter|analyze|msck|load"


def parse_command(text: str, query_of: Callable[[str], Relation]) -> commands.Command:
    text = re.sub(r"--[^\n'\"`]*$", "", text).rstrip().rstrip(";").rstrip()
    if found := _SHOW.fullmatch(text):
        pattern = found["pattern"] and found["pattern"].strip("'\"")
        origin = (found["origin"] or "all").lower()
        return commands.Show(found["what"].lower(), found["database"], pattern, origin)
    if found := _COLUMNS.fullmatch(text):
        name = ".".join(filter(None, (found["database"], found["name"])))
        return commands.Describe(query_of(f"TABLE {name}"), names_only=True)
    if found := _FUNCTION.fullmatch(text):
        return commands.DescribeFunction(found["name"].strip("`'"))
    if found := _TABLE.fullmatch(text):
        return commands.Describe(
            query_of(f"TABLE {found['name']}"),
            False,
            name_parts(found["name"]),
            bool(found["extended"]),
        )
    if found := _QUERY.fullmatch(text):
        return commands.Describe(query_of(found["query"]))
    if found := _CACHE.fullmatch(text):
        query = query_of(found["query"]) if found["query"] else None
        return commands.Cache(name_parts(found["name"]), query, found["level"], bool(found["lazy"]))
    if found := _UNCACHE.fullmatch(text):
        return commands.Uncache(name_parts(found["name"]), bool(found["optional"]))
    if found := _USE.fullmatch(text):
        return commands.CatalogCall("setCurrentDatabase", (found["name"].replace("`", ""),))
    if found := _REFRESH.fullmatch(text):
        return commands.CatalogCall("refreshTable", (found["name"],))
    if _CLEAR.fullmatch(text):
        return commands.CatalogCall("clearCache")
    if found := _PARTITIONS.fullmatch(text):
        return commands.ShowPartitions(found["name"])
    if found := _TRUNCATE.fullmatch(text):
        return commands.CatalogCall("truncateTable", (found["name"],))
    if found := _CREATE.fullmatch(text):
        name = found["name"].replace("`", "")
        return commands.CatalogCall("createDatabase", (name, bool(found["optional"])))
    if found := _DROP.fullmatch(text):
        name, flags = found["name"].replace("`", ""), found.group("optional", "cascade")
        return commands.CatalogCall("dropDatabase", (name, *map(bool, flags)))
    raise UnsupportedOperationException(f"This SQL is not supported: {text[:80]}")
