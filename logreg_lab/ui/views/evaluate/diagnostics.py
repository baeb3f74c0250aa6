"""The view “Can the model be trusted?”: a finding for each check on the exact fit, with its details on request."""

from collections.abc import Callable

import streamlit as st

from logreg_lab.analysis.influence import InfluentialRows
from logreg_lab.analysis.linearity import LinearityTest, NumericFeature, compute_binned_log_odds
from logreg_lab.formatting import truncate_text
from logreg_lab.report import calibration, diagnostics, influence, linearity
from logreg_lab.report.findings import Finding, FindingStatus
from logreg_lab.training.problem import Problem
from logreg_lab.ui.components.blocks import render_blocks
from logreg_lab.ui.components.model_editor import render_model_editor, set_feature_power
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import render_persistent_widget
from logreg_lab.ui.context import PageContext

_MAX_SUGGESTED_FEATURES = 4
_TOGGLE_LABELS = {
    diagnostics.LINEARITY_TITLE: "Show each feature",
    diagnostics.INFLUENCE_TITLE: "Show the rows",
    diagnostics.AUC_TITLE: "Explain the AUC",
    diagnostics.CALIBRATION_TITLE: "Show the plot",
}
_STATUS_BADGES: dict[FindingStatus, str] = {
    "passed": ":green-badge[:material/check: No concern]",
    "warning": ":orange-badge[:material/warning: Look at this]",
    "inconclusive": ":gray-badge[:material/remove: Inconclusive]",
}


def render_view(context: PageContext) -> None:
    """Render each check. Raise `InputError` if there is no optimum, after rendering the model editor."""
    problem = context.pipeline.problem
    # Added powers can separate the classes, and the editor has the button that removes them.
    render_model_editor(context, expanded=problem.optimum is None and bool(problem.dataset.powers))
    problem.require_optimum()
    fold_count = context.pipeline.evaluation_config.folds
    results = diagnostics.run_diagnostics(problem, fold_count, context.tasks.get_or_compute_with_progress)
    details = _list_details(context, results)
    with st.container(gap="xsmall"):
        for title, finding in diagnostics.list_findings(problem, results).items():
            with st.container(border=True, gap="xsmall"):
                if _render_finding(title, finding, _TOGGLE_LABELS[title] if title in details else None):
                    details[title]()
                elif title == diagnostics.LINEARITY_TITLE:
                    _render_suggested_powers(context, results.linearity_tests)


def _list_details(context: PageContext, results: diagnostics.Diagnostics) -> dict[str, Callable[[], None]]:
    """Return the function that renders the details of each check that has any, by the check's title."""
    problem = context.pipeline.problem
    tests, rows, checks = results
    details = {diagnostics.AUC_TITLE: lambda: render_blocks(calibration.build_auc_details(problem, checks), "auc")}
    if features := context.tasks.get_or_compute(linearity.rank_numeric_features, problem, tests):
        details[diagnostics.LINEARITY_TITLE] = lambda: _render_linearity(context, tests, features)
    if rows:
        details[diagnostics.INFLUENCE_TITLE] = lambda: _render_influential_rows(problem, rows)
    if checks.calibration:
        details[diagnostics.CALIBRATION_TITLE] = lambda: render_blocks(
            calibration.build_calibration_details(problem, checks), "calibration"
        )
    return details


def _render_finding(title: str, finding: Finding, toggle_label: str | None) -> bool:
    """Render a check's title, status and sentence, with a toggle if it has a label. Return whether that is on."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{title}** &nbsp;{_STATUS_BADGES[finding.status]}", width="stretch")
        is_on = toggle_label and render_persistent_widget(st.toggle, toggle_label, f"details of {title}", False)
    st.markdown(escape_markdown(finding.text))
    return bool(is_on)


def _render_suggested_powers(context: PageContext, tests: list[LinearityTest]) -> None:
    """Render a button for each of the features that most clearly need powers."""
    ranked = linearity.sort_by_evidence(tests)
    curved = [result.feature for result in ranked if result.verdict in ("curved", "possibly curved")]
    if curved:
        with st.container(horizontal=True):
            for feature in curved[:_MAX_SUGGESTED_FEATURES]:
                _render_power_button(context, feature)


def _render_power_button(context: PageContext, feature: NumericFeature) -> None:
    """Render a button that gives `feature` the powers that were tested, or that removes those that it was given."""
    if feature.degree < feature.max_degree:
        action, degree, icon = "Add powers of", feature.max_degree, ":material/add:"
    elif feature.column in context.pipeline.dataset.powers:
        action, degree, icon = "Remove the powers of", 1, ":material/close:"
    else:
        return
    st.button(
        escape_markdown(f"{action} {truncate_text(feature.column)}"),
        key=f"linearity powers {hash(feature.column)} {degree}",
        on_click=set_feature_power,
        args=(context.session, feature.column, degree),
        icon=icon,
        disabled=context.session.pending_change is not None,
    )


def _render_linearity(context: PageContext, tests: list[LinearityTest], features: list[NumericFeature]) -> None:
    """Render the plot of one selected feature, and the table of all the tests."""
    problem, widget_values = context.pipeline.problem, context.session.page_state.widget_values
    feature_by_column = {feature.column: feature for feature in features}
    # The selection is stored, so that the plot stays on a feature whose rank changes when it gains powers.
    menu_name = f"linearity feature {hash(frozenset(feature_by_column))}"
    widget_values.setdefault(menu_name, features[0].column)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = render_persistent_widget(
            st.selectbox, "Feature to plot", menu_name, None, options=list(feature_by_column), width=260
        )
        feature = feature_by_column[column]
        _render_power_button(context, feature)
    binned = context.tasks.get_or_compute(compute_binned_log_odds, problem, feature.input_index)
    plot = linearity.plot_linearity(problem, column, binned)
    render_blocks([plot, *linearity.build_linearity_tables(problem, tests)], "linearity")


def _render_influential_rows(problem: Problem, rows: InfluentialRows) -> None:
    builders = (influence.build_influential_row_table, influence.build_refit_table, influence.build_row_value_table)
    render_blocks([build_table(problem, rows) for build_table in builders], "influence")
