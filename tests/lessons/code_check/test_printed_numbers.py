"""Parsing of the text that a student pastes."""

import numpy as np
import pytest

from logreg_lab.lessons.code_check.printed_numbers import parse_printed_numbers


@pytest.mark.parametrize(
    ("text", "expected_values", "expected_resolutions"),
    [
        ("[ 5.28123029 -0.5       ]", [5.28123029, -0.5], [1e-8, 0.1]),
        ("w = array([1.20e-03, 3.e+00], dtype=float32)", [0.0012, 3], [1e-5, 1]),
        ("(np.float64(0.25), np.float64(−14.20))", [0.25, -14.2], [0.01, 0.01]),
        ("w[0]: 0,685; w[1]: -1,5", [0.685, -1.5], [0.001, 0.1]),
        ("w1=.5,w2=12300.0", [0.5, 12300], [0.1, 100]),
        ("100 inf", [100, np.inf], [1, 0]),
    ],
)
def test_python_output_is_parsed_with_its_precision(text, expected_values, expected_resolutions):
    printed = parse_printed_numbers(text, 2)
    assert printed.values.tolist() == expected_values
    assert printed.resolutions.tolist() == expected_resolutions


@pytest.mark.parametrize(
    ("text", "quantity", "expected"),
    [
        ("Iteration  900: Cost 0.1738   ", "cost", [0.1738]),
        ("Cost at initial w and b (zeros): 0.693.", "cost", [0.693]),
        ("epoch 3, train_loss=0.25, accuracy 0.9", "cost", [0.25]),
        ("updated parameters: w:[2.3 2.07], b:-5.9", "w", [2.3, 2.07]),
        ("w1 = 2.3, w2 = 2.07, b = -5.9", "w", [2.3, 2.07]),
        ("dj_dw: [0.4 0.5] dj_db: 0.49 b: 1.5", "db", [0.49]),
        ("dj_dw: [0.4 0.5] dj_db: 0.49 b: 1.5", "b", [1.5]),
    ],
)
def test_quantity_is_taken_from_after_its_label(text, quantity, expected):
    assert parse_printed_numbers(text, len(expected), quantity).values.tolist() == expected


@pytest.mark.parametrize("text", ["w,b found by gradient descent: [2.3 2.07], -5.9 b_final=-5.9", "900: 0.1738"])
def test_line_without_the_label_is_rejected(text):
    with pytest.raises(ValueError, match="1 number, and it has"):
        parse_printed_numbers(text, 1, "cost")


@pytest.mark.parametrize("text", ["", "about a half", "1 2 3", "0.5.1 2", "1e99999 2"])
def test_wrong_count_of_numbers_is_rejected(text):
    with pytest.raises(ValueError, match="2 numbers, and it has"):
        parse_printed_numbers(text, 2)


@pytest.mark.parametrize(
    ("text", "expected_iteration"),
    [
        ("Iteration  900: Cost 0.6088   ", 900),
        ("Cost after iteration 900: 0.6088", 900),
        ("Cost after 1,000 iterations = 0.6088", 1000),
        ("Epoch [900/1000], Loss: 0.6088", 900),
        ("iter=900, J=0.6088, lambda = 1", 900),
        ("Iteration 0: Cost 0.69 Iteration 900: Cost 0.6088", 900),
        ("cost 0.69 at step 0 cost 0.6088 at step 900", 900),
        ("Cost (lambda = 1): 0.6088", None),
        ("Cost at the last step: 0.6088", None),
    ],
)
def test_log_line_gives_its_last_cost_and_iteration(text, expected_iteration):
    printed = parse_printed_numbers(text, 1, "cost")
    assert printed.texts == ("0.6088",)
    assert printed.iteration == expected_iteration


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cost 0.203, θ = [−25.161, 0.206, 0.201]", [-25.161, 0.206, 0.201]),
        ("[[-25.161] [0.206] [0.201]]", [-25.161, 0.206, 0.201]),
        ("w = [0.206 0.201] b = -25.161", [0.206, 0.201]),
    ],
)
def test_weights_may_include_the_bias(text, expected):
    assert parse_printed_numbers(text, 2, "w", other_counts=[3]).values.tolist() == expected
