"""Diagnosis of the output of independently written programs, and of scikit-learn's optimum."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, PolynomialFeatures, StandardScaler

from logreg_lab.lessons.code_check import stages
from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.diagnosis import diagnose_numbers
from logreg_lab.lessons.code_check.feedback import describe_verdict, list_bullet_points
from logreg_lab.lessons.code_check.printed_numbers import parse_printed_numbers
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import SIX_X, SIX_Y, load_sample, make_dataset, make_random_data, read_dataset
from tests.lessons import student_programs as programs

# The faulty programs overflow.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:tests.lessons.student_programs")


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    learning_rate: float  # low enough that the faulty programs are not chaotic


TUMORS = load_sample("Simulated tumors")
RING = load_sample("Simulated ring")
CASES = {
    "six points": Case(np.array(SIX_X), np.array(SIX_Y, float), 0.1),
    "one feature": Case(*make_random_data(1, 40, 1), 0.05),
    "five features": Case(*make_random_data(2, 60, 5), 0.02),
    "tumors": Case(TUMORS.X, TUMORS.y, 0.00001),
    "ring": Case(RING.X / 2, RING.y, 0.1),
}
SIX_POINTS = CASES["six points"]
EXPECTED_CAUSES = {
    programs.train_with_summed_gradient: Cause.MISSING_MEAN,
    programs.train_with_summed_cost: Cause.MISSING_MEAN,
    programs.train_adding_gradient: Cause.FLIPPED_SIGN,
    programs.train_with_negated_error: Cause.FLIPPED_SIGN,
    programs.train_with_negated_cost: Cause.FLIPPED_SIGN,
    programs.train_updating_w_first: Cause.NON_SIMULTANEOUS_UPDATE,
    programs.train_updating_b_first: Cause.NON_SIMULTANEOUS_UPDATE,
    programs.train_updating_in_place: Cause.NON_SIMULTANEOUS_UPDATE,
    programs.train_without_updating_b: Cause.MISSING_UPDATE,
    programs.train_with_log10_cost: Cause.LOG_BASE,
    programs.train_linear_regression: Cause.MISSING_SIGMOID,
}
SCALINGS = {
    "none": lambda X: X,
    "numpy": StandardScaler().fit_transform,
    "pandas": lambda X: (X - X.mean(axis=0)) / pd.DataFrame(X).std().to_numpy(),
    "min-max": MinMaxScaler().fit_transform,
    "range": MinMaxScaler((-1, 1)).fit_transform,
    "mean": lambda X: (X - X.mean(axis=0)) / np.ptp(X, axis=0),
    "max": MaxAbsScaler().fit_transform,
}
# The app's settings before the student changes any.
APP_DEFAULTS = {"scaling": "standard", "start": "poor"}


@cache
def train_case(case_name, iterations, learning_rate=None, start="zeros", scaling="none", **model_settings):
    """Return the app's run on `CASES[case_name]`. If `iterations` is None, it has 20 at the automatic rate."""
    case = CASES[case_name]
    problem = build_problem(make_dataset(case.X, case.y), ModelConfig(scaling=scaling, **model_settings))
    if iterations:
        return train_model(problem, OptimizerConfig(learning_rate or case.learning_rate, iterations, start=start))
    return train_model(problem, OptimizerConfig(iterations=20, start=start))


def diagnose_output(output, training, number_format="{:.8g}", quantities=None, iteration=None):
    """Format the `quantities` of a program's `output` as a student would paste them, and diagnose that text."""
    printed = {}
    for quantity in quantities or output:
        texts = [number_format.format(value) for value in np.atleast_1d(output[quantity])]
        printed[quantity] = parse_printed_numbers(", ".join(texts), len(texts))
    return diagnose_numbers(printed, training, iteration)


def diagnose_cost_text(text, training):
    return diagnose_numbers({"cost": parse_printed_numbers(text, 1, "cost")}, training)


def list_causes(explanations):
    return [explanation.causes for explanation in explanations]


def list_headings(diagnosis):
    """Return the heading of each bullet point that is shown for `diagnosis`."""
    return [finding.heading for finding in list_bullet_points(diagnosis)]


def fit_with_sklearn(X, y, l2, **solver_options):
    """Return the cost, the bias-first theta and the percent accuracy of scikit-learn's fit."""
    solver_options = solver_options or {"solver": "newton-cholesky", "tol": 1e-13}
    fit = LogisticRegression(alpha=l2, **solver_options).fit(X, y)
    cost = log_loss(y, fit.predict_proba(X)) + l2 * np.sum(fit.coef_**2) / (2 * len(y))
    return {"cost": cost, "w": np.append(fit.intercept_, fit.coef_), "accuracy": 100 * fit.score(X, y)}


