"""Each rule alone: a query, and its plan afterwards. Ids and the details of scans are left out."""

import re

import pytest

from lineal.sql.optimizer import rules
from lineal.sql.plans import printing
from lineal.sql.plans.logical import Scan


@pytest.fixture
def after(spark, tmp_path):
    """The plan of a query over `t(a, b)` and `u(c, d)` after some rules, on one line."""
    for name, columns in ("t", "a int, b int"), ("u", "c int, d int"):
        spark.createDataFrame([(1, 2)], columns).createOrReplaceTempView(name)

    def outline(plan):
        if isinstance(plan, Scan):
            pushed = [
                f"{plan.source.schema.names[x.column]} {x.operator} {list(x.values)}"
                for x in plan.predicates
            ]
            return f"<{' '.join([x.name for x in plan.output] + pushed + [f'limit {plan.limit}'] * (plan.limit is not None))}>"
        line = re.sub(r"#\d+", "", printing.line(plan))
        return f"{line} {{{', '.join(map(outline, plan.children))}}}"

    def run(query, *chosen):
        plan = rules.finish_analysis(spark.sql(query)._plan)
        for rule in chosen:
            plan = rule(plan)
        return outline(plan)

    return run


def test_filters_are_combined_in_their_order(after):
    plan = after(
        "SELECT 1 FROM (FROM t WHERE a > 0) WHERE b > 0",
        rules.collapse_projects,
        rules.combine_filters,
    )
    assert "Filter ((a > 0) AND (b > 0)) {<a b>}" in plan


def test_filters_of_row_ids_are_not_combined(after):
    query = "SELECT 1 FROM (FROM t WHERE a > 0) WHERE monotonically_increasing_id() > 0"
    assert after(query, rules.collapse_projects, rules.combine_filters).count("Filter") == 2


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("FROM (SELECT a + 1 AS x FROM t) WHERE x > 2", "Filter ((a + 1) > 2) {<a b>}"),
        (
            "FROM (SELECT a, max(b) m FROM t GROUP BY a) WHERE a > 2 AND m > 3",
            "{Filter (_max > 3) {Aggregate [a], [max(b) AS _max] {Filter (a > 2) {<a b>}}}}",
        ),
        ("FROM (FROM t UNION ALL FROM u) WHERE b = 1", "Filter (d = 1) {<c d>}"),
        (
            "FROM (SELECT *, rank() OVER (PARTITION BY a ORDER BY b) FROM t) WHERE a = 1 AND b = 2",
            "{Filter (a = 1) {<a b>}}",
        ),
        (
            "FROM t, u WHERE a = c AND b = 1 AND d = 2",
            "Join Inner, (a = c) {Filter (b = 1) {<a b>}, Filter (d = 2) {<c d>}}",
        ),
        (
            "FROM t LEFT JOIN u ON b = 1 AND d = 2 WHERE a = 3 AND c IS NULL",
            "Filter isnull(c) {Join LeftOuter, (b = 1) {Filter (a = 3) {<a b>}, Filter (d = 2) {<c d>}}}",
        ),
        (
            "FROM t RIGHT JOIN u ON b = 1 AND d = 2 WHERE c = 3",
            "Join RightOuter, (d = 2) {Filter (b = 1) {<a b>}, Filter (c = 3) {<c d>}}",
        ),
        (
            "FROM t SEMI JOIN u ON b = 1 AND d = 2",
            "Join LeftSemi {Filter (b = 1) {<a b>}, Filter (d = 2) {<c d>}}",
        ),
        (
            "FROM t ANTI JOIN u ON b = 1 AND d = 2",
            "Join LeftAnti, (b = 1) {<a b>, Filter (d = 2) {<c d>}}",
        ),
    ],
)
def test_conditions_are_pushed(after, query, expected):
    assert expected in after(query, rules.push_predicates)


@pytest.mark.parametrize(
    "query",
    [
        "FROM (FROM t LIMIT 1) WHERE a = 1",
        "FROM (SELECT a, monotonically_increasing_id() FROM t) WHERE a = 1",
        "FROM (SELECT count(*) n FROM t) WHERE false",
        "FROM (SELECT *, rank() OVER (PARTITION BY a ORDER BY b) FROM t) WHERE b = 2",
        "FROM t FULL JOIN u ON b = 1 AND d = 2 WHERE a <=> 1 AND c <=> 1",
    ],
)
def test_conditions_stay_where_moving_would_change_rows(after, query):
    assert not re.search(r"Filter [^{]*\{<", after(query, rules.push_predicates))


