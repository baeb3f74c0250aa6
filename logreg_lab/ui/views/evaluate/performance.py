"""The view “How well does it predict?”: the current run's metrics and curves at one threshold."""

from dataclasses import replace
from typing import Any

import streamlit as st

from logreg_core.metrics import RankedPredictions
from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.analysis.cross_validation import choose_fold_count, cross_validate
from logreg_lab.animation.panels import plot_class_separation
from logreg_lab.config.setting import Setting
from logreg_lab.errors import InputError
from logreg_lab.report import performance
from logreg_lab.report.blocks import RowBlock
from logreg_lab.report.inputs import CROSS_VALIDATING_MESSAGE
from logreg_lab.report.thresholds import format_threshold, recommend_thresholds
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.split import DataSplit
from logreg_lab.ui.components.blocks import render_blocks
from logreg_lab.ui.components.messages import describe_current_model, render_convergence_warning, render_error
from logreg_lab.ui.components.setting_controls import render_slider, render_text_input
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import AppConfig

_THRESHOLD_CRITERIA: tuple[Setting[Any], ...] = (
    EvaluationConfig.miss_cost,
    EvaluationConfig.alarm_cost,
    EvaluationConfig.sensitivity,
)


def render_view(context: PageContext) -> None:
    """Render the metrics and charts, followed by the threshold recommendations and cross-validation."""
    pipeline = context.pipeline
    rows, rows_name = _render_row_controls(context)
    st.caption(describe_current_model(context))
    render_convergence_warning(context)
    predictions = context.tasks.get_or_compute(_score_with_trained_model, pipeline.training, rows)
    charts = performance.plot_main_charts(pipeline.dataset.label, predictions, pipeline.threshold, rows_name)
    separation = context.tasks.get_or_compute(plot_class_separation, pipeline.model, rows, pipeline.main_inputs)
    separation = replace(separation, note=f"{rows_name}. {separation.note}")
    metrics = performance.build_metrics_block(pipeline.problem, predictions, pipeline.threshold, rows_name)
    render_blocks([RowBlock([separation, *charts], column_count=3), metrics], "performance")
    with st.container():
        if render_persistent_widget(st.toggle, "Show more: F1, log-loss, lift and others", "more metrics", False):
            render_blocks(performance.build_further_blocks(predictions, pipeline.threshold, rows_name), "further")
    with st.container():
        _render_threshold_recommendations(context, predictions, rows_name)
    with st.container():
        _render_cross_validation(context)


def _render_row_controls(context: PageContext) -> tuple[DataSplit, str]:
    """Render the threshold and held-out controls. Return the rows selected for evaluation, and their name."""
    problem = context.pipeline.problem
    threshold_column, holdout_column, selector_column = st.columns(3, gap="medium")
    with threshold_column:
        render_slider(context, AppConfig.threshold, "page")
    with holdout_column:
        render_slider(context, ModelConfig.holdout_fraction, "page")
    with selector_column:
        if problem.holdout is None:
            st.caption(f"{performance.TRAINING_OPTIMISM_NOTE} For a fair test, hold some rows out.")
        elif st.radio("Judge on", ["held-out rows", "training rows"], horizontal=True) == "training rows":
            return problem.train, problem.train.describe_size("training")
    return performance.select_evaluation_rows(problem)


def _score_with_trained_model(training: TrainingResult, rows: DataSplit) -> RankedPredictions:
    """Score `rows`. The threshold is not an argument, so that changing it reuses the cached result."""
    return performance.score_rows(training.problem.build_model(training.theta), rows)


def _render_threshold_recommendations(context: PageContext, predictions: RankedPredictions, rows_name: str) -> None:
    pipeline = context.pipeline
    st.subheader("Which threshold?", anchor=False)
    for column, setting in zip(st.columns(len(_THRESHOLD_CRITERIA)), _THRESHOLD_CRITERIA, strict=True):
        with column:
            render_text_input(context, setting)
    recommendations = recommend_thresholds(
        pipeline.dataset.label, predictions, pipeline.threshold, pipeline.evaluation_config, rows_name
    )
    if not recommendations:
        st.caption(
            "A threshold of 0.5 is best if both kinds of error cost the same. To get another, enter their costs, "
            "or the share of positives that you must find."
        )
    for index, (threshold, explanation) in enumerate(recommendations):
        text_column, button_column = st.columns([6, 1], vertical_alignment="center")
        text_column.markdown(escape_markdown(explanation))
        button_column.button(
            f"Use {format_threshold(threshold)}",
            key=f"use {index} {threshold}",
            disabled=threshold == pipeline.threshold,
            on_click=context.session.set_value,
            args=(AppConfig.threshold, threshold),
        )


def _render_cross_validation(context: PageContext) -> None:
    pipeline = context.pipeline
    st.subheader("How would it do on new rows?", anchor=False)
    fold_count = pipeline.evaluation_config.folds
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _render_fold_controls(context)
    if not fold_count:
        return
    try:
        validation = context.tasks.get_or_compute_with_progress(
            cross_validate, pipeline.problem, fold_count, slot="current", description=CROSS_VALIDATING_MESSAGE
        )
    except InputError as error:
        render_error(error, context.session.apply_changes, st.info)
    else:
        blocks = performance.build_cross_validation_blocks(pipeline.problem, validation, pipeline.threshold)
        render_blocks(blocks, "folds")


def _render_fold_controls(context: PageContext) -> None:
    """Render the button that starts cross-validation, or else the fold count and the button that stops it."""
    session = context.session
    # Test for the typed text and not the parsed value, so that an invalid fold count stays visible for correction.
    if EvaluationConfig.folds.url_key in session.setting_texts:
        with st.container(width=160):
            render_text_input(context, EvaluationConfig.folds)
        st.button("Stop cross-validating", on_click=session.set_value, args=(EvaluationConfig.folds, None))
    else:
        fold_count = choose_fold_count(context.pipeline.problem)
        st.button("Cross-validate", on_click=session.set_value, args=(EvaluationConfig.folds, fold_count))
        st.caption(
            f"This divides the rows into {fold_count} folds, and tests each on a model fitted to the others.",
            width="stretch",
        )
