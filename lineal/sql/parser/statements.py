"""A whole statement: a query, or a command."""

import re
from collections.abc import Mapping
from functools import partial

from sqlglot import exp

from lineal.sql.errors import ParseException, UnsupportedOperationException
from lineal.sql.limits import room_to_recurse
from lineal.sql.parser import literals
from lineal.sql.parser.commands import WORDS, parse_command
from lineal.sql.parser.dialect import Node, only, parse, syntax_error, unsupported
from lineal.sql.parser.queries import QueryReader
from lineal.sql.parser.table_statements import create_table, insert, options_of, table_name
from lineal.sql.plans import commands, parsed
from lineal.sql.plans.syntax import Syntax
from lineal.sql.settings import TIME_ZONE
from lineal.types.datatypes import StructType

# sqlglot keeps the rest of these statements as text.
_LEADING = re.compile(
    r"(?is)(?:\s|--[^\n]*+|/\*.*?\*/)*+"
    rf"(explain|set|reset|{WORDS}|(?:create|drop)\s+(?:database|schema|namespace))\b(.*)"
)
_SECRET = re.compile(
    r"(?is)\A(?=.*\b(?:options\s*\(|jdbc\b)).*?(?:passw|pwd|secret|token|://[^\s/@:]*+:[^\s/@]*+@)"
)
_MODE = re.compile(r"(?is)\s*(extended|codegen|cost|formatted)?\b(.*)")
_ZONE = re.compile(r"""(?i)time\s+zone\s+(['"])(.*)\1""")


def parse_statement(
    text: str, parameters: Mapping[str, Syntax]
) -> parsed.Relation | commands.Command:
    try:
        return _parsed(text, parameters)
    except (ParseException, UnsupportedOperationException) as error:
        # Such errors quote the statement, and where its quotes are wrong no part of it is safe.
        if not _SECRET.search(text):
            raise
        kind = type(error)
    fault = (
        "[PARSE_SYNTAX_ERROR] Syntax error" if kind is ParseException else "This is not supported"
    )
    raise kind(f"{fault}. The statement seems to hold a password: run it without one to see more")


def _parsed(text: str, parameters: Mapping[str, Syntax]) -> parsed.Relation | commands.Command:
    with room_to_recurse():
        if found := _LEADING.match(text):
            return _by_first_word(found[1].lower(), found[2], parameters)
        node, reader = parse(text), QueryReader(text, parameters)
        if isinstance(node, exp.Create) and node.kind == "VIEW":
            return _create_view(node, reader)
        if isinstance(node, exp.Create) and node.kind == "TABLE":
            return create_table(node, reader)
        if isinstance(node, exp.Insert):
            return insert(node, reader)
        if isinstance(node, exp.Drop) and node.kind in ("VIEW", "TABLE"):
            only(node, "kind", "tables", "exists", "purge")  # there is no trash to skip
            [table, *more] = node.args["tables"]
            if more:
                raise syntax_error(text, "DROP takes one name")
            return commands.Drop(
                table_name(table), bool(node.args.get("exists")), node.kind == "VIEW"
            )
        if isinstance(node, exp.Condition | exp.Alias):
            raise syntax_error(text, "a statement starts with a word such as SELECT")
        return reader.query(node)


def _by_first_word(
    word: str, rest: str, parameters: Mapping[str, Syntax]
) -> parsed.Relation | commands.Command:
    if word == "explain":
        mode, text = _MODE.match(rest).groups("simple")  # type: ignore[union-attr]
        return commands.Explain(_query(parameters, text), mode.lower())
    rest = rest.strip().rstrip(";").strip()
    if word not in ("set", "reset"):
        return parse_command(f"{word.upper()} {rest}", partial(_query, parameters))
    if zone := _ZONE.fullmatch(rest):
        return commands.SetOption(TIME_ZONE, zone[2])
    key, equals, value = (each.strip().strip("`") for each in rest.partition("="))
    if re.search(r"\s", key):
        raise UnsupportedOperationException(f"This SQL is not supported: {word.upper()} {rest}")
    return commands.SetOption(key or None, value if equals else None, reset=word == "reset")


def _query(parameters: Mapping[str, Syntax], text: str) -> parsed.Relation:
    if not isinstance(query := parse_statement(text, parameters), parsed.Relation):
        raise UnsupportedOperationException(f"Only a query is supported here, not {text[:80]}")
    return query


def _create_view(node: Node, reader: QueryReader) -> commands.CreateView:
    only(node, "this", "kind", "replace", "exists", "expression", "properties")
    properties = {
        type(each): each for each in getattr(node.args.get("properties"), "expressions", ())
    }
    if not properties.pop(exp.TemporaryProperty, None):
        raise UnsupportedOperationException(
            "Only temporary views are supported: CREATE TEMPORARY VIEW"
        )
    columns = node.this.expressions if isinstance(node.this, exp.Schema) else []
    name = table_name(node.this.this if columns else node.this)
    if properties.pop(exp.GlobalProperty, None):
        name = ("global_temp", *name)
    properties.pop(exp.SchemaCommentProperty, None)
    content: parsed.Relation | commands.FileView
    if using := properties.pop(exp.FileFormatProperty, None):
        fields = [(each.name, literals.data_type(each.args["kind"])) for each in columns]
        listed = properties.pop(exp.OptionsProperty, None)
        options = options_of(listed.expressions if listed else [])
        content = commands.FileView(using.name, StructType.of(fields) if fields else None, options)
    else:
        content = reader.query(node.expression)
        if columns:
            content = parsed.SubqueryAlias(content, None, [each.name for each in columns])
    for other in properties.values():
        raise unsupported(other)
    return commands.CreateView(
        name, content, bool(node.args.get("replace")), bool(node.args.get("exists"))
    )
