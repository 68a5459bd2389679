"""RDDs, DataFrames and SQL in one program: each city's best month."""

from lineal.sql import SparkSession, Window
from lineal.sql import functions as F

spark = SparkSession.builder.appName("sales report").getOrCreate()

lines = ["Oslo 2026-01-05 20", "Oslo 2026-02-01 35", "Lima 2026-01-09 50", "Oslo 2026-01-30 25"]
sales = spark.sparkContext.parallelize(lines).map(str.split).toDF(["city", "day", "amount"])
sales.createOrReplaceTempView("sales")

monthly = spark.sql("""
    SELECT city, date_format(day, 'MMMM') AS month, sum(int(amount)) AS total
    FROM sales
    GROUP BY ALL""")
place = F.rank().over(Window.partitionBy("city").orderBy(F.desc("total")))
best = monthly.withColumn("place", place).where("place = 1").drop("place").orderBy("city")
best.explain()
print([tuple(row) for row in best.collect()])
