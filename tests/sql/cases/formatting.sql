CREATE TEMP VIEW d AS SELECT * FROM VALUES (0D), (-0.001D), (0.125D), (2.675D), (2.5D), (-1234567.891D), (1e20D), (1e-7D), (double('nan')), (double('-inf')), (NULL) AS t(d)
SELECT d, format_number(d, 2), format_number(d, 0), format_number(d, -1), format_number(float(d), 3), format_number(try_cast(d AS DECIMAL(20,3)), 2), format_number(try_cast(d AS INT), 1), format_number(d, 25) FROM d
SELECT d, format_number(d, '#,###.##'), format_number(d, '000.0#'), format_number(d, '$#,##0.00'), format_number(d, '#.0%'), format_number(d, ''), format_number(d, '0.0;(0.0)'), format_number(d, '#,####') FROM d
SELECT d, format_string('%f|%.2f|%,.1f|%10.0f|%-8.1f|%+.1f|%(.1f|%08.2f', d, d, d, d, d, d, d, d), format_string('%e|%.2E|%g|%.3g|%s', d, d, d, d, d), format_string('%.2f', d), format_string('%s %.10f', float(d), float(d)) FROM d
SELECT n, format_string('%d|%5d|%-5d|%05d|%,d|%+d|% d|%(d|%x|%X|%#o|%s', n, n, n, n, n, n, n, n, n, n, n, n), printf('%2$s %1$d %<x %%%n', bigint(n), 'a'), format_string('%03d-%s', n, n), format_string('%b %B', n, n > 0) FROM VALUES (0), (-42), (1234567), (NULL) AS t(n)
SELECT s, format_string('%s|%5s|%-5s|%.2s|%S', s, s, s, s, s), format_string(s), format_string('%s!', s, 1), format_string('%c', 233), format_string('%s %s', 1.50, true) FROM VALUES ('abc'), ('é'), (NULL) AS t(s)
SELECT format_string('%.1f', 1.25) -- differs: Spark cannot format a decimal
SELECT format_string('%s', DATE'2020-01-01') -- differs: Spark shows its count of days
SELECT format_string('%d', 'a')
SELECT format_string('%f', 1)
SELECT format_string('%s %s', 1)
SELECT format_string('%q', 1)
SELECT format_string('%0$s', 1)
CREATE TEMP VIEW n AS SELECT * FROM VALUES (0), (0.5), (-0.05), (12), (-454.1), (12454.8), (78.12), (NULL) AS t(n)
SELECT n, to_char(n, '999'), to_char(n, '000.00'), to_char(n, '99,999.99'), to_char(n, '00G000D0'), to_char(n, '$99.99'), to_char(n, 'S99999.99'), to_char(n, '99999.99S'), to_char(n, 'MI999.99'), to_char(n, '999.99MI'), to_char(n, '999.99PR'), to_varchar(n, '9099.900'), to_char(n, '.99'), to_char(n, 'S$999.99'), to_char(n, '999.') FROM n
SELECT to_char(DATE'2016-04-08', 'y/MM'), to_char(X'537061', 'base64'), to_char(X'537061', 'hex'), to_varchar(X'537061', 'utf-8'), to_char(12, '999'), to_char(1.5D, '9.99'), to_char('12', '99')
SELECT to_char(X'53', 'other')
SELECT s, try_to_number(s, '999'), try_to_number(s, '000'), try_to_number(s, '999.99'), try_to_number(s, '99,999'), try_to_number(s, '00,000'), try_to_number(s, '$99.99'), try_to_number(s, 'S999'), try_to_number(s, '999MI'), try_to_number(s, '999PR'), try_to_number(s, 'MI999'), try_to_number(s, '99G999D9S'), try_to_number(s, '099.00'), try_to_number(s, '.9') FROM VALUES ('454'), ('45'), ('4545'), (' 45 '), ('4 5'), ('454.1'), ('454.123'), ('.5'), ('5.'), ('12,454'), ('1,2454'), (',454'), ('$78.12'), ('-45'), ('+45'), ('45-'), ('<45>'), ('12,454.8-'), (''), ('.'), ('-'), ('0454'), (NULL) AS t(s)
SELECT to_number('12', '99'), to_number('1', NULL)
SELECT to_number('x', '99')
SELECT to_number('1', '9x')
SELECT to_number('1', '9.9.9')
SELECT to_number('1', ',9')
SELECT to_number('1', '9$')
SELECT to_number('1', 'S')
