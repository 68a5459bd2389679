CREATE TEMP VIEW l AS SELECT * FROM VALUES (1, 'a', 1.5D), (1, 'b', NULL), (2, 'a', double('nan')), (3, NULL, -0.0D), (NULL, 'c', 0.0D), (NULL, NULL, 2.5D), (4, 'd', 1.5D), (4, 'd', 1.5D) AS t(k, s, x)
CREATE TEMP VIEW r AS SELECT * FROM VALUES (1, 10, 'a'), (1, 11, 'x'), (2, NULL, 'a'), (5, 50, NULL), (NULL, 60, 'c') AS t(k, v, s)
CREATE TEMP VIEW e AS SELECT * FROM r WHERE v > 1000
CREATE TEMP VIEW n AS SELECT * FROM VALUES (1, array(1, 2, NULL), map('a', 1), named_struct('p', 1, 'q', 'x')), (2, array(), map('b', NULL), NULL), (3, NULL, NULL, named_struct('p', NULL, 'q', 'z')) AS t(id, xs, m, st)
SELECT * FROM l JOIN r ON l.k = r.k
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND v > 10
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND l.s = 'a'
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE v > 10
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE v IS NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE coalesce(v, 0) < 11
SELECT * FROM l RIGHT JOIN r ON l.k = r.k AND r.s = 'a'
SELECT * FROM l FULL JOIN r ON l.k = r.k AND l.s = r.s
SELECT * FROM l FULL JOIN r ON l.k = r.k WHERE l.s = 'a' OR v = 50
SELECT * FROM l FULL JOIN r ON l.k < r.k
SELECT * FROM l FULL JOIN e ON true
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k AND l.s <> r.s
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k AND l.s = 'a'
SELECT * FROM l ANTI JOIN e ON l.k = e.k
SELECT * FROM l JOIN r ON l.k <=> r.k
SELECT l.k, v FROM l CROSS JOIN r WHERE l.k = 4
SELECT l.k, v FROM l, r WHERE v BETWEEN l.k * 10 AND l.k * 15
SELECT l.k, v FROM l LEFT JOIN r ON l.k * 10 < v OR l.s = r.s
SELECT a.x, b.k FROM l a JOIN l b ON a.x = b.x
SELECT * FROM l JOIN r USING (k)
SELECT * FROM l FULL JOIN r USING (k, s)
SELECT k, l.k, r.k, r.* FROM l RIGHT JOIN r USING (k) WHERE l.k IS NULL
SELECT k, r.k, b.k FROM l LEFT JOIN r USING (k) LEFT JOIN r b USING (k)
SELECT * FROM l NATURAL JOIN r
SELECT * FROM l LEFT SEMI JOIN r USING (s)
SELECT * FROM l a JOIN (r b JOIN r c ON b.v < c.v) ON a.k = b.k
SELECT a.k, c.v FROM l a, r c, l b WHERE a.s = b.s AND b.k = c.k AND a.k = 2
SELECT l.k, v FROM l JOIN r ON (l.k = r.k AND v = 10) OR (l.k = r.k AND l.s = 'b')
SELECT l.k, v FROM l JOIN r ON l.k + 9L = v
SELECT a.id, b.id FROM n a JOIN n b ON a.xs = b.xs AND a.st <=> b.st
SELECT /*+ BROADCAST(l) */ l.k, v FROM l JOIN r ON l.k = r.k
SELECT /*+ MERGE(r), REPARTITION(3) */ l.k, v FROM l JOIN r ON l.k = r.k
SELECT k FROM l JOIN r ON l.k = r.k
SELECT * FROM l JOIN r ON v
SELECT * FROM l JOIN r USING (x)
