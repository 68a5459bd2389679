"""The progress bar of a slow job. There is one at a time, drawn by the thread that waits."""

import html
import importlib
import sys
import threading
from contextlib import suppress
from typing import Any

from tqdm import tqdm

from lineal.status import SparkStageInfo, StatusTracker

_FORMAT = "{desc} |{bar}| {n_fmt}/{total_fmt} tasks{postfix} [{elapsed}]"
_NOTEBOOK_COLUMNS = 100

_turn = threading.Lock()


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # no thread of tqdm's own: the waiting one redraws


_Bar.set_lock(threading.RLock())  # the usual lock is shared between processes, and needs one more


class _Cell:
    """A line of a notebook's output. Unlike a stream, it leaves nothing behind."""

    encoding = "utf-8"

    def __init__(self) -> None:
        display = importlib.import_module("IPython.display").display
        self._handle = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        if line := text.strip():
            shown = {"text/plain": line, "text/html": f"<pre>{html.escape(line)}</pre>"}
            self._handle.update(shown, raw=True)

    def flush(self) -> None:
        """Each write is shown at once."""

    def erase(self) -> None:
        self._handle.update({"text/plain": "", "text/html": ""}, raw=True)


class ProgressBar:
    def __init__(self, status: StatusTracker, job: int, notebook: bool) -> None:
        self._status, self._job, self._notebook = status, job, notebook
        self._bar: _Bar | None = None
        self._cell: _Cell | None = None
        self._has_turn = False

    def draw(self) -> None:
        self._has_turn = self._has_turn or _turn.acquire(blocking=False)
        if not (self._has_turn and (stage := self._stage())):
            return
        title = f"Stage {stage.stageId}: {stage.name}"
        done = min(stage.numCompletedTasks, stage.numTasks)
        notes = [f"{stage.numActiveTasks} running"]
        notes += [f"{stage.numFailedTasks} failed"] if stage.numFailedTasks else []
        with suppress(OSError, ValueError):  # a closed terminal is no reason to fail a job
            if self._bar is None:
                self._bar = self._new_bar(title, stage.numTasks, done)
            self._bar.desc, self._bar.total, self._bar.n = title, stage.numTasks, done
            self._bar.set_postfix_str(", ".join(notes))

    def clear(self) -> None:
        """Make way for what a task prints."""
        if self._bar is not None:
            with suppress(OSError, ValueError):
                self._bar.clear()

    def close(self) -> None:
        try:
            with suppress(OSError, ValueError):
                if self._bar is not None:
                    self._bar.close()
                if self._cell:
                    self._cell.erase()
        finally:
            if self._has_turn:
                _turn.release()

    def _new_bar(self, title: str, total: int, done: int) -> _Bar:
        place: dict[str, Any] = {"file": sys.stderr, "dynamic_ncols": True}
        if self._notebook:
            self._cell = _Cell()
            place = {"file": self._cell, "ncols": _NOTEBOOK_COLUMNS}
        return _Bar(desc=title, total=total, initial=done, bar_format=_FORMAT, leave=False, **place)

    def _stage(self) -> SparkStageInfo | None:
        """One of this job's that is running, or else one that it is waiting behind."""
        job, active = self._status.getJobInfo(self._job), self._status.getActiveStageIds()
        stages = [each for each in active if job and each in job.stageIds] or active
        return self._status.getStageInfo(stages[0]) if stages else None
