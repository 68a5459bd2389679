"""lineal's own version, and the version of Spark whose behaviour it follows."""

__version__ = "0.1.0"
SPARK_VERSION = "4.3.0"
