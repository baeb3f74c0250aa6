"""The source of time for tasks and their scheduling."""

import time
from threading import Event


class Clock:
    """Reads the monotonic clock and blocks the calling thread. Tests substitute a subclass with simulated time."""

    def get_time(self) -> float:
        """Return the current time in seconds, from an arbitrary origin."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        """Block for `seconds`."""
        time.sleep(seconds)

    def wait_for_event(self, event: Event, timeout_seconds: float) -> None:
        """Block until `event` is set or `timeout_seconds` have passed."""
        event.wait(timeout_seconds)
