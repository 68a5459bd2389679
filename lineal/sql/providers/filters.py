"""The optimizer's predicates as the filters that a data source is offered, and their text."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa

from lineal.sql import datasource as d
from lineal.sql.plans.sources import Predicate
from lineal.types.arrow import to_arrow
from lineal.types.datatypes import StructField, TimestampType
from lineal.types.to_python import to_values

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_KINDS = {
    "=": d.EqualTo,
    "<=>": d.EqualNullSafe,
    "<": d.LessThan,
    "<=": d.LessThanOrEqual,
    ">": d.GreaterThan,
    ">=": d.GreaterThanOrEqual,
    "startswith": d.StringStartsWith,
    "endswith": d.StringEndsWith,
    "contains": d.StringContains,
}


def as_filter(predicate: Predicate, field: StructField) -> d.Filter:
    path, made = (field.name,), d.Filter()
    if not predicate.values:
        made = (d.IsNull if predicate.operator == "isnull" else d.IsNotNull)(path)
    else:
        values = to_values(pa.array(predicate.values, to_arrow(field.dataType)))
        if isinstance(field.dataType, TimestampType):
            values = [_EPOCH + timedelta(microseconds=each) for each in predicate.values]
        kind = _KINDS.get(predicate.operator)
        made = kind(path, values[0]) if kind else d.In(path, values)
    return d.Not(made) if predicate.negated else made


def filter_text(condition: d.Filter) -> str:
    if isinstance(condition, d.Not):
        return f"Not({filter_text(condition.child)})"
    path, *values = vars(condition).values()
    texts = [f"[{','.join(map(str, x))}]" if isinstance(x, list) else str(x) for x in values]
    return f"{type(condition).__name__}({','.join(['.'.join(path), *texts])})"