# Mistakes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case_name", "iteration"), [("six points", 25), ("one feature", 25), ("five features", 2), ("tumors", 2)]
)
def test_each_faulty_program_gets_only_its_own_cause(case_name, iteration):
    for train, cause in EXPECTED_CAUSES.items():
        diagnosis = diagnose_output(train(*CASES[case_name], iteration), train_case(case_name, iteration))
        assert diagnosis.verdict == "mistake", train.__name__
        assert list_causes(diagnosis.explanations) == [(cause,)], train.__name__


@pytest.mark.slow
def test_counted_rows_are_checked_as_repeated_rows():
    X, y, _ = SIX_POINTS
    counts = [3, 1, 2, 5, 1, 2]
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y.astype(int), "n": counts})
    problem = build_problem(read_dataset(table, label="y", count="n"), ModelConfig(scaling="none"))
    training = train_model(problem, OptimizerConfig(0.05, 10))
    for train, cause in EXPECTED_CAUSES.items():
        output = train(X.repeat(counts, axis=0), y.repeat(counts), 0.05, 10)
        assert list_causes(diagnose_output(output, training).explanations) == [(cause,)], train.__name__


def test_halved_cost_is_a_factor_of_two():
    output = programs.train_with_halved_cost(*CASES["five features"], 2)
    assert list_causes(diagnose_output(output, train_case("five features", 2)).explanations) == [(Cause.FACTOR_OF_TWO,)]


def test_mistakes_in_the_loop_and_in_the_cost_are_found_together():
    output = programs.train_updating_w_first(*SIX_POINTS, 25)
    output["cost"] /= np.log(2)
    diagnosis = diagnose_output(output, train_case("six points", 25))
    assert list_causes(diagnosis.explanations) == [(Cause.NON_SIMULTANEOUS_UPDATE, Cause.LOG_BASE)]


def test_mistake_is_found_one_iteration_off():
    output = programs.train_with_summed_gradient(*SIX_POINTS, 26)
    assert list_headings(diagnose_output(output, train_case("six points", 25))) == ["No 1/m", "Counting from 1"]


def test_summed_gradient_at_the_start_is_a_mistake():
    output = programs.train_with_summed_gradient(*SIX_POINTS, 0)
    diagnosis = diagnose_output(output, train_case("six points", 25), "{:.8f}", ["cost", "dw"], iteration=0)
    assert list_causes(diagnosis.explanations) == [(Cause.MISSING_MEAN,)]


@pytest.mark.parametrize(("penalizes_bias", "expected"), [(False, ()), (True, (Cause.PENALIZED_BIAS,))])
def test_penalty_on_the_bias_is_detected(penalizes_bias, expected):
    output = programs.train_with_l2(*CASES["five features"], 40, 3.0, penalizes_bias)
    assert list_causes(diagnose_output(output, train_case("five features", 40, l2=3.0)).explanations) == [expected]


def diagnose_summed_run(scaling, learning_rate, iterations):
    """Diagnose the cost, w and b of a loop without 1/m on the tumors under `scaling`, against the app's defaults."""
    output = programs.train_with_summed_gradient(SCALINGS[scaling](TUMORS.X), TUMORS.y, learning_rate, iterations)
    training = train_case("tumors", iterations, learning_rate, **APP_DEFAULTS)
    return diagnose_output(output, training, quantities=["cost", "w", "b"])


def test_missing_mean_is_found_under_another_scaling():
    diagnosis = diagnose_summed_run("pandas", 0.001, 50)
    assert diagnosis.verdict == "mistake"
    assert list_headings(diagnosis) == ["No 1/m", "Other settings"]


@pytest.mark.slow
def test_missing_mean_is_suspected_in_a_chaotic_run():
    diagnosis = diagnose_summed_run("none", 0.001, 300)
    assert diagnosis.verdict == "suspected"
    assert list_causes(diagnosis.explanations) == [(Cause.MISSING_MEAN,)]


def test_cost_of_nan_alone_identifies_no_program():
    assert diagnose_cost_text("nan", train_case("tumors", 100, 0.001)).verdict == "not_finite"


@pytest.mark.slow
def test_missing_mean_is_mentioned_if_it_reaches_the_optimum_early():
    diagnosis = diagnose_summed_run("numpy", 0.05, 300)
    assert diagnosis.verdict == "optimum"
    assert list_headings(diagnosis) == ["If they come from your own loop: No 1/m"]


