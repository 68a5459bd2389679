"""The errors of Delta tables, under the names that `delta.exceptions` gives them."""

from lineal.sql.errors import PySparkException, SparkRuntimeException


class DeltaInvariantViolationException(SparkRuntimeException):
    """A row breaks a constraint."""


class DeltaConcurrentModificationException(PySparkException):
    """Another writer came first. Nothing was written, and the operation can be run again."""


class ConcurrentAppendException(DeltaConcurrentModificationException):
    """It added rows that this operation would have had to see."""


class ConcurrentDeleteDeleteException(DeltaConcurrentModificationException):
    """It removed a file that this operation replaces."""


class ConcurrentDeleteReadException(DeltaConcurrentModificationException):
    """It removed a file that this operation has matched rows of."""


class ConcurrentTransactionException(DeltaConcurrentModificationException):
    """It had the same `txnAppId`."""


class ConcurrentWriteException(DeltaConcurrentModificationException):
    """Others kept on coming first, or came before an optimize or a restore."""


class MetadataChangedException(DeltaConcurrentModificationException):
    """It changed the columns, the partitioning or the properties."""


class ProtocolChangedException(DeltaConcurrentModificationException):
    """It made the table."""
