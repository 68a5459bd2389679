CREATE TEMP VIEW d AS SELECT * FROM VALUES (0D), (-0.0D), (1D), (-1D), (0.5D), (2.5D), (-3.5D), (1e-12D), (1000D), (1e300D), (double('nan')), (double('inf')), (double('-inf')), (NULL) AS t(d)
SELECT d, sqrt(d), cbrt(d), exp(d), expm1(d), ln(d), log(d), log10(d), log2(d), log1p(d), log(2, d), log(d, 8), rint(d), sign(d), signum(d), abs(d), e(), pi() FROM d
SELECT d, sin(d), cos(d), tan(d), cot(d), sec(d), csc(d), asin(d), acos(d), atan(d), sinh(d), cosh(d), tanh(d), acosh(d), atanh(d), degrees(d), radians(d) FROM d
SELECT d, asinh(d), acosh(d) FROM d WHERE d <> 1e-12D
SELECT d, pow(d, 2), power(d, 0.5), power(1, d), power(-1, d), power(d, 0), power(0, d), atan2(d, -1), atan2(0, d), hypot(d, 3), hypot(d, d), pmod(d, 2), pmod(d, -2), pmod(float(d), 2F) FROM d
SELECT d, round(d), bround(d), round(d, 2), round(d, -3), round(d, 30), round(d, NULL), round(float(d)), width_bucket(d, 0, 10, 4), width_bucket(d, 10, -10, 4), width_bucket(1, d, 5, 3) FROM d
SELECT d, ceil(d), floor(d), ceiling(d) FROM d WHERE abs(d) < 1e10 OR d IS NULL
SELECT ceil(1e300D)
SELECT floor(double('nan'))
SELECT d, round(d, 2), bround(d, 2), round(d, 1), bround(d, -1), round(d, 15), round(float(d), 2), ceil(d, 1), floor(d, -1) FROM VALUES (2.675D), (1.005D), (-0.125D), (0.285D), (25D), (-0.001D), (0.49999999999999994D), (123456789012.345D), (1.45D) AS t(d)
SELECT d, round(d), round(d, 1), round(d, 5), round(d, -1), round(d, -5), bround(d), bround(d, 1), bround(d, -1), ceil(d), floor(d), ceil(d, 1), floor(d, 1), ceil(d, -1), floor(d, -4), ceil(d, 4), pmod(d, 7), pmod(d, 0.3), abs(d), sign(d) FROM VALUES (2.50), (-2.55), (99.95), (-99.99), (0.05), (25.00), (0), (NULL) AS t(d)
SELECT d, round(d, 2), bround(d, 17), round(d, -2), ceil(d, 3), floor(d, -2), ceil(d), round(d, -50) FROM VALUES (12345678901234567890.123456789012345675), (-99999999999999999999.999999999999999999) AS t(d)
SELECT round(99999999999999999999999999999999999999, -1)
SELECT n, round(n), round(n, -1), bround(n, -1), round(n, -30), round(bigint(n), 2), ceil(n), floor(n, -1), ceil(n, 1), pmod(n, 7), pmod(n, -7), pmod(tinyint(n), 3Y), pmod(n, 2.5), pmod(n, '4'), factorial(n), sqrt(n), round(string(n)), ceil(string(n)) FROM VALUES (0), (5), (-15), (25), (20), (21), (NULL) AS t(n)
SELECT round(127Y, -1)
SELECT round(1.5, id) FROM range(1)
SELECT pmod(1, 0)
SELECT sign(INTERVAL '-1' DAY), width_bucket(INTERVAL '3' DAY, INTERVAL '0' DAY, INTERVAL '10' DAY, 5), width_bucket(1, 0, 5, 0)
SELECT n, bin(n), hex(n), bit_count(n), bit_count(try_cast(n AS INT)), bit_count(n > 0), bit_get(n, 0), getbit(n, 63), bitmap_bit_position(n), bitmap_bucket_number(n) FROM VALUES (0L), (13), (-13), (32768), (32769), (-32768), (9223372036854775807), (NULL) AS t(n)
SELECT bitmap_count(X'FF01'), bitmap_count(X''), hex(1.9), hex(-1Y), bin('5'), bit_count(-1Y)
SELECT bit_get(1, 32)
SELECT s, conv(s, 10, 2), conv(s, 16, 10), conv(s, 16, -10), conv(s, 36, 16), conv(s, 2, 36), conv(s, 1, 10), conv(s, 10, 37), conv(s, -10, 2) FROM VALUES ('100'), ('-10'), (' fF '), ('12x4'), (''), ('-'), ('0'), ('?'), (NULL) AS t(s)
SELECT conv('FFFFFFFFFFFFFFFF', 16, -10), conv('-FFFFFFFFFFFFFFFF', 16, 10), conv('-FFFFFFFFFFFFFFFF', 16, -10), conv(15, 10, 16), conv('FFFFFFFFFFFFFFFF', 16, 10), conv('FFFFFFFFFFFFFFFF', 16, 2), conv('0000000000000000001', 16, 10)
SELECT conv('FFFFFFFFFFFFFFFFF', 16, 10)
SET spark.sql.ansi.enabled=false
SELECT round(127Y, -1), round(2147483647, -1), pmod(1, 0), pmod(1.5, 0), conv('FFFFFFFFFFFFFFFFF', 16, 10), ceil(1e300D), floor(double('nan')), sqrt('x')
