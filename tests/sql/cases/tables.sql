-- Tables. A CREATE that starts with a space is recorded as a query, with its error.
create table t (a int comment 'first', p string, b double) using parquet partitioned by (p)
select * from t
describe t
show columns in t
insert into t values (1, 1.5, 'x'), (2, null, null), (3, 2, '')
insert into table default.t partition (p = 'y') select 4L, 4
insert into t partition (p) select 5.9, 5, 7
insert into t (p, a) values ('z', 6)
insert into t by name select 'z' p, 7 A
with q as (select 8 a) insert into t select a, a, a from q
insert into t partition (p = null) values (9, 9)
select * from t
select default.t.a, t.b, spark_catalog.default.t.p from T where p = 'z'
select * from spark_catalog.default.t x join t y using (a) where x.p = 'y'
insert into t values (1, 2)
insert into t values (1, 2, 3, 4)
insert into t values ('1', 2, 'x')
insert into t values (true, 2, 'x')
insert into t values (1, 2, array(1))
insert into t values (3000000000, 2, 'x')
insert into t (a, a) values (1, 2)
insert into t (a, nothing) values (1, 2)
insert into t (a, b) values (1)
insert into t by name select 1 a, 2 nothing
insert into t partition (a = 1) values (1, 'x')
insert into t partition (p = 'x') (a, p) values (1, 'x')
insert into nothing values (1)
create temporary view over_t as select count(*) n from t
cache table t
select * from over_t
insert overwrite t partition (p = 'z') values (10, 10)
select * from t
select * from over_t
insert overwrite t partition (p = 'x') select 1, 1 where false
select * from t
set spark.sql.sources.partitionOverwriteMode = dynamic
insert overwrite t values (11, 11, 'y')
select * from t
set spark.sql.sources.partitionOverwriteMode = static
insert overwrite table t values (12, 12, 'q')
refresh table t
select * from t
insert into t select * from t
select * from t
show partitions t
truncate table t
select count(*) from t -- differs: the cache of Spark looks for the files that were deleted
 create table t (a int) using parquet
 create table t using parquet as select 1 a
 create table if not exists t using parquet as select 1 a
 create table u (a int, A int) using parquet
 create table u (a int) using parquet partitioned by (b)
 create table u (a int) using parquet partitioned by (a)
 create table u (a int) using parquet as select 1
 create table u using parquet
 create table `a/u` (a int) using parquet
 create table nowhere.u (a int) using parquet
 create table u (a array<int>) using csv
 create table u (a int, b int) using parquet clustered by (c) into 2 buckets
 create table u (a int, b int) using parquet clustered by (a) into 0 buckets
 create table u using parquet as select 1 / (id - id) a from range(1)
create table Plain as select id, id % 2 odd, named_struct('x', id, 'y', array(1)) s from range(3)
insert into plain select 7, 7, named_struct('y', 1, 'x', array(2.5))
insert into plain select 7, 7, named_struct('y', 1)
insert into plain select 7, 7, named_struct('y', 'a', 'x', array(2))
insert into plain by name select named_struct('y', array(4), 'x', 3) s, 8 id
select * from plain
create table c (a int, d date, s string) using csv options (header true, sep '|')
insert into c values (1, timestamp '2020-01-02 03:04:05', date '2020-01-02'), (null, null, null)
select * from c
create table j using json partitioned by (d, k) as select date '2020-01-02' d, '007' k, 1 v
insert into j partition (d = '2021-01-01', k) values (2, '08')
insert overwrite j partition (d = '2020-01-02', k) values (3, '09')
select * from j
show partitions j
create table n (a int not null, b int) using orc clustered by (a) sorted by (b) into 3 buckets
insert into n select id, -id from range(5)
insert into n values (null, 1)
select * from n
show tables
show views
drop view t
create temporary view c as select 'view' v
select * from c
drop table c
select count(*) from c
create database d
 create database d
 create database if not exists d
create table d.t as select 'in d' v
show databases
show tables in d
use d
select * from t
select current_database()
use default
drop database d
drop database default
drop database d cascade
drop database d
drop database if exists d
drop table t
select * from over_t
drop table t
drop table plain
drop table c purge
drop table j
drop table if exists n
show tables
