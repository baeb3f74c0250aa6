"""The "Check my code" form: the settings of the run, and the inputs for what the student's program printed."""

from functools import partial
from itertools import batched
from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting
from logreg_lab.export.csv_files import build_training_rows_csv
from logreg_lab.formatting import quote_text
from logreg_lab.lessons.code_check.conventions import map_weight_counts_to_degrees
from logreg_lab.lessons.code_check.diagnosis import diagnose_numbers
from logreg_lab.lessons.code_check.feedback import VERDICT_HEADLINES, describe_run
from logreg_lab.lessons.code_check.printed_numbers import PrintedQuantities, Quantity, parse_printed_numbers
from logreg_lab.lessons.code_check.reference_script import MAX_SCRIPT_CELLS, generate_reference_script
from logreg_lab.lessons.code_check.result import Diagnosis
from logreg_lab.training.config import AUTOMATIC_SOLVER, ModelConfig, OptimizerConfig
from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.components.downloads import render_download_button
from logreg_lab.ui.components.setting_controls import render_text_input
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import apply_widget_changes, render_controlled_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import AppConfig
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.views.learn.diagnosis import render_diagnosis, render_function_check, render_unexplained_step
from logreg_lab.ui.views.learn.plain_descent import render_optimizer_notice, train_plain_descent

_QUANTITY_SETTINGS: dict[Quantity, Setting[str]] = {
    "cost": AppConfig.printed_cost,
    "w": AppConfig.printed_w,
    "b": AppConfig.printed_b,
    "dw": AppConfig.printed_dw,
    "db": AppConfig.printed_db,
    "accuracy": AppConfig.printed_accuracy,
}
_TEXTBOOK_SETTINGS: dict[Setting[Any], Any] = {
    ModelConfig.scaling: "none",
    ModelConfig.l1: 0.0,
    ModelConfig.holdout_fraction: 0.0,
    OptimizerConfig.start: "zeros",
}
_TEXTBOOK_ITERATIONS = 1000
# On a phone the two forms are stacked and the verdict is off the first screen, so its headline is repeated above them.
_HEADLINE_STYLE = "<style>@media (min-width: 641px) { div:has(> .st-key-verdict_headline) { display: none } }</style>"
# These sidebar settings are repeated in the form, because a phone hides the sidebar.
_REPEATED_SETTING_LABELS: dict[Setting[Any], str] = {
    OptimizerConfig.learning_rate: "Your learning rate α",
    OptimizerConfig.iterations: "Your iterations",
    ModelConfig.degree: "Your polynomial degree",
    ModelConfig.l2: "Your L2 penalty λ",
}


def _apply_textbook_settings(session: Session) -> None:
    """Set the textbook's run. An empty learning rate stays automatic, because no fixed one is stable on all data."""
    apply_widget_changes(session)  # text that was typed without Enter must not count as empty
    if not session.get_text(OptimizerConfig.iterations):
        session.set_value(OptimizerConfig.iterations, _TEXTBOOK_ITERATIONS)
    # Given the iterations, the automatic solver is plain gradient descent.
    session.set_values(_TEXTBOOK_SETTINGS | {OptimizerConfig.solver: AUTOMATIC_SOLVER})


def _render_run_settings(context: PageContext) -> None:
    session = context.session
    st.markdown("**1. Enter the settings that your code uses**")
    for row in batched(_REPEATED_SETTING_LABELS.items(), 2, strict=True):
        for column, (setting, label) in zip(st.columns(2, wrap=False), row, strict=True):
            with column:
                render_controlled_widget(
                    st.text_input,
                    label,
                    label,
                    session.get_text(setting),
                    partial(session.set_text, setting),
                    placeholder=setting.placeholder or setting.value_type.format_value(setting.default),
                )


def _render_textbook_button(session: Session) -> None:
    st.button(
        "Use the textbook's settings",
        on_click=_apply_textbook_settings,
        args=(session,),
        help="This turns off scaling, starts from zeros and trains on every row. It keeps what you typed above, and "
        "uses 1,000 iterations if that box is empty.",
    )


