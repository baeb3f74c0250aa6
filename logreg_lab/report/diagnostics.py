"""The section “Can the model be trusted?”: all the checks on the exact fit, each with its finding and its details."""

import math
from typing import NamedTuple

from logreg_lab.analysis.calibration import PredictionChecks, check_predictions
from logreg_lab.analysis.cross_validation import find_minority_class
from logreg_lab.analysis.influence import InfluentialRows, find_influential_rows
from logreg_lab.analysis.linearity import LinearityTest, compute_binned_log_odds, run_linearity_tests
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.report import calibration, influence, linearity
from logreg_lab.report.blocks import Block, RowBlock, TextBlock
from logreg_lab.report.findings import Finding
from logreg_lab.report.inputs import TaskRunner
from logreg_lab.training.problem import Problem

MIN_EVENTS_PER_PARAMETER = 10  # with fewer cases of the rarer class per term, intervals and tests are unreliable
_MAX_LINEARITY_PLOTS = 6
_SLOT = "current"

# The title of each check, in reading order.
LINEARITY_TITLE = "Linearity"
INFLUENCE_TITLE = "Influential rows"
AUC_TITLE = "AUC"
CALIBRATION_TITLE = "Calibration"
SAMPLE_SIZE_TITLE = "Events per parameter"


class Diagnostics(NamedTuple):
    """The results of the checks that refit the model."""

    linearity_tests: list[LinearityTest]
    influential_rows: InfluentialRows | None
    prediction_checks: PredictionChecks


def run_diagnostics(problem: Problem, fold_count: int | None, run_task: TaskRunner) -> Diagnostics:
    """Run every check on the optimum of `problem`. A `fold_count` of None is the default number of folds."""
    return Diagnostics(
        run_task(run_linearity_tests, problem, slot=_SLOT, description="Testing linearity"),
        run_task(find_influential_rows, problem, slot=_SLOT, description="Refitting without influential rows"),
        run_task(check_predictions, problem, fold_count, slot=_SLOT, description="Checking calibration"),
    )


def compute_events_per_parameter(problem: Problem) -> float:
    """Return the number of training cases of the rarer class for each weight. The bias is not counted."""
    return find_minority_class(problem).case_count / len(problem.terms.factors)


def describe_sample_size(problem: Problem) -> Finding:
    """Say whether the rarer class has enough cases for the number of terms."""
    minority, ratio = find_minority_class(problem), compute_events_per_parameter(problem)
    counts = (
        f"{format_count(minority.case_count, 'case')} of {quote_text(minority.name)} for "
        f"{format_count(len(problem.terms.factors), 'term')}"
    )
    per_term = f"{math.floor(10 * ratio) / 10:,.1f} per term"  # rounded down, so that 9.96 does not read as enough
    if ratio >= MIN_EVENTS_PER_PARAMETER:
        return Finding(
            "passed", f"The fit has {counts}, or {per_term}, and {MIN_EVENTS_PER_PARAMETER} is the usual minimum."
        )
    if problem.model_config.is_penalized:
        return Finding("inconclusive", f"The fit has only {counts}, or {per_term}, so it relies on its penalty.")
    advice = f"With fewer than {MIN_EVENTS_PER_PARAMETER} per term, take the intervals and p-values as rough."
    return Finding("warning", f"The fit has only {counts}. {advice}")


def build_small_sample_warning(problem: Problem) -> list[Block]:
    """Return the finding of `describe_sample_size` if it is a warning, or else no block."""
    finding = describe_sample_size(problem)
    return [finding.block] if finding.status == "warning" else []


def list_findings(problem: Problem, diagnostics: Diagnostics) -> dict[str, Finding]:
    """Return the finding of each check, by its title."""
    return {
        LINEARITY_TITLE: linearity.describe_linearity(problem, diagnostics.linearity_tests),
        INFLUENCE_TITLE: influence.describe_influence(problem, diagnostics.influential_rows),
        AUC_TITLE: calibration.describe_auc(problem, diagnostics.prediction_checks),
        CALIBRATION_TITLE: calibration.describe_calibration(problem, diagnostics.prediction_checks),
        SAMPLE_SIZE_TITLE: describe_sample_size(problem),
    }


def build_diagnostic_warnings(problem: Problem, diagnostics: Diagnostics) -> list[Block]:
    """Return the findings that are warnings, for the summary of a report."""
    return [finding.block for finding in list_findings(problem, diagnostics).values() if finding.status == "warning"]


def build_finding_blocks(problem: Problem, diagnostics: Diagnostics) -> list[Block]:
    """Return a list item for each check's finding, without the details."""
    findings = list_findings(problem, diagnostics)
    return [TextBlock(f"{title}: {finding.text}", "item") for title, finding in findings.items()]


def build_diagnostics_section(problem: Problem, diagnostics: Diagnostics) -> list[Block]:
    """Return each check's title, finding and details. The influential rows' values are not disclosed."""
    tests, rows, checks = diagnostics
    details: dict[str, list[Block]] = {
        LINEARITY_TITLE: [*linearity.build_linearity_tables(problem, tests), *_build_linearity_plots(problem, tests)],
        AUC_TITLE: calibration.build_auc_details(problem, checks),
        CALIBRATION_TITLE: calibration.build_calibration_details(problem, checks),
    }
    if rows:
        details[INFLUENCE_TITLE] = [
            influence.build_influential_row_table(problem, rows),
            influence.build_refit_table(problem, rows),
        ]
    blocks: list[Block] = []
    for title, finding in list_findings(problem, diagnostics).items():
        blocks += [TextBlock(title, "heading"), finding.block, *details.get(title, [])]
    return blocks


def _build_linearity_plots(problem: Problem, tests: list[LinearityTest]) -> list[Block]:
    """Return the plots of the features with the most evidence of a curve."""
    features = linearity.rank_numeric_features(problem, tests)[:_MAX_LINEARITY_PLOTS]
    plots = [
        linearity.plot_linearity(problem, feature.column, compute_binned_log_odds(problem, feature.input_index))
        for feature in features
    ]
    return [RowBlock(plots)] if plots else []
