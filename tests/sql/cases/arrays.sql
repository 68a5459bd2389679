CREATE TEMP VIEW a AS SELECT * FROM VALUES (1, array(3, 1, NULL, 2, 1, NULL), array(1, 5, NULL), 1), (2, array(), array(1), 2), (3, NULL, array(2), -1), (4, array(2, 2, 7), NULL, NULL), (5, array(4, 9, 6), array(6, 4, 4), -2), (6, array(NULL), array(8), 3), (7, array(1), array(2), 7), (8, array(1, 2), array(), -5) AS t(id, xs, ys, n)
CREATE TEMP VIEW d AS SELECT * FROM VALUES (array(double('nan'), 1.5D, double('-0.0'), 0.0D, double('nan'), NULL, double('-inf')), array(0.0D, double('nan')), double('nan')), (array(double('-0.0'), 2D), array(0.0D), 0.0D), (array(0.0D, double('-0.0')), array(double('-0.0')), double('-0.0')) AS t(xs, ys, x)
CREATE TEMP VIEW s AS SELECT * FROM VALUES (array('b', 'é', NULL, '', 'B', 'b'), ', ', '?'), (array(), '-', NULL), (array(NULL), '', ''), (array('x', 'y'), NULL, 'z'), (NULL, '-', '-'), (array('', 'q'), 'éé', 'n') AS t(xs, sep, fill)
CREATE TEMP VIEW n AS SELECT * FROM VALUES (array(array(1, NULL), array(1), NULL, array(1, 0), array(), array(1, NULL)), array(named_struct('p', 1, 'q', 'x'), named_struct('p', NULL, 'q', 'z'), NULL, named_struct('p', 1, 'q', NULL), named_struct('p', 1, 'q', 'x'))), (array(array(2), array(3, 4)), array()), (array(), NULL) AS t(xss, sts)
SELECT id, size(xs), cardinality(xs), array_size(xs), array_contains(xs, n), array_contains(xs, 2L), array_contains(xs, 2.5), array_position(xs, n), array_min(xs), array_max(xs) FROM a
SELECT id, try_element_at(xs, n), get(xs, n), get(xs, 0), try_element_at(xs, -2147483648), get(xs, 2147483647) FROM a
SELECT element_at(xs, 1), element_at(xs, -3), element_at(xs, n), xs[2] FROM a WHERE id IN (1, 3, 4, 5)
SELECT element_at(xs, n) FROM a
SELECT element_at(xs, 0) FROM a
SELECT try_element_at(xs, 0) FROM a
SELECT array_contains(xs, NULL) FROM a
SELECT array_contains(xs, '1') FROM a
SELECT array_contains(array(map(1, 2)), map(1, 2))
SELECT id, sort_array(xs), sort_array(xs, false), array_sort(xs), array_distinct(xs), array_compact(xs), array_remove(xs, n) FROM a
SELECT id, array_union(xs, ys), array_intersect(xs, ys), array_except(xs, ys), arrays_overlap(xs, ys), array_intersect(ys, xs), array_union(xs, array(1L)) FROM a
SELECT array_union(array(1), array('a'))
SELECT id, slice(xs, n, 2), slice(xs, 2, 0), slice(xs, -2, 2147483647), slice(xs, 2147483647, 2147483647), slice(xs, 1, abs(n)) FROM a
SELECT slice(xs, 0, 1) FROM a
SELECT slice(xs, 1, -1) FROM a
SELECT id, array_append(xs, n), array_prepend(xs, n), array_insert(xs, n, 0), array_insert(xs, 2, n), array_append(xs, NULL), array_append(xs, 1L), array_repeat(id, n), array_repeat(xs, 2), array_repeat(NULL, 1) FROM a
SELECT array_insert(xs, 0, 1) FROM a
SELECT array_append(xs, 'a') FROM a
SELECT array_repeat(1, 2147483647)
SELECT id, arrays_zip(xs, ys), arrays_zip(xs, array('a'), ys), arrays_zip(xs), arrays_zip(), flatten(array(xs, ys)) FROM a
SELECT arrays_zip(sts.p, sts.q), flatten(xss) FROM n
SELECT flatten(xs) FROM a
SELECT array_contains(xs, x), array_position(xs, x), array_remove(xs, x) AS r, array_min(xs), array_max(xs), arrays_overlap(xs, ys) FROM d
SELECT string(array_distinct(xs)) AS a, string(array_union(xs, ys)) AS b, string(array_except(xs, ys)) AS c, string(array_intersect(xs, ys)) AS d FROM d
SELECT sort_array(xs), sort_array(xs, false), array_sort(xs) AS s FROM d
SELECT string(sort_array(array(x, 1D, -1D))) AS a, string(array_sort(array(1D, x))) AS b, string(array_min(array(x))) AS c FROM d
SELECT array_join(xs, sep), array_join(xs, sep, fill), array_join(xs, '|'), array_join(xs, '|', 'null'), sort_array(xs), array_distinct(xs), array_max(xs), array_position(xs, '') FROM s
SELECT array_join(xs, ',') FROM a
SELECT sort_array(xss), sort_array(xss, false), array_sort(xss) AS s, array_distinct(xss), array_min(xss), array_max(xss), array_contains(xss, array(1, NULL)), array_position(xss, array(1)), array_remove(xss, array(1, NULL)) FROM n
SELECT sort_array(sts), array_distinct(sts), array_min(sts), array_max(sts), array_except(sts, array(named_struct('p', 1, 'q', NULL))) AS e, arrays_overlap(sts, array(named_struct('p', 1, 'q', NULL))) AS o, array_insert(sts, -7, sts[0]) AS i FROM n WHERE size(sts) > 0
SELECT sort_array(array()), array_distinct(array(NULL, NULL)), array_max(array()), array_union(array(), array()), array_compact(array(NULL)), flatten(array(array())), array_append(array(), 1), array_join(array(), ','), slice(array(), 1, 1), array_intersect(array(NULL), array(NULL)), arrays_overlap(array(), array(NULL)), element_at(array(NULL), 1), arrays_zip(array(), array(NULL))
SELECT array_size(NULL), size(NULL), array_position(array(1), int(NULL)), array_repeat(1, NULL), slice(array(1), NULL, 1), array_join(array('a'), NULL)
SELECT array_distinct(l) AS a, array_except(l, r) AS b, array_intersect(l, r) AS c, array_union(r, l) AS d FROM (SELECT transform(sequence(1, 300), x -> nullif(x * x % 31, 5)) AS l, transform(sequence(1, 250), x -> nullif(x * 7 % 12, 3)) AS r)
SELECT id, shuffle(xs, 7), shuffle(sequence(1, 9), -3L) AS s, sort_array(shuffle(ys)) FROM (SELECT /*+ COALESCE(1) */ * FROM a)
SELECT sequence(1, 5), sequence(5, 1), sequence(1, 10, 4), sequence(3, 3, 0), sequence(1Y, 127Y, 100Y), sequence(9223372036854775806L, 9223372036854775807L), sequence(1, 3L), sequence(1, int(NULL)), sequence(0, -5, -2)
SELECT id, sequence(id, n), sequence(n, 9, id) FROM a
SELECT sequence(1, 5, -1)
SELECT sequence(1, 5, 0)
SELECT sequence(1, 9223372036854775807L)
SELECT sequence(1.0, 2.0)
SELECT sequence(date'2020-01-30', date'2020-02-02') AS a, sequence(date'2020-01-31', date'2020-05-31', interval 1 month) AS b, sequence(date'2020-03-31', date'2019-12-01', interval -1 month) AS c, sequence(date'2020-01-01', date'2020-01-09', interval 36 hours) AS d, sequence(date'2020-01-03', date'2020-01-01') AS e, sequence(date'2020-01-01', date'2020-04-01', make_interval(0, 1, 0, 2)) AS f, sequence(date'2020-01-01', date'2020-01-01') AS g, sequence(date'2020-01-01', date(NULL)) AS h
SELECT sequence(date'2020-01-01', date'2020-01-02', interval 1 hour)
SELECT sequence(date'2020-01-01', date'2020-01-05', interval -1 day)
SELECT sequence(date'2020-01-01', date'2020-01-05', 1)
SET spark.sql.session.timeZone = America/New_York
SELECT string(sequence(timestamp'2021-03-13 02:30:00', timestamp'2021-03-16 02:30:00')) AS a, string(sequence(timestamp'2021-03-13 12:00:00', timestamp'2021-03-15 12:00:00', interval 9 hours)) AS b, string(sequence(timestamp'2021-11-08 12:00:00', timestamp'2021-11-05 12:00:00', interval -25 hours)) AS c, string(sequence(timestamp_ntz'2021-01-31 01:00:00', timestamp_ntz'2021-04-30 00:00:00', interval 1 month)) AS d
SET spark.sql.ansi.enabled = false
SELECT id, size(xs), cardinality(xs), array_size(xs), element_at(xs, n), xs[n] FROM a
SELECT element_at(xs, 0) FROM a
SELECT array_contains(xs, '1') FROM a
