CREATE TEMP VIEW s AS SELECT * FROM VALUES ('', 0), (' a b  ', 1), ('Hello wORLD', -1), ('straße İstanbul ǆa ΟΔΟΣ ﬁn', 3), ('é😀x\u0301', -2), ('a,b,,c', 2), ('aaaa', 100), ('\tx\r\n\u00a0', -100), (NULL, 2), ('xxabxx', NULL), ("it's o'neil-smith", 5) AS t(s, n)
SELECT s, upper(s), lower(s), ucase(s), lcase(s), initcap(s), reverse(s), ascii(s), quote(s) FROM s
SELECT s, length(s), len(s), char_length(s), character_length(s), octet_length(s), bit_length(s), length(n), length(binary(s)), bit_length(binary(s)) FROM s
SELECT s, trim(s), ltrim(s), rtrim(s), btrim(s), btrim(s, 'xa'), trim(BOTH 'x' FROM s), trim(LEADING 'xé' FROM s), trim(TRAILING '' FROM s), ltrim('x', s), rtrim(NULL, s), trim('x', s), trim(BOTH FROM s) FROM s
SELECT s, concat(s, '-', n), concat(), s || n, concat(binary(s), X'00ff'), concat(s, X'41'), concat(array(n), array(1.5), array()), concat(array(s), if(n > 0, array('a'), NULL)), concat(NULL) FROM s
SELECT concat(array(1), NULL)
SELECT s, concat_ws('-', s, n), concat_ws(s, 'a', NULL, array('b', NULL), 'c'), concat_ws('-'), concat_ws('-', array(s), array(s)), concat_ws('-', split(s, ','), ''), concat_ws(',', array(n, 1)) FROM s
SELECT s, lpad(s, 8, 'é-'), rpad(s, 8, 'é-'), lpad(s, n), rpad(s, n, ''), lpad(s, 7, NULL), lpad(n, 4, 0), lpad(binary(s), n, X'0102'), rpad(binary(s), n), rpad(binary(s), 5, X'') FROM s
SELECT s, repeat(s, n % 4), space(n), replace(s, 'a', 'bb'), replace(s, 'aa'), replace(s, '', 'x'), replace(s, 'x', NULL), translate(s, 'abaé', 'xyz'), translate(s, '', 'x'), char(n + 200), chr(n) FROM s
SELECT s, substring(s, n), substr(s, n, 2), substring(s, 2, n), substring(s, -3, n), substring(s, 0, 2), substring(s FROM 2 FOR 3), substring(binary(s), n, 3), left(s, n), right(s, n), left(binary(s), n) FROM s
SELECT s, contains(s, 'a'), contains(s, ''), startswith(s, 'a'), endswith(s, 'x'), startswith(n, 1), contains(binary(s), X'61'), startswith(binary(s), X'61'), endswith(binary(s), 'x'), endswith(s, NULL) FROM s
SELECT s, instr(s, 'a'), instr(s, ''), locate('x', s), locate('a', s, n), locate('', s, n), position('x' IN s) AS p, position('a', s, 3), find_in_set('c', s), find_in_set('', s), find_in_set('a,b', s) FROM s
SELECT s, instr(s, 'a', n), instr(s, 'aa', 1, 2), instr(s, 'aa', -1, 2), instr(s, 'x', -2), instr(s, '', n), instr(s, '', 2, 2), instr(s, '', -1, 2), instr(s, 'aa', -2) FROM s
SELECT instr('a', 'a', 1, 0)
SELECT s, overlay(s PLACING '_' FROM 2), overlay(s PLACING 'XY' FROM n FOR 0), overlay(s, 'XY', 2, n), overlay(binary(s), X'00', n) FROM s
SELECT s, split_part(s, ',', 2), split_part(s, 'a', -1), split_part(s, '', 1), split_part(s, ' ', nullif(n, 0)), substring_index(s, ',', n), substring_index(s, 'aa', 2), substring_index(s, 'aa', -2), substring_index(s, '', 1), substring_index(s, 'ab', n), substring_index(s, ' ', -2) FROM s
SELECT split_part('a', ',', 0)
SELECT elt(1, 'a', 2), elt(2, 'a', 2), elt(NULL, 'a'), elt('1', X'01', X'02'), reverse(array(1, NULL, 3)), reverse(array()), reverse(123), reverse(X'0102')
SELECT elt(3, 'a', 'b')
SELECT upper(array(1))
SELECT s, s LIKE '%a%', s LIKE s, 'a b' LIKE concat('%', s, '%'), s LIKE '_%\\%', s ILIKE 'HELLO%', s ILIKE '%İ%', s ILIKE '%οδος%', ilike(s, upper(s)), like(s, 'a%'), s NOT LIKE 'a/_%' ESCAPE '/', s LIKE '___', like(s, 'a!%', '!') FROM s
SELECT a LIKE b FROM VALUES ('a', 'a\\'), ('a', 'a') AS t(a, b)
SELECT a LIKE b FROM VALUES ('a', '\\a'), ('a', 'a') AS t(a, b)
SELECT a, b, a LIKE b FROM VALUES ('a%', 'a\\%'), ('a\\', 'a\\\\'), ('ab', 'a\\_'), ('a', NULL) AS t(a, b)
SELECT s, soundex(s), levenshtein(s, 'éab'), levenshtein(s, 'aab', 3), levenshtein(s, 'abc', coalesce(n, 9)), jaro_winkler_similarity(s, 'Hello'), jaro_winkler_similarity(s, 'éx😀'), jaro_winkler_similarity(s, '') FROM s
SELECT a, b, soundex(a), soundex(b), jaro_winkler_similarity(a, b) FROM VALUES ('Robert', 'Rupert'), ('Ashcraft', 'Tymczak'), ('Pfister', 'a1b2b'), ('DIXON', 'DICKSONX'), ('abcdefgh', 'abzzzzzzzz'), ('abcdef', 'bcadef'), ('a', 'a') AS t(a, b)
SELECT s, mask(s), mask(s, 'Q', NULL), mask(concat(s, n), NULL, 'q', 'd', '*'), mask(s, 'a', '1', '\\', 'é') FROM s
SELECT mask('a', 'xx')
SELECT s, luhn_check(s) FROM VALUES ('79927398713'), ('79927398714'), (''), ('0'), ('1 8'), (NULL) AS t(s)
SET spark.sql.ansi.enabled=false
SELECT elt(3, 'a', 'b'), elt(0, 'a'), substring('abc', '2'), repeat('a', 'x')
