"""A session's cached results.

The function and its arguments are the cache key, so a result is never used after anything that it depends on changes.
"""

from collections.abc import Callable, Hashable
from typing import Any

from logreg_lab.ui.tasks.task import Task

type _EntryKey = tuple[Callable[..., Any], Hashable]  # a function and a slot


class TaskCache:
    """Holds the latest task for each function and slot, which bounds the session's memory.

    Callers use different slots to keep several results of one function. Slots with equal arguments share one task.
    """

    def __init__(self) -> None:
        self._tasks: dict[_EntryKey, Task] = {}

    def get_or_submit(
        self, function: Callable[..., Any], args: tuple[Any, ...], slot: Hashable, submit: Callable[[], Task]
    ) -> Task:
        """Return the task for `function(*args)`, from `submit` if none is cached. It replaces the task in `slot`."""
        key = function, slot
        task = self._find_task(function, args)
        if self._tasks.get(key) is not task:
            self._evict(key)  # first, so that the old and the new result are never in memory together
        if task is None:
            task = submit()
        self._tasks[key] = task
        task.reset_idle_timeout()
        return task

    def clear_slot(self, slot: Hashable) -> None:
        """Evict the task of every function in `slot`."""
        for function, entry_slot in list(self._tasks):
            if entry_slot == slot:
                self._evict((function, slot))

    def cancel_all(self) -> None:
        """Cancel every unfinished task. Another thread may be using the cache meanwhile."""
        for task in list(self._tasks.values()):
            task.cancel()

    def _find_task(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Task | None:
        """Return the task for `function(*args)` in any slot, unless it was cancelled."""
        for task in self._tasks.values():
            if task.function == function and task.args == args and not task.is_cancelled:
                return task
        return None

    def _evict(self, key: _EntryKey) -> None:
        """Remove the entry `key`. Unless another slot shares its task, cancel that and evict its dependents."""
        task = self._tasks.pop(key, None)
        if task is None or task in self._tasks.values():
            return
        task.cancel()
        dependent_keys = [other_key for other_key, other in self._tasks.items() if other.depends_on(task)]
        for dependent_key in dependent_keys:
            self._evict(dependent_key)
