"""Which files the statistics in the log rule out.

Only bounds that every writer gets right are used. Those of floats leave out NaN, and those of
decimals may have been through a double; the files' own row groups are still skipped by them.
"""

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.filters import Condition

_MOST_VALUES = 32
_LAST_CHARACTER = "\U0010ffff"
_MILLISECOND = pa.scalar(1000, pa.duration("us"))


def may_hold(actions: pa.Table, stored: dict[str, str], condition: Condition) -> pa.Array | None:
    """`stored` has the name that each column has in the files."""
    name, operator = stored[condition.column], condition.operator
    if operator.endswith("null"):
        nulls = _statistic(actions, "null_count", name)
        if nulls is None or not pa.types.is_integer(nulls.type):
            return None
        none = 0 if operator == "is null" else actions["num_records"].combine_chunks()
        return pc.not_equal(nulls, none).fill_null(True)
    least, most = _statistic(actions, "min", name), _statistic(actions, "max", name)
    if least is None or most is None or not (bounds := _widened(least, most)):
        return None
    least, most = bounds
    if operator != "in":
        bound = {"<": least, ">": most}.get(operator[0])
        return None if bound is None else pc.or_(condition.mask(bound), bound.is_null())
    values, kept = condition.values, pa.repeat(False, len(least))
    few = len(values) <= _MOST_VALUES
    for low, high in zip(values, values) if few else [(pc.min(values), pc.max(values))]:
        within = pc.and_kleene(pc.less_equal(least, high), pc.greater_equal(most, low))
        kept = pc.or_(kept, within.fill_null(True))
    return kept


def _statistic(actions: pa.Table, kind: str, name: str) -> pa.Array | None:
    if kind not in actions.column_names or not pa.types.is_struct(actions[kind].type):
        return None
    struct = actions[kind].combine_chunks()
    return dict(zip(struct.type.names, struct.flatten())).get(name)


def _widened(least: pa.Array, most: pa.Array) -> tuple[pa.Array, pa.Array] | None:
    if pa.types.is_integer(least.type) or pa.types.is_date(least.type):
        return least, most
    if pa.types.is_timestamp(least.type):  # cut to milliseconds
        return pc.subtract(least, _MILLISECOND), pc.add(most, _MILLISECOND)
    if pa.types.is_string(least.type):
        # A long one is cut short, and then perhaps ends in a character that is meant to be last.
        prefix = pc.utf8_rtrim(most, "\x7f\ufffd")
        return least, pc.binary_join_element_wise(prefix, _LAST_CHARACTER, "")
    return None
