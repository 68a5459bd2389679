CREATE TEMP VIEW m AS SELECT * FROM VALUES (1, map('b', 1, 'a', NULL), map('c', 3), 'a'), (2, map(), map('a', 1), 'b'), (3, NULL, map(), 'a'), (4, map('x', 5, 'y', 6), NULL, NULL), (5, map('k', 7), map('z', NULL, 'j', 2), 'k') AS t(id, m, o, k)
CREATE TEMP VIEW a AS SELECT * FROM VALUES (1, array(3, 1, NULL, 2), array('p', 'q')), (2, array(), array('r')), (3, NULL, array()), (4, array(2, 2, 7), NULL), (5, array(4, 9, 6), array('bb', 'a', 'cc', 'd')) AS t(id, xs, ys)
SELECT id, map_keys(m), map_values(m), map_entries(m), map_contains_key(m, k), element_at(m, k), try_element_at(m, 'x'), m[k], size(m), map_concat(m, o), map_concat(m), map_concat(m, map('n', 1.5)) FROM m
SELECT map_concat(), map_keys(map()), map_values(map()), map_entries(map()), map_concat(map(), map()), map_from_arrays(array(), array()), map_concat(map(), map(1, 2)), size(map())
SELECT map_concat(m, m) FROM m
SELECT map_contains_key(m, 1) FROM m
SELECT map_contains_key(m, NULL) FROM m
SELECT map_contains_key(map(1, 2), 1.0), map_contains_key(map(1, 2), 5000000000), element_at(map(1, 2), 5000000000), element_at(map(1, 2), 1.5D), element_at(map(1L, 2), 1), map(1, 2)[1L], map(array(1), 2)[array(1)]
SELECT map(1, 'a')[1.5]
SELECT map(1, 'a')['1']
SELECT map('1', 'a')[1]
SELECT element_at(map(1, 'a'), '1')
SELECT id, map_from_arrays(map_keys(m), map_values(m)) AS a, map_from_entries(map_entries(o)) AS b, map_from_entries(array(struct(id, k), NULL)) AS c, map_from_entries(array(struct(id, k))) FROM m
SELECT map_from_arrays(array(1, 2), array(1))
SELECT map_from_arrays(array(1, NULL), array(1, 2))
SELECT map_from_arrays(array(1, 1), array(1, 2))
SELECT map_from_entries(array(struct(1, 2), struct(1, 3)))
SELECT map_from_entries(array(1))
SELECT map(0.0D, 1, double('-0.0'), 2)
SELECT string(map(double('-0.0'), 1, double('nan'), 2)) AS a, map(double('nan'), 2)[double('nan')] AS b
SELECT str_to_map('a:1,b:2:3,c,d:'), str_to_map(''), str_to_map(NULL), str_to_map('a=1;b=2|c=3', '[;|]', '='), str_to_map('a:1 b:2', ' '), str_to_map('a', ',', NULL)
SELECT str_to_map('a:1,a:2')
SELECT id, transform(xs, x -> x + id), transform(xs, (x, i) -> x * i), filter(xs, x -> x > 2), filter(xs, (x, i) -> i > 0), exists(xs, x -> x > 3), forall(xs, x -> x > 1) FROM a
SELECT id, aggregate(xs, 0, (s, x) -> s + x), reduce(xs, id, (s, x) -> s * id + coalesce(x, 0), s -> s / 2), aggregate(xs, int(NULL), (s, x) -> coalesce(s, x)) AS c, aggregate(ys, 0, (s, y) -> s + length(y)) AS d, aggregate(xs, '', (s, x) -> s || string(nvl(x, 0))) AS e, aggregate(xs, 0, (s, x) -> s, s -> 1) AS f FROM a
SELECT id, aggregate(xs, named_struct('n', 0, 't', 0D), (s, x) -> named_struct('n', s.n + 1, 't', s.t + nvl(x, 0)), s -> try_divide(s.t, s.n)) AS a, aggregate(xs, array(0), (s, x) -> array_prepend(s, x)) AS b, aggregate(xs, 0, (s, x) -> s + aggregate(xs, 0, (t, y) -> t + nvl(x * y, id))) AS c, aggregate(array(1.5D, 2.5D), 0, (s, x) -> s + int(x)) AS d, aggregate(xs, 0.5D, (s, x) -> s + x / 4) AS e, aggregate(xs, true, (s, x) -> s AND x > 1) AS f, aggregate(array(9007199254740993L), 0D, (s, x) -> s + x % 2) AS g FROM a
SELECT aggregate(xs, 0, (s, x) -> s + 1.5) FROM a
SELECT aggregate(xs, 0, s -> s) FROM a
SELECT aggregate(xs, 0L, (s, x) -> x) FROM a
SELECT id, zip_with(xs, ys, (x, y) -> struct(x, y, id)), zip_with(xs, xs, (x, y) -> x * y) FROM a
SELECT id, transform_keys(m, (k, v) -> upper(k)), transform_values(m, (k, v) -> v + id), map_filter(m, (k, v) -> v > 1), map_zip_with(m, o, (k, v, w) -> coalesce(v, w, length(k))), string(map_zip_with(o, m, (k, v, w) -> k)) AS s FROM m
SELECT map_zip_with(map(1, 'a'), map(1L, 'b', 2L, 'c'), (k, v, w) -> v || w) AS a, transform_values(map(), (k, v) -> 1) AS b, map_filter(map(), (k, v) -> true) AS c, transform(array(), x -> x) AS d, exists(array(), x -> true) AS e
SELECT transform_keys(m, (k, v) -> 1) FROM m
SELECT transform_keys(m, (k, v) -> v) FROM m
SELECT id, array_sort(array_compact(xs), (l, r) -> r - l), array_sort(ys, (l, r) -> length(l) - length(r)) AS b, array_sort(ys, (l, r) -> if(length(l) < length(r), -1, 1)) AS c, array_sort(xs, (l, r) -> (nvl(l, 0) - nvl(r, 0)) * (id - 3)) AS d FROM a
SELECT array_sort(xs, (l, r) -> l - r) FROM a -- differs: Spark calls it an internal error
SELECT array_sort(xs, (l, r) -> l < r) FROM a
SELECT id, explode_outer(xs) FROM a
SELECT id, posexplode_outer(m) FROM m
SELECT id, posexplode(ys) FROM a
SELECT id, explode(m) FROM m
SELECT id, inline(array(struct(id, k), NULL)) FROM m
SELECT id, inline_outer(map_entries(m)) FROM m
SELECT id, p, x, y FROM a LATERAL VIEW OUTER posexplode(xs) l AS p, x LATERAL VIEW explode(ys) r AS y
SELECT stack(2, id, k, 7) FROM m
SELECT stack(2, 1, 'a')
SELECT explode(array())
SELECT explode_outer(map())
SELECT explode(NULL)
SELECT explode(xs), explode(ys) FROM a
SELECT explode(collect_list(id)) FROM a
SELECT struct(id, k, 1), named_struct('a', id, 'b', m), array(id, 1.5, NULL), map(id, k) FROM m
SET spark.sql.mapKeyDedupPolicy = LAST_WIN
SELECT id, string(map(1, 'a', id, 'b', 2, NULL, 1, k)) AS a, map_concat(m, o, map('a', 9)), transform_keys(m, (k, v) -> 1), str_to_map('a:1,a:2'), map() FROM m
SELECT map(1, 1, NULL, 2)
