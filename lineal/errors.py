"""The errors that lineal raises, divided by whose fault they are.

A wrong argument is a plain `ValueError` or `TypeError`, as in PySpark.
"""

import pickle


class LinealError(Exception):
    """The base of every error of lineal's own."""


class UsageError(LinealError, RuntimeError):
    """The program called something at a time or in a place where it has no meaning."""


class SerializationError(LinealError, pickle.PicklingError):
    """A function or a value of the program cannot be sent to another process."""


class UnsupportedError(LinealError, NotImplementedError):
    """Spark has this feature and lineal does not. The message names an alternative."""


class JobFailedError(LinealError):
    """A job ended without a result. If a task raised, its exception is the `__cause__`."""


class JobCancelledError(JobFailedError):
    """The job was cancelled, or its context was stopped."""


class ResultTooLargeError(JobFailedError):
    """The job's results passed `spark.driver.maxResultSize`."""


class RecomputedError(JobFailedError):
    """Lost data came back different after part of the old data had reached the program."""


class ClusterError(LinealError, RuntimeError):
    """The cluster cannot be reached, or is not fit for this program. The message says why."""


class StorageError(LinealError, OSError):
    """The machine could not keep or return lineal's scratch files."""
