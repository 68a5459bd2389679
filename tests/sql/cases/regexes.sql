CREATE TEMP VIEW s AS SELECT * FROM VALUES (''), ('abc'), ('Ab12 cd_3, é4'), ('a,b,,c,'), ('line\nend\n'), ('x\r\ny'), ('  aa  bb '), ('K\u212a ÉÉ ٣'), ('a.b|c$'), (NULL) AS t(s)
SELECT s, s RLIKE 'b', s REGEXP '^a.*c$', regexp(s, 'd$'), regexp_like(s, '(?i)ab\\d'), rlike(s, '(?i)é'), s RLIKE '(?iu)é', s RLIKE '\\b4', s RLIKE 'x.', s RLIKE '(?s)x.', s RLIKE '(?m)^end$', s RLIKE '', s RLIKE NULL, s RLIKE '(\\w)\\1', 'abc' RLIKE s, s NOT RLIKE '\\Q.b|\\E' FROM s
SELECT s, split(s, ','), split(s, ',', 2), split(s, ',', 1), split(s, ',', 0), split(s, ''), split(s, '', 2), split(s, '\\s+'), split(s, '\\s*'), split(s, '[,.]', 3), split(s, '\\|'), split(s, '|'), split(s, '.'), split(s, '(?=b)'), split(s, '^a'), split(s, '\\b'), split(s, '(,)'), split(s, ',', NULL), split(s, '\\R') FROM s
SELECT s, regexp_replace(s, 'a', 'X'), regexp_replace(s, '(\\w)(\\d)', '$2$10'), regexp_replace(s, 'b*', '-'), regexp_replace(s, '^\\s+|\\s+$', ''), regexp_replace(s, '$', '!'), regexp_replace(s, '(?<n>[a-c])', '$' || '{n}\\$\\\\') AS named, regexp_replace(s, '\\w', '_', 3), regexp_replace(s, '^.', '_', 2), regexp_replace(s, '', '-'), regexp_replace(s, '(x)?b', '[$1$0]'), regexp_replace(s, 'b', s = 'abc'), regexp_replace(s, '\\b[a-z]', '^'), regexp_replace(s, '|a', '-'), regexp_replace(s, '^ *', '-'), regexp_replace(s, '\\w*', ''), regexp_replace(s, '(?<=a)(x)?(.)', '$1\\\\$2$2') FROM s
SELECT s, regexp_replace(s, '[^\\p{L}\\s]', '#'), regexp_replace(s, '\\p{Punct}', '#'), regexp_replace(s, '[\\W\\d]', '#'), regexp_replace(s, '[a-z&&[^b]]', '#'), regexp_replace(s, '(?i)[^k-l]', '#'), regexp_replace(s, '(?U)\\w', '#'), regexp_replace(s, '\\p{IsLatin}++', '#'), regexp_replace(s, '(?x) a \\  # c', '#'), regexp_replace(s, '[]a[0-3]-]', '#'), regexp_replace(s, '(?m)^|$', '#'), regexp_replace(s, '\\x61|\\u00e9|\\0142|\\cJ', '#'), regexp_replace(s, '(?<!a)b{1,2}?', '#'), regexp_replace(s, '[[:alpha:]]', '#'), regexp_replace(s, '\\P{Alpha}\\h', '#'), regexp_replace(s, '[^a[b]]', '#'), regexp_replace(s, '\\p{InArabic}', '#') FROM s
SELECT s, regexp_extract(s, '(\\w)(\\d+)'), regexp_extract(s, '(\\w)(\\d+)', 2), regexp_extract(s, '(x)?b', 1), regexp_extract(s, '\\w+$', 0), regexp_extract(s, '(?<=a)(.)'), regexp_extract(s, 'zz', 5), regexp_extract_all(s, '(\\w)(\\d)?', 2), regexp_extract_all(s, '\\w*', 0), regexp_extract_all(s, '^(.)'), regexp_extract_all(s, '\\b\\w', 0), regexp_count(s, '\\w'), regexp_count(s, ''), regexp_substr(s, '\\d+'), regexp_instr(s, '\\d'), regexp_instr(s, '(b)(.)', 2) FROM s
SELECT regexp_instr('😀a', 'a'), regexp_replace('😀ab', '.', '_', 2), regexp_replace('ab', 'z', '$9')
SELECT 'k' RLIKE '(?iu)\\W', 'a' RLIKE '((a{50}){50}){50}', 'a' RLIKE '\\p{L}{256}', regexp_replace('a b', '(?i)[^A]', '')
SELECT split('😀', ',*') -- differs: Spark cuts a character above U+FFFF in two
SELECT regexp_extract('a', 'a')
SELECT regexp_extract_all('a', '(a)', -1)
SELECT 'a' RLIKE '('
SELECT 'a' RLIKE '*a'
SELECT 'a' RLIKE 'a{'
SELECT 'a' RLIKE '\\y'
SELECT split('a', '[')
SELECT regexp_replace('a', 'a', '$1')
SELECT regexp_replace('a', 'a', '\\')
SELECT regexp_replace('a', 'a', 'b', 0)
