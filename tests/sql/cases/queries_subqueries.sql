CREATE TEMP VIEW l AS SELECT * FROM VALUES (1, 'a', 1.5D), (1, 'b', NULL), (2, 'a', double('nan')), (3, NULL, -0.0D), (NULL, 'c', 0.0D), (NULL, NULL, 2.5D), (4, 'd', 1.5D), (4, 'd', 1.5D) AS t(k, s, x)
CREATE TEMP VIEW r AS SELECT * FROM VALUES (1, 10, 'a'), (1, 11, 'x'), (2, NULL, 'a'), (5, 50, NULL), (NULL, 60, 'c') AS t(k, v, s)
CREATE TEMP VIEW e AS SELECT * FROM r WHERE v > 1000
CREATE TEMP VIEW n AS SELECT * FROM VALUES (1, array(1, 2, NULL), map('a', 1), named_struct('p', 1, 'q', 'x')), (2, array(), map('b', NULL), NULL), (3, NULL, NULL, named_struct('p', NULL, 'q', 'z')) AS t(id, xs, m, st)
SELECT k, (SELECT max(v) FROM r) FROM l
SELECT k, (SELECT v FROM e) AS v FROM l
SELECT k, (SELECT v FROM r) FROM l
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k) AS c FROM l
SELECT k, (SELECT count(v) + 1 FROM r WHERE r.k = l.k) AS c FROM l
SELECT k FROM l WHERE (SELECT count(*) FROM r WHERE r.k = l.k) = 0
SELECT k, (SELECT coalesce(sum(v), -1) FROM r WHERE r.k > l.k) AS c FROM l
SELECT k, (SELECT count(*) FROM r WHERE r.k <=> l.k) AS c FROM l
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k HAVING count(*) < 2) AS c FROM l
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k GROUP BY r.k) AS c FROM l
SELECT k, (SELECT v FROM r WHERE r.k = l.k AND r.s = l.s) AS v FROM l
SELECT k, (SELECT v FROM r WHERE r.k = l.k) AS v FROM l
SELECT k, (SELECT v FROM r WHERE r.k = l.k ORDER BY v DESC LIMIT 1) AS v FROM l
SELECT k, (SELECT l.k + 1) AS v FROM l
SELECT k, (SELECT max(v) + l.k FROM r WHERE r.s = l.s) AS v FROM l -- differs: Spark refuses it
SELECT k, (SELECT sum(v) FROM (SELECT v FROM r WHERE r.k = l.k UNION ALL SELECT v FROM r WHERE r.s = l.s)) AS v FROM l
SELECT k FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.s <> l.s)
SELECT k FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k)
SELECT k FROM l WHERE EXISTS (SELECT * FROM e) OR k = 1
SELECT k, EXISTS (SELECT 1 FROM r WHERE r.k > l.k) AS later FROM l
SELECT k FROM l WHERE EXISTS (SELECT max(v) FROM r WHERE r.k = l.k)
SELECT k FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND EXISTS (SELECT 1 FROM l m WHERE m.s = r.s AND m.x > 1))
SELECT k FROM l WHERE k IN (SELECT k FROM r)
SELECT k FROM l WHERE k NOT IN (SELECT k FROM r)
SELECT k FROM l WHERE k NOT IN (SELECT k FROM r WHERE k IS NOT NULL)
SELECT k FROM l WHERE k NOT IN (SELECT k FROM e)
SELECT k, s FROM l WHERE k NOT IN (SELECT k FROM r WHERE r.s = l.s)
SELECT k, s FROM l WHERE (k, s) IN (SELECT k, s FROM r)
SELECT k, s FROM l WHERE (k, s) NOT IN (SELECT k, s FROM r)
SELECT k FROM l WHERE k IN (SELECT v - 9L FROM r) OR s = 'd'
SELECT k FROM l WHERE k IN (SELECT count(*) FROM r WHERE r.s = l.s)
SELECT k, sum(x) FROM l GROUP BY k HAVING k > (SELECT min(k) FROM r)
SELECT s, sum((SELECT max(v) FROM r WHERE r.k = l.k)) AS t FROM l GROUP BY s
SELECT l.k, v FROM l LEFT JOIN r ON l.k = r.k AND v > (SELECT min(v) FROM r)
SELECT l.k, t.v FROM l, LATERAL (SELECT v FROM r WHERE r.k = l.k) t
SELECT l.k, t.* FROM l LEFT JOIN LATERAL (SELECT v + l.k AS w FROM r WHERE r.k = l.k ORDER BY w DESC LIMIT 1) t ON true
SELECT l.k, c FROM l, LATERAL (SELECT count(*) c FROM r WHERE r.k < l.k)
SELECT l.k, n FROM l, LATERAL (SELECT row_number() OVER (ORDER BY v) n FROM r WHERE r.k = l.k)
SELECT id, t.* FROM n, LATERAL explode(xs) t(item)
SELECT (SELECT k, v FROM r)
WITH a AS (SELECT k, sum(v) t FROM r GROUP BY k), b(m) AS (SELECT max(t) FROM a) SELECT * FROM a, b WHERE t < m
WITH l AS (SELECT k + 1 AS k FROM l) SELECT * FROM l WHERE k IN (WITH z AS (SELECT * FROM l) SELECT k - 1 FROM z)
SELECT k FROM l UNION SELECT k FROM r
SELECT k, x FROM l UNION ALL SELECT v, k FROM r
SELECT k, k FROM l UNION ALL SELECT k, v FROM r
SELECT * FROM (SELECT k a, k b FROM l UNION ALL SELECT k, v FROM r) WHERE b > 3
SELECT k FROM l INTERSECT SELECT k FROM r
SELECT k FROM l INTERSECT ALL SELECT k FROM r
SELECT k FROM l EXCEPT SELECT k FROM r
SELECT k FROM l EXCEPT ALL SELECT k FROM r
SELECT k FROM l UNION SELECT v FROM r INTERSECT SELECT 10 ORDER BY 1 DESC LIMIT 3
(SELECT k FROM l ORDER BY k DESC LIMIT 1) UNION ALL (SELECT v FROM r ORDER BY v LIMIT 2)
SELECT 1 UNION SELECT 1, 2
SELECT 1 UNION ALL SELECT array(1)
SELECT 1 UNION ALL SELECT '2'
