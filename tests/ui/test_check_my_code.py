"""The "Check my code" form. The diagnosis itself is tested in `tests/lessons/code_check`."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression

from tests.helpers import SIX_X, SIX_Y, load_sample
from tests.lessons import student_programs as programs
from tests.ui.app import App
from tests.ui.parsing import parse_numbers

pytestmark = pytest.mark.slow

X = np.array(SIX_X)
Y = np.array(SIX_Y, float)
PAGE_QUERY = {"step": "check", "data": "Six points"}
TEXTBOOK_QUERY = {"scaling": "none", "start": "zeros", "rate": "0.1", "iterations": "100"}
CORRECT_OUTPUT = programs.train_correctly(X, Y, 0.1, 100)
INPUT_LABELS = {"cost": "Cost J", "w": "w", "b": "b", "dw": "∂J/∂w", "db": "∂J/∂b"}


def open_code_check(**query):
    return App(**PAGE_QUERY, **query).open_page("Learn")


def enter_output(app, output, quantities):
    for quantity in quantities:
        app.set_value(INPUT_LABELS[quantity], str(output[quantity]))
    return app


@pytest.fixture(scope="module")
def correct_app():
    return enter_output(open_code_check(**TEXTBOOK_QUERY), CORRECT_OUTPUT, INPUT_LABELS)


@pytest.fixture(scope="module")
def log10_app():
    app = open_code_check(**TEXTBOOK_QUERY).set_value("Printed after iteration", 7)
    return enter_output(app, programs.train_with_log10_cost(X, Y, 0.1, 7), ["cost", "b"])


@pytest.fixture(scope="module")
def unexplained_app():
    return open_code_check(**TEXTBOOK_QUERY, my_cost="0.123456", my_w=CORRECT_OUTPUT["w"])


def test_textbook_button_keeps_the_typed_learning_rate_and_model():
    app = open_code_check(degree=2, l2=1, held_out=30, l1=1, solver="adam").set_value("Your learning rate α", 0.25)
    app.click("Use the textbook's settings")
    expected_changes = {"rate": "0.25", "iterations": "1000", "degree": "2", "l2": "1"}
    assert app.query_params == PAGE_QUERY | TEXTBOOK_QUERY | expected_changes


def test_textbook_button_keeps_a_match_on_the_default_data():
    tumors = load_sample("Simulated tumors")
    fit = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-12).fit(tumors.X, tumors.y)
    app = App("Learn", step="check", my_w=np.round([*fit.intercept_, *fit.coef_[0]], 4))
    app.click("Use the textbook's settings")
    assert "It matches. Your numbers equal the optimum" in app.text
    assert "unstable" not in app.text


def test_page_has_an_example_of_check_implementation(correct_app):
    assert "cost=compute_cost" in correct_app.get_code("logreg_lab.check_implementation(")


def test_correct_output_matches(correct_app):
    assert "It matches. Your numbers equal ours after 100 updates" in correct_app.text


def test_table_lists_each_expected_value(correct_app):
    table = correct_app.get_table("Value")
    assert list(table["Value"]) == ["cost J", "w1", "w2", "b", "∂J/∂w1", "∂J/∂w2", "∂J/∂b"]
    assert list(table["Ours"]) == approx(np.hstack(list(CORRECT_OUTPUT.values())), rel=1e-10)
    assert set(table["Matches"]) == {"yes"}


def test_mistake_is_named_at_the_stated_iteration(log10_app):
    assert "The wrong logarithm. The cost uses the logarithm to base 10." in log10_app.text
    assert "coincidence" not in log10_app.text


def test_table_marks_the_value_that_differs(log10_app):
    assert list(log10_app.get_table("Value")["Matches"]) == ["no", "yes"]


def test_url_reproduces_the_diagnosis(log10_app):
    assert App(**log10_app.query_params).open_page("Learn").notices == log10_app.notices


def test_three_digits_get_a_coincidence_warning():
    assert "perhaps by coincidence" in open_code_check(**TEXTBOOK_QUERY, my_iteration=7, my_cost="0.286").text


def test_weights_of_another_degree_get_a_button_that_sets_it():
    app = open_code_check(**TEXTBOOK_QUERY, my_w="1.5 2.5 3.5 4.5 5.5 6.5")
    assert app.click("Use your code's settings").query_params["degree"] == "2"


def test_off_by_one_output_is_told_its_iteration():
    output = programs.train_printing_inside_loop(X, Y, 0.1, 100)
    (notice,) = open_code_check(**TEXTBOOK_QUERY, my_cost=output["cost"], my_dw=output["dw"]).notices
    assert "with a different convention" in notice
    assert "Your cost is from after 101 updates, not 100." in notice


def test_pasted_log_line_is_located_in_the_run():
    line = f"Iteration   90: Cost {programs.train_correctly(X, Y, 0.1, 91)['cost']}   "
    (notice,) = open_code_check(**TEXTBOOK_QUERY, my_cost=line, my_w=CORRECT_OUTPUT["w"]).notices
    assert "Nothing here shows a mistake" in notice
    assert "Your cost is from after 91 updates, not 90." in notice


def test_correct_output_under_default_settings_gets_a_settings_button():
    app = open_code_check(rate=0.1, iterations=100, my_w=CORRECT_OUTPUT["w"])
    assert "leaves the features as they are and starts from zeros" in app.text
    assert "It matches. " in app.click("Use your code's settings").text


def test_unexplained_output_is_told_which_part_is_correct(unexplained_app):
    assert "None of the usual mistakes gives your numbers. Your w is right." in unexplained_app.notices[0]


def test_unexplained_output_gets_the_first_step_worked(unexplained_app):
    expected = programs.train_correctly(X, Y, 0.1, 1)
    results = [parse_numbers(line)[-1] for line in unexplained_app.formulas if ":=" in line]
    assert results == approx([*expected["w"], expected["b"]], rel=1e-5)


def test_invalid_numbers_get_a_warning_in_place_of_a_verdict():
    app = open_code_check(**TEXTBOOK_QUERY, my_cost="0.5").set_value("w", "**1** `2` 3 4")
    assert app.notices == ["w must be 2 numbers, or 3 with the bias, and it has 4: “**1** `2` 3 4”."]
    assert app.get_value("w") == "**1** `2` 3 4"


def test_invalid_iteration_gets_a_warning_in_place_of_a_verdict():
    (notice,) = open_code_check(**TEXTBOOK_QUERY, my_cost="0.5").set_value("Printed after iteration", "soon").notices
    assert "must be a whole number" in notice


def test_downloaded_script_repeats_the_displayed_run(capsys):
    app = open_code_check(**TEXTBOOK_QUERY).set_value("Your iterations", 40)
    exec(app.download_file("This run as a numpy script"), {"__name__": "__main__"})
    output = programs.train_correctly(X, Y, 0.1, 40)
    expected = np.hstack([output[quantity] for quantity in ("cost", "dw", "db", "w", "b")])
    assert parse_numbers(capsys.readouterr().out) == approx(expected)


def test_downloaded_rows_are_the_training_rows():
    rows = open_code_check(**TEXTBOOK_QUERY).download_csv("Training rows")
    np.testing.assert_array_equal(rows.to_numpy(), np.column_stack([X, Y]))
