-- The TIME type.
SET spark.sql.timeType.enabled=true
CREATE TEMP VIEW v AS SELECT cast(s AS time) t, s FROM VALUES ('00:00:00'), ('23:59:59.999999'), ('9:5:3.25'), ('12:30'), (NULL) v(s)
SELECT string(t), hour(t), minute(t), second(t), extract(second FROM t), extract(hour FROM t), to_time(s), try_to_time(s, 'HH:mm'), try_to_time('x'), time(s), time_trunc('hour', t), time_trunc('MILLISECOND', t), time_diff('minute', t, time'12:00:00'), time_to_seconds(t), time_to_millis(t), time_to_micros(t) FROM v
SELECT make_time(1, 2, 3.5), make_time(NULL, 1, 1), time_from_seconds(3661), time_from_seconds(1.5), time_from_millis(1), time_from_micros(1), to_time('1.02 PM', 'h.mm a'), typeof(current_time()), date_format(time'13:04:05', 'hh:mm a')
SELECT make_timestamp(date'2024-01-01', t), make_timestamp(date'2024-01-01', t, 'CET'), make_timestamp(date'2024-01-01'), make_timestamp_ntz(date'2024-01-01', t), try_make_timestamp(date'2024-01-01', t), t - time'12:00:00', time'12:00:00' + INTERVAL 1 HOUR, cast(t AS int), cast(t AS decimal(12, 3)) FROM v
SELECT make_time(24, 0, 0)
SELECT time_from_seconds(86400)
SELECT to_time('25:00')
SELECT time_trunc('day', time'12:00:00')
SELECT time'23:00:00' + INTERVAL 2 HOUR
SELECT s, try_cast(s AS time) t FROM VALUES ('10:11'), ('T10:11'), (' 10:11:00.0000009 '), ('24:00'), ('10:60'), ('10'), ('1:2:60'), ('1:2:3.'), ('10:11:12 PM'), ('10:11:12Z') v(s)
SELECT try_make_timestamp(2024, 1, 1, 1, 1, 1, 'CET'), try_make_timestamp_ltz(2024, 1, 1, 1, 1, 1, 'CET'), try_make_timestamp(date'2024-01-01', time'01:00:00', 'CET'), make_timestamp_ltz(date'2024-01-01', time'01:00:00', 'CET'), try_make_timestamp_ntz(date'2024-01-01', time'01:00:00')
SELECT typeof(localtime()) a
SELECT try_add(date'2024-01-01', 1), try_add(timestamp'2024-01-01', INTERVAL 1 DAY), try_subtract(date'2024-01-01', INTERVAL 1 MONTH), try_multiply(INTERVAL 100000000 DAY, 1000), try_divide(INTERVAL 1 DAY, 0), '2024-01-02' - date'2024-01-01' a, date'2024-01-01' - NULL b, date'2024-01-01' + NULL c, timestamp'2024-01-01' - NULL d, INTERVAL 1 DAY + date'2024-01-01' e, date_add(NULL, NULL), year(NULL), hour(NULL), to_date(NULL), to_timestamp(NULL), unix_timestamp(NULL), date_format(NULL, 'y'), months_between(NULL, NULL), from_json(NULL, 'a int'), get_json_object(NULL, '$'), timestampadd(DAY, NULL, NULL)
SELECT cast(time'01:00:00' AS double)
SELECT cast(time'01:00:00' AS timestamp) = make_timestamp(current_date(), time'01:00:00') a, cast(timestamp'2024-01-01 01:02:03' AS time) b, cast(timestamp_ntz'2024-01-01 01:02:03' AS time) c
SELECT timestampdiff(HOUR, timestamp_ntz'2024-01-01', '2024-01-02') a, timediff(MINUTE, date'2024-01-01', date'2024-01-02') b, date_format(timestamp'2024-01-01', 'zzz') c
