"""Compare the current run with the exact optimum."""

import numpy as np
import streamlit as st

from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.number_formats import build_significant_formatter
from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.components.tables import render_table_block
from logreg_lab.ui.components.text import escape_markdown

_SIGNIFICANT_DIGITS = {"This run": 8, "Exact optimum": 8, "Difference": 2}


def render_optimum_comparison(training: TrainingResult) -> None:
    """Render the parameters and the cost of `training` beside those of the optimum, or explain why there is none."""
    problem = training.problem
    st.subheader("How close is the Train page's run to the exact optimum?", anchor=False)
    if problem.optimum is None:
        message = f"{problem.no_optimum_reason} Other programs also stop at large weights, each at different ones."
        st.info(escape_markdown(message))
        return
    run_values = np.append(training.theta, training.run.costs[-1])
    optimal_values = np.append(problem.optimum.theta, problem.optimum.cost)
    columns = {
        "Parameter": [*problem.terms.parameter_names, "cost"],
        "This run": run_values,
        "Exact optimum": optimal_values,
        "Difference": run_values - optimal_values,
    }
    formatters = {heading: build_significant_formatter(digits) for heading, digits in _SIGNIFICANT_DIGITS.items()}
    with st.container(key="beside_optimum"):
        render_table_block(TableBlock("Optimum", columns, formatters))
