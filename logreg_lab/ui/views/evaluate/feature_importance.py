"""The view “What matters?”: the exact fit's odds ratios, effect plots, tests and coefficients."""

import streamlit as st

from logreg_lab.analysis.effects import FeatureEffect, compute_effects
from logreg_lab.analysis.inference import InferenceResult, is_inference_fast
from logreg_lab.report.blocks import TextBlock
from logreg_lab.report.coefficients import build_coefficient_blocks, build_collinearity_warning, build_withheld_notice
from logreg_lab.report.diagnostics import build_small_sample_warning
from logreg_lab.report.feature_effects import MAX_EFFECT_PLOTS, build_effect_blocks
from logreg_lab.report.feature_importance import build_importance_summary, build_ranking_table
from logreg_lab.report.odds_ratios import build_forest_plot, build_reading_example, run_odds_ratio_analysis
from logreg_lab.ui.components.blocks import render_blocks
from logreg_lab.ui.components.model_editor import render_model_editor
from logreg_lab.ui.components.widgets import render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.views.evaluate.odds_ratios import render_odds_ratio_table

_INITIAL_PLOT_COUNT = 3
_SHOW_ALL_KEY = "all effects"


def render_view(context: PageContext) -> None:
    """Render the odds ratios, effect plots and coefficients. Raise `InputError` if there is no optimum.

    The model editor is rendered first, so it stays available after that error.
    """
    render_model_editor(context)
    problem, page_state = context.pipeline.problem, context.session.page_state
    problem.require_optimum()
    model_key = (context.session.model_key, problem.model_config)
    include_tests = is_inference_fast(problem) or page_state.tested_model_key == model_key
    inputs = context.pipeline.report_inputs
    analysis = run_odds_ratio_analysis(inputs, context.tasks.get_or_compute_with_progress, include_tests)
    inference = analysis.inference
    effects = context.tasks.get_or_compute(compute_effects, problem)

    def request_tests() -> None:
        page_state.tested_model_key = model_key

    with st.container():
        summary = [
            *build_importance_summary(effects, inference),
            *build_withheld_notice(problem),
            *(TextBlock(note, "info") for note in analysis.unused_amount_notes),
            *build_small_sample_warning(problem),
        ]
        render_blocks(summary, "summary")
        if not include_tests:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Test each feature", on_click=request_tests, type="primary")
                results = (
                    "tests, crude odds ratios and intervals"
                    if problem.model_config.firth
                    else "tests and crude odds ratios"
                )
                st.caption(f"The {results} need many refits, which take a while on this data.", width="stretch")
    render_odds_ratio_table(context, analysis)
    with st.container():
        blocks = [
            *build_reading_example(analysis, effects),
            *build_collinearity_warning(problem, inference),
            *build_forest_plot(analysis),
        ]
        render_blocks(blocks, "odds_ratios")
    with st.container():
        _render_effect_plots(context, effects, inference)
    with st.expander("Tests, coefficients and measures of fit"):
        heading = TextBlock("Each feature's test" if inference.tests else "Importance", "heading")
        render_blocks([heading, build_ranking_table(problem, effects, inference)], "ranking")
        render_blocks(build_coefficient_blocks(problem, inference), "coefficients")


def _render_effect_plots(context: PageContext, effects: list[FeatureEffect], inference: InferenceResult) -> None:
    """Render the most important features' plots, with a toggle below them for the rest."""
    shows_all = context.session.page_state.widget_values.get(_SHOW_ALL_KEY)
    max_plots = MAX_EFFECT_PLOTS if shows_all else _INITIAL_PLOT_COUNT
    render_blocks(build_effect_blocks(context.pipeline.problem, effects, inference, max_plots), "effects")
    extra_count = min(len(effects), MAX_EFFECT_PLOTS) - _INITIAL_PLOT_COUNT
    if extra_count > 0:
        render_persistent_widget(st.toggle, f"Show {extra_count} more", _SHOW_ALL_KEY, False)
