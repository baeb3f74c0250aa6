"""Progress reporting for computations that yield their results one at a time."""

from collections.abc import Iterable

from logreg_lab.training.result import ProgressCallback


def collect_with_progress[T](results: Iterable[T], total: int, progress: ProgressCallback | None) -> list[T]:
    """Return `results` as a list, calling `progress(completed, total)` after each one."""
    collected = []
    for result in results:
        collected.append(result)
        if progress:
            progress(len(collected), total)
    return collected