@pytest.mark.parametrize(
    ("train", "expected"), [(programs.train_correctly, "match"), (programs.train_adding_gradient, "unknown")]
)
def test_only_correct_loops_are_simulated_past_the_iteration_budget(monkeypatch, train, expected):
    monkeypatch.setattr(stages, "compute_iteration_budget", lambda _: 100)
    assert diagnose_output(train(*SIX_POINTS, 11), train_case("six points", 11)).verdict == expected


# Correct loops

CORRECT_RUNS = [("six points", 0), ("five features", 1), ("one feature", 30), ("tumors", 30)]


@pytest.mark.slow
@pytest.mark.parametrize(("case_name", "iteration"), CORRECT_RUNS)
def test_correct_output_matches_in_any_format(case_name, iteration):
    output = programs.train_correctly(*CASES[case_name], iteration)
    for quantities in [*([quantity] for quantity in output), list(output)]:
        for number_format in ("{:.3g}", "{:.3f}", "{:.2e}", "{:.1f}", "{}"):
            diagnosis = diagnose_output(output, train_case(case_name, 30), number_format, quantities, iteration)
            assert diagnosis.verdict == "match", (quantities, number_format)
            assert all(comparison.is_match for comparison in diagnosis.comparisons), (quantities, number_format)


@pytest.mark.parametrize(("case_name", "iteration"), CORRECT_RUNS)
def test_correct_output_matches_after_numpy_rounding(case_name, iteration):
    output = programs.train_correctly(*CASES[case_name], iteration)
    rounded = {quantity: np.round(values, 3) for quantity, values in output.items()}
    assert diagnose_output(rounded, train_case(case_name, 30), "{}", iteration=iteration).verdict == "match"


@pytest.mark.slow
@pytest.mark.parametrize(("bias_error", "expected"), [(0, "match"), (1e-8, "unknown")])
def test_tolerance_covers_only_a_different_summation_order(bias_error, expected):
    output = programs.train_correctly_with_loops(*SIX_POINTS, 500)
    output["b"] += bias_error
    assert diagnose_output(output, train_case("six points", 500), "{}").verdict == expected


def test_complete_match_leaves_no_possible_mistakes():
    output = programs.train_correctly(*SIX_POINTS, 25)
    assert not diagnose_output(output, train_case("six points", 25)).possible_mistakes


@pytest.mark.parametrize("bias_index", [0, 2])
def test_vectors_may_have_the_bias_first_or_last(bias_index):
    output = programs.train_correctly(*SIX_POINTS, 25)
    vectors = {
        "w": np.insert(output["w"], bias_index, output["b"]),
        "dw": np.insert(output["dw"], bias_index, output["db"]),
    }
    assert diagnose_output(vectors, train_case("six points", 25)).verdict == "match"


@pytest.mark.parametrize("scaling", SCALINGS)
def test_each_scaling_is_a_convention(scaling):
    output = programs.train_correctly(SCALINGS[scaling](TUMORS.X), TUMORS.y, 0.001, 20)
    diagnosis = diagnose_output(output, train_case("tumors", 20, 0.001, **APP_DEFAULTS))
    assert diagnosis.verdict == "convention"
    assert list_headings(diagnosis) == ["Other settings"]


@pytest.mark.parametrize("scales_first", [False, True])
def test_polynomial_terms_may_be_built_before_or_after_scaling(scales_first):
    expand = PolynomialFeatures(2, include_bias=False).fit_transform
    scale = SCALINGS["numpy"]
    X = expand(scale(TUMORS.X)) if scales_first else scale(expand(TUMORS.X))
    output = programs.train_correctly(X, TUMORS.y, 0.1, 20)
    assert diagnose_output(output, train_case("tumors", 20, 0.1, degree=2, **APP_DEFAULTS)).verdict == "convention"


@pytest.mark.parametrize(("converts_back", "expected"), [(True, []), (False, ["Weights for scaled features"])])
def test_scaled_weights_are_a_convention(converts_back, expected):
    output = programs.train_standardized(TUMORS.X, TUMORS.y, 0.3, 20, converts_back=converts_back)
    assert list_headings(diagnose_output(output, train_case("tumors", 20, 0.3, scaling="standard"))) == expected


def test_unscaled_program_from_zeros_gets_matching_settings_suggested():
    diagnosis = diagnose_output(programs.train_correctly(*SIX_POINTS, 50), train_case("six points", 50, **APP_DEFAULTS))
    assert diagnosis.suggested_settings == {ModelConfig.scaling: "none", OptimizerConfig.start: "zeros"}


