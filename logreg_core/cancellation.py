"""Cooperative cancellation of long computations that report no progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_current_check = ContextVar[Callable[[], None]]("cancellation_check", default=lambda: None)


@contextmanager
def install_cancellation_check(check: Callable[[], None]) -> Iterator[None]:
    """Within the block, `check_cancellation` calls `check`, which cancels the computation by raising."""
    with _current_check.set(check):
        yield


def check_cancellation() -> None:
    """Call the installed check, if there is one. A long loop calls this once per iteration."""
    _current_check.get()()
