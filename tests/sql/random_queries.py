"""Seeded random queries over small tables with nulls, NaN, repeated keys and no rows at all."""

import random

NUMBERS = ["NULL", "0", "1", "1", "2", "3", "-1"]
DOUBLES = ["NULL", "double('nan')", "0.0D", "-0.0D", "1.5D", "-2.5D"]
TEXTS = ["NULL", "''", "'a'", "'b'", "'ab'"]
TABLES = {"t": 12, "u": 7, "v": 1, "w": 0}
JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "LEFT SEMI JOIN", "LEFT ANTI JOIN"]


def tables(seed):
    """The statements that make them. Each has the columns a int, b int, x double and s string."""
    pick = random.Random(seed).choice
    for name, size in TABLES.items():
        kinds = (NUMBERS, NUMBERS, DOUBLES, TEXTS)
        rows = ", ".join(f"({', '.join(map(pick, kinds))})" for _ in range(max(size, 1)))
        columns = "int(col1) a, int(col2) b, double(col3) x, string(col4) s"
        yield f"CREATE OR REPLACE TEMP VIEW {name} AS SELECT {columns} FROM VALUES {rows} WHERE {size} > 0"


class Queries:
    """Every query has the tables' columns, so that any can be the input of another."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._names = 0

    def pick(self, *choices):
        choice = self._random.choice(choices)
        return choice() if callable(choice) else choice

    def relation(self, depth):
        self._names += 1
        name = f"r{self._names}"
        inner = (
            f"({self.query(depth - 1)})"
            if depth > 0 and self.pick(0, 1, 1)
            else self.pick("t", "t", "u", "u", "v", "w")
        )
        return f"{inner} {name}", name

    def number(self, names, depth=1):
        column = f"{self.pick(*names)}.{self.pick('a', 'b')}"
        if depth == 0:
            return column
        other = self.number(names, depth - 1)
        return self.pick(
            column,
            column,
            column,
            f"({column} + {other})",
            f"coalesce({column}, 0)",
            f"({column} % 2)",
            lambda: f"CASE WHEN {self.condition(names, 0)} THEN {other} ELSE 1 END",
        )

    def condition(self, names, depth=1):
        one, other = self.pick(*names), self.pick(*names)
        sign = self.pick("=", "=", "<", ">=", "<>", "<=>")
        simple = [
            lambda: f"{self.number([one], depth)} {sign} {self.pick('0', '1', '2')}",
            lambda: f"{self.number([one], depth)} {sign} {self.number([other], 0)}",
            f"{one}.x {sign} {self.pick(f'{other}.x', '0', DOUBLES[1])}",
            f"{one}.s {sign} {self.pick(f'{other}.s', TEXTS[2])}",
            f"{one}.{self.pick('a', 'x', 's')} IS {self.pick('', 'NOT ')}NULL",
            f"{one}.b {self.pick('', 'NOT ')}IN (1, {self.pick('2', 'NULL')})",
        ]
        if depth == 0 or self.pick(0, 1):
            return self.pick(*simple)
        parts = self.condition(names, depth - 1), self.condition(names, depth - 1)
        return self.pick("({} AND {})", "({} OR {})", "NOT ({} AND {})").format(*parts)

    def equality(self, one, other):
        column = self.pick("a", "a", "b", "x", "s")
        return f"{one}.{column} {self.pick('=', '=', '=', '<=>')} {other}.{self.pick(column, 'a') if column == 'b' else column}"

    def subquery(self, outer, depth):
        """Its FROM and WHERE, and the name of its table."""
        source, name = self.relation(depth - 1)
        link = self.pick(
            "true",
            lambda: self.equality(name, outer),
            lambda: self.equality(name, outer),
            f"{name}.b < {outer}.a",
        )
        return (
            f"FROM {source} WHERE {link} AND {self.pick('true', lambda: self.condition([name], 0))}",
            name,
        )

    def scalar(self, outer, depth):
        rest, name = self.subquery(outer, depth)
        return f"(SELECT int({self.pick('count(*)', f'sum({name}.b)', f'count({name}.a) + 1', f'max({name}.a)')}) {rest})"

    def test(self, outer, depth):
        rest, name = self.subquery(outer, depth)
        negation = self.pick("", "NOT ")
        return self.pick(
            f"{negation}EXISTS (SELECT 1 {rest})",
            f"{outer}.a {negation}IN (SELECT {name}.b {rest})",
            f"({negation}EXISTS (SELECT 1 {rest}) OR {outer}.b = 1)",
            lambda: f"{outer}.a {self.pick('=', '<')} {self.scalar(outer, depth)}",
        )

    def columns(self, names):
        x, s = self.pick(*names), self.pick(*names)
        return f"{self.number(names)} a, {self.number(names)} b, {x}.x, {s}.s"

    def join(self, depth):
        source, name = self.relation(depth)
        names = [name]
        for _ in range(self.pick(1, 1, 2, 3)):
            other, name = self.relation(depth - 1)
            kind, both = self.pick("JOIN", *JOINS), [*names, name]
            on = self.pick(
                "{}", "{}", "{0} AND {1}", "{0} AND {1}", "{1}", "({0} AND {1}) OR ({0} AND {2})"
            )
            on = on.format(
                self.equality(self.pick(*names), name),
                self.condition(both),
                self.condition(both, 0),
            )
            source += f" {kind} {other} ON {on}"
            names = names if "SEMI" in kind or "ANTI" in kind else both
        return f"SELECT {self.columns(names)} FROM {source} WHERE {self.pick('true', lambda: self.condition(names))}"

    def query(self, depth):
        source, r = self.relation(depth)
        total = self.pick(
            "count(*)", f"sum({r}.b)", f"count(DISTINCT {r}.b)", f"min({r}.b)", f"avg({r}.b) * 4"
        )
        order = f"ORDER BY {r}.a DESC, {r}.b, {r}.x NULLS LAST, {r}.s"
        window = f"OVER (PARTITION BY {r}.{self.pick('a', 's', 'x')} ORDER BY {r}.b)"
        return self.pick(
            lambda: f"SELECT {self.columns([r])} FROM {source} WHERE {self.condition([r], 2)}",
            lambda: self.join(depth),
            lambda: self.join(depth),
            lambda: f"SELECT * FROM {source} WHERE {self.test(r, depth)}",
            lambda: f"SELECT {r}.a, {self.scalar(r, depth)} b, {r}.x, {r}.s FROM {source}",
            f"SELECT {r}.a, int({total}) b, max({r}.x) x, {r}.s FROM {source} GROUP BY {self.pick('{}', 'ROLLUP ({})').format(f'{r}.a, {r}.s')}",
            f"SELECT max({r}.a) a, int({total}) b, sum({r}.x) x, min({r}.s) s FROM {source}",
            f"SELECT {r}.a, int({self.pick('rank()', 'count(*)', f'sum({r}.a)')} {window}) b, {r}.x, {r}.s FROM {source}",
            f"SELECT DISTINCT * FROM {source}",
            f"SELECT * FROM {source} {order} LIMIT {self.pick(0, 3, 5)}{self.pick('', ' OFFSET 1')}",
            lambda: (
                f"SELECT * FROM {source} {self.pick('UNION ALL', 'UNION', 'EXCEPT', 'EXCEPT ALL', 'INTERSECT', 'INTERSECT ALL')} SELECT * FROM {self.relation(depth)[0]}"
            ),
            f"SELECT /*+ REPARTITION({self.pick('3', '2, a', 's')}) */ * FROM {source}",
        )


def query(seed):
    return Queries(seed).query(depth=2)


if __name__ == "__main__":
    # The fixed set, whose answers are recorded from Spark.
    print(*tables(0), *map(query, range(150)), sep="\n")
