"""Renders the result of "Check my code"."""

import pandas as pd
import streamlit as st

from logreg_lab.lessons.code_check.feedback import (
    FUNCTION_CHECK_EXAMPLE,
    FUNCTION_CHECK_INTRODUCTION,
    VERDICT_HEADLINES,
    describe_caveats,
    describe_units,
    describe_verdict,
    list_bullet_points,
)
from logreg_lab.lessons.code_check.result import OPTIMUM_VERDICTS, Diagnosis
from logreg_lab.lessons.worked_step import DescentStep, build_step_sections
from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.components.downloads import render_copyable_code
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.views.learn.worked_step import render_worked_step


def _render_verdict(diagnosis: Diagnosis, training: TrainingResult) -> None:
    lines = [f"**{VERDICT_HEADLINES[diagnosis.verdict]}** {describe_verdict(diagnosis, training)}"]
    for finding in list_bullet_points(diagnosis):
        lines.append(f"- **{escape_markdown(finding.heading)}.** {escape_markdown(finding.message)}")
    text = "\n".join(lines)
    match diagnosis.verdict:
        case "optimum" if diagnosis.possible_mistakes:
            st.info(text, icon=":material/info:")
        case "match" | "optimum" | "near_optimum":
            st.success(text, icon=":material/check_circle:")
        case "convention":
            st.info(text, icon=":material/info:")
        case "mistake" | "suspected":
            st.warning(text, icon=":material/troubleshoot:")
        case "inconclusive" | "chaotic" | "other_degree":
            st.info(text, icon=":material/help:")
        case "not_finite" | "unknown":
            st.warning(text, icon=":material/help:")


def _render_comparison_table(diagnosis: Diagnosis) -> None:
    comparisons = diagnosis.comparisons
    columns = {
        "Value": [row.name for row in comparisons],
        "Matches": ["yes" if row.is_match else "no" for row in comparisons],
        "Yours": [row.printed_text for row in comparisons],
        "Ours": [f"{row.expected:.12g}" for row in comparisons],
    }
    if diagnosis.verdict not in OPTIMUM_VERDICTS and comparisons[0].optimal is not None:
        # The gradient at the optimum is rounding error, which rounding to decimal places hides.
        columns["At the optimum"] = [f"{round(row.optimal or 0, 9) + 0:.6g}" for row in comparisons]
    st.dataframe(pd.DataFrame(columns), hide_index=True)


def render_diagnosis(context: PageContext, diagnosis: Diagnosis, training: TrainingResult) -> None:
    """Render the verdict, a button for any settings that the student's code has, and the table of values."""
    _render_verdict(diagnosis, training)
    if settings := diagnosis.suggested_settings:
        st.button("Use your code's settings here", on_click=context.session.set_values, args=(settings,))
    for caveat in describe_caveats(diagnosis):
        st.caption(escape_markdown(caveat))
    if diagnosis.reference:
        _render_comparison_table(diagnosis)
        if units := describe_units(diagnosis.reference):
            st.caption(units)


def render_function_check() -> None:
    """Render an example of `check_implementation` to copy."""
    st.markdown(f"**Check your functions directly.** {FUNCTION_CHECK_INTRODUCTION}")
    render_copyable_code("function_check", FUNCTION_CHECK_EXAMPLE)


def render_unexplained_step(diagnosis: Diagnosis, training: TrainingResult) -> None:
    """Work through the first step of `training`, if nothing explains the student's numbers."""
    if diagnosis.verdict in ("unknown", "chaotic"):
        st.markdown("Here is the first step of the run above in full, to compare with yours line by line:")
        step = DescentStep(training.problem, training.run.path[0])
        render_worked_step(build_step_sections(step, training.run.learning_rate))
