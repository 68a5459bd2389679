"""The OVER clause."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.sql.errors import AnalysisException
from lineal.sql.parser.dialect import Node, only, syntax_error, unsupported
from lineal.sql.plans import syntax as s
from lineal.sql.plans.expressions import Frame, Literal
from lineal.sql.plans.logic import ZERO

if TYPE_CHECKING:
    from lineal.sql.parser.expressions import ExpressionReader


def windowed(reader: ExpressionReader, node: Node) -> s.Syntax:
    spec, seen = node, set[str]()
    only(node, "this", "alias", "over", "partition_by", "order", "spec")
    while name := spec.args.get("alias"):
        if any(spec.args.get(each) for each in ("partition_by", "order", "spec")):
            raise unsupported(spec)
        if name.name.lower() not in reader.windows.keys() - seen:
            raise AnalysisException(
                f"[MISSING_WINDOW_SPECIFICATION] There is no window `{name.name}`"
            )
        seen.add(name.name.lower())
        spec = reader.windows[name.name.lower()]
    order, frame = spec.args.get("order"), spec.args.get("spec")
    partition = reader.all(spec.args.get("partition_by") or ())
    keys = reader.all(order.expressions if order else ())
    return s.Windowed(reader.read(node.this), partition, keys, frame and _frame(reader, frame))


def _frame(reader: ExpressionReader, node: Node) -> Frame:
    only(node, "kind", "start", "start_side", "end", "end_side")

    def bound(name: str, open_side: str) -> Literal | None:
        offset, side = node.args.get(name), str(node.args.get(f"{name}_side")).upper()
        if offset is None or offset == "CURRENT ROW":
            return ZERO
        if offset == "UNBOUNDED" and side == open_side:
            return None
        if offset == "UNBOUNDED" or not isinstance(size := reader.read(offset), s.Constant):
            raise syntax_error(reader.text, f"a frame cannot {name} at {offset} {side}")
        value = size.literal.value
        if not isinstance(value, int | float) and not hasattr(value, "quantize"):
            raise syntax_error(reader.text, f"the offset of a frame cannot be {size}")
        return Literal(-value if side == "PRECEDING" else value, size.literal.type)

    unit = node.args["kind"].upper()
    if unit not in ("ROWS", "RANGE"):
        raise unsupported(node)
    return Frame(unit, bound("start", "PRECEDING"), bound("end", "FOLLOWING"))