def test_equal_columns_share_what_is_known_of_them(after):
    steps = rules.push_predicates, rules.infer_constraints, rules.push_predicates
    plan = after("FROM t JOIN u ON a = c WHERE a > 5", *steps)
    assert (
        "Filter ((a > 5) AND isnotnull(a))" in plan and "Filter (isnotnull(c) AND (c > 5))" in plan
    )
    plan = after("FROM t LEFT JOIN u ON a = c AND c > 5", *steps)
    assert "{<a b>, Filter ((c > 5) AND isnotnull(c))" in plan
    plan = after("FROM t JOIN u ON (a = 1 AND c = 2) OR (a = 3 AND c = 4)", *steps)
    assert "Filter ((a = 1) OR (a = 3))" in plan


@pytest.mark.parametrize(
    ("join", "condition", "expected"),
    [
        ("LEFT", "d + 1 > 0", "Inner"),
        ("FULL", "b IS NOT NULL", "LeftOuter"),
        ("FULL", "d IN (1, 2)", "RightOuter"),
        ("FULL", "b = d", "Inner"),
        ("LEFT", "d IS NULL", "LeftOuter"),
        ("LEFT", "coalesce(d, 0) = 0", "LeftOuter"),
        ("LEFT", "d = 1 OR b = 1", "LeftOuter"),
        ("RIGHT", "NOT (b <=> 1)", "RightOuter"),
    ],
)
def test_outer_joins_are_narrowed(after, join, condition, expected):
    query = f"FROM t {join} JOIN u ON a = c WHERE {condition}"
    assert f"Join {expected}," in after(query, rules.narrow_outer_joins)


def test_columns_are_pruned(after):
    query = "SELECT a FROM (SELECT *, b + d AS e, rank() OVER (ORDER BY d) FROM t JOIN u ON a = c)"
    assert (
        after(query, rules.prune_columns, rules.collapse_projects)
        == "Project [a] {Join Inner, (a = c) {<a>, <c>}}"
    )


def test_constants_are_folded_unless_that_fails(after):
    assert "(a > 7)" in after("FROM t WHERE a > 1 + 2 * 3", rules.fold_constants)
    assert "(2147483647 + 1)" in after(
        "SELECT if(a > 5, 2147483647 + 1, 0) FROM t", rules.fold_constants
    )


def test_what_all_branches_require_is_taken_out(after):
    query = "FROM t WHERE (a = b AND a = 1) OR (b = 2 AND a = b AND true)"
    assert "Filter ((a = b) AND ((a = 1) OR (b = 2)))" in after(query, rules.simplify_conditions)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("EXISTS (FROM u WHERE c = a AND d > 0)", "Join LeftSemi, (c = a)"),
        ("NOT EXISTS (FROM u WHERE c < a)", "Join LeftAnti, (c < a)"),
        ("b = 1 OR a IN (SELECT c FROM u)", "Join ExistenceJoin, (a = c)"),
        (
            "b = (SELECT count(*) FROM u WHERE c = a)",
            "Filter (cast(b as bigint) = coalesce(_count, 0)) {Join LeftOuter, (c = a) {<a b>, Aggregate [c]",
        ),
        ("b = (SELECT max(d) FROM u WHERE c < a)", "Join LeftOuter, (a <=> _outer)"),
    ],
)
def test_subqueries_become_joins(after, condition, expected):
    assert expected in after(f"FROM t WHERE {condition}", rules.decorrelate_subqueries)


def test_a_scan_is_told_of_filters_and_limits(after):
    assert "<a b a > [1] b in [2, 3]>" in after(
        "FROM t WHERE 1 < a AND b IN (2, 3) AND a < b", rules.push_into_scans
    )
    assert "<a b limit 5>" in after(
        "SELECT a + 1 FROM t LIMIT 3 OFFSET 2", rules.push_limits, rules.push_into_scans
    )
    assert "limit" not in after(
        "FROM t WHERE a > 1 LIMIT 3", rules.push_limits, rules.push_into_scans
    )


def test_joins_start_with_the_smallest_result_and_avoid_products(after):
    query = "FROM range(100000) x(p), range(1000) y(q), range(1000) z(r) WHERE p % 7 = r AND q = r AND q < 5"
    plan = after(query, rules.push_predicates, rules.reorder_joins)
    assert "Cross" not in plan and re.search(r"Join Inner, \(q = r\) \{[^J]*\}$", plan)


def test_an_aggregate_computes_only_the_groups_that_are_joined(after):
    groups = "(SELECT id, count(*) FROM range(1000000) GROUP BY id)"
    assert "LeftSemi" in after(
        f"FROM range(10) x(p) JOIN {groups} ON p = id", rules.reduce_aggregates
    )
    assert "LeftSemi" not in after(
        f"FROM range(10) x(p) RIGHT JOIN {groups} ON p = id", rules.reduce_aggregates
    )
