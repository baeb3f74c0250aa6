"""The tables hold full-precision numbers and display them rounded. These tests read the displayed text."""

import numpy as np
import pytest

from tests.ui.app import App
from tests.ui.oracle import PATIENTS, START, START_QUERY, TWO_FEATURES, ReferenceDescent, approx_digits, fit_statsmodels
from tests.ui.parsing import parse_numbers

pytestmark = pytest.mark.slow

FIT = fit_statsmodels(PATIENTS)
RATES = [0.12345, 2.5]
SLOW_RUN, CURRENT_RUN = (ReferenceDescent(TWO_FEATURES, rate, 60, START) for rate in RATES)


def parse_column(cells):
    return np.array([parse_numbers(cell)[0] for cell in cells])


def get_coefficient_table(table):
    """Upload `table`, and return the displayed text of the Evaluate page's coefficient table."""
    return App("Data", question="matters").upload_file(table).open_page("Evaluate").get_table_text("Term")


@pytest.mark.parametrize("age_factor", [1, 1e5])
def test_coefficients_keep_their_digits_in_any_unit(age_factor):
    table = get_coefficient_table(PATIENTS.assign(age=PATIENTS["age"] * age_factor))
    factors = np.array([1, age_factor, 1, 1, 1])
    assert parse_column(table["Coefficient"]) == approx_digits(FIT.params / factors, 5)
    assert parse_column(table["Standard error"]) == approx_digits(FIT.bse / factors, 5)
    assert parse_column(table["Upper 95% limit"]) == approx_digits(FIT.conf_int()[:, 1] / factors, 4)


def test_only_a_p_value_below_four_decimals_is_shown_as_a_bound():
    smallest, second_smallest, *_ = np.sort(FIT.pvalues)
    assert smallest < 1e-4 < second_smallest < 0.01
    expected = ["< 0.0001" if p_value < 1e-4 else f"{p_value:.4f}" for p_value in FIT.pvalues]
    assert list(get_coefficient_table(PATIENTS)["p-value"]) == expected


@pytest.fixture(scope="module")
def compare_app():
    race = "; ".join(f"descent rate={rate}" for rate in RATES)
    return App("Data", rate=2.5, iterations=60, race=race, **START_QUERY).upload_file(TWO_FEATURES).open_page("Compare")


def test_race_table_has_enough_digits_to_distinguish_the_runs(compare_app):
    table = compare_app.get_table_text("Run")
    assert list(parse_column(table["Learning rate α"])) == RATES
    assert list(table["Iterations to converge"]) == ["", str(CURRENT_RUN.find_convergence_iteration(TWO_FEATURES))]
    assert parse_column(table["Final cost"]) == approx_digits([SLOW_RUN.costs[-1], CURRENT_RUN.costs[-1]], 6)


def test_optimum_table_has_eight_digits(compare_app):
    expected = [*CURRENT_RUN.thetas[-1], CURRENT_RUN.costs[-1]]
    assert parse_column(compare_app.get_table_text("Parameter")["This run"]) == approx_digits(expected, 8)
