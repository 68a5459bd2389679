-- Casts between all types, in each mode.
CREATE TEMP VIEW numerals AS SELECT * FROM VALUES ('1'), (' -12\t'), ('+7'), ('007'), ('128'), ('1.5'), ('-.5'), ('1.'), ('.'), ('1e2'), ('1E400'), ('1e-400'), ('1.5d'), ('1f'), ('0x10'), ('0x1p3'), ('1_000'), ('1,0'), ('- 1'), ('-'), ('-0'), ('2147483648'), ('9223372036854775808'), ('999.995'), ('0.005'), ('1e39'), ('0.00000000000000000000000000000000000000000001'), ('NaN'), ('nan'), ('-NaN'), ('inf'), ('-Infinity'), ('true'), (' Y '), ('no'), (''), (NULL) v(s)
CREATE TEMP VIEW moments AS SELECT * FROM VALUES ('2024'), ('2024-2'), ('2024-02-29'), ('2023-02-29'), (' 2024-2-9 '), ('2024-02-09T'), ('2024-02-09 x'), ('2024-02-09x'), ('2024-02-09 1'), ('2024-02-09 1:2'), ('2024-02-09T01:02:03'), ('2024-02-09 01:02:03.'), ('2024-02-09 01:02:03.1234567'), ('2024-02-09T01:02:03Z'), ('2024-02-09T01:02:03.5+05:30'), ('2024-02-09 01:02:03 -8'), ('2024-02-09 01:02:03+1:5'), ('2024-02-09 01:02:03+19:00'), ('2024-02-09 01:02:03 Europe/Oslo'), ('2024-02-09 01:02:03 PST'), ('2024-02-09 01:02:03 x'), ('2024-02-09 01:02Z'), ('2024-02-09 24:00:00'), ('2024-02-09 01:02:60'), ('2024/02/09'), ('20240209'), ('24-02-09'), ('0000-01-01'), ('-0001-12-31 01:00:00'), ('+10000-01-01'), ('0999-01-01'), ('epoch'), ('infinity'), ('2024-02-09 (BC)'), (''), (NULL) v(s)
CREATE TEMP VIEW spans AS SELECT * FROM VALUES ('1'), ('-1-2'), ('1 02:03:04.5'), ("INTERVAL '1' DAY"), ("interval -'1-2' year to month"), ('1 day'), ('x'), (NULL) v(s)
CREATE TEMP VIEW doubles AS SELECT double(s) x FROM VALUES ('0'), ('-0.0'), ('0.5'), ('-2.5'), ('127.9'), ('300'), ('0.001'), ('0.00099'), ('1.25e-5'), ('9999999.5'), ('1e7'), ('12345678.9'), ('3e9'), ('1e15'), ('1.2345e16'), ('9.223372036854775807e18'), ('1e22'), ('1e-300'), ('1.7976931348623157e308'), ('4.9e-324'), ('1.005'), ('nan'), ('inf'), ('-inf'), (NULL) v(s)
CREATE TEMP VIEW longs AS SELECT * FROM VALUES (0L), (-1L), (128L), (-32769L), (16777217L), (2147483648L), (9223372036854775807L), (-9223372036854775808L), (NULL) v(x)
CREATE TEMP VIEW decimals AS SELECT cast(s AS decimal(38, 10)) x FROM VALUES ('0'), ('-0.5'), ('0.0000000001'), ('127.995'), ('999.995'), ('-2147483648.9'), ('12345678901234567890.123'), (NULL) v(s)
CREATE TEMP VIEW instants AS SELECT timestamp_micros(n) x FROM VALUES (0L), (-1L), (1500000L), (1700000000123456L), (4102444800000000L), (NULL) v(n)
SELECT string(s) x0, string(try_cast(s AS tinyint)) x1, string(try_cast(s AS smallint)) x2, string(try_cast(s AS int)) x3, string(try_cast(s AS bigint)) x4, double(try_cast(s AS float)) x5, string(try_cast(s AS double)) x6, string(try_cast(s AS decimal(5,2))) x7, string(try_cast(s AS decimal(38,0))) x8, string(try_cast(s AS boolean)) x9 FROM numerals
SELECT string(s) x0, string(try_cast(s AS date)) x1, string(try_cast(s AS timestamp)) x2, string(try_cast(s AS timestamp_ntz)) x3 FROM moments
SELECT string(x) x0, string(try_cast(x AS tinyint)) x1, string(try_cast(x AS smallint)) x2, string(try_cast(x AS int)) x3, string(try_cast(x AS bigint)) x4, double(try_cast(x AS float)) x5, string(try_cast(x AS double)) x6, string(try_cast(x AS decimal(5,2))) x7, string(try_cast(x AS decimal(38,0))) x8, string(try_cast(x AS boolean)) x9 FROM doubles
SELECT string(x) x0, string(try_cast(x AS tinyint)) x1, string(try_cast(x AS smallint)) x2, string(try_cast(x AS int)) x3, string(try_cast(x AS bigint)) x4, double(try_cast(x AS float)) x5, string(try_cast(x AS double)) x6, string(try_cast(x AS decimal(5,2))) x7, string(try_cast(x AS decimal(38,0))) x8, string(try_cast(x AS boolean)) x9 FROM longs
SELECT string(x) x0, string(try_cast(x AS tinyint)) x1, string(try_cast(x AS smallint)) x2, string(try_cast(x AS int)) x3, string(try_cast(x AS bigint)) x4, double(try_cast(x AS float)) x5, string(try_cast(x AS double)) x6, string(try_cast(x AS decimal(5,2))) x7, string(try_cast(x AS decimal(38,0))) x8, string(try_cast(x AS boolean)) x9 FROM decimals
SELECT string(x) x0, string(try_cast(x AS tinyint)) x1, string(try_cast(x AS smallint)) x2, string(try_cast(x AS int)) x3, string(try_cast(x AS bigint)) x4, double(try_cast(x AS float)) x5, string(try_cast(x AS double)) x6, string(try_cast(x AS decimal(5,2))) x7, string(try_cast(x AS decimal(38,0))) x8, string(try_cast(x AS date)) x9, string(try_cast(x AS timestamp_ntz)) x10 FROM instants
SELECT string(x) x0, string(try_cast(x AS timestamp)) x1 FROM doubles WHERE NOT abs(x) BETWEEN 1e12 AND 1.8e308
SELECT string(x) x0, string(try_cast(x AS timestamp)) x1 FROM decimals WHERE x < 1e12
SELECT string(x) x0, string(try_cast(x AS tinyint)) x1, string(try_cast(x AS smallint)) x2, string(try_cast(x AS int)) x3, string(try_cast(x AS bigint)) x4, double(try_cast(x AS float)) x5, string(try_cast(x AS double)) x6, string(try_cast(x AS decimal(5,2))) x7, string(try_cast(x AS decimal(38,0))) x8, string(try_cast(x AS boolean)) x9 FROM VALUES (true), (false), (NULL) v(x)
SELECT string(array(x, NULL)) x0, string(try_cast(array(x, NULL) AS array<int>)) x1, string(try_cast(array(x, NULL) AS array<string>)) x2 FROM longs
SELECT string(named_struct('a', x, 'b', map('k', x))) x0, string(try_cast(named_struct('a', x, 'b', map('k', x)) AS struct<p: int, q: map<string, tinyint>>)) x1 FROM longs
SELECT string(s) x0, string(try_cast(s AS interval day)) x1, string(try_cast(s AS interval year to month)) x2, string(try_cast(s AS interval day to second)) x3, string(try_cast(s AS interval month)) x4 FROM spans
SELECT string(x) x0, string(try_cast(x AS interval day)) x1, string(try_cast(x AS interval year)) x2, string(try_cast(x AS interval second)) x3 FROM longs
SELECT string(x) x0, string(try_cast(x AS interval minute)) x1, string(try_cast(x AS interval month)) x2, string(try_cast(x AS interval second)) x3 FROM decimals
SELECT string(x) x0, string(try_cast(x AS tinyint)) x1, string(try_cast(x AS bigint)) x2, string(try_cast(x AS decimal(10,1))) x3, string(try_cast(x AS interval hour)) x4, string(try_cast(x AS interval day to minute)) x5 FROM VALUES (INTERVAL '-1 02:03:04.56' DAY TO SECOND), (INTERVAL '0.5' SECOND) v(x)
SELECT boolean('t'), tinyint(1), smallint(1), int(1.9), bigint('1'), float(1), double(1), decimal(1.5), date('2020-01-01'), timestamp('2020-01-01'), binary('é'), string(X'C3A9'), typeof(1), string(array()), string(map(1, NULL)), string(0.5), string(1e-7BD), string(cast(0 AS decimal(10, 10)))
SELECT string(cast('1.5' AS int)) x
SELECT string(cast('300' AS tinyint)) x
SELECT string(cast('x' AS double)) x
SELECT string(cast('x' AS decimal(5,2))) x
SELECT string(cast('1000' AS decimal(5,2))) x
SELECT string(cast('x' AS boolean)) x
SELECT string(cast('x' AS date)) x
SELECT string(cast('x' AS timestamp)) x
SELECT string(cast('x' AS interval day)) x
SELECT string(cast(300 AS tinyint)) x
SELECT string(cast(3e9 AS int)) x
SELECT string(cast(double('nan') AS int)) x
SELECT string(cast(double('nan') AS decimal)) x
SELECT string(cast(double('nan') AS timestamp)) x
SELECT string(cast(1000 AS decimal(5,2))) x
SELECT string(cast(1e10BD AS int)) x
SELECT string(cast(timestamp'2100-01-01' AS int)) x
SELECT string(cast(true AS timestamp)) x
SELECT string(cast(timestamp'2020-01-01' AS boolean)) x
SELECT string(cast(date'2020-01-01' AS int)) x
SELECT string(cast(1 AS date)) x
SELECT string(cast(1 AS binary)) x
SELECT string(cast(1 AS timestamp_ntz)) x
SELECT string(cast(timestamp_ntz'2020-01-01' AS bigint)) x
SELECT string(cast(X'01' AS int)) x
SELECT string(cast(array(1) AS int)) x
SELECT string(cast('a' AS array<int>)) x
SELECT string(cast(array('x') AS array<int>)) x
SELECT string(cast(1.5D AS interval day)) x
SELECT string(cast(INTERVAL 1 DAY AS double)) x
SELECT string(cast(INTERVAL 1 DAY AS interval month)) x
SELECT string(cast('1 day 2 months' AS interval)) x
SELECT string(cast(2147483647 AS interval year)) x
SET spark.sql.ansi.enabled=false
SELECT string(s) x0, string(cast(s AS tinyint)) x1, string(cast(s AS smallint)) x2, string(cast(s AS int)) x3, string(cast(s AS bigint)) x4, double(cast(s AS float)) x5, string(cast(s AS double)) x6, string(cast(s AS decimal(5,2))) x7, string(cast(s AS decimal(38,0))) x8, string(cast(s AS boolean)) x9 FROM numerals
SELECT string(s) x0, string(cast(s AS date)) x1, string(cast(s AS timestamp)) x2, string(cast(s AS timestamp_ntz)) x3 FROM moments
SELECT string(x) x0, string(cast(x AS tinyint)) x1, string(cast(x AS smallint)) x2, string(cast(x AS int)) x3, string(cast(x AS bigint)) x4, double(cast(x AS float)) x5, string(cast(x AS double)) x6, string(cast(x AS decimal(5,2))) x7, string(cast(x AS decimal(38,0))) x8, string(cast(x AS boolean)) x9 FROM doubles
SELECT string(x) x0, string(cast(x AS tinyint)) x1, string(cast(x AS smallint)) x2, string(cast(x AS int)) x3, string(cast(x AS bigint)) x4, double(cast(x AS float)) x5, string(cast(x AS double)) x6, string(cast(x AS decimal(5,2))) x7, string(cast(x AS decimal(38,0))) x8, string(cast(x AS boolean)) x9 FROM longs
SELECT string(x) x0, string(cast(x AS tinyint)) x1, string(cast(x AS smallint)) x2, string(cast(x AS int)) x3, string(cast(x AS bigint)) x4, double(cast(x AS float)) x5, string(cast(x AS double)) x6, string(cast(x AS decimal(5,2))) x7, string(cast(x AS decimal(38,0))) x8, string(cast(x AS boolean)) x9 FROM decimals
SELECT string(x) x0, string(cast(x AS tinyint)) x1, string(cast(x AS smallint)) x2, string(cast(x AS int)) x3, string(cast(x AS bigint)) x4, double(cast(x AS float)) x5, string(cast(x AS double)) x6, string(cast(x AS decimal(5,2))) x7, string(cast(x AS decimal(38,0))) x8, string(cast(x AS date)) x9, string(cast(x AS timestamp_ntz)) x10 FROM instants
SELECT string(x) x0, string(cast(x AS timestamp)) x1 FROM doubles WHERE NOT abs(x) BETWEEN 1e12 AND 1.8e308
SELECT string(x) x0, string(cast(x AS timestamp)) x1 FROM decimals WHERE x < 1e12
SELECT string(x) x0, string(cast(x AS tinyint)) x1, string(cast(x AS smallint)) x2, string(cast(x AS int)) x3, string(cast(x AS bigint)) x4, double(cast(x AS float)) x5, string(cast(x AS double)) x6, string(cast(x AS decimal(5,2))) x7, string(cast(x AS decimal(38,0))) x8, string(cast(x AS boolean)) x9 FROM VALUES (true), (false), (NULL) v(x)
SELECT string(array(x, NULL)) x0, string(cast(array(x, NULL) AS array<int>)) x1, string(cast(array(x, NULL) AS array<string>)) x2 FROM longs
SELECT string(named_struct('a', x, 'b', map('k', x))) x0, string(cast(named_struct('a', x, 'b', map('k', x)) AS struct<p: int, q: map<string, tinyint>>)) x1 FROM longs
SELECT cast(true AS timestamp), cast(timestamp'2020-01-01' AS boolean), cast(date'2020-01-01' AS int), cast(-2 AS binary), cast(1Y AS binary), cast(-2L AS binary)
SELECT string(float(2147483648)) -- differs: the shortest digits, as from Java 19 on
SET spark.sql.ansi.enabled=true
SELECT s, string(try_cast(s AS decimal(7, 7))) a, string(try_cast(s AS decimal(38, 38))) b, string(try_cast(s AS decimal(38, 18))) c, string(try_cast(s AS decimal(20, 2))) d, string(try_cast(try_cast(s AS double) AS decimal(7, 7))) e, string(try_cast(try_cast(s AS double) AS decimal(38, 18))) f FROM VALUES ('1e-7'), ('125e-7'), ('0.99999995'), ('-1.005'), ('0.1234567891'), ('9999999999999999.995'), ('123456789012345678.5'), ('1e'), ('1e+'), ('1 2'), ('1.5 '), ('-.5e1') v(s)
SELECT s, try_cast(s AS timestamp) = to_timestamp(concat(current_date(), ' 10:11:00')) x FROM VALUES ('10:11'), ('T10:11'), (' 10:11:00.0000009 '), ('24:00'), ('10:60'), ('10') v(s)
