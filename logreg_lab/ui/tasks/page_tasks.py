"""The interface through which a page obtains the results of slow functions."""

from collections.abc import Callable, Hashable
from concurrent.futures import wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from logreg_lab.training.result import ProgressCallback
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.streamlit_compat import Container
from logreg_lab.ui.tasks.executor import TaskExecutor
from logreg_lab.ui.tasks.progress import ProgressBar
from logreg_lab.ui.tasks.task import Task

ITERATION_PROGRESS_FORMAT = "iteration {:,} of at most {:,}"
STEP_PROGRESS_FORMAT = "{:,} of {:,}"

POLL_INTERVAL_SECONDS = 0.02
# A task that stays queued means a busy server, where the polling of thirty sessions is itself a noticeable load.
QUEUED_POLL_INTERVAL_SECONDS = 0.3
# How long a prefetched task may run before a page requests its result.
PREFETCH_TIMEOUT_SECONDS = 15.0


@dataclass(frozen=True)
class PageTasks:
    """Runs functions in the background for one rerun, caches their results and shows their progress.

    Each function must be pure. Its result is reused until the same `slot` is requested with other arguments, and an
    exception that it raises is raised again to the caller. `description` is the text of the progress bar.
    """

    session: Session
    executor: TaskExecutor
    progress_placeholder: Container

    def get_or_compute[T, *Args](
        self, function: Callable[[*Args], T], *args: *Args, slot: Hashable = None, description: str = "Working"
    ) -> T:
        """Return `function(*args)` from the cache, or else wait for a background task to compute it."""
        result: T = self.wait_for_task(function, args, slot, description).future.result()
        return result

    def get_or_compute_iterative[T, *Args](
        self, function: Callable[[*Args, ProgressCallback], T], *args: *Args, slot: Hashable = None, description: str
    ) -> T:
        """Return `function(*args, progress)`, where `progress` receives the iteration and its upper limit."""
        result: T = self.wait_for_task(function, args, slot, description, ITERATION_PROGRESS_FORMAT).future.result()
        return result

    def get_or_compute_with_progress[T](self, function: Callable[..., T], *args: Any, slot: str, description: str) -> T:
        """Return `function(*args, progress)`, where `progress` receives the completed and the total step counts."""
        result: T = self.wait_for_task(function, args, slot, description, STEP_PROGRESS_FORMAT).future.result()
        return result

    def prefetch[*Args](self, function: Callable[[*Args], Any], *args: *Args, slot: Hashable = None) -> None:
        """Start `function(*args)` for a later `get_or_compute`, unless that would compete with another session."""
        if not self.is_other_session_active():
            submit = partial(self.executor.submit, self.session.id, function, args)
            task = self.session.task_cache.get_or_submit(function, args, slot, submit)
            task.reset_idle_timeout(PREFETCH_TIMEOUT_SECONDS)

    def wait_for_task(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        slot: Hashable,
        description: str,
        progress_format: str | None = None,
        until: Callable[[Task], bool] | None = None,
    ) -> Task:
        """Return the task for `function(*args)` when it has finished, or earlier if `until(task)` is true.

        `function` receives a progress callback only if `progress_format` is given. A task that is cancelled meanwhile
        is submitted again.
        """
        reports_progress = progress_format is not None
        submit = partial(self.executor.submit, self.session.id, function, args, reports_progress)
        progress_bar = ProgressBar(self.progress_placeholder, description, progress_format)
        while True:
            task = self.session.task_cache.get_or_submit(function, args, slot, submit)
            if until is not None and until(task):
                break
            is_server_busy = task.is_queued and progress_bar.update_count > 0
            wait([task.future], QUEUED_POLL_INTERVAL_SECONDS if is_server_busy else POLL_INTERVAL_SECONDS)
            if task.future.done() and not task.is_cancelled:
                break
            if task.is_cancel_requested:
                # After a disconnection, drawing lets Streamlit stop this rerun before it submits the task again.
                self.progress_placeholder.empty()
            progress_bar.update(task.progress)
        progress_bar.hide()
        return task

    def is_other_session_active(self) -> bool:
        """Return whether another session has recently started a task."""
        return self.executor.is_other_session_active(self.session.id)