@pytest.mark.parametrize(
    ("train", "expected"),
    [
        (programs.train_with_swapped_classes, "Swapped classes"),
        (programs.train_printing_inside_loop, "Counting from 1"),
        (programs.train_counting_from_one, "Counting from 1"),
    ],
)
def test_harmless_difference_is_a_convention(train, expected):
    diagnosis = diagnose_output(train(*SIX_POINTS, 25), train_case("six points", 25))
    assert diagnosis.verdict == "convention"
    assert list_headings(diagnosis) == [expected]


@pytest.mark.parametrize("factor", [len(SIX_Y), -1])
def test_gradient_factor_that_the_update_cancels_is_a_convention(factor):
    output = programs.train_correctly(*SIX_POINTS, 25)
    output |= {"dw": factor * output["dw"], "db": factor * output["db"]}
    assert list_headings(diagnose_output(output, train_case("six points", 25))) == ["A rearranged update"]


def test_convention_lists_a_mistake_that_gives_the_same_numbers():
    # From zeros, the first step uphill equals the first step with the classes swapped. Only the cost differs.
    output = programs.train_adding_gradient(*CASES["five features"], 1)
    diagnosis = diagnose_output(output, train_case("five features", 1), quantities=["w", "b"])
    assert list_causes(diagnosis.possible_mistakes) == [(Cause.FLIPPED_SIGN,)]


def test_log_line_is_compared_at_its_own_iteration():
    cost = programs.train_correctly(*SIX_POINTS, 90)["cost"]
    assert diagnose_cost_text(f"Iteration 90: Cost {cost:.4f}", train_case("six points", 100)).verdict == "match"


@pytest.mark.slow
@pytest.mark.parametrize("quantities", [["cost"], ["cost", "w", "b"]])
def test_coarse_cost_from_an_unstated_iteration_is_not_blamed(quantities):
    training = train_case("five features", 100)
    output = programs.train_correctly(*CASES["five features"], 100)
    for cost in training.run.costs[5:95:20]:
        diagnosis = diagnose_output(output | {"cost": round(cost, 4)}, training, "{}", quantities)
        assert diagnosis.verdict in ("inconclusive", "convention"), cost


def test_coarse_weights_from_an_unstated_iteration_are_inconclusive():
    output = programs.train_correctly(*SIX_POINTS, 90)
    diagnosis = diagnose_output(output, train_case("six points", 100), "{:.3f}", ["w", "b"])
    assert diagnosis.verdict == "inconclusive"


def test_precise_numbers_are_located_at_their_own_iterations():
    start, stated, late = (programs.train_correctly(*SIX_POINTS, iterations) for iterations in (0, 25, 70))
    output = stated | {"cost": late["cost"], "dw": start["dw"], "db": start["db"]}
    (finding,) = list_bullet_points(diagnose_output(output, train_case("six points", 100), "{}", iteration=25))
    assert finding.message.startswith(
        "Your gradient is from after 0 updates, not 25. "
        "If you printed that after training, your updates are not reaching it. "
        "Your cost is from after 70 updates, not 25. "
    )


@pytest.mark.parametrize(("case_name", "number_format"), [("five features", "{!s}"), ("tumors", "{:.17g}")])
def test_float32_output_is_a_convention(case_name, number_format):
    output = programs.train_in_float32(*CASES[case_name], 100)
    assert list_headings(diagnose_output(output, train_case(case_name, 100), number_format)) == ["Single precision"]


def test_float32_tolerance_does_not_cover_a_small_error():
    output = programs.train_in_float32(*SIX_POINTS, 100)
    output["w"] *= np.float32(1.0001)
    assert diagnose_output(output, train_case("six points", 100), "{!s}").verdict == "unknown"


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, APP_DEFAULTS], ids=["textbook", "default"])
def test_correct_program_is_not_blamed_when_the_run_is_chaotic(settings):
    verdicts = set()
    for learning_rate, iterations in [(0.03, 3), (0.03, 60), (0.1, 100)]:
        output = programs.train_correctly(TUMORS.X, TUMORS.y, learning_rate, iterations)
        training = train_case("tumors", iterations, learning_rate, **settings)
        verdicts |= {diagnose_output(output, training, number_format).verdict for number_format in ("{:.3g}", "{}")}
    assert "chaotic" in verdicts
    assert verdicts <= {"match", "convention", "chaotic"}


@pytest.mark.slow
def test_scaled_program_matches_although_the_apps_unscaled_run_is_chaotic():
    output = programs.train_standardized(TUMORS.X, TUMORS.y, 0.1, 200)
    assert diagnose_output(output, train_case("tumors", 200, 0.1)).verdict == "convention"