def _render_run_downloads(training: TrainingResult) -> None:
    is_too_large = training.problem.train.X.size > MAX_SCRIPT_CELLS
    render_download_button(
        "This run as a numpy script",
        "descent.py",
        generate_reference_script,
        training,
        disabled=is_too_large,
        help=f"A script holds at most {MAX_SCRIPT_CELLS:,} numbers." if is_too_large else None,
    )
    render_download_button("Training rows", "training_rows.csv", build_training_rows_csv, training.problem)


def _render_number_inputs(context: PageContext) -> None:
    st.markdown("**2. Paste any of your results, with all the digits**")
    rows: list[tuple[Setting[Any], ...]] = [
        (AppConfig.printed_cost, AppConfig.printed_accuracy),
        (AppConfig.printed_w, AppConfig.printed_b),
        (AppConfig.printed_dw, AppConfig.printed_db),
    ]
    for row in rows:
        for column, setting in zip(st.columns([3, 2]), row, strict=True):
            with column:
                render_text_input(context, setting)
    iteration_column, button_column = st.columns([3, 2], vertical_alignment="bottom")
    with iteration_column:
        render_text_input(context, AppConfig.printed_iteration)
    # The button needs no callback: clicking it takes the focus from an input, which submits its text.
    button_column.button("Check", type="primary", width="stretch")


def _parse_number_inputs(context: PageContext) -> PrintedQuantities:
    """Parse the filled inputs, and render a warning for each invalid one.

    Return nothing if any input is invalid, because a verdict on only the others would be misleading.
    """
    weight_counts = map_weight_counts_to_degrees(context.pipeline.problem)
    vector_lengths = [length for count in weight_counts for length in (count, count + 1)]
    printed = {}
    is_valid = True
    for quantity, setting in _QUANTITY_SETTINGS.items():
        text = context.settings.get_value(setting)
        if not text:
            continue
        expected_count, *other_counts = vector_lengths if quantity in ("w", "dw") else [1]
        try:
            printed[quantity] = parse_printed_numbers(text, expected_count, quantity, other_counts)
        except ValueError as error:
            warning = f"{setting.label} must be {error}: {quote_text(text)}."
            st.warning(escape_markdown(warning), icon=":material/error:")
            is_valid = False
    return printed if is_valid and not context.settings.is_invalid(AppConfig.printed_iteration) else {}


def _render_result(context: PageContext, training: TrainingResult) -> Diagnosis | None:
    """Render the diagnosis of any numbers in the form and the example of `check_implementation`. Return the former."""
    diagnosis = None
    if printed := _parse_number_inputs(context):
        iteration = context.settings.get_value(AppConfig.printed_iteration)
        diagnosis = context.tasks.get_or_compute_iterative(
            diagnose_numbers, printed, training, iteration, description="Comparing your numbers"
        )
        render_diagnosis(context, diagnosis, training)
    render_function_check()
    if diagnosis:
        render_unexplained_step(diagnosis, training)
    return diagnosis


def render_code_check(context: PageContext) -> None:
    """Render the form, and the diagnosis of any numbers in it."""
    st.html(_HEADLINE_STYLE)
    headline_container = st.container(key="verdict_headline")
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch", gap="xsmall"):
        _render_run_settings(context)
        summary_container = st.container(gap="xsmall")
        button_container = st.container(horizontal=True, gap="xsmall")
        with button_container:
            _render_textbook_button(context.session)
    with right, st.container(border=True, height="stretch", gap="xsmall"):
        _render_number_inputs(context)
    # Training comes after the inputs, so that they are on screen while it runs, and if it fails.
    training = train_plain_descent(context)
    summary_container.caption(escape_markdown(describe_run(training)))
    with button_container:
        _render_run_downloads(training)
    with st.container(gap="xsmall"):
        render_optimizer_notice(context)
        if diagnosis := _render_result(context, training):
            headline_container.markdown(f"**{VERDICT_HEADLINES[diagnosis.verdict]}** The details are below the form.")
