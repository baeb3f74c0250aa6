"""Playing a slow run while it is still being computed: the page shows a snapshot of it, and then reruns."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from time import monotonic

import streamlit as st

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import train_model
from logreg_lab.ui.components.player_position import PlayerPosition
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.tasks.page_tasks import ITERATION_PROGRESS_FORMAT
from logreg_lab.ui.tasks.task import Task

# A run is previewed after this much estimated work. With elapsed time, a busy server would preview quick runs too.
PREVIEW_AFTER_NANOSECONDS = 7e7
# A run with iterations longer than this occupies every core. It is previewed at once, and pauses for its first preview.
HEAVY_ITERATION_NANOSECONDS = 2e6
FIRST_PREVIEW_PAUSE_SECONDS = 0.4
SNAPSHOT_TIMEOUT_SECONDS = 5.0
# The delays between previews. Each preview takes time from the run, and the player has that much to play meanwhile.
FIRST_REFRESH_DELAY_SECONDS = 3.0
LATER_REFRESH_DELAY_SECONDS = 6.0


def get_partial_training(context: PageContext) -> TrainingResult | None:
    """Wait for the current run, and return a snapshot if it is slow. Return None if the finished run is to be used."""
    if _needs_finished_run(context):
        return None
    optimizer = context.pipeline.optimizer_config.optimizer
    iteration_nanoseconds = optimizer.estimate_iteration_nanoseconds(*context.pipeline.problem.train.X.shape)
    is_heavy = iteration_nanoseconds > HEAVY_ITERATION_NANOSECONDS

    def is_preview_due(task: Task) -> bool:
        if task.progress is None:
            return False
        iteration, _ = task.progress
        return is_heavy or iteration * iteration_nanoseconds > PREVIEW_AFTER_NANOSECONDS

    task = _wait_for_training(context, until=is_preview_due)
    pause_seconds = FIRST_PREVIEW_PAUSE_SECONDS if is_heavy and task.snapshot_count == 0 else 0.0
    snapshot = task.request_snapshot(pause_seconds)
    wait([task.future, snapshot], timeout=SNAPSHOT_TIMEOUT_SECONDS, return_when=FIRST_COMPLETED)
    if task.future.done() or not snapshot.done():
        return None
    partial_training: TrainingResult | None = snapshot.result()
    return partial_training


def wait_and_refresh_preview(context: PageContext) -> None:
    """Wait until the run has finished or its next preview is due, then rerun the page.

    No preview is due while other sessions are active, because rendering a large run would delay their pages.
    """
    start_time = monotonic()

    def is_refresh_due(task: Task) -> bool:
        delay_seconds = LATER_REFRESH_DELAY_SECONDS if task.snapshot_count > 1 else FIRST_REFRESH_DELAY_SECONDS
        return monotonic() > start_time + delay_seconds and not context.tasks.is_other_session_active()

    _wait_for_training(context, until=is_refresh_due)
    st.rerun()


def _needs_finished_run(context: PageContext) -> bool:
    """Return whether the user requested a download, or an iteration that may not have been computed yet."""
    if context.session.requested_download:
        return True
    if context.settings.get_value(PlayerConfig.iteration) is None:
        return False
    # An iteration that the player reported has been computed already.
    return not PlayerPosition(context.session, PlayerConfig.iteration).is_reported


def _wait_for_training(context: PageContext, until: Callable[[Task], bool]) -> Task:
    """Return the task behind `Pipeline.training` when it has finished or `until(task)` is true."""
    args = (context.pipeline.problem, context.pipeline.optimizer_config)
    return context.tasks.wait_for_task(
        train_model, args, slot=None, description="Training", progress_format=ITERATION_PROGRESS_FORMAT, until=until
    )
