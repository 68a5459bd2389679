-- PIVOT, UNPIVOT and TABLESAMPLE, the statements about views and the cache, and odd syntax.
create temp view sales as select * from values ('a', 1, 10, 'x'), ('a', 2, 20, null), ('a', 2, 5, 'y'), ('b', 1, null, 'z'), (null, null, 7, 'w') as t(shop, q, amount, note)
create temp view wide as select * from values (1, 10, 20L, 'p', 'q'), (2, null, 5L, null, 'r'), (3, null, null, null, null) as t(id, a, b, c, d)
select * from (select shop, q, amount from sales) pivot (sum(amount) for q in (1, 2, 3, null))
select * from (select shop, q, amount from sales) pivot (sum(amount) as total, count(amount) for q in (1 as one, 2 two))
select * from sales pivot (max(note), count(amount) n for q in (1, 2))
select * from (select shop, q, note from sales) pivot (first(note) for q in ('1', 2))
select * from (select shop, q, amount from sales) pivot (sum(amount) for (shop, q) in (('a', 1) as a1, ('a', 2)))
select * from (select shop, q, amount from sales) s pivot (sum(s.amount) + 1 for shop in ('a', 'b')) where q = 1
select * from (select shop, amount from sales) s join (select 'a' k, 1 z) o on shop = k pivot (sum(amount) for shop in ('a'))
select * from sales pivot (amount for q in (1))
select * from sales pivot (sum(amount) for q in (amount))
select * from wide unpivot (v for n in (a, b))
select u.n, v from wide unpivot include nulls (v for n in (a as first, B)) u
select * from wide unpivot exclude nulls ((x, y) for n in ((a, c) as one, (b, d)))
select * from wide unpivot (v for n in (a, c))
select * from wide unpivot ((x, y) for n in ((a, c), (b)))
select id, (select max(v) from (select id i, a, b from wide) unpivot (v for n in (a, b)) where i = w.id) m from wide w
create temp view ids as select * from range(0, 20, 1, 2)
select * from ids tablesample (30 percent) repeatable (5)
select t.id from ids tablesample (bucket 1 out of 4) repeatable (1) t
select count(*) from ids tablesample (3 rows)
select count(*) from (select * from ids) tablesample (100 percent)
select * from ids tablesample (101 percent)
show tables like 'sal*|wide'
show views in default 'ids'
show tables in nowhere
show columns in sales
show functions like 'acos*'
show user functions
show databases
describe sales
desc table extended wide
describe query select 1 as a, 'x' b
describe nothing
cache table sales
cache lazy table few options ('storageLevel' 'DISK_ONLY') as select shop from sales where q = 1
select * from few
uncache table few
uncache table if exists nothing
uncache table nothing
clear cache
use default
use nowhere
drop table few
drop table if exists few
select * from few
select * from explode(collection => array(1, 2))
select mask('Ab-1', lowerChar => 'q', otherChar => '*') as masked
select abs(x => 1)
select t.a from values 1, 2 as t(a)
select t.col1 from values 1, 2 t
select interval 1 day -2 hours, interval '1' day + interval '1' hour, interval -'1 02' day to hour, interval 2 weeks
select date'2020-01-10' - interval 1 day + interval 1 month as a, timestamp'2020-01-10 00:00:00' - interval 1 day 2 hours as b
select interval 1 day * 2 as a, interval '1 02' day to hour as b, interval '-3' minute as c, interval 1.5 seconds d
select interval from (select 1 as interval)
select amount is not null, amount is null, q not in (1), q not between 1 and 1, note not like 'x' from sales
select 1 union select 2 intersect select 3
select 1 minus select 2
from sales select shop where q = 1
select * from (table ids) where id < 2
select 1 as a, 2 `b c`, 3 as `select`, 4 value, 5 as date, 6 as end
select 1 /* a */ + -- b
select 'a' 'b', "c", 'it\'s', r'\n', '\u0041', x'41'
select 1.e2, .5, 1e-1, 2d, 3f, 4bd, 5l, 6s, 7y, 1.5bd, -128y
select - - 1 as a, -(1) as b, + 1 as c, 1 - -1 as d, ~ 1 as e, ! true as f, not not true as g
select 1 == 1 as a, 1 <> 2 as b, 1 != 2 as c, 1 !> 2 as d, 1 !< 2 as e
select 2 between 1 and 3 and true as a, 1 + 1 in (2) as b, 1 < 2 = true as c, 7 div 2 * 2 as d, 1 || 2 + 3 as e
select cast('1' as integer) a, cast(1 as varchar(3)) b, cast(1 as dec(4, 1)) c, cast(1 as real) d, cast(1 as byte) e, '1'::int f, cast(1 as char(2)) g
select cast(null as void) a, cast(null as map<string, array<int>>) b, cast(null as struct<a int, `b c`: date>) c, cast(null as timestamp_ltz) d, cast(null as interval day to second) e
select int('1') a, string(1) b, date('2020-01-01') c, double(1) d, boolean(1) e, timestamp('2020-01-01') f
select shop, count(*) from sales group by shop with rollup
select shop, q, count(*) from sales group by shop, q grouping sets ((shop), ())
select shop from sales order by amount desc nulls first, 1 limit 2 offset 1
select shop from sales limit all offset 5
select s.* except (note, amount) from sales s where q = 1
select count(*) from sales a left semi join wide b on a.q = b.id anti join ids on a.amount = ids.id
select count(*) from sales natural left join wide
with a(x) as (select 1), b as (with c as (select * from a) select x + 1 y from c) select * from a, b
select (select 1) + 1 as a, exists (select 1) b, 1 in (select 1) c, 1 in ((select 1), 2) d
select sum(amount) over w as a, count(*) over (order by amount rows 1 preceding) b from sales window w as (partition by shop)
select like('a', 'a') a, left('abc', 1) b, if(true, 1, 2) c, rlike('a', 'a') d, array(1)[0] e, map(1, 2)[1] f, struct(1 as x).x g
select substring('abc' from 2 for 1) a, substr('abc' from 2) b, trim(both 'x' from 'xax') c, position('b' in 'abc') d, trim(leading from ' a') e
select null is unknown a, true is not false b, 1 is distinct from null c, 'a' like any ('a', 'b') d, 'a' not like all ('b', 'c') e, 'a' like some ('a') f
select cast(current_date as string) = cast(current_date() as string) as same
select 1 a where true
table ids union all table ids order by 1 limit 3
select 1,
select * from sales where q = 1 group by
select count(distinct q, shop) a, count(distinct (q)) b, sum(all q) c from sales
select case q when 1 then 'a' else 'b' end x, transform(array(1), (x, i) -> x + i) y from sales where shop = 'b'
select * from sales lateral view outer explode(array()) e as v where shop = 'b'
select * from wide, lateral (select a + 1 as e) where id = 1
(select 1 a) union all (select 2 order by 1 limit 1) order by a desc
select isnull(x), isnotnull(x), isnan(x), equal_null(x, null), negative(x), positive(x), mod(x, 2) from values (1.5d), (double('nan')), (null), (-0.0d) t(x)
select shiftleft(x, 1), shiftright(x, 33), shiftrightunsigned(x, 1), shiftleft(bigint(x), -1), shiftrightunsigned(bigint(x), 0) from values (1), (-2147483648), (2147483647), (-1), (null) t(x)
select input_file_name() from range(1) -- differs: rows that come from no file are an error, and not an empty name
