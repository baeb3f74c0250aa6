"""Write a caption for each frame of a race."""

from collections.abc import Sequence

from logreg_core.arrays import Ints
from logreg_core.naming import format_list
from logreg_lab.animation.narration import Caption
from logreg_lab.formatting import format_count
from logreg_lab.training.race_results import ConvergedRun, rank_converged_runs
from logreg_lab.training.result import TrainingResult


def narrate_race(runs: Sequence[TrainingResult], names: Sequence[str], frame_iterations: Ints) -> list[Caption]:
    """Return a caption for each of `frame_iterations`. The last one announces the winners."""
    ranking = rank_converged_runs(runs, names)
    captions = [_build_progress_caption(ranking, iteration) for iteration in frame_iterations[:-1]]
    return [*captions, _build_winner_caption(ranking)]


def _build_progress_caption(ranking: Sequence[ConvergedRun], iteration: int) -> Caption:
    """Return a caption that names the run that converged most recently, as of `iteration`."""
    finished = [converged for converged in ranking if converged.iteration <= iteration]
    if not finished:
        return "The race is on.", "All the runs start from the same weights, and try to reach the lowest cost."
    latest = finished[-1]
    return f"{latest.name} has converged,", f"after {format_count(latest.iteration, 'iteration')}."


def _build_winner_caption(ranking: Sequence[ConvergedRun]) -> Caption:
    if not ranking:
        return "There is no winner.", "No run has converged."
    best_iteration = ranking[0].iteration
    winners = [converged.name for converged in ranking if converged.iteration == best_iteration]
    return f"{format_list(winners)} converged first,", f"after {format_count(best_iteration, 'iteration')}."
