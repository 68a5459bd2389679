"""The expression for one call of a UDF."""

from collections.abc import Sequence
from typing import NamedTuple

from lineal.sql.errors import AnalysisException
from lineal.sql.library.site import Site
from lineal.sql.library.structures import named_struct
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logic
from lineal.sql.plans.types import INT
from lineal.sql.python import evaluators
from lineal.sql.python.closure import Closure
from lineal.types.datatypes import ArrayType, DataType

_ROWS = e.Reduction("collect_list", "list", traits=e.ORDERED)
_PRESENT = e.Reduction("first", "first_value", ignore_nulls=True)


class Routine(NamedTuple):
    closure: Closure
    evaluator: type[evaluators.Evaluator]
    library: str
    result: DataType
    deterministic: bool

    def bind(self, site: Site, *arguments: e.Expr) -> e.Expr:
        keywords = tuple(site.keywords)
        site.keywords = []
        iterates = self.evaluator in (evaluators.ByIterator, evaluators.ByGroupIterator)
        if not arguments and self.evaluator is not evaluators.ByRow:
            raise site.wrong_count(0, "at least one column")
        if keywords and iterates:
            raise AnalysisException(
                f"[NAMED_PARAMETERS_NOT_SUPPORTED] `{site.name}` takes an iterator, and so its "
                "arguments cannot have names"
            )
        types, zone = [each.type for each in arguments], site.settings.zone
        function = self.evaluator(self.closure, types, keywords, self.result, self.library, zone)
        # An iterator has state, so that each call of it needs to be one of its own.
        volatile = not self.deterministic or self.evaluator is evaluators.ByIterator
        python = e.Python(object() if volatile else (self.closure, keywords, zone), function)
        traits = e.PYTHON | e.EFFECT | e.VOLATILE * volatile

        def call(values: Sequence[e.Expr]) -> e.Expr:
            # The optimizer knows operations by name, and must not take this for one of its own.
            shown = site.name.replace("{", "{{").replace("}", "}}")
            text = f"{shown}({logic.slots(len(values))})"
            options = {"name": "udf", "text": text, "python": python, "traits": traits}
            return site.native("{py}", self.result, *values, nullable=True, **options)

        if not isinstance(function, evaluators.ByGroup):
            return call(arguments)
        row = named_struct([(f"_{place}", each) for place, each in enumerate(arguments)])
        rows = site.aggregate(_ROWS, ArrayType(row.type, False), row)
        if not isinstance(rows, e.Over) or rows.frame.start or rows.frame.end:
            return call([rows])
        # All rows of the partition have one result, so only the first computes it.
        first = logic.compare("=", logic.row_number(rows.partition), e.Literal(1, INT))
        once = site.native(
            "CASE WHEN {0} THEN {1} END", self.result, first, call([rows]), nullable=True
        )
        shared = e.Aggregation(_PRESENT, [once], self.result)
        return e.Over(shared, rows.partition, (), e.Frame("ROWS", None, None))
