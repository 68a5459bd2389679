"""Running, labelling, watching and cancelling jobs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from lineal.scheduler.events import JobCancelled
from lineal.status import GROUP, StatusTracker
from lineal.threads import local

if TYPE_CHECKING:
    from lineal.context.core import SparkContext
    from lineal.rdd.api.core import RDD

T = TypeVar("T")
U = TypeVar("U")

_TAGS = "spark.job.tags"


def runJob(
    self: SparkContext,
    rdd: RDD[T],
    partitionFunc: Callable[[Iterable[T]], Iterable[U]],
    partitions: Sequence[int] | None = None,
    allowLocal: bool = False,
) -> list[U]:
    """What a function makes of each of some partitions, or of all, in one list.

    >>> sc.runJob(sc.range(6, numSlices=3), lambda part: [sum(part)], [0, 2])
    [1, 9]
    """
    count = rdd.getNumPartitions()
    wanted = range(count) if partitions is None else list(map(operator.index, partitions))
    if missing := [index for index in wanted if not 0 <= index < count]:
        raise ValueError(f"there is no partition {missing[0]} in an RDD that has {count}")
    return rdd.mapPartitions(partitionFunc)._submit(wanted).records()


def statusTracker(self: SparkContext) -> StatusTracker:
    """The progress of running and recent jobs.

    >>> sc.statusTracker().getActiveJobsIds()
    []
    """
    return self._engine.status


def setLocalProperty(self: SparkContext, key: str, value: str | None) -> None:
    """Set a property for this thread's jobs, whose tasks can read it. None removes it.

    >>> sc.setLocalProperty("owner", "billing")
    """
    if value is None:
        local.properties.pop(key, None)
    else:
        local.properties[key] = value


def getLocalProperty(self: SparkContext, key: str) -> str | None:
    """A property of this thread's, or None.

    >>> sc.setLocalProperty("owner", "billing")
    >>> sc.getLocalProperty("owner")
    'billing'
    """
    return local.properties.get(key)


def setJobDescription(self: SparkContext, value: str | None) -> None:
    """Describe this thread's jobs.

    >>> sc.setJobDescription("the daily report")
    """
    self.setLocalProperty("spark.job.description", value)


def setInterruptOnCancel(self: SparkContext, interruptOnCancel: bool) -> None:
    """Record the wish. The tasks of a cancelled job are stopped either way.

    >>> sc.setInterruptOnCancel(True)
    """
    self.setLocalProperty("spark.job.interruptOnCancel", str(bool(interruptOnCancel)).lower())


def setJobGroup(
    self: SparkContext, groupId: str, description: str, interruptOnCancel: bool = False
) -> None:
    """Put this thread's jobs in a group, which another thread can watch or cancel.

    >>> sc.setJobGroup("report", "the daily report")
    """
    self.setLocalProperty(GROUP, groupId)
    self.setJobDescription(description)
    self.setInterruptOnCancel(interruptOnCancel)


def getJobTags(self: SparkContext) -> set[str]:
    """The tags on this thread's jobs.

    >>> sc.getJobTags()
    set()
    """
    return _tags(local.properties)


def addJobTag(self: SparkContext, tag: str) -> None:
    """Tag this thread's jobs. A job has one group, but any number of tags.

    >>> sc.addJobTag("slow")
    >>> sc.getJobTags()
    {'slow'}
    """
    if not tag or "," in tag:
        raise ValueError(f"a job tag cannot be empty or hold a comma: {tag!r}")
    self.setLocalProperty(_TAGS, ",".join(sorted(self.getJobTags() | {tag})))


def removeJobTag(self: SparkContext, tag: str) -> None:
    """Stop tagging this thread's jobs with one tag.

    >>> sc.addJobTag("slow")
    >>> sc.removeJobTag("slow")
    >>> sc.getJobTags()
    set()
    """
    self.setLocalProperty(_TAGS, ",".join(sorted(self.getJobTags() - {tag})) or None)


def clearJobTags(self: SparkContext) -> None:
    """Stop tagging this thread's jobs.

    >>> sc.clearJobTags()
    """
    self.setLocalProperty(_TAGS, None)


def cancelJobGroup(self: SparkContext, groupId: str) -> None:
    """Cancel the running jobs of a group. Their actions raise `JobCancelledError`.

    >>> sc.cancelJobGroup("report")
    """
    _cancel(self, f"by its group {groupId!r}", lambda labels: labels.get(GROUP) == groupId)


def cancelJobsWithTag(self: SparkContext, tag: str) -> None:
    """Cancel the running jobs that have a tag.

    >>> sc.cancelJobsWithTag("slow")
    """
    _cancel(self, f"by its tag {tag!r}", lambda labels: tag in _tags(labels))


def cancelAllJobs(self: SparkContext) -> None:
    """Cancel every running job.

    >>> sc.cancelAllJobs()
    """
    _cancel(self, "along with all others", lambda labels: True)


def _tags(properties: dict[str, str]) -> set[str]:
    return set(filter(None, properties.get(_TAGS, "").split(",")))


def _cancel(context: SparkContext, reason: str, chosen: Callable[[dict[str, str]], bool]) -> None:
    loop = context._engine.loop
    for waiter in list(loop.waiters.values()):
        if chosen(waiter.properties):
            loop.post(JobCancelled(waiter.job, reason))
