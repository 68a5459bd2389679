"""CREATE TABLE and INSERT, and what CREATE VIEW has in common with them."""

from sqlglot import exp

from lineal.sql.errors import ParseException, UnsupportedOperationException
from lineal.sql.parser import literals
from lineal.sql.parser.dialect import Node, only, unsupported
from lineal.sql.parser.queries import QueryReader
from lineal.sql.plans import commands
from lineal.sql.plans.syntax import Syntax
from lineal.types.datatypes import StructField, StructType


def table_name(table: Node) -> tuple[str, ...]:
    if not all(isinstance(each, exp.Identifier) for each in table.parts):
        raise unsupported(table)
    return tuple(each.name for each in table.parts)


def options_of(pairs: list[Node]) -> dict[str, str]:
    return {_text(each.this): _text(each.args["value"]) for each in pairs}


def _text(node: Node) -> str:
    return str(
        node.name if isinstance(node, exp.Literal | exp.Identifier) else node.sql("spark").lower()
    )


def create_table(node: Node, reader: QueryReader) -> commands.CreateTable:
    only(node, "this", "kind", "exists", "replace", "expression", "properties")
    listed = isinstance(node.this, exp.Schema)
    fields = [_field(each) for each in node.this.expressions] if listed else []
    spec = commands.TableSpec(table_name(node.this.this if listed else node.this))
    options, locations, external = dict[str, str](), list[str](), False
    for each in getattr(node.args.get("properties"), "expressions", ()):
        match each:
            case exp.FileFormatProperty() if not each.args.get("hive_format"):
                spec = spec._replace(file_format=each.name.lower())
            case exp.OptionsProperty():
                options |= options_of(each.expressions)
            case exp.LocationProperty():
                locations.append(each.name)
            case exp.ExternalProperty():
                external = True
            case exp.SchemaCommentProperty():
                spec = spec._replace(comment=each.name)
            case exp.PartitionedByProperty():
                keys = each.this.expressions
                fields += [_field(x) for x in keys if isinstance(x, exp.ColumnDef)]
                spec = spec._replace(partition_by=_names(keys))
            case exp.ClusteredByProperty():
                order = each.args.get("sorted_by") or ()
                if any(x.args.get("desc") for x in order):
                    raise ParseException("A bucket can only be sorted in ascending order")
                by = _names(each.expressions), _names([x.this for x in order])
                spec = spec._replace(buckets=commands.Buckets(int(each.args["buckets"].name), *by))
            case _ if type(each) is exp.Property:
                spec = spec._replace(properties={**spec.properties, **options_of([each])})
            case _:
                raise unsupported(each)
    locations += [options.pop(key) for key in list(options) if key.lower() == "path"]
    if locations[1:] or (external and not locations):
        raise ParseException("An external table has one LOCATION, or else the option `path`")
    if fields and node.expression:
        raise ParseException("CREATE TABLE AS SELECT takes its columns from the query alone")
    spec = spec._replace(
        schema=StructType(fields) if fields else None,
        options=options | {"path": locations[0]} if locations else options,
    )
    query = reader.query(node.expression) if node.expression else None
    return commands.CreateTable(
        spec, query, *(bool(node.args.get(x)) for x in ("exists", "replace"))
    )


def _names(nodes: list[Node]) -> list[str]:
    for each in nodes:
        if not isinstance(each, exp.Identifier | exp.ColumnDef | exp.Column) or each.text("table"):
            raise unsupported(each)
    return [each.name for each in nodes]


def _field(node: Node) -> StructField:
    if not isinstance(node, exp.ColumnDef) or not node.kind:
        raise unsupported(node)
    if any(each.is_type("char", "varchar") for each in node.kind.find_all(exp.DataType)):
        raise UnsupportedOperationException(
            f"CHAR and VARCHAR are not supported in a table. Make `{node.name}` a STRING"
        )
    metadata = {}
    for each in node.constraints:
        if isinstance(each.kind, exp.CommentColumnConstraint):
            metadata["comment"] = each.kind.name
        elif not isinstance(each.kind, exp.NotNullColumnConstraint):
            raise unsupported(each)
    nullable = not node.find(exp.NotNullColumnConstraint)
    return StructField(node.name, literals.data_type(node.kind), nullable, metadata)


def insert(node: Node, reader: QueryReader) -> commands.Insert:
    only(node, "this", "expression", "overwrite", "by_name", "with_")
    listed = isinstance(node.this, exp.Schema)
    table = node.this.this if listed else node.this
    if not isinstance(table, exp.Table) or not node.expression:
        raise unsupported(node)
    only(table, "this", "db", "catalog", "partition")
    partition = list[tuple[str, Syntax | None]]()
    for each in getattr(table.args.get("partition"), "expressions", ()):
        if isinstance(each, exp.EQ) and not each.expression.find(exp.Column, exp.Anonymous):
            partition.append((_names([each.this])[0], reader.read(each.expression)))
        else:
            partition.append((_names([each])[0], None))
    return commands.Insert(
        table_name(table),
        reader.query(exp.Subquery(this=node.expression, with_=node.args.get("with_"))),
        bool(node.args.get("overwrite")),
        partition,
        _names(node.this.expressions) if listed else None,
        bool(node.args.get("by_name")),
    )
