"""The bounded thread pool that runs the tasks of all sessions.

Two limits keep workers free for short tasks. One session cannot occupy more than a few workers, and long tasks cannot
occupy more than part of the pool. A task's duration is unknown in advance, so one that turns out to be long when that
part is full is stopped, and restarts when there is room. This is safe because a task is a pure function.

Log records name a task's function and an exception's type. They never include arguments, results or exception
messages, all of which can contain user data.
"""

import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from dataclasses import dataclass
from pathlib import PurePath
from threading import Lock
from typing import Any

from logreg_core.cancellation import install_cancellation_check
from logreg_lab.errors import InputError
from logreg_lab.ui.tasks.clock import Clock
from logreg_lab.ui.tasks.scheduler import Scheduler
from logreg_lab.ui.tasks.task import Task, TaskCancelledError

logger = logging.getLogger(__name__)

# A task that has run for this long is a long task: it counts towards `max_long_tasks`, and yields to other sessions.
LONG_TASK_SECONDS = 2.0


@dataclass(frozen=True)
class ExecutorLimits:
    """The most tasks that may run at once. The defaults let each of thirty students have a long run."""

    max_workers: int = 64
    max_long_tasks: int = 32
    max_tasks_per_session: int = 4


class _LongTaskLimitError(Exception):
    """Stops a task that became long while `max_long_tasks` others were running."""


