CREATE TEMP VIEW s AS SELECT * FROM VALUES (''), ('a b+c*~-_.'), ('é😀/?&='), (repeat('long ', 30)), (repeat('x', 57)), (NULL) AS t(s)
SELECT s, base64(s), unbase64(base64(s)), hex(s), unhex(hex(s)), hex(binary(s)), to_base32(s), from_base32(to_base32(s)), url_encode(s), url_decode(url_encode(s)) FROM s
SELECT s, encode(s, 'utf-8'), encode(s, 'UTF-16'), encode(s, 'UTF-16LE'), encode(s, 'utf-16be'), encode(s, 'UTF-32'), decode(encode(s, 'UTF-16'), 'UTF-16'), decode(encode(s, 'UTF-32'), 'UTF-32'), decode(binary(s), 'ISO-8859-1'), decode(s, 'UTF-8') FROM s
SELECT encode('é', 'ISO-8859-1'), encode('a', 'US-ASCII'), decode(X'FFFE6100', 'UTF-16'), decode(X'0061', 'UTF-16'), encode('a', NULL)
SELECT encode('é', 'US-ASCII')
SELECT encode('a', 'klingon')
SELECT decode(X'ff', 'UTF-8')
SELECT n, decode(n, 1, 'one', 2, 'two', 'other'), decode(n, 1, 'one', NULL, 'none'), decode(n, 2, 2.5, 1) FROM VALUES (1), (2), (3), (NULL) AS t(n)
SELECT decode(1)
SELECT s, unhex(s), try_to_binary(s), try_to_binary(s, 'base64'), try_to_binary(s, 'UTF-8'), try_to_binary(s, 'utf8') FROM VALUES ('abc'), ('GG'), (''), ('YQ=='), ('YQ'), ('YQ='), ('Y'), ('YW Jj\n'), ('YQ==YQ=='), ('é'), (NULL) AS t(s)
SELECT unbase64('YQ'), unbase64('Y W*Jj'), unbase64('YWI'), to_binary('61'), to_binary('YQ==', 'base64'), to_binary('a', NULL), from_base32('my======'), from_base32('MY')
SELECT unbase64('Y')
SELECT unbase64('YQ=')
SELECT unbase64('YQ==YQ==')
SELECT from_base32('1')
SELECT to_binary('GG', 'hex')
SELECT to_binary('a', 'other')
SELECT try_to_binary('a', 'other')
SELECT s, is_valid_utf8(s), make_valid_utf8(s), validate_utf8(s), try_validate_utf8(s) FROM s
SELECT b, is_valid_utf8(b), make_valid_utf8(b), try_validate_utf8(b) FROM VALUES (X'61'), (X'80'), (X'61C262'), (X'EDA080'), (NULL) AS t(b)
SELECT validate_utf8(X'80')
SELECT s, try_url_decode(s) FROM VALUES ('a+b%20c'), ('%'), ('%zz'), ('%C3%A9é'), ('%ff'), ('%2'), (NULL) AS t(s)
SELECT url_decode('%zz')
CREATE TEMP VIEW u AS SELECT * FROM VALUES ('https://me:pw@Spark.apache.org:8080/a/b%20c?q=1&r=&q=2#top'), ('http://h'), ('https://a-b.c.org:80/x/%41?qq=0&q=1&r=&q=2#t'), ('http://h?q=1?r=2'), ('http://h/p?#'), ('http://h#r'), ('/just/path?x=1'), ('mailto:a@b.c?x=1'), ('file:///tmp/x'), ('http://under_score.com/p'), ('http://[::1]:80/?'), ('http://a b/'), ('http://h/%zz'), (''), ('www.a.com/x'), ('http://1.2.3.4/é#'), ('http://h/a|b'), ('http://'), ('://x'), ('http://h:x/'), ('http://a.1b/'), (NULL) AS t(u)
SELECT u, try_parse_url(u, 'HOST'), try_parse_url(u, 'PATH'), try_parse_url(u, 'QUERY'), try_parse_url(u, 'REF'), try_parse_url(u, 'PROTOCOL'), try_parse_url(u, 'FILE'), try_parse_url(u, 'AUTHORITY'), try_parse_url(u, 'USERINFO'), try_parse_url(u, 'host'), try_parse_url(u, 'QUERY', 'q'), try_parse_url(u, 'QUERY', 'r'), try_parse_url(u, 'HOST', 'q') FROM u
SELECT parse_url('http://h/p?a=1', 'QUERY', 'a'), parse_url('http://h/p', 'PATH')
SELECT parse_url('http://a b', 'HOST')
SET spark.sql.ansi.enabled=false
SELECT parse_url('http://a b', 'HOST')
