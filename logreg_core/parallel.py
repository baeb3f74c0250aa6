"""A parallel map on threads, which suits numpy and Arrow because they release the GIL while they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from queue import Empty, SimpleQueue

_MAX_THREADS = 8
_THREAD_COUNT = min(_MAX_THREADS, os.process_cpu_count() or 1)  # including the calling thread
# One pool for the process, so that concurrent and nested calls cannot multiply the threads. It holds no data.
_POOL = ThreadPoolExecutor(max(1, _THREAD_COUNT - 1))


def map_parallel[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return `function(item)` for each of `items`, in order, so that their sum is the same on any number of cores.

    The calling thread takes part, and processes all the items if the pool is busy with other calls.
    """
    if len(items) < 2:
        return [function(item) for item in items]
    results: dict[int, R] = {}
    # Iterators are not thread-safe on a free-threaded build, so threads claim indices from a queue.
    pending_indices = SimpleQueue[int]()
    for index in range(len(items)):
        pending_indices.put(index)

    def process_pending() -> None:
        while True:
            try:
                index = pending_indices.get_nowait()
            except Empty:
                return
            results[index] = function(items[index])

    worker_count = min(_THREAD_COUNT, len(items)) - 1
    # The copied context carries numpy's error state to the workers.
    futures = [_POOL.submit(copy_context().run, process_pending) for _ in range(worker_count)]
    process_pending()
    for future in futures:
        if not future.cancel():
            future.result()
    return [results[index] for index in range(len(items))]
