"""Test doubles that let the tests of the task package run without sleeping."""

from threading import Event

from logreg_lab.ui.tasks.clock import Clock

# The longest that a test waits for another thread. A passing test never reaches it.
TIMEOUT_SECONDS = 30


class SimulatedClock(Clock):
    """A clock whose waits return at once and advance its time. `after_sleep` is called after each sleep."""

    def __init__(self):
        self.time = 0.0
        self.after_sleep = lambda: None

    def get_time(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds
        self.after_sleep()

    def wait_for_event(self, event, timeout_seconds):
        if not event.is_set():
            self.time += max(timeout_seconds, 0)


class Gate:
    """A task function that signals its start, and blocks until `open` is called."""

    def __init__(self):
        self._started = Event()
        self._opened = Event()

    def __call__(self):
        self._started.set()
        assert self._opened.wait(TIMEOUT_SECONDS)
        return "passed"

    def wait_until_reached(self):
        assert self._started.wait(TIMEOUT_SECONDS)

    def open(self):
        self._opened.set()


def get_result(task):
    return task.future.result(TIMEOUT_SECONDS)


def get_exception(task):
    return task.future.exception(TIMEOUT_SECONDS)
