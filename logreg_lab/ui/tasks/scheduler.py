"""Cooperative sharing of the interpreter between the tasks of different sessions.

Short tasks run one after another, because concurrent ones would spend half of their time contending for the global
interpreter lock. A task that outlasts its time slice keeps running, but no longer delays the start of others.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock

from logreg_lab.ui.tasks.clock import Clock

# How long a newly started task has priority over the tasks of other sessions.
TIME_SLICE_SECONDS = 0.1
# The most time slices for which a long task pauses at one progress report, so that it too makes progress.
MAX_YIELDED_SLICES = 5
# How long a session counts as active after it has started a task.
ACTIVITY_WINDOW_SECONDS = 3.0


@dataclass(frozen=True)
class _TimeSlice:
    session_id: str
    start_time: float
    task_finished: Event = field(default_factory=Event)


class Scheduler:
    """Gives each task a time slice as it starts. A task never waits for another task of its own session."""

    def __init__(self, clock: Clock, slice_seconds: float = TIME_SLICE_SECONDS) -> None:
        self._clock = clock
        self._slice_seconds = slice_seconds
        self._start_lock = Lock()
        self._latest_slice: _TimeSlice | None = None

    @contextmanager
    def acquire_time_slice(self, session_id: str) -> Iterator[None]:
        """Wait for the current time slice to end, then start one for the task that runs in the block."""
        with self._start_lock:
            self.yield_to_current_task(session_id)
            time_slice = _TimeSlice(session_id, self._clock.get_time())
            self._latest_slice = time_slice
        try:
            yield
        finally:
            time_slice.task_finished.set()

    def yield_to_current_task(self, session_id: str) -> None:
        """If another session has the time slice, wait until its task finishes or the slice expires."""
        if time_slice := self._get_other_sessions_slice(session_id):
            remaining_seconds = time_slice.start_time + self._slice_seconds - self._clock.get_time()
            self._clock.wait_for_event(time_slice.task_finished, remaining_seconds)

    def yield_to_other_sessions(self, session_id: str) -> None:
        """Wait while other sessions keep starting tasks, for at most `MAX_YIELDED_SLICES`.

        Each slice is waited out even if its task has finished, because its session is then rendering a page.
        """
        deadline = self._clock.get_time() + MAX_YIELDED_SLICES * self._slice_seconds
        while time_slice := self._get_other_sessions_slice(session_id):
            resume_time = min(time_slice.start_time + self._slice_seconds, deadline)
            remaining_seconds = resume_time - self._clock.get_time()
            if remaining_seconds <= 0:
                return
            self._clock.sleep(remaining_seconds)

    def is_other_session_active(self, session_id: str) -> bool:
        """Return whether another session started the latest task, within `ACTIVITY_WINDOW_SECONDS`."""
        time_slice = self._get_other_sessions_slice(session_id)
        return time_slice is not None and self._clock.get_time() < time_slice.start_time + ACTIVITY_WINDOW_SECONDS

    def _get_other_sessions_slice(self, session_id: str) -> _TimeSlice | None:
        """Return the latest time slice, unless it belongs to `session_id`."""
        time_slice = self._latest_slice
        if time_slice is None or time_slice.session_id == session_id:
            return None
        return time_slice
