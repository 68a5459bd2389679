"""A stage's operators as one query. Its inputs are called `input_0`, `input_1` and so on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lineal.sql.kernel.expressions import Coder, PythonCall
from lineal.sql.kernel.types import kernel_type
from lineal.sql.plans import logical as p
from lineal.sql.plans.expressions import (
    ORDERED,
    VOLATILE,
    Attribute,
    Definition,
    Expr,
    Ordering,
    Over,
)
from lineal.sql.plans.joins import split_condition
from lineal.sql.plans.logic import all_of, coalesce, conjuncts
from lineal.sql.plans.physical import LocalUnion, PhysicalJoin, StableSort, StableWindow
from lineal.sql.plans.types import LONG
from lineal.types.datatypes import DataType

_FUSED = (p.Project, p.Filter, p.Aggregate, p.Window, p.Generate, p.Sort, p.Limit, p.Join)
_JOINS = {"inner": "JOIN", "cross": "JOIN", "left": "LEFT JOIN", "right": "RIGHT JOIN"}
_JOINS |= {"full": "FULL JOIN", "semi": "SEMI JOIN", "anti": "ANTI JOIN"}
_SWAPPED = {"inner": "inner", "cross": "cross", "left": "right", "right": "left", "full": "full"}
# SQL has no relation without columns.
NO_COLUMNS = "true AS filler"


class Query(NamedTuple):
    text: str
    inputs: list[list[DataType]]
    output: list[DataType]
    functions: dict[PythonCall, str]
    # Whether its result depends on the order of rows, which only a single thread keeps.
    serial: bool = False
    depth: int = 0  # of its deepest expression
    range_join: bool = False


def is_fused(plan: p.Plan) -> bool:
    """Whether the kernel computes this node, or else reads its rows as an input."""
    return isinstance(plan, (*_FUSED, LocalUnion))


def inputs_of(plan: p.Plan) -> list[p.Plan]:
    """The nodes that the query for this one reads, in order."""
    return [x for child in plan.children for x in inputs_of(child)] if is_fused(plan) else [plan]


def swapped_kind(plan: p.Join) -> str | None:
    """The kind of join that the kernel is given, if it is given the right side first."""
    return _SWAPPED.get(plan.kind) if isinstance(plan, PhysicalJoin) and plan.build_left else None


def generate(root: p.Plan, columns: Sequence[Expr] | None = None) -> tuple[Query, list[p.Plan]]:
    """The query for a node's columns, or for other values of its rows, and its `inputs_of`."""
    writer = _Writer()
    columns = root.output if columns is None else columns
    typed = [f"CAST({writer.code(each)} AS {kernel_type(each.type)})" for each in columns]
    text = f"SELECT {', '.join(typed) or NO_COLUMNS}\nFROM {writer.rows(root)}"
    inputs = [[each.type for each in plan.output] for plan in writer.inputs]
    query = Query(
        text,
        inputs,
        [each.type for each in columns],
        writer.functions,
        writer.serial,
        writer.deepest,
        writer.range_join,
    )
    return query, writer.inputs