class TaskExecutor:
    """Runs tasks in the order of submission, as far as `limits` allows."""

    def __init__(self, limits: ExecutorLimits | None = None, clock: Clock | None = None) -> None:
        self._limits = limits or ExecutorLimits()
        self._clock = clock or Clock()
        self._scheduler = Scheduler(self._clock)
        self._pool = self._create_pool()
        self._lock = Lock()  # guards the attributes below
        self._queued: list[Task] = []
        self._running: set[Task] = set()
        self._long: set[Task] = set()  # the queued and running tasks that are known to be long
        self._is_shut_down = False

    def submit(
        self, session_id: str, function: Callable[..., Any], args: tuple[Any, ...] = (), reports_progress: bool = False
    ) -> Task:
        """Queue the call `function(*args)` and return its task. Raise `RuntimeError` after `shutdown`."""
        task = Task(session_id, function, args, reports_progress, self._clock)
        with self._lock:
            if self._is_shut_down:
                raise RuntimeError("Cannot submit a task after the executor has shut down.")
            self._queued.append(task)
            self._dispatch()
        return task

    def is_other_session_active(self, session_id: str) -> bool:
        """Return whether a session other than `session_id` has recently started a task."""
        return self._scheduler.is_other_session_active(session_id)

    def shutdown(self, wait: bool = True) -> None:
        """Cancel every task and accept no more. If `wait` is true, block until the running ones have stopped."""
        with self._lock:
            self._is_shut_down = True
            for task in (*self._queued, *self._running):
                task.cancel()
            self._dispatch()
        self._pool.shutdown(wait)

    def _dispatch(self) -> None:
        """Drop the queued tasks that were cancelled, and start those that the limits allow. Requires the lock."""
        still_queued = []
        for task in self._queued:
            if task.is_cancel_requested:
                self._long.discard(task)
                _mark_cancelled(task)
            elif self._can_start(task):
                self._running.add(task)
                # Where a new thread inherits context variables, a worker would otherwise retain a page's data.
                Context().run(self._pool.submit, self._run_in_worker, task)
            else:
                still_queued.append(task)
        self._queued = still_queued

    def _can_start(self, task: Task) -> bool:
        if len(self._running) >= self._limits.max_workers:
            return False
        if task in self._long and self._is_at_long_task_limit():
            return False
        # A superseded task that is slow to stop must not delay its replacement.
        active_tasks = (other for other in self._running if not other.is_cancel_requested)
        session_task_count = sum(other.session_id == task.session_id for other in active_tasks)
        return session_task_count < self._limits.max_tasks_per_session

    def _is_at_long_task_limit(self) -> bool:
        return len(self._long & self._running) >= self._limits.max_long_tasks

    def _run_in_worker(self, task: Task) -> None:
        """Run `task` in its time slice, then release its worker. A task that is still unfinished is queued again."""
        try:
            with self._scheduler.acquire_time_slice(task.session_id):
                self._execute(task)
        finally:
            with self._lock:
                self._running.remove(task)
                if task.future.done():
                    self._long.discard(task)
                else:
                    self._long.add(task)
                    self._queued.append(task)
                self._dispatch()
                if not self._running and not self._is_shut_down:
                    self._release_idle_workers()

    def _create_pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._limits.max_workers, thread_name_prefix="logreg-task")

    def _release_idle_workers(self) -> None:
        """End the worker threads, for each of which Arrow's allocator keeps several megabytes. Requires the lock."""
        self._pool.shutdown(wait=False)
        self._pool = self._create_pool()

    def _execute(self, task: Task) -> None:
        """Call the task's function, and pass its result or its exception to the task's future."""
        task.is_queued = False
        start_time = self._clock.get_time()
        _log_event(logging.DEBUG, task, "started")
        try:
            result = self._call_function(task, start_time)
        except _LongTaskLimitError:
            _log_event(logging.WARNING, task, "was requeued, because too many long tasks are running")
            task.is_queued = True
            task.progress = None
        except TaskCancelledError:
            _mark_cancelled(task)
        except BaseException as error:
            if task.is_cancel_requested:  # at shutdown, for example, the pool of `logreg_core` refuses further work
                _mark_cancelled(task)
            else:
                _mark_failed(task, error)
        else:
            _log_event(logging.INFO, task, f"finished in {self._clock.get_time() - start_time:.3f} s")
            task.future.set_result(result)

    def _call_function(self, task: Task, start_time: float) -> Any:
        """Call the task's function with the callbacks through which it is cancelled, paused and observed."""

        def is_long() -> bool:
            return self._clock.get_time() > start_time + LONG_TASK_SECONDS

        def raise_if_stopped() -> None:
            task.raise_if_cancelled()
            if is_long():
                self._register_long_task(task)

        def report_progress(completed: int, total: int, build_snapshot: Callable[[], Any] | None = None) -> None:
            raise_if_stopped()
            task.progress = completed, total
            if is_long():
                self._scheduler.yield_to_other_sessions(task.session_id)
            else:
                self._scheduler.yield_to_current_task(task.session_id)
            task.publish_snapshot(build_snapshot)

        if task.is_cancel_requested:  # while it waited for its time slice
            raise TaskCancelledError
        args = (*task.args, report_progress) if task.reports_progress else task.args
        with install_cancellation_check(raise_if_stopped):
            return task.function(*args)

    def _register_long_task(self, task: Task) -> None:
        """Count `task` as long. Raise `_LongTaskLimitError` if that would exceed `max_long_tasks`."""
        with self._lock:
            # A helper thread of `logreg_core.parallel` can get here after the task has ended.
            if task in self._long or task not in self._running:
                return
            if self._is_at_long_task_limit():
                raise _LongTaskLimitError
            self._long.add(task)


def _log_event(level: int, task: Task, event: str) -> None:
    logger.log(level, "Session %.8s: task %s %s", task.session_id, task.name, event)


def _mark_cancelled(task: Task) -> None:
    """Give `task` a new `TaskCancelledError`. The traceback of the raised one would retain the working arrays."""
    _log_event(logging.INFO, task, "was cancelled")
    task.future.set_exception(TaskCancelledError())


def _mark_failed(task: Task, error: BaseException) -> None:
    """Give `task` the exception `error`, which the page raises again."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    level = logging.INFO if isinstance(error, InputError) else logging.ERROR
    _log_event(level, task, f"failed with {type(error).__name__} at {PurePath(frame.filename).name}:{frame.lineno}")
    if isinstance(error, Exception):
        task.future.set_exception(error)
        return
    # Streamlit displays only an Exception. Anything else would end the page's thread without a message.
    wrapper = RuntimeError(f"The computation was terminated by {error!r}.")
    wrapper.__cause__ = error
    task.future.set_exception(wrapper)
