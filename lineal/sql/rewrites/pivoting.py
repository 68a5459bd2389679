"""PIVOT and UNPIVOT.

A pivot aggregates by its keys and the pivoted value, and then deals each key's results to columns.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lineal.sql.errors import AnalysisException
from lineal.sql.kernel.constants import evaluate
from lineal.sql.library.coercion import common
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.plans.correlation import written
from lineal.sql.plans.logical import Project
from lineal.sql.rewrites.spelling import constant, named, pinned, rows_of
from lineal.sql.settings import Settings
from lineal.types.datatypes import AtomicType, BooleanType, NumericType

_FIRSTS = ("first", "last", "first_value", "last_value")


class Pivot(NamedTuple):
    column: s.Syntax
    values: Sequence[s.Syntax]  # constants; an alias names the column
    aggregates: Sequence[s.Syntax]
    keys: Sequence[s.Syntax] | None = None  # or else every column that the rest does not use


def pivot(child: parsed.Relation, request: Pivot) -> parsed.Relation:
    return parsed.Rewrite(child, "Pivot", partial(_with_headings, request))


def _with_headings(request: Pivot, child: parsed.Analyzed) -> parsed.Relation:
    if request.keys is None:
        names = [x for x in written([request.column, request.aggregates]) if isinstance(x, s.Name)]
        used = {_column_of(each, child) for each in names}
        request = request._replace(keys=[x for x in pinned(child) if x.attribute.key not in used])

    def expand(texts: parsed.Analyzed) -> parsed.Relation:
        assert isinstance(texts.plan, Project)
        found = evaluate([each.value for each in texts.plan.definitions])
        headings = ["null" if each.value is None else each.value for each in found]
        steps = partial(_by_result_types, request, headings, child)
        return parsed.Rewrite(_grouped(request, child), "Pivot", steps)

    if any(isinstance(each, s.Name | s.Pinned) for each in written(request.values)):
        raise AnalysisException("[NON_LITERAL_PIVOT_VALUES] The values to pivot must be constants")
    texts = [
        named(constant(x.names[0]) if isinstance(x, s.Alias) else s.Cast(x, k.STRING), "heading")
        for x in request.values
    ]
    return parsed.Rewrite(parsed.Project(parsed.OneRowRelation(), texts), "Pivot", expand)


def _column_of(name: s.Name, child: parsed.Analyzed) -> str | None:
    """The first part that is no qualifier, in lower case."""
    return next((x for x in map(str.lower, name.parts) if x in child.plan.lower_names), None)


def _grouped(request: Pivot, child: parsed.Relation) -> parsed.Relation:
    keys = [*(request.keys or ()), request.column]
    return parsed.Aggregate(child, [*request.aggregates, *keys], keys)


def _by_result_types(
    request: Pivot, headings: list[str], child: parsed.Analyzed, groups: parsed.Analyzed
) -> parsed.Relation:
    """Where a key lacks a value, Spark gives null if all results are numbers or booleans.

    Otherwise it gives each aggregate of no rows, and has `first` and `last` skip nulls.
    """
    results = groups.plan.output[: len(request.aggregates)]
    deal = partial(_dealt, request, headings, [each.name for each in results])
    if all(isinstance(each.type, NumericType | BooleanType) for each in results):
        return deal(groups, None)
    request = request._replace(aggregates=[_skipping_nulls(x) for x in request.aggregates])
    if all(map(_is_null_of_nothing, request.aggregates)):
        return parsed.Rewrite(_grouped(request, child), "Pivot", lambda groups: deal(groups, None))
    of_nothing = parsed.Aggregate(parsed.Limit(child, constant(0)), request.aggregates, ())
    return parsed.Rewrite(
        _grouped(request, child),
        "Pivot",
        lambda groups: parsed.Rewrite(of_nothing, "Pivot", partial(deal, groups)),
    )


def _is_null_of_nothing(value: s.Syntax) -> bool:
    call = value.value if isinstance(value, s.Alias) else value
    return isinstance(call, s.Apply) and str(call.function).lower() in (*_FIRSTS, "min", "max")


def _skipping_nulls(value: s.Syntax) -> s.Syntax:
    if isinstance(value, s.Alias | s.Cast):
        return replace(value, value=_skipping_nulls(value.value))
    if not isinstance(value, s.Apply):
        return value
    if str(value.function).lower() in _FIRSTS:
        return replace(value, ignore_nulls=True)
    return replace(value, arguments=[_skipping_nulls(each) for each in value.arguments])


def _dealt(
    request: Pivot,
    headings: list[str],
    names: list[str],
    groups: parsed.Analyzed,
    defaults: parsed.Analyzed | None,
) -> parsed.Relation:
    *columns, column = pinned(groups)
    results, keys = columns[: len(names)], columns[len(names) :]
    items: list[s.Syntax] = [*keys]
    for value, heading in zip(request.values, headings):
        wanted = s.Cast(value.value if isinstance(value, s.Alias) else value, column.attribute.type)
        here = s.apply("<=>", column, wanted)
        for place, name in enumerate(names):
            cell: s.Syntax = s.Apply("first", [results[place]], where=here)
            if isinstance(results[place].attribute.type, AtomicType):
                # At most one row has a value. The kernel is slow with many FILTER clauses.
                cell = s.apply("max", s.apply("case", here, results[place]))
            if defaults:
                default = s.apply("first", pinned(defaults)[place])
                cell = s.apply("case", s.apply("bool_or", here), cell, default)
            items.append(named(cell, f"{heading}_{name}" if names[1:] else heading))
    return parsed.Aggregate(
        parsed.Join(groups, defaults, "cross") if defaults else groups, items, keys
    )


class Unpivot(NamedTuple):
    ids: Sequence[s.Syntax] | None  # or else all but the values
    # The columns that make each row, and its label if that is not their names. Or else all but ids.
    values: Sequence[tuple[Sequence[s.Syntax], str | None]] | None
    label_name: str
    value_names: Sequence[str]
    keep_nulls: bool = True


def unpivot(child: parsed.Relation, request: Unpivot) -> parsed.Relation:
    def expand(child: parsed.Analyzed) -> parsed.Relation:
        ids = request.ids
        values = None if request.values is None else [x for row, _ in request.values for x in row]
        given = parsed.Project(child, (ids or ()) if values is None else values)
        return parsed.Rewrite(given, "Unpivot", partial(_unpivoted, request, child))

    return parsed.Rewrite(child, "Unpivot", expand)


def _unpivoted(request: Unpivot, child: parsed.Analyzed, given: parsed.Analyzed) -> parsed.Relation:
    """`given` has the values, or if there are none the ids."""
    twins = given.plan.children[0].output  # in a subquery, each use of a plan has new ids
    others = [x for x, twin in zip(pinned(child), twins) if twin.id not in given.plan.ids]
    rows, columns = request.values, given.plan.output
    if rows is None:
        rows, columns = [([x], None) for x in others], tuple(x.attribute for x in others)
    width = len(request.value_names)
    if not rows:
        raise AnalysisException("[UNPIVOT_REQUIRES_VALUE_COLUMNS] There is no column to unpivot")
    if any(len(row) != width for row, _ in rows) or len(columns) != width * len(rows):
        raise AnalysisException(
            f"[UNPIVOT_VALUE_SIZE_MISMATCH] Each row must be made of {width} of the columns"
        )
    for place in range(width):
        types = [each.type for each in columns[place::width]]
        mixes_text = k.STRING in types and set(types) - {k.STRING, k.NULL}
        if mixes_text or common(types, Settings(ansi=False)) is None:
            raise AnalysisException(
                "[UNPIVOT_VALUE_DATA_TYPE_MISMATCH] The columns to unpivot have no common type: "
                + ", ".join(f"`{x.name}` is {k.type_sql(x.type)}" for x in columns[place::width])
            )
    made = []
    for number, (row, label) in enumerate(rows):
        own = "_".join(each.name for each in columns[number * width : (number + 1) * width])
        made.append([constant(own if label is None else label), *row])
    ids = others if request.ids is None else request.ids
    plan = parsed.Project(child, [*ids, rows_of([request.label_name, *request.value_names], made)])
    if request.keep_nulls:
        return plan

    def without_nulls(plan: parsed.Analyzed) -> parsed.Relation:
        tests = [s.apply("isnotnull", each) for each in pinned(plan)[-width:]]
        return parsed.Filter(plan, s.apply("or", *tests) if tests[1:] else tests[0])

    return parsed.Rewrite(plan, "Unpivot", without_nulls)
