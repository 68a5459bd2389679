-- Fields and arithmetic of dates and timestamps.
CREATE TEMP VIEW d AS SELECT cast(s AS timestamp) t, cast(s AS date) d, cast(s AS timestamp_ntz) n, s, i FROM VALUES ('2024-02-29 13:04:05.678901', 1), ('2023-01-31', 13), ('1969-12-31 23:59:59.5', -1), ('2021-01-03 00:00:00.001', -25), ('1000-06-30 12:00:00', 0), ('2024-12-30 23:30:00', NULL), (NULL, 3) v(s, i)
CREATE TEMP VIEW far AS SELECT cast(s AS date) d, cast(s AS timestamp) t FROM VALUES ('0000-03-01'), ('-0044-03-15 01:02:03.5'), ('+12345-06-07 08:09:10'), ('0001-01-01'), ('9999-12-31 23:59:59.999999') v(s)
CREATE TEMP VIEW z AS SELECT cast(s AS timestamp) t, cast(s AS timestamp_ntz) n, s FROM VALUES ('2024-03-10 02:30:00'), ('2024-03-09 02:30:00'), ('2024-03-10 03:30:00'), ('2024-11-03 01:30:00'), ('2024-11-03 01:30:00-08:00'), ('2024-11-02 01:30:00'), ('2024-11-04 01:30:00'), ('2024-10-03 01:30:00'), ('1800-01-01 00:00:00'), ('1500-01-01 00:00:00'), ('2100-07-01 00:00:00'), (NULL) v(s)
SELECT year(d), quarter(d), month(t), day(s), dayofmonth(n), dayofweek(d), weekday(d), dayofyear(d), weekofyear(d), dayname(d), monthname(t), hour(t), minute(s), second(n), hour(d) FROM d
SELECT extract(year FROM d), extract(yearofweek FROM d), extract(qtr FROM t), extract(mon FROM n), extract(week FROM s), extract(d FROM d), extract(dow FROM d), extract(dow_iso FROM d), extract(doy FROM d), extract(hour FROM t), extract(min FROM n), extract(second FROM t), date_part('SECONDS', d), datepart('yr', t), date_part(NULL, t) FROM d
SELECT extract(YEAR FROM INTERVAL '-2-11' YEAR TO MONTH) a, extract(month FROM INTERVAL '-2-11' YEAR TO MONTH) b, extract(day FROM INTERVAL '-3 04:05:06.7' DAY TO SECOND) c, extract(hour FROM INTERVAL '-3 04:05:06.7' DAY TO SECOND) d, extract(minute FROM INTERVAL '100' MINUTE) e, extract(second FROM INTERVAL '-3 04:05:06.7' DAY TO SECOND) f
SELECT date_part('year', x), date_part('month', x), date_part('day', x), date_part('hour', x), date_part('minute', x), date_part('second', x) FROM (SELECT make_interval(1, 14, 1, 2, 30, 70, 5.5) x)
SELECT extract(century FROM d) FROM d
SELECT extract(day FROM INTERVAL 1 YEAR)
SELECT date_add(d, i), dateadd(s, 1), date_sub(t, i), datediff(d, '2020-01-01'), date_diff(t, d), add_months(d, i), last_day(d), next_day(d, 'tu'), next_day(s, 'Sunday'), unix_date(d), date_from_unix_date(i), date_add(d, '2') FROM d
SELECT date_add(d, 1L) FROM d
SELECT date_add(d, 1.5) FROM d
SELECT next_day(d, 'xx') FROM d
SELECT months_between(t, '2020-01-31'), months_between(t, timestamp'2024-03-29 01:00:00', false), months_between('2020-03-15 10:00:00', d), months_between(n, t) FROM d
SELECT trunc(d, 'year'), trunc(t, 'MM'), trunc(d, 'week'), trunc(s, 'quarter'), trunc(d, 'day'), trunc(d, NULL), trunc(d, if(i > 0, 'yy', 'mon')) FROM d
SELECT date_trunc('YYYY', t), date_trunc('quarter', d), date_trunc('mon', n), date_trunc('week', s), date_trunc('dd', t), date_trunc('hour', t), date_trunc('minute', t), date_trunc('second', t), date_trunc('millisecond', t), date_trunc('microsecond', t), date_trunc('x', t), date_trunc(if(i > 0, 'day', 'hour'), t) FROM d
SELECT unix_seconds(t), unix_millis(t), unix_micros(t), timestamp_seconds(i), timestamp_seconds(i * 1.5), timestamp_seconds(i / 7), timestamp_millis(i), timestamp_micros(i), timestamp_seconds(double('nan')) FROM d
SELECT timestamp_seconds(1.1234567)
SELECT timestampadd(YEAR, i, t), timestampadd(QUARTER, i, n), timestampadd(MONTH, i, d), timestampadd(WEEK, i, s), timestampadd(DAY, i, t), timestampadd(DAYOFYEAR, i, t), timestampadd(HOUR, i, t), dateadd(MINUTE, i, t), date_add(SECOND, i, t), timestampadd(MILLISECOND, i, t), timestampadd(MICROSECOND, i, t) FROM d
SELECT timestampdiff(YEAR, t, x), timestampdiff(QUARTER, t, x), timestampdiff(MONTH, t, x), timestampdiff(MONTH, x, n), timestampdiff(WEEK, d, x), datediff(DAY, t, x), date_diff(HOUR, t, x), timestampdiff(MINUTE, t, x), timestampdiff(SECOND, t, x), timestampdiff(MILLISECOND, t, x), timestampdiff(MICROSECOND, t, x) FROM (SELECT *, timestamp'2023-02-28 13:00:00' x FROM d)
SELECT make_date(2024, 2, 29), make_date(NULL, 1, 1), string(make_date(-44, 3, 15)), string(make_date(0, 2, 29)), make_timestamp(2024, 2, 29, 1, 2, 3.5), make_timestamp(2024, 12, 31, 23, 59, 60), make_timestamp_ltz(2024, 7, 1, 0, 0, 0, 'CET'), make_timestamp_ntz(2024, 1, 1, 1, 1, 1), make_timestamp(2024, 1, 1, 1, 1, 1, NULL)
SELECT try_make_timestamp(2024, i, 1, i, i, i), try_make_timestamp_ltz(2024, 1, 1, 24, 0, 0), try_make_timestamp_ntz(2024, 1, 1, 0, 0, 60.5) FROM d
SELECT make_date(2023, 2, 29)
SELECT make_timestamp(2023, 2, 1, 25, 0, 0)
SELECT make_timestamp(2023, 2, 1, 1, 0, 0, 'Nowhere')
SELECT string(make_interval(i, i, i, i, i, i, i)), string(make_interval()), string(try_make_interval(2147483647)), string(try_make_interval(1, 2)), make_dt_interval(i, 2, 3, 4.5), make_dt_interval(), string(make_ym_interval(i, 3)), string(make_ym_interval()) FROM d
SELECT string(make_interval(2147483647))
SELECT make_dt_interval(2147483647)
SELECT string(make_ym_interval(2147483647, 1))
SELECT d + 1, d - i, 1 + d, d - date'2020-01-01', t - d, n - n, t + INTERVAL 1 MONTH, d - INTERVAL 1 YEAR, d + INTERVAL 2 DAYS, d + INTERVAL 2 HOURS, n - INTERVAL '1 2' DAY TO HOUR, s + INTERVAL 1 DAY, t + make_interval(0, 1, 0, 1, 1), d + make_interval(0, 1, 0, 1) FROM d
SELECT INTERVAL 1 DAY * i, INTERVAL 1 SECOND / 3, INTERVAL 1 SECOND * 1.5, string(INTERVAL 5 MONTH / -2), string(INTERVAL 5 MONTH * 0.5D), (INTERVAL 1 DAY) + (INTERVAL 1 SECOND) p, INTERVAL 1 DAY / 0.7 q, INTERVAL 1 SECOND * -0.33333350000000000000000001 r, INTERVAL 1 DAY div INTERVAL 5 HOUR, string(make_interval(0, 3, 0, 3, 1) * 1.5) a, string(make_interval(0, 3, 0, 3, 1) / 2) b, INTERVAL 100000 DAY * 1.000000000000001 c FROM d
SELECT INTERVAL 1 DAY / 0
SELECT string(d), string(t), year(d), dayofweek(d), weekofyear(d), dayofyear(d), string(last_day(d)), string(add_months(d, -13)), string(trunc(d, 'year')), string(date_trunc('month', t)), string(date_trunc('hour', t)), unix_date(d), unix_micros(t), extract(yearofweek FROM d) FROM far
SELECT current_timezone(), current_date() = to_date(now()), curdate() <= current_timestamp(), localtimestamp() = cast(now() AS timestamp_ntz), unix_timestamp() = unix_seconds(now()) a
SELECT from_utc_timestamp(t, 'Asia/Kolkata'), to_utc_timestamp(t, 'America/Los_Angeles'), from_utc_timestamp(s, 'PST'), to_utc_timestamp(t, 'GMT+1'), from_utc_timestamp(t, '-03:30'), from_utc_timestamp(t, 'EST'), from_utc_timestamp(t, NULL), convert_timezone('Europe/Oslo', 'America/Los_Angeles', n), convert_timezone('Asia/Tokyo', n) FROM z
SELECT from_utc_timestamp(t, zone), to_utc_timestamp(t, zone), convert_timezone(zone, 'UTC', n) FROM z, VALUES ('America/Los_Angeles'), ('+01:00'), ('JST'), (NULL) v(zone)
SELECT from_utc_timestamp(t, 'Nowhere') FROM z
SELECT window(t, '1 hour'), count(*) FROM d GROUP BY window(t, '1 hour')
SELECT window.start, window.end, count(*) FROM d GROUP BY window(n, '1 week', '1 week', '4 days')
SELECT window_time(window), c FROM (SELECT window, count(*) c FROM d GROUP BY window(t, '10 minutes'))
SELECT i, window(t, '10 minutes', '4 minutes') FROM d
SELECT i, window(t, '10 minutes') FROM d
SELECT window(t, '1 month') FROM d
SELECT window(window, '1 day'), sum(c) FROM (SELECT window, count(*) c FROM d GROUP BY window(t, '2 hours', '1 hour', '-10 minutes')) GROUP BY window(window, '1 day')
SELECT window(t, '1 hour', '2 hours') FROM d
SELECT window(t, '1 hour'), window(t, '2 hours') FROM d
SELECT window(t, '1 hour').start s, i FROM d GROUP BY i, window(t, '1 hour')
SELECT count(*) c FROM d GROUP BY i WINDOW w AS (ORDER BY i)
SELECT time_bucket(INTERVAL 15 MINUTE, t), time_bucket(INTERVAL 2 DAY, n, timestamp_ntz'2020-01-01 05:00:00'), time_bucket(INTERVAL 3 MONTH, t), time_bucket(INTERVAL 1 MONTH, t, timestamp'2020-01-31 05:00:00') FROM d
SET spark.sql.session.timeZone=America/Los_Angeles
CREATE OR REPLACE TEMP VIEW z AS SELECT cast(s AS timestamp) t, cast(s AS timestamp_ntz) n, s FROM VALUES ('2024-03-10 02:30:00'), ('2024-03-09 02:30:00'), ('2024-03-10 03:30:00'), ('2024-11-03 01:30:00'), ('2024-11-03 01:30:00-08:00'), ('2024-11-02 01:30:00'), ('2024-11-04 01:30:00'), ('2024-10-03 01:30:00'), ('1800-01-01 00:00:00'), ('1500-01-01 00:00:00'), ('2100-07-01 00:00:00'), (NULL) v(s)
SELECT s, unix_micros(t), string(t), hour(t), date(t), unix_seconds(timestamp(n)), unix_seconds(timestamp(date(t))), unix_seconds(date_trunc('hour', t)), unix_seconds(date_trunc('minute', t)), unix_seconds(date_trunc('day', t)), unix_seconds(date_trunc('month', t)), current_timezone() FROM z
SELECT s, unix_seconds(t + INTERVAL 1 DAY), unix_seconds(t - INTERVAL 1 DAY), unix_seconds(t + INTERVAL 24 HOURS), unix_seconds(t + INTERVAL 1 HOUR), unix_seconds(t + INTERVAL 1 MONTH), unix_seconds(t + make_interval(0, 0, 0, 1, 1)), t - timestamp'2024-03-01' a, unix_seconds(timestampadd(HOUR, 24, t)), unix_seconds(timestampadd(DAY, -1, t)), timestampdiff(HOUR, timestamp'2024-03-01', t) b, months_between(t, '2024-01-01') FROM z
SELECT s, unix_seconds(make_timestamp(year(n), month(n), day(n), hour(n), minute(n), 0)) a, convert_timezone('UTC', n), unix_seconds(from_utc_timestamp(t, 'Asia/Tokyo')) b FROM z
SELECT s, unix_seconds(time_bucket(INTERVAL 1 DAY, t)), unix_seconds(time_bucket(INTERVAL 5 HOUR, t)), unix_seconds(time_bucket(INTERVAL 1 MONTH, t)) FROM z
SET spark.sql.ansi.enabled=false
SELECT make_date(2023, 2, 29), make_timestamp(2023, 2, 1, 25, 0, 0), next_day('2020-01-01', 'xx'), string(make_interval(2147483647)), year('x'), date'2020-01-01' + make_interval(0, 0, 0, 1, 25) a
