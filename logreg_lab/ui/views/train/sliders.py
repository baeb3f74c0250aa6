"""Build the player's view of the learning-rate and iteration sliders."""

from dataclasses import replace
from typing import Any

from logreg_lab.animation.menus import TrainingMenus
from logreg_lab.config.number_input import format_number_input
from logreg_lab.config.setting import Setting, apply_changes
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.sweep import is_sweep_affordable
from logreg_lab.ui.components.typed_slider import get_edit_id
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.sweeps import SweepOffer


def build_slider_views(context: PageContext, menus: TrainingMenus, is_partial: bool) -> dict[str, dict[str, Any]]:
    """Return the player's `view.sliders` for the run on screen. `is_partial` means that it is still being computed."""
    training = context.pipeline.training
    run = training.run
    # An automatic run can fall back to Newton's method, whose rate says nothing about the slider's optimizer.
    is_fallback = run.optimizer != training.optimizer_config.optimizer
    used_texts: dict[Setting[Any], str] = {
        OptimizerConfig.learning_rate: "" if is_fallback else format_number_input(run.learning_rate),
        OptimizerConfig.iterations: "" if is_partial else str(run.iterations),
    }
    return {
        setting.url_key: {
            "used_text": used_text,
            "edit_id": get_edit_id(context.session, setting),
            "sweep_url": _offer_sweep(context, setting, menus),
        }
        for setting, used_text in used_texts.items()
    }


def _offer_sweep(context: PageContext, setting: Setting[Any], menus: TrainingMenus) -> str | None:
    """Return the URL of the sweep over `setting`, which does not change with that setting, or None for large data."""
    pipeline, tasks = context.pipeline, context.tasks
    if not is_sweep_affordable(pipeline.problem, pipeline.optimizer_config.optimizer):
        return None
    offer = tasks.get_or_compute(
        SweepOffer,
        tasks.executor,
        context.session.id,
        setting,
        pipeline.problem,
        apply_changes(pipeline.optimizer_config, {setting: None}),
        pipeline.points,
        replace(menus),  # a copy, since the cache would evict the offer together with the menus of the last run
        pipeline.threshold,
        slot=setting,
    )
    return offer.url
