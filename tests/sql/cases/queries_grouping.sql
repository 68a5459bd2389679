CREATE TEMP VIEW l AS SELECT * FROM VALUES (1, 'a', 1.5D), (1, 'b', NULL), (2, 'a', double('nan')), (3, NULL, -0.0D), (NULL, 'c', 0.0D), (NULL, NULL, 2.5D), (4, 'd', 1.5D), (4, 'd', 1.5D) AS t(k, s, x)
CREATE TEMP VIEW r AS SELECT * FROM VALUES (1, 10, 'a'), (1, 11, 'x'), (2, NULL, 'a'), (5, 50, NULL), (NULL, 60, 'c') AS t(k, v, s)
CREATE TEMP VIEW e AS SELECT * FROM r WHERE v > 1000
CREATE TEMP VIEW n AS SELECT * FROM VALUES (1, array(1, 2, NULL), map('a', 1), named_struct('p', 1, 'q', 'x')), (2, array(), map('b', NULL), NULL), (3, NULL, NULL, named_struct('p', NULL, 'q', 'z')) AS t(id, xs, m, st)
SELECT count(*), count(k), count(DISTINCT k), count(DISTINCT k, s), sum(k), avg(k), min(s), max(x), sum(DISTINCT k) FROM l
SELECT count(*), count(k), sum(k), avg(k), max(s), collect_list(k) FROM e
SELECT k, count(*) FROM e GROUP BY k
SELECT x + 0, count(*) FROM l GROUP BY x
SELECT k % 2 AS odd, sum(k) FILTER (WHERE s = 'a'), count(*) FILTER (WHERE x > 1) FROM l GROUP BY odd
SELECT k + 1, upper_k FROM (SELECT k, k * 2 upper_k FROM l) GROUP BY 1, 2
SELECT (k + 1) * 2, count(*) FROM l GROUP BY k + 1
SELECT s, k, sum(k) FROM l GROUP BY ALL ORDER BY ALL
SELECT s FROM l GROUP BY s HAVING count(*) > 1 ORDER BY sum(k) DESC, s -- differs: Spark refuses it
SELECT s FROM l GROUP BY s ORDER BY sum(k) DESC, s
SELECT s, sum(k) AS k FROM l GROUP BY s HAVING k > 2 AND max(k) < 4
SELECT k + 1 AS k FROM l GROUP BY k HAVING k = 2
SELECT 1 FROM l HAVING true
SELECT count(*) + 1 AS c FROM l ORDER BY c
SELECT sum(k) / count(*), max(k) - min(k), every(k > 0), any(k > 3) FROM l
SELECT DISTINCT k, x > 1 FROM l
SELECT k, s, grouping(k), grouping_id(), count(*) FROM l GROUP BY CUBE (k, s)
SELECT k, s, sum(k) FROM l GROUP BY k, s WITH ROLLUP
SELECT k, s, count(*) FROM l GROUP BY GROUPING SETS ((k), (s), (), (k))
SELECT k, s, count(*) FROM l GROUP BY k, ROLLUP (s) HAVING grouping(s) = 1 ORDER BY k
SELECT s, count(*) FROM l GROUP BY ROLLUP (s) ORDER BY grouping(s), s
SELECT count(*) FROM e GROUP BY ROLLUP (k)
SELECT st, max(xs), count(*) FROM n GROUP BY st
SELECT k, count(*) FROM l
SELECT k, s FROM l GROUP BY k
SELECT k FROM l GROUP BY 2
SELECT sum(sum(k)) FROM l
SELECT k FROM l WHERE sum(k) > 1
SELECT grouping(k) FROM l GROUP BY k
SELECT k, s, rank() OVER (ORDER BY k), dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM l WINDOW w AS (ORDER BY k DESC)
SELECT k, v, row_number() OVER (PARTITION BY k ORDER BY v DESC), ntile(2) OVER (ORDER BY v) FROM r
SELECT v, lag(v) OVER (ORDER BY v), lead(v, 2, 0) OVER (ORDER BY v), nth_value(v, 2) OVER (ORDER BY v) FROM r
SELECT v, sum(v) OVER (), sum(v) OVER (ORDER BY k), avg(v) OVER (PARTITION BY s), count(*) OVER (PARTITION BY k, s) FROM r
SELECT v, sum(v) OVER (ORDER BY v ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(v) OVER (ORDER BY v ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING) FROM r
SELECT v, sum(v) OVER (ORDER BY v RANGE BETWEEN 10 PRECEDING AND CURRENT ROW), max(v) OVER (ORDER BY v DESC RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM r
SELECT v, first(k) IGNORE NULLS OVER (ORDER BY v DESC), last(s, true) OVER (ORDER BY v), collect_list(k) OVER (ORDER BY v) FROM r
SELECT d, count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 2 DAYS PRECEDING AND CURRENT ROW) c FROM VALUES (DATE '2020-01-01'), (DATE '2020-01-03'), (DATE '2020-01-04') t(d)
SELECT k, sum(v), sum(sum(v)) OVER (), rank() OVER (ORDER BY sum(v)) FROM r GROUP BY k HAVING k < 5
SELECT * FROM (SELECT k, v, rank() OVER (PARTITION BY k ORDER BY v) n FROM r) WHERE n = 1 AND k < 3 AND v > 0
SELECT v FROM r ORDER BY row_number() OVER (ORDER BY v DESC) -- differs: Spark refuses it
SELECT rank() FROM l
SELECT rank() OVER () FROM l
SELECT x FROM l WHERE x <> 0 OR x IS NULL ORDER BY x DESC
SELECT k FROM l ORDER BY s NULLS LAST, k DESC NULLS FIRST LIMIT 5 OFFSET 1
SELECT -k AS k FROM l ORDER BY k + 0
SELECT count(*) FROM (SELECT * FROM l LIMIT 3)
SELECT * FROM (SELECT k FROM l ORDER BY k DESC LIMIT 3) WHERE k < 4
SELECT k FROM l LIMIT 0
SELECT k FROM l LIMIT -1
SELECT a FROM VALUES (array(1, NULL)), (array(1, 2)), (array(1)), (array(NULL)), (NULL), (array()) t(a) ORDER BY a
SELECT a FROM (SELECT struct(k, v) a FROM r) ORDER BY a DESC
SELECT k FROM l DISTRIBUTE BY k SORT BY k
SELECT k AS a, a + 1 AS b, * EXCEPT (x, k) FROM l
SELECT K, L.S FROM l
SELECT k FROM l WHERE k <> 1 AND 10 / (k - 1) > 4
SELECT * FROM (SELECT k FROM l WHERE k <> 1) WHERE 10 DIV (k - 1) > 4
SELECT CASE WHEN k > 100 THEN 1 / 0 ELSE k END FROM l
SELECT id, explode(xs) FROM n
SELECT id, posexplode_outer(xs) AS (at, item), explode_outer(m) FROM n
SELECT id, t.a, b FROM n LATERAL VIEW explode(xs) t AS a LATERAL VIEW OUTER explode(array(a, 7)) u AS b WHERE a > 1
SELECT id, key, value FROM n LATERAL VIEW OUTER explode(m) t
SELECT inline(array(st, st)) FROM n
SELECT stack(2, id, 'a', 5) FROM n
SELECT explode(array(count(*), 1)) FROM n
SELECT explode(xs) + 1 FROM n
SELECT filter(xs, x -> x > 1), transform(xs, (x, i) -> x + i + id), exists(xs, x -> x > 5), forall(xs, x -> x > 0) FROM n
SELECT transform(array(xs), ys -> transform(ys, y -> y + size(ys))) FROM n
SELECT st.p, st.*, m['a'], n.st.Q, array(st).p, struct(id, st.p, 1 AS z, 2) FROM n
SELECT xs[0] FROM n
SELECT st.nope FROM n
SELECT nope FROM l
SELECT nope(1)
SELECT * FROM nope
SELECT k FROM l WHERE k
SELECT * FROM range(2, 9, 3) t(a), explode(array(1))
VALUES (1, 'a'), (2.5, NULL)
SELECT * FROM VALUES (1), ('a')
SELECT 1 +
-- What an earlier operand, a FILTER or an earlier filter rules out is not computed.
SELECT k <> 1 AND 10 / (k - 1) > 4, k = 1 OR 10 / (k - 1) > 4, k > 0 AND k <> 1 AND s = 'a' AND 1 / (k - 1) > 0 AS four FROM l
SELECT k FROM l WHERE NOT (k <> 1 AND 10 / (k - 1) > 4)
SELECT sum(10 / (k - 1)) FILTER (WHERE k <> 1), count_if(k <> 1 AND 1 / (k - 1) > 0) FROM l
SELECT filter(array(0, 2), x -> x <> 0 AND 10 / x > 1), size(xs) > 1 AND xs[1] = 2 FROM n
SELECT * FROM (SELECT trim(s) s FROM VALUES ('1'), ('x') t(s)) WHERE s RLIKE '^[0-9]+$' AND cast(s AS int) > 0
SELECT 1 AS one, count(*) FROM l GROUP BY ROLLUP (one)
SELECT m, count(*) FROM VALUES (map(1, 2, 3, 4)), (map(3, 4, 1, 2)), (NULL) t(m) GROUP BY m
SELECT size(s.m), count(*) FROM (SELECT struct(m) s FROM VALUES (map(1, 2, 3, 4)), (map(3, 4, 1, 2)) t(m)) GROUP BY s
SELECT DISTINCT m FROM n
SELECT same FROM (SELECT rand(1) AS a, a = a AND a + 0 = a AS same FROM l)
SELECT floor(rand(1)) AS z, count(*) FROM l GROUP BY z
SELECT (SELECT max(v) FROM r WHERE r.k = l.k) AS m, m + 1 AS o FROM l
SELECT * FROM (SELECT id, monotonically_increasing_id() m FROM range(0, 6, 1, 1)) WHERE id > 3
SELECT id, (SELECT count(*) FROM r WHERE r.k < m) AS c FROM (SELECT id, monotonically_increasing_id() m FROM range(0, 4, 1, 1))
