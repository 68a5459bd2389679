"""`spark.sql`: its parameters, and the statements that do something at once."""

from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

from lineal.sql.analyzer.scope import backticked
from lineal.sql.column import as_value
from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import IllegalArgumentException, PySparkTypeError, PySparkValueError
from lineal.sql.parser.statements import parse_statement
from lineal.sql.plans import commands, parsed
from lineal.sql.plans.syntax import Name, Pinned, Syntax
from lineal.sql.state import SessionState
from lineal.sql.tables import making, writing
from lineal.sql.tables.describing import details
from lineal.storagelevel import StorageLevel


def run_statement(
    state: SessionState,
    text: str,
    args: Mapping[str, Any] | Sequence[Any] | None,
    named: Mapping[str, Any],
) -> DataFrame:
    if isinstance(args, str) or not isinstance(args, Mapping | Sequence | None):
        raise PySparkTypeError(f"args must be a dict or a list, not {type(args).__name__}")
    pairs = args.items() if isinstance(args, Mapping) else enumerate(args or ())
    parameters = {str(name): as_value(value) for name, value in pairs}
    fields = _Fields(state, parameters)
    statement = parse_statement(fields.vformat(text, (), named) if named else text, parameters)

    def frame(relation: parsed.Relation) -> DataFrame:
        return state.frame(parsed.With(relation, fields.tables) if fields.tables else relation)

    session = state.session
    match statement:
        case parsed.Relation():
            return frame(statement)
        case commands.Explain(query, mode):
            return session.createDataFrame(
                [(frame(query)._explanation(mode),)], "plan string not null"
            )
        case commands.SetOption():
            return _set(state, statement)
        case commands.CreateView(name, content, replace, if_missing):
            if isinstance(content, commands.FileView):
                reader = session.read.options(**content.options)
                view = reader.load(None, content.file_format, content.schema)
            else:
                view = frame(content)
            if not (if_missing and state.has_view(name)):
                state.create_view(name, view._plan, replace)
        case commands.CreateTable(spec, selected, if_missing, replace):
            rows = None if selected is None else frame(selected)
            if replace:
                making.replace(state, spec, rows)
            else:
                making.create(state, spec, rows, "ignore" if if_missing else "error")
        case commands.Insert(name, query, overwrite, partition, targets, by_name):
            writing.insert(name, frame(query), overwrite, partition, targets, by_name)
        case commands.Drop(name, if_exists, only_view):
            state.drop(name, if_exists, only_view)
        case commands.ShowPartitions(table):
            partitions = session.catalog.listPartitions(table)
            return session.createDataFrame(partitions, "partition string not null")
        case commands.Show():
            return _show(state, statement)
        case commands.Describe(query, names_only, name, extended):
            columns = frame(query)._plan.output
            described = session.createDataFrame(
                [(x.name, x.type.simpleString(), x.metadata.get("comment")) for x in columns]
                + ([] if not (entry := state.table_entry(name)) else details(entry, extended)),
                "col_name string not null, data_type string not null, comment string",
            )
            return described.select("col_name") if names_only else described
        case commands.DescribeFunction(called):
            function = session.catalog.getFunction(called)
            lines = [f"Function: {function.name}", f"Usage: {function.description}"]
            return session.createDataFrame(list(zip(lines)), "function_desc string not null")
        case commands.Cache(name, source, level, lazy):
            chosen = _level(level)
            if source:
                state.create_view(name, frame(source)._plan, replace=False)
            state.cache(state.relation(name), chosen)
            if not lazy:
                state.table(backticked(name)).count()
        case commands.Uncache(name, if_exists):
            if state.has_view(name) or state.table_entry(name) or not if_exists:
                state.uncache(state.relation(name))
        case commands.CatalogCall(method, arguments):
            getattr(session.catalog, method)(*arguments)
    return session.range(0).select()


def _level(name: str | None) -> StorageLevel:
    level = getattr(StorageLevel, (name or "MEMORY_AND_DISK_DESER").upper(), None)
    if not isinstance(level, StorageLevel):
        raise IllegalArgumentException(f"There is no storage level {name}")
    return level


def _show(state: SessionState, command: commands.Show) -> DataFrame:
    what, database, pattern, origin = command
    catalog, rows = state.session.catalog, list[tuple[object, ...]]()
    if what in ("tables", "views"):
        columns = f"namespace string, {what[:-1]}Name string, isTemporary boolean"
        found = (catalog.listTables if what == "tables" else catalog.listViews)(database, pattern)
        rows += [(x.database or "", x.name, x.isTemporary) for x in found]
    elif what == "functions":
        columns, names = (
            "function string",
            [x.name for x in catalog.listFunctions(database, pattern)],
        )
        rows += [(x,) for x in names if origin != ("system" if x in state.functions else "user")]
    elif what == "catalogs":
        columns, rows = "catalog string", [(x.name,) for x in catalog.listCatalogs(pattern)]
    else:
        columns, rows = "namespace string", [(x.name,) for x in catalog.listDatabases(pattern)]
    return state.session.createDataFrame(rows, columns.replace(",", " not null,") + " not null")


def _set(state: SessionState, command: commands.SetOption) -> DataFrame:
    key, conf = command.key, state.session.conf
    if command.reset:
        for each in (
            [key] if key else [each for each in conf.getAll if each.startswith("spark.sql.")]
        ):
            conf.unset(each)
        return state.session.range(0).select()
    if key and command.value is not None:
        conf.set(key, command.value)
    value = key and (conf.get(key) if conf.isModifiable(key) else conf.get(key, "<undefined>"))
    rows = [(key, value)] if key else sorted(conf.getAll.items())
    return state.session.createDataFrame(rows, "key string not null, value string not null")


class _Fields(Formatter):
    """Puts a name in place of each `{field}`, so that no value is ever read as SQL."""

    def __init__(self, state: SessionState, parameters: dict[str, Syntax]) -> None:
        self._state, self._parameters = state, parameters
        self.tables: dict[str, parsed.Relation] = {}

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if key not in kwargs:
            raise PySparkValueError(
                f"the query has the field {{{key}}}, and no such keyword is given"
            )
        return kwargs[str(key)]

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, DataFrame):
            return self._table(value._node)
        if type(value).__name__ == "DataFrame":  # of pandas
            return self._table(self._state.session.createDataFrame(value)._node)
        if isinstance(value, list | tuple | set):
            return f"({', '.join(self.format_field(each, '') for each in value)})"
        name, syntax = f"_field_{len(self._parameters)}", as_value(value)
        if isinstance(syntax, Pinned):
            table = self._table(parsed.Analyzed(syntax.plan, None))
            syntax = Name((table, syntax.attribute.name, *syntax.fields))
        self._parameters[name] = syntax
        return f":{name}"

    def _table(self, relation: parsed.Analyzed) -> str:
        name = f"_frame_{id(relation.plan)}"
        self.tables[name] = relation
        return name