def test_non_finite_cost_is_attributed_to_the_logarithm_of_zero():
    output = programs.train_correctly(TUMORS.X, TUMORS.y, 1, 2)
    assert not np.isfinite(output["cost"])
    assert list_headings(diagnose_output(output, train_case("tumors", 2, 1))) == ["The logarithm of 0"]


@pytest.mark.parametrize(("text", "is_truncated"), [("0.6846", False), ("0.684", True)])
def test_last_digit_may_be_rounded_or_truncated(text, is_truncated):
    diagnosis = diagnose_cost_text(text, train_case("six points", 1))  # the cost is 0.684610…
    assert diagnosis.verdict == "match"
    assert diagnosis.reference.print_format.is_truncated == is_truncated


@pytest.mark.parametrize("text", ["0.6847", "0.6840"])
def test_wrong_last_digit_does_not_match(text):
    assert diagnose_cost_text(text, train_case("six points", 1)).verdict != "match"


# The optimum


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("l2", [0.0, 3.0])
def test_optimum_matches_under_each_scaling(scaling, l2):
    output = fit_with_sklearn(SCALINGS[scaling](TUMORS.X), TUMORS.y, l2)
    diagnosis = diagnose_output(output, train_case("tumors", None, l2=l2, **APP_DEFAULTS), "{:.6g}")
    assert diagnosis.verdict == "optimum"
    assert all(comparison.is_match for comparison in diagnosis.comparisons)


@pytest.mark.parametrize("quantities", [["cost", "accuracy"], ["w"]])
@pytest.mark.parametrize("typed_settings", [{}, {"degree": 6}, {"l2": 1.0}, {"degree": 6, "l2": 1.0}], ids=str)
def test_penalized_polynomial_optimum_matches_whichever_settings_are_typed(typed_settings, quantities):
    X, y, _ = CASES["ring"]
    output = fit_with_sklearn(PolynomialFeatures(6, include_bias=False).fit_transform(X), y, 1.0)
    training = train_case("ring", None, **APP_DEFAULTS, **typed_settings)
    diagnosis = diagnose_output(output, training, "{:.4g}", quantities)
    assert diagnosis.verdict == "optimum"
    assert diagnosis.reference.convention.X.shape[1] == 27
    assert "leaves the features as they are" in describe_verdict(diagnosis, training)


def test_solver_with_a_default_tolerance_is_near_the_optimum():
    output = fit_with_sklearn(SCALINGS["numpy"](TUMORS.X), TUMORS.y, 0.0, solver="lbfgs")
    assert diagnose_output(output, train_case("tumors", None, **APP_DEFAULTS), "{}").verdict == "near_optimum"


@pytest.mark.parametrize(("quantity", "factor"), [("w", 1.1), ("accuracy", 0.99)])
def test_optimal_cost_with_a_wrong_weight_or_accuracy_is_unexplained(quantity, factor):
    output = fit_with_sklearn(TUMORS.X, TUMORS.y, 0.0)
    output[quantity] *= factor
    assert diagnose_output(output, train_case("tumors", None, **APP_DEFAULTS)).verdict == "unknown"


def test_summed_cost_at_the_optimum_is_a_mistake():
    output = fit_with_sklearn(TUMORS.X, TUMORS.y, 0.0)
    output["cost"] *= len(TUMORS.y)
    diagnosis = diagnose_output(output, train_case("tumors", None, **APP_DEFAULTS), "{:.6g}")
    assert list_causes(diagnosis.explanations) == [(Cause.MISSING_MEAN,)]


# Unexplained numbers


@pytest.mark.parametrize(("rate_factor", "first_row"), [(1.37, 0), (1, 1)], ids=["another rate", "a missing row"])
def test_unrelated_numbers_are_not_explained(rate_factor, first_row):
    X, y, learning_rate = CASES["five features"]
    output = programs.train_correctly(X[first_row:], y[first_row:], rate_factor * learning_rate, 25)
    diagnosis = diagnose_output(output, train_case("five features", 25), "{:.5g}")
    assert diagnosis.verdict == "unknown"
    assert not all(comparison.is_match for comparison in diagnosis.comparisons)


def test_unnamed_constant_factor_is_reported():
    X, y, learning_rate = CASES["five features"]
    training = train_case("five features", 1)
    output = programs.train_correctly(X, y, 1.37 * learning_rate, 1)
    diagnosis = diagnose_output(output, training, quantities=["w", "b"])
    assert "Your w and b are 1.37 times ours." in describe_verdict(diagnosis, training)
