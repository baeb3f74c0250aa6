"""One background call of a function: its result, its progress and its cancellation."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from logreg_lab.ui.tasks.clock import Clock

# A task is cancelled when no page has requested its result for this long, as after a move to another page.
IDLE_TIMEOUT_SECONDS = 3.0
# The idle timeout after a snapshot request. The page does not poll the task while it draws the snapshot.
SNAPSHOT_IDLE_TIMEOUT_SECONDS = 30.0


class TaskCancelledError(Exception):
    """The task was stopped before it had a result."""


class Task:
    """The call `function(*args)` for one session. `future` receives its result or its exception.

    If `reports_progress` is true, `function` takes a progress callback after `args`. Cancellation is cooperative: a
    running function stops at its next progress report or call of `logreg_core.cancellation.check_cancellation`.
    """

    def __init__(
        self, session_id: str, function: Callable[..., Any], args: tuple[Any, ...], reports_progress: bool, clock: Clock
    ) -> None:
        self.session_id = session_id
        self.function = function
        self.args = args
        self.reports_progress = reports_progress
        self.future = Future[Any]()
        self.progress: tuple[int, int] | None = None  # the completed and the total number of steps
        self.is_queued = True
        self.is_cancel_requested = False
        self.snapshot_count = 0
        self._clock = clock
        self._snapshot: Future[Any] | None = None
        self._snapshot_pause_seconds = 0.0
        self.reset_idle_timeout()

    @property
    def name(self) -> str:
        """The function's name. Unlike its `repr` or its arguments, this never contains user data."""
        return getattr(self.function, "__qualname__", type(self.function).__name__)

    @property
    def is_cancelled(self) -> bool:
        """Whether the task has stopped because of a cancellation."""
        return self.future.done() and isinstance(self.future.exception(), TaskCancelledError)

    def cancel(self) -> None:
        """Request that the task stop. This has no effect on a task that has finished."""
        self.is_cancel_requested = True

    def reset_idle_timeout(self, seconds: float = IDLE_TIMEOUT_SECONDS) -> None:
        """Record that a page needs the result, so that the task may run for another `seconds`."""
        self._idle_deadline = self._clock.get_time() + seconds

    def raise_if_cancelled(self) -> None:
        """Raise `TaskCancelledError` if `cancel` was called or the idle timeout has expired."""
        if self.is_cancel_requested or self._clock.get_time() > self._idle_deadline:
            raise TaskCancelledError

    def request_snapshot(self, pause_seconds: float) -> Future[Any]:
        """Return a future for the partial result at the next progress report, after which the task pauses.

        The future's value is None if the function provides no partial results.
        """
        self.reset_idle_timeout(SNAPSHOT_IDLE_TIMEOUT_SECONDS)
        self.snapshot_count += 1
        self._snapshot_pause_seconds = pause_seconds
        self._snapshot = Future()
        return self._snapshot

    def publish_snapshot(self, build_snapshot: Callable[[], Any] | None) -> None:
        """Resolve any pending snapshot request with `build_snapshot()`, then pause. The worker thread calls this."""
        snapshot = self._snapshot
        if snapshot is not None and not snapshot.done():
            snapshot.set_result(build_snapshot() if build_snapshot else None)
            self._clock.sleep(self._snapshot_pause_seconds)

    def depends_on(self, other: Task) -> bool:
        """Return whether the result of `other` is one of this task's arguments."""
        if not other.future.done() or other.future.exception() is not None:
            return False
        result = other.future.result()
        return result is not None and any(argument is result for argument in self.args)
