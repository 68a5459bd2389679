CREATE TEMP VIEW t AS SELECT * FROM VALUES (7, 2L, 1.5D, 2.50, '3'), (-7, -3L, double('nan'), -0.75, '-4'), (NULL, NULL, NULL, NULL, NULL) AS t(i, l, x, d, s)
SELECT -i, +i, ~i, i DIV 2, i % 3, i & l, i | 1, i ^ 1, i << 30, i >> 1, i >>> 1, l << 65, 1 | 2 & 4, 1 + 2 << 1, 6 ^ 3 & 1 FROM t
SELECT i + l, i - x, i * d, i / l, d / i, d % 2, d DIV 0.2, x % 2, i + s, d + s, s / 2, -s, i + 1.5F, 1Y + 1Y, 1S * 2 FROM t
SELECT 1.5 * 2.25, 1.0 / 3, 1.5 * 2Y, 100 + 1.5, 1 / 2.5, NULL + NULL, NULL + 1, 1.5 * NULL, 0.05, 0.0, 10000000000, 1e3, 1e2BD, -1L, -2147483648, 1.5F
SELECT i = l, i <> 7, i <=> NULL, x = x, x > 1e308, d < 2.5, s = 3, i IN (7, NULL), i NOT IN (1, 2), d IN (2.5, 1), i BETWEEN -7 AND 0, i IS NULL, i IS DISTINCT FROM 7 FROM t
SELECT true AND NULL, false AND NULL, true OR NULL, NOT NULL, true IS TRUE, NULL IS NOT FALSE, 'a' || 'b' || 1, 'it''s', 'a\nb\'', r'a\n', X'AB'
SELECT array(1, NULL) = array(1, NULL), array(1, NULL) < array(1, 2), (1, 'a') = (1, 'a'), (1, 2) IN ((1, 2), (3, 4)), struct(1 AS a) < struct(2 AS b)
SELECT CASE WHEN i > 0 THEN d WHEN i < 0 THEN l END, CASE i WHEN 7 THEN 'x' ELSE 'y' END, if(i > 0, 1, 2L), coalesce(i, d), nullif(i, 7), nvl2(i, 1, 2), nanvl(x, 0), greatest(i, l), least(x, 1) FROM t
SELECT 'abc' LIKE 'a_c', 'a%' LIKE 'a\\%', 'ABC' ILIKE 'a%', 'a_' NOT LIKE 'a/_' ESCAPE '/', ('a' LIKE ANY ('b', 'a%')) AS any, 'a\nb' LIKE 'a%b'
SELECT greatest(array(1, NULL), array(1, -1), NULL), least(array(1, NULL), array(1, -1)), string(negative(1)), positive(2)
SELECT 1 / 0
SELECT 1.0D / 0
SELECT 1.5 / 0
SELECT 1 % 0
SELECT 1 DIV 0
SELECT i / 0 FROM t WHERE i IS NULL
SELECT (i + 1) / (coalesce(l, 0)) FROM t
SELECT 2147483647 + 1
SELECT 127Y + 1Y
SELECT -9223372036854775808 * l FROM t
SELECT -(-2147483648)
SELECT abs(-2147483648)
SELECT -9223372036854775808 DIV -1
SELECT sum(a) FROM VALUES (9223372036854775807), (1) t(a)
SELECT try_add(2147483647, i), try_divide(i, 0), try_multiply(9223372036854775807, l), try_mod(i, 0), try_subtract(d, 1) FROM t
SELECT 1 = true
SELECT 1 = 'a'
SELECT '1' + '1'
SELECT map(1, 2) = map(1, 2)
SELECT map(1, 2, 1, 3)
SELECT map(NULL, 2)
SELECT array(1)[1]
-- Decimals never pass through a double.
SELECT a * b, a / b, a + b, a - b, a % b, a DIV b FROM VALUES (cast(12345678901234.123456789012345678 AS decimal(38,18)), cast(-3.000000000000000007 AS decimal(38,18))), (cast(0.0000005 AS decimal(38,18)), cast(1 AS decimal(38,18))) t(a, b)
SELECT a * a, a / 7, a * a * a, 1 - a FROM VALUES (9999999.99), (-0.05) t(a)
SELECT a * a FROM VALUES (9999999999999.99) t(a)
SELECT sum(a), avg(a), avg(b), sum(b) / sum(a) FROM VALUES (cast(1 AS decimal(38,18)), 9007199254740993.01), (cast(2 AS decimal(38,18)), 0.01), (cast(2 AS decimal(38,18)), NULL) t(a, b)
SELECT cast(1 AS decimal(38,18)) + cast(1 AS decimal(38,0)), cast(1 AS decimal(38,37)) * cast(2 AS decimal(38,37)), 2 / cast(3 AS decimal(38,0))
SELECT 99999999999999999999999999999999999999 + 1
SELECT 99999999999999999999999999999999999999 / 0.1
SELECT avg(a) FROM VALUES (1.5) t(a) WHERE false
-- Casts
SELECT cast(2.9 AS int), cast(-2.9D AS long), cast(2.5 AS decimal(1,0)), cast(0.285D AS decimal(5,2)), cast(1e25 AS decimal(38,0)), cast(true AS decimal(3,1)), cast(0.5 AS boolean), cast(1e300 AS float), cast(double('nan') AS decimal(5,0))
SELECT string(1e7), string(1e-4), string(123456.7D), string(1.1F), string(-0.0D), string(double('-inf')), string(double('nan')), string(0.001D), string(9999999D), string(1.25e21), string(0.05), string(-0.05), string(true), string(X'41FF')
SELECT string(array(1, NULL)), string(array()), string(map('a', NULL)), string(struct(1, NULL, array('x'))), string(TIMESTAMP '2020-01-01 01:02:03.120'), string(DATE '0001-01-01'), string(cast(NULL AS struct<a:int>))
SELECT int(' 1 '), int('+1'), boolean(' tRue '), boolean('n'), cast('1e2' AS decimal(5,1)), cast('1.25' AS decimal(5,1)), double('1d'), double('.5'), double('-Infinity'), float('nan'), double('1e400'), binary('é')
SELECT date('2020'), date('2020-1-2 x'), timestamp('2020-01-02T03:04'), timestamp('2020-01-02 03:04:05.1234567+01:00'), cast('2020-01-02 03:04:05Z' AS timestamp_ntz), date(TIMESTAMP '2020-01-02 23:00:00'), timestamp(DATE '2020-01-02')
SELECT bigint(TIMESTAMP '1969-12-31 23:59:59.5'), double(TIMESTAMP '1970-01-01 00:00:01.5'), timestamp(1.5), timestamp(86400), bigint(INTERVAL 2 DAYS)
SELECT try_cast(a AS int), try_cast(a AS double), try_cast(a AS decimal(3,1)), try_cast(a AS boolean), try_cast(a AS date) FROM VALUES (''), ('1.5'), ('0x10'), ('1_0'), ('1e2'), ('1'), ('99999999999'), ('2020-02-30'), ('x') t(a)
SELECT cast(array('1', NULL) AS array<int>), cast(map(1, 2) AS map<string, double>), cast(struct(1, '2') AS struct<a:string, b:int>), '1'::int
SELECT int('1.5')
SELECT int(1e20)
SELECT int(double('nan'))
SELECT tinyint(128)
SELECT cast(100 AS decimal(2,0))
SELECT cast('100' AS decimal(2,0))
SELECT date('x')
SELECT boolean('x')
SELECT binary(1)
SELECT int(DATE '2020-01-01')
SELECT DATE '2020-13-01'
-- Dates and intervals
SELECT string(INTERVAL 1 DAY), string(INTERVAL 1 YEAR 2 MONTHS), string(INTERVAL '1 2:03:04.5' DAY TO SECOND), string(INTERVAL -1 WEEK), string(INTERVAL '1-2' YEAR TO MONTH), string(INTERVAL 90 MINUTES), INTERVAL '1 day 2 hours', INTERVAL 1.5 SECONDS
SELECT DATE '2020-01-31' + INTERVAL 1 MONTH, DATE '2020-01-01' + INTERVAL 1 HOUR, DATE '2020-01-01' - INTERVAL '90' DAY, DATE '2020-01-01' - DATE '2019-01-01', TIMESTAMP '2020-01-01' - DATE '2019-01-01', DATE '2020-01-01' + 1, 1 + DATE '2020-01-01', DATE '2020-01-01' - 1
SELECT INTERVAL 1 DAY * 2, INTERVAL 1 DAY / 7, 1.5 * INTERVAL 1 HOUR, INTERVAL 1 DAY + INTERVAL 1 DAY * 1, TIMESTAMP '2020-03-31 01:00:00' - INTERVAL 1 MONTH, '2020-01-01' + INTERVAL 1 DAY, -INTERVAL 1 DAY, DATE '2020-01-01' < '2020-01-02'
SELECT INTERVAL '1 month 1 day'
SET spark.sql.session.timeZone=Europe/Oslo
SELECT string(TIMESTAMP '2020-03-28 12:00:00' + INTERVAL 1 DAY), string(TIMESTAMP '2020-03-29 01:30:00' + INTERVAL 1 HOUR), bigint(timestamp('2020-10-25 02:30:00')), bigint(timestamp('2020-03-29 02:30:00')), date(timestamp(1577919600)), bigint(timestamp(DATE '2020-07-01'))
SET spark.sql.session.timeZone=UTC
SET spark.sql.ansi.enabled=false
SELECT 2147483647 + i, i / 0, i % 0, d / 0, i DIV 0, -(-2147483648), 127Y + 1Y, 9223372036854775807 * l, s + s, i + s, s = 3, s > 2.5, (1 = true) AS t, coalesce(i, s), array(1)[5] FROM t
SELECT int('1.5'), int('x'), int(1e20), bigint(double('-inf')), int(double('nan')), tinyint(300), tinyint(300.5), smallint(1e10), cast(100 AS decimal(2,0)), date('x'), boolean('x'), binary(1), int(DATE '2020-01-01'), 99999999999999999999999999999999999999 + 1
SELECT sum(a) FROM VALUES (9223372036854775807), (1) t(a)
SELECT 1 UNION ALL SELECT 'a'
