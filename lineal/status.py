"""The progress of recent jobs, gathered from the scheduler's notices."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from lineal.scheduler.commands import JobNotice, Notice, StageNotice, Status, TaskNotice

GROUP = "spark.jobGroup.id"
_RETAINED = 1000

T = TypeVar("T")


class SparkJobInfo(NamedTuple):
    jobId: int
    stageIds: list[int]
    status: str


class SparkStageInfo(NamedTuple):
    stageId: int
    currentAttemptId: int
    name: str
    numTasks: int
    numActiveTasks: int
    numCompletedTasks: int
    numFailedTasks: int


class SparkExecutorInfo(NamedTuple):
    host: str
    port: int
    cacheSize: int
    numRunningTasks: int
    usedOnHeapStorageMemory: int
    usedOffHeapStorageMemory: int
    totalOnHeapStorageMemory: int
    totalOffHeapStorageMemory: int


class StatusTracker:
    """Made by `SparkContext.statusTracker`. It remembers the last 1,000 jobs and stages."""

    def __init__(self, executors: Callable[[], list[SparkExecutorInfo]]) -> None:
        self._executors = executors
        self._jobs: dict[int, tuple[JobNotice, list[int]]] = {}
        self._stages: dict[int, tuple[StageNotice, Counter[Status]]] = {}
        self._ended_jobs: list[int] = []
        self._ended_stages: list[int] = []

    def getJobIdsForGroup(self, jobGroup: str | None = None) -> list[int]:
        """The jobs of a group, or of none, newest first.

        >>> sc.setJobGroup("audit", "the yearly audit")
        >>> _ = sc.range(3).count()
        >>> len(sc.statusTracker().getJobIdsForGroup("audit"))
        1
        """
        jobs = [job for job, _ in list(self._jobs.values())]
        return [job.job for job in reversed(jobs) if job.properties.get(GROUP) == jobGroup]

    def getActiveJobsIds(self) -> list[int]:
        """The jobs that are running.

        >>> sc.statusTracker().getActiveJobsIds()
        []
        """
        return [job.job for job, _ in list(self._jobs.values()) if job.status is Status.RUNNING]

    def getActiveStageIds(self) -> list[int]:
        """The stages that have a task running.

        >>> sc.statusTracker().getActiveStageIds()
        []
        """
        return [
            stage.stage
            for stage, tasks in list(self._stages.values())
            if stage.status is Status.RUNNING and tasks[Status.RUNNING]
        ]

    def getJobInfo(self, jobId: int) -> SparkJobInfo | None:
        """A job's status and the stages that it started.

        >>> _, tracker = sc.range(3).count(), sc.statusTracker()
        >>> tracker.getJobInfo(tracker.getJobIdsForGroup()[0]).status
        'SUCCEEDED'
        """
        found = self._jobs.get(jobId)
        return found and SparkJobInfo(jobId, sorted(found[1]), found[0].status.name)

    def getStageInfo(self, stageId: int) -> SparkStageInfo | None:
        """How far a stage has come.

        >>> _, tracker = sc.range(3, numSlices=3).count(), sc.statusTracker()
        >>> [stage] = tracker.getJobInfo(tracker.getJobIdsForGroup()[0]).stageIds
        >>> tracker.getStageInfo(stage).numCompletedTasks
        3
        """
        if (found := self._stages.get(stageId)) is None:
            return None
        stage, tasks = found
        counts = tasks[Status.RUNNING], tasks[Status.SUCCEEDED], tasks[Status.FAILED]
        return SparkStageInfo(stageId, stage.attempt, stage.site, stage.tasks, *counts)

    def getExecutorInfos(self) -> list[SparkExecutorInfo]:
        """One entry for each machine. This one, in local mode, listens on no port.

        >>> {info.numRunningTasks for info in sc.statusTracker().getExecutorInfos()}
        {0}
        """
        return self._executors()

    def _listen(self, notice: Notice) -> None:
        if isinstance(notice, TaskNotice):
            change = 1 if notice.status is Status.RUNNING else -1
            if stage := self._stages.get(notice.stage):
                stage[1][Status.RUNNING] += change
                stage[1][notice.status] += change < 0
        elif isinstance(notice, StageNotice):
            if notice.stage not in self._stages and (job := self._jobs.get(notice.job)):
                job[1].append(notice.stage)
            _, tasks = self._stages.get(notice.stage) or (None, Counter())
            self._stages[notice.stage] = notice, tasks
            if notice.status is not Status.RUNNING:
                _retire(notice.stage, self._ended_stages, self._stages)
        elif isinstance(notice, JobNotice):
            stages = self._jobs.get(notice.job, (None, []))[1]
            # A failure can hold a large exception.
            self._jobs[notice.job] = (
                notice._replace(failure=None) if notice.failure else notice,
                stages,
            )
            if notice.status is not Status.RUNNING:
                _retire(notice.job, self._ended_jobs, self._jobs)


def _retire(id: int, ended: list[int], records: dict[int, T]) -> None:
    ended.append(id)
    if len(ended) > _RETAINED:
        del records[ended.pop(0)]
