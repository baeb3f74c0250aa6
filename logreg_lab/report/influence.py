"""The finding and the tables of the check for influential rows."""

from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.model import compute_logits, sigmoid
from logreg_lab.analysis.influence import InfluentialRows
from logreg_lab.analysis.validity import explain_missing_influence
from logreg_lab.formatting import format_number, quote_text
from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.coefficients import INTERCEPT_LABEL
from logreg_lab.report.findings import Finding
from logreg_lab.report.number_formats import (
    Formatter,
    build_fixed_formatter,
    build_significant_formatter,
    format_precise_probability,
)
from logreg_lab.training.problem import Problem

_MIN_IMPORTANT_SHIFT = 1.0  # the change in a weight, in standard errors, from which a single row decides too much
_format_shift = build_fixed_formatter(2)


def _compute_shifts(problem: Problem, rows: InfluentialRows) -> Floats:
    """Return how many standard errors each weight moves without each row, with shape (rows, terms)."""
    fit = problem.require_optimum()
    assert fit.standard_errors is not None
    return np.abs(rows.thetas_without_each[:, :-1] - fit.w) / fit.standard_errors[:-1]


def describe_influence(problem: Problem, rows: InfluentialRows | None) -> Finding:
    """Say how far the most influential row moves a weight."""
    if rows is None:
        return Finding("inconclusive", f"Influential rows are not listed. {explain_missing_influence(problem)}")
    shifts = _compute_shifts(problem, rows)
    row, term = np.unravel_index(shifts.argmax(), shifts.shape)  # the first NaN, if there is one
    removed = f"line {rows.line_numbers[row]}"
    if problem.train.has_frequency_weights:
        removed = f"one case of {removed}"
    if np.isnan(shifts[row, term]):
        return Finding("warning", f"The fit depends on {removed}: without it, no optimum would exist.")
    weight = f"the weight of {quote_text(problem.terms.names[term])}"
    shift = f"{_format_shift(shifts[row, term])} standard errors"
    if shifts[row, term] < _MIN_IMPORTANT_SHIFT:
        return Finding(
            "passed", f"No single row decides the fit: leaving out {removed} moves {weight} by only {shift}."
        )
    before, after = (format_number(w[term], 3) for w in (problem.require_optimum().w, rows.thetas_without_each[row]))
    return Finding("warning", f"Leaving out {removed} moves {weight} from {before} to {after}, which is {shift}.")


def build_influential_row_table(problem: Problem, rows: InfluentialRows) -> TableBlock:
    """Return a table with each row's line number, class, prediction and measures of influence."""
    train, names = problem.train, problem.dataset.label.names
    z = compute_logits(train.X[rows.row_indices], problem.require_optimum().theta)
    columns: dict[str, Any] = {
        "Line": rows.line_numbers,
        "Actual class": [names[int(label)] for label in train.y[rows.row_indices]],
        "Predicted": sigmoid(z),
        "Leverage": rows.leverages,
        "Cook's distance": rows.cooks_distances,
    }
    formatters: dict[str, Formatter] = {"Line": str, "Predicted": format_precise_probability}
    formatters |= dict.fromkeys(("Leverage", "Cook's distance"), build_significant_formatter(3))
    note = (
        f"Predicted is the probability of {quote_text(names[1])}. Leverage is high where a row's features are unusual. "
        "Cook's distance measures how far the row pulls all the weights together."
    )
    if train.has_frequency_weights:
        note += " The figures are for one case of each line."
    return TableBlock("Most influential rows", columns, formatters, note)


def build_refit_table(problem: Problem, rows: InfluentialRows) -> TableBlock:
    """Return a table of each term's weight with all the rows, without each influential row, and without them all."""
    thetas = {
        "With all rows": problem.require_optimum().theta,
        **{
            f"Without {name}": theta
            for name, theta in zip(_name_rows(problem, rows), rows.thetas_without_each, strict=True)
        },
        f"Without all {len(rows.row_indices)}": rows.theta_without_all,
    }
    note = "Look for mistakes in these rows, but do not drop a correct row only because it is influential."
    if np.isnan(list(thetas.values())).any():
        note += " A column is empty where no unique optimum remains."
    columns = {"Weight of": [*problem.terms.names, INTERCEPT_LABEL], **thetas}
    return TableBlock("Weights without them", columns, dict.fromkeys(thetas, format_number), note)


def build_row_value_table(problem: Problem, rows: InfluentialRows) -> TableBlock:
    """Return a table of each input's mean, and its value in each influential row."""
    values = {"Mean": problem.ranges.mean}
    for name, inputs in zip(_name_rows(problem, rows), problem.train.inputs[rows.row_indices], strict=True):
        values[f"In {name}"] = inputs
    columns = {"Input": problem.terms.input_names, **values}
    return TableBlock("Their values", columns, dict.fromkeys(values, format_number))


def _name_rows(problem: Problem, rows: InfluentialRows) -> list[str]:
    """Return a distinct name for each row. A line of events and failures gives two rows, one of each class."""
    names = [f"line {line_number}" for line_number in rows.line_numbers]
    if problem.train.groups is None:
        return names
    labels = problem.train.y[rows.row_indices]
    return [f"{name} ({'event' if label else 'failure'})" for name, label in zip(names, labels, strict=True)]
