"""What may follow a table in FROM: TABLESAMPLE, PIVOT and UNPIVOT."""

from sqlglot import exp

from lineal.sql.errors import ParseException
from lineal.sql.parser.dialect import Node, only, unsupported
from lineal.sql.parser.expressions import ExpressionReader
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.rewrites import pivoting
from lineal.sql.rewrites.sampling import sample


def sampled(reader: ExpressionReader, relation: parsed.Relation, node: Node) -> parsed.Relation:
    if not (clause := node.args.get("sample")):
        return relation
    only(clause, "percent", "size", "seed", "bucket_numerator", "bucket_denominator")
    if size := clause.args.get("size"):
        return parsed.Limit(relation, reader.read(size))
    if not all(each.is_number for each in clause.args.values() if each):
        raise unsupported(clause)
    given = {name: each.to_py() for name, each in clause.args.items() if each}
    part = given["percent" if "percent" in given else "bucket_numerator"]
    whole = given.get("bucket_denominator", 100)
    if not 0 <= part <= whole or not whole:
        raise ParseException("A sample must be from none to all of a table")
    return sample(relation, float(part) / float(whole), given.get("seed"))


def pivoted(reader: ExpressionReader, relation: parsed.Relation, node: Node) -> parsed.Relation:
    for clause in node.args.get("pivots") or ():
        # The last four are sqlglot's own notes.
        known = "expressions fields unpivot include_nulls alias"
        notes = "columns identify_pivot_strings prefixed_pivot_columns pivot_column_naming"
        only(clause, *known.split(), *notes.split())
        [field, *more] = clause.fields
        if more or not field.expressions:
            raise unsupported(clause)
        read = _unpivot if clause.args.get("unpivot") else _pivot
        relation = read(reader, relation, clause, field)
        if clause.alias:
            relation = parsed.SubqueryAlias(relation, clause.alias, clause.alias_column_names)
    return relation


def _pivot(
    reader: ExpressionReader, relation: parsed.Relation, clause: Node, field: Node
) -> parsed.Relation:
    values = [
        s.Alias(reader.read(x.this), (x.alias,)) if isinstance(x, exp.Alias) else reader.read(x)
        for x in field.expressions
    ]
    request = pivoting.Pivot(reader.read(field.this), values, reader.all(clause.expressions))
    return pivoting.pivot(relation, request)


def _unpivot(
    reader: ExpressionReader, relation: parsed.Relation, clause: Node, field: Node
) -> parsed.Relation:
    def members(node: Node) -> list[Node]:
        return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]

    rows = [(reader.all(members(each.unalias())), each.alias or None) for each in field.expressions]
    names = [each.name for part in clause.expressions for each in members(part)]
    keep_nulls = bool(clause.args.get("include_nulls"))
    return pivoting.unpivot(
        relation, pivoting.Unpivot(None, rows, field.this.name, names, keep_nulls)
    )
