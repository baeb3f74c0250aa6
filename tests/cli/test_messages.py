"""What the commands print to standard error."""

import re

import numpy as np
import pytest

from tests.helpers import make_patients
from tests.ui.oracle import PATIENTS, TERMS, ReferenceDescent, approx_digits, fit_statsmodels
from tests.ui.parsing import parse_numbers


@pytest.fixture
def get_fit_summary(run_command):
    """A function that runs `fit` on `PATIENTS` with the given flags, and returns its standard error."""
    PATIENTS.to_csv("oracle.csv", index=False)

    def run(flags=""):
        result = run_command(f"fit oracle.csv {flags}")
        assert result.exit_status == 0
        return result.stderr

    return run


def test_summary_gives_the_row_count(get_fit_summary):
    assert f"{len(PATIENTS)} rows used" in get_fit_summary()


def test_summary_gives_the_convergence_status(get_fit_summary):
    assert "Converged" in get_fit_summary()


def test_summary_gives_each_weight_beside_its_term(get_fit_summary):
    names, values = zip(*re.findall(r"^  (\S.*?)  +(\S+)$", get_fit_summary(), re.MULTILINE), strict=True)
    assert list(names) == [*TERMS, "b (intercept)"]
    assert parse_numbers(" ".join(values)) == approx_digits(fit_statsmodels(PATIENTS).params, 6)


def test_unfinished_run_suggests_a_fix(get_fit_summary):
    assert "What would help" in get_fit_summary("--feature size --scaling none --learning-rate 0.05 --iterations 30")


@pytest.mark.parametrize("iterations", [2, 60])
def test_unfinished_run_names_the_weight_furthest_from_the_optimum(get_fit_summary, iterations):
    fit = fit_statsmodels(PATIENTS)
    distances = np.abs(ReferenceDescent(PATIENTS, 0.5, iterations).thetas[-1] - fit.params) / fit.bse
    summary = get_fit_summary(f"--learning-rate 0.5 --iterations {iterations}")
    name, distance = re.search(r"the weight of “(.*?)” is (\S+) standard errors", summary).groups()
    assert name == TERMS[distances.argmax()]
    assert float(distance) == approx_digits(distances.max(), 2)


@pytest.mark.parametrize(
    ("command", "exit_status", "message"),
    [
        ("fit missing.csv", 1, "No such file"),
        ("fit .", 1, "directory"),
        ("fit patients.csv -o patients.csv", 1, "overwrite an input"),
        ("fit patients.csv -o same.html --report same.html", 1, "overwrite each other"),
        ("fit patients.csv -o missing/model.json", 1, "No such file"),
        ("fit patients.csv --label clinic", 1, "--positive and --negative"),
        ("fit patients.csv --categorical age", 1, "separation"),
        ("fit patients.csv --learning-rate nan", 2, "must be a number above 0"),
        ("fit patients.csv --degree 7", 2, "from 1 to 6"),
        ("fit patients.csv --solver sgd", 2, "minibatch, momentum, adam, newton or firth"),
        ("predict patients.csv patients.csv", 1, "not a parameters file"),
        ("serve --data patients.csv", 1, "not a directory"),
    ],
)
def test_invalid_input_gives_a_message_instead_of_output(run_command, command, exit_status, message):
    result = run_command(command)
    assert result.exit_status == exit_status
    assert result.stdout == ""
    assert message in result.stderr


def test_question_lists_the_flag_for_each_answer(run_command):
    table = make_patients().replace({"malignant": "new", "benign": "old"}).rename(columns={"diagnosis": "kind"})
    table["on drugs"] = table["age"] % 2
    table.to_csv("ambiguous.csv", index=False)
    result = run_command("fit ambiguous.csv")
    assert result.exit_status == 1
    assert result.stdout == ""
    assert "--label 'on drugs'" in result.stderr
    assert "Predict “kind”: --label kind" in result.stderr