class _Writer(Coder):
    def __init__(self) -> None:
        super().__init__()
        self.inputs: list[p.Plan] = []
        self.serial = self.range_join = False

    def rows(self, plan: p.Plan) -> str:
        """What follows FROM, up to the end of any WHERE."""
        if isinstance(plan, p.Filter) and not plan.traits & VOLATILE:
            return self._filtered(plan)
        return self._table(plan)

    def _filtered(self, plan: p.Filter) -> str:
        return f"{self._table(plan.child)}\nWHERE {self.condition(plan.condition)}"

    def _table(self, plan: p.Plan) -> str:
        if is_fused(plan):
            # The kernel would test later conditions first, and so change which rows are counted.
            return f"({self._select(plan)}{' OFFSET 0' * bool(plan.traits & VOLATILE)})"
        self.inputs.append(plan)
        name, seen = f"input_{len(self.inputs) - 1}", set()
        names = []
        for place, each in enumerate(plan.output):
            names.append(f"again_{place}" if each.id in seen else self.code(each))
            seen.add(each.id)
        return f"{name} AS {name}({', '.join(names)})" if names else name

    def _columns(self, columns: Sequence[Expr]) -> str:
        return self.listed(list(dict.fromkeys(columns))) or NO_COLUMNS

    def _select(self, plan: p.Plan) -> str:
        self.serial = self.serial or bool(plan.traits & (ORDERED | VOLATILE))
        match plan:
            case p.Project():
                return self._project(plan)
            case p.Filter():
                return f"SELECT *\nFROM {self._filtered(plan)}"
            case p.Aggregate():
                columns = self.listed([*plan.keys, *plan.aggregates]) or "count(*) AS filler"
                grouping = f"\nGROUP BY {self.listed(plan.keys)}" if plan.keys else ""
                return f"SELECT {columns}\nFROM {self.rows(plan.child)}{grouping}"
            case StableWindow():
                return self._stable_window(plan)
            case StableSort():
                order = f"{self.listed(plan.order)}, row_number() OVER ()"
                return f"SELECT *\nFROM {self.rows(plan.child)}\nORDER BY {order}"
            case p.Window():
                return f"SELECT *, {self.listed(plan.definitions)}\nFROM {self.rows(plan.child)}"
            case p.Generate():
                return self._generate(plan)
            case p.Sort():
                return f"SELECT *\nFROM {self.rows(plan.child)}\nORDER BY {self.listed(plan.order)}"
            case p.Limit():
                limit = "ALL" if plan.count is None else f"{plan.count:d}"
                offset = f" OFFSET {plan.offset:d}" if plan.offset else ""
                if isinstance(plan.child, p.Sort):
                    return f"{self._select(plan.child)}\nLIMIT {limit}{offset}"
                return f"SELECT *\nFROM {self.rows(plan.child)}\nLIMIT {limit}{offset}"
            case p.Join():
                return self._join(plan)
        parts = [f"SELECT {self._columns(c.output)}\nFROM {self.rows(c)}" for c in plan.children]
        return _balanced(parts, "({}) UNION ALL\n({})".format)

    def _project(self, plan: p.Project) -> str:
        """A SELECT for each round of definitions that need only earlier rounds."""
        rounds: list[list[Definition]] = [[]]
        round_of: dict[int, int] = {}
        for each in plan.definitions:
            number = 1 + max([round_of.get(id, -1) for id in each.references], default=-1)
            round_of[each.attribute.id] = number
            if number == len(rounds):
                rounds.append([])
            rounds[number].append(each)
        heads, wanted = [], dict.fromkeys(each.id for each in plan.columns)
        for definitions in reversed(rounds):
            made = {each.attribute.id: each for each in definitions}
            items = [self.code(made[id]) if id in made else f"c{id}" for id in wanted]
            heads.append(f"SELECT {', '.join(items) or NO_COLUMNS}\nFROM ")
            needed = [made[id].references if id in made else (id,) for id in wanted]
            wanted = dict.fromkeys(id for ids in needed for id in ids)
        return "(".join(heads) + self.rows(plan.child) + ")" * (len(heads) - 1)

    def _stable_window(self, plan: p.Window) -> str:
        place, functions = Attribute("place", LONG), []
        for each in plan.definitions:
            over = each.value
            assert isinstance(over, Over)
            order = [*over.order, Ordering(place)]
            if over.frame.unit == "ROWS" and not over.function.reduction.name.endswith("rank"):
                over = Over(over.function, over.partition, order, over.frame)
            functions.append(each.with_children([over]))
        columns = f"{self._columns(plan.child.output)}, {self.listed(functions)}"
        rows = _numbered(self.rows(plan.child), self.code(place))
        keys = self.listed([*map(Ordering, plan.partition), *order])
        return f"SELECT {columns}\nFROM {rows}\nORDER BY {keys}"

    def _generate(self, plan: p.Generate) -> str:
        items, places = "items", "range(len(items))"
        if plan.outer:
            items, places = (
                f"CASE WHEN len(items) > 0 THEN {x} ELSE [NULL] END" for x in (items, places)
            )
        item, position = self.code(plan.item), self.code(plan.position)
        columns = f"unnest({items}) AS {item}, CAST(unnest({places}) AS INTEGER) AS {position}"
        source = f"SELECT *, {self.code(plan.array)} AS items\nFROM {self.rows(plan.child)}"
        return f"SELECT {self._columns(plan.child.output)}, {columns}\nFROM ({source})"

    def _join(self, plan: p.Join) -> str:
        left, right, kind = self._table(plan.left), self._table(plan.right), plan.kind
        condition = self.condition(plan.condition)
        head = tail = ""
        if isinstance(plan, PhysicalJoin) and plan.order and not plan.mark:
            left, right, tail = _numbered(left, "l"), _numbered(right, "r"), self._order(plan)
        self.range_join = self.range_join or (isinstance(plan, PhysicalJoin) and plan.by_sorting)
        if isinstance(plan, PhysicalJoin) and plan.build_left:
            # The kernel builds its table from the right side.
            if swapped := swapped_kind(plan):
                left, right, kind = right, left, swapped
            else:  # which then has only the rows that a table of the left side's keys lets pass
                name = f"kept_{len(self.inputs)}_{plan.depth}"
                head, left = f"WITH {name} AS MATERIALIZED (SELECT * FROM {left})\n", name
                rest = split_condition(plan)[2]
                equal = self.condition(
                    all_of([x for x in conjuncts(plan.condition) if x not in rest])
                )
                right = f"(SELECT * FROM {right}\nSEMI JOIN {name} ON {equal})"
        if plan.mark:
            found = f"EXISTS (SELECT 1 FROM {right} WHERE {condition}) AS {self.code(plan.mark)}"
            return f"{head}SELECT {self._columns(plan.left.output)}, {found}\nFROM {left}"
        columns = self._columns(plan.output)
        return f"{head}SELECT {columns}\nFROM {left}\n{_JOINS[kind]} {right} ON {condition}{tail}"

    def _order(self, plan: PhysicalJoin) -> str:
        one_side = plan.kind in ("semi", "anti")
        order = ["l"] if one_side else ["r", "l"] if plan.order == "right" else ["l", "r"]
        if plan.order == "keys":
            pairs = zip(*split_condition(plan)[:2])
            order[:0] = [self.code(Ordering(a if one_side else coalesce(a, b))) for a, b in pairs]
        return f"\nORDER BY {', '.join(order)}"


def _numbered(rows: str, name: str) -> str:
    return f"(SELECT *, row_number() OVER () AS {name}\nFROM {rows})"


def _balanced(parts: Sequence[str], join: Callable[[str, str], str]) -> str:
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return join(_balanced(parts[:half], join), _balanced(parts[half:], join))
