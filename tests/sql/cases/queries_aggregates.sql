CREATE TEMP VIEW v AS SELECT * FROM VALUES (1, 1, 2.5D, 1.25, 'b'), (1, 4, 1D, 2.50, 'a'), (1, 9, 7D, NULL, 'b'), (1, NULL, 3D, 0.10, NULL), (1, 6, NULL, 9.99, 'c'), (2, 5, 5D, 1.00, 'z'), (3, NULL, NULL, NULL, NULL), (4, 7, 1D, 2.00, ''), (4, 7, 2D, 2.00, 'y'), (4, 7, 4D, 3.00, 'y') AS t(g, i, x, d, s)
CREATE TEMP VIEW f AS SELECT * FROM VALUES (1, double('nan')), (1, 1D), (1, double('nan')), (1, 2D), (2, double('inf')), (2, 1D), (3, 0D), (3, double('-0.0')), (4, 1000000001D), (4, 1000000002D), (4, 1000000006D), (5, 0.1D), (5, 0.1D), (5, 0.1D) AS t(g, x)
CREATE TEMP VIEW n AS SELECT * FROM VALUES (1, array(1, NULL), named_struct('p', 1, 'q', 'x')), (2, array(1, 0), named_struct('p', NULL, 'q', 'z')), (3, NULL, NULL), (4, array(1), named_struct('p', 1, 'q', NULL)) AS t(id, xs, st)
CREATE TEMP VIEW w AS SELECT * FROM VALUES (date'2020-01-01', timestamp'2020-01-01 01:00:00', interval '1' day, interval '1' month), (date'2020-01-08', timestamp'2020-01-02 00:00:00', interval '2' day, interval '4' month), (date'2021-01-01', NULL, interval '6' day, NULL) AS t(d, ts, dt, ym)
CREATE TEMP VIEW big AS SELECT g, CAST(d AS DECIMAL(38, 2)) AS d, l FROM VALUES (1, '900000000000000000000000000000000000.01', 9223372036854775807L), (1, '200000000000000000000000000000000000.01', 1L), (2, '900000000000000000000000000000000000', 1L), (2, '900000000000000000000000000000000000', 2L), (3, '-500000000000000000000000000000000000.25', NULL), (3, '1.5', NULL), (4, '1.25', -1L), (5, NULL, NULL) AS t(g, d, l)
SELECT g, std(i), stddev(x), stddev_samp(d), stddev_pop(i), variance(i), var_samp(x), var_pop(d), skewness(x), kurtosis(x), skewness(i * i), stddev(DISTINCT i), var_pop(i) FILTER (WHERE x > 1) FROM v GROUP BY g
SELECT g, stddev(x), var_pop(x), round(skewness(x), 6) AS s, round(kurtosis(x), 6) AS k, median(x), percentile(x, 0.3), percentile_approx(x, 0.9), approx_count_distinct(x), sum(x), max(x), min(x) FROM f GROUP BY g
SELECT g, covar_samp(i, x), covar_pop(i, x), regr_count(i, x), regr_avgx(i, x), regr_avgy(d, x), regr_sxx(i, x), regr_sxy(i, x), regr_syy(i, x), regr_slope(i, x), regr_intercept(i, x), regr_slope(x, i), regr_intercept(x, i) FROM v GROUP BY g
SELECT g, regr_r2(i, x), regr_r2(x, i) FROM v GROUP BY g
SELECT g, corr(i, x) FROM v WHERE g < 4 GROUP BY g
SELECT corr(i, x) FROM v WHERE g = 4
SELECT stddev(i), corr(i, x), median(i), percentile(i, array(0.5)), percentile_approx(i, array(0.5)), count_if(i > 1), approx_count_distinct(s), mode(s), max_by(s, i), max_by(s, i, 2), listagg(s), bit_or(i), try_sum(i), try_avg(d), collect_set(i), collect_list(i), collect_union(array(i)), histogram_numeric(i, 2), regr_count(i, x), kurtosis(i), any_value(i), every(i > 1) FROM v WHERE g > 9
SELECT g, median(i), median(d), percentile(i, 0.3), percentile(x, array(0, 0.25, 1)), percentile(x, 0.4, i), percentile(d, array(0.1, 0.9), 3), percentile(DISTINCT d, 0.5), percentile(i, array()) FROM v GROUP BY g
SELECT g, percentile_approx(i, 0.5), approx_percentile(d, array(0, 0.25, 0.51, 1), 100), percentile_approx(x, 0.75) FROM v GROUP BY g
SELECT g, percentile_cont(0.25) WITHIN GROUP (ORDER BY i), percentile_cont(0.25) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.25) WITHIN GROUP (ORDER BY i), percentile_disc(0.5) WITHIN GROUP (ORDER BY d DESC), percentile_disc(0) WITHIN GROUP (ORDER BY x) FILTER (WHERE x > 1) FROM v GROUP BY g
SELECT percentile_approx(d, 0.5), percentile_approx(ts, array(0.5)), percentile_approx(dt, 0.5), median(dt), string(median(ym)) AS a, string(percentile(ym, array(0.3, 0.9))) AS b, sum(dt), avg(dt), try_sum(dt), try_avg(dt), string(sum(ym)) AS c, string(avg(ym)) AS e, histogram_numeric(d, 2) FROM w
SELECT percentile(i, 1.5) FROM v
SELECT percentile(i, x) FROM v
SELECT percentile(i, NULL) FROM v
SELECT percentile(i, 0.5, -1) FROM v
SELECT percentile_approx(i, 0.5, 0) FROM v
SELECT percentile_cont(0.5) FROM v
SELECT approx_count_distinct(i, 0.5) FROM v
SELECT g, count_if(i > 4), approx_count_distinct(s), approx_count_distinct(i, 0.01), bit_and(i), bit_or(i), bit_xor(i), bit_xor(DISTINCT i), bool_and(i > 4), bool_or(i > 8), some(i > 8), any(i > 8), every(i > 0), mean(i), try_sum(d), try_avg(i), try_sum(x), try_avg(d) FROM v GROUP BY g
SELECT g, max_by(s, x), min_by(i, x), max_by(d, x), max_by(i, x, 2), min_by(s, x, 3), mode(i, true), mode(s, true), mode() WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY x DESC) FROM v GROUP BY g
SELECT mode(i), mode(d, false), mode(array(i)) FROM v
SELECT max_by(s, x, 0) FROM v
SELECT min(xs), max(xs), min(st), max(st), max_by(id, xs), min_by(st, xs), min_by(id, st, 2), mode(xs, true), approx_count_distinct(st), sort_array(collect_set(st)), sort_array(collect_union(xs)) FROM n
SELECT g, listagg(s) WITHIN GROUP (ORDER BY x), string_agg(s, ', ') WITHIN GROUP (ORDER BY x DESC, i), listagg(DISTINCT s, '|') WITHIN GROUP (ORDER BY s DESC), listagg(i, '-') WITHIN GROUP (ORDER BY i), listagg(binary(s), x'00') WITHIN GROUP (ORDER BY s) AS b FROM v GROUP BY g
SELECT listagg(DISTINCT s) WITHIN GROUP (ORDER BY i) FROM v
SELECT listagg(s, s) FROM v
SELECT g, sort_array(collect_list(i)), sort_array(array_agg(DISTINCT s)), sort_array(collect_set(d)), sort_array(collect_list(i) IGNORE NULLS) FROM v GROUP BY g
SELECT g, sort_array(collect_list(i) RESPECT NULLS), sort_array(collect_set(s) RESPECT NULLS), sort_array(collect_union(array(i, 1)) RESPECT NULLS) FROM v GROUP BY g
SELECT g, string(sort_array(collect_set(x))) AS s FROM f GROUP BY g
SELECT collect_set(map(1, 2))
SELECT histogram_numeric(id, 5), histogram_numeric(id * id % 17 / 2, 3) AS b FROM range(0, 100, 1, 1)
SELECT histogram_numeric(i, 1) FROM v
SELECT g, try_sum(d), try_sum(l), try_avg(d), try_avg(l) FROM big GROUP BY g
SELECT g, sum(d), sum(l) FROM big WHERE g > 2 GROUP BY g
SELECT sum(d) FROM big WHERE g = 1 -- differs: the condition is NUMERIC_VALUE_OUT_OF_RANGE
SELECT sum(d) FROM big WHERE g = 2
SELECT sum(l) FROM big WHERE g = 1
SELECT avg(d) FROM big WHERE g = 3
SELECT sum(NULL), avg(NULL), min(NULL), count(NULL), stddev(NULL), collect_list(NULL), collect_set(NULL), first(NULL), max_by(NULL, 1), sum('1.5'), stddev('1'), median('2'), mode(NULL), listagg(NULL), count_if(NULL)
SET spark.sql.ansi.enabled = false
SELECT g, sum(d), avg(d), sum(l), avg(l), sum(DISTINCT d) FROM big GROUP BY g
SELECT g, corr(i, x), avg(d), sum(d) FROM v GROUP BY g
