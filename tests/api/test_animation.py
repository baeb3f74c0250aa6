"""`animate_descent`, compared with a loop as a student would write it."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from logreg_lab import animate_descent

rng = np.random.default_rng(0)
X = rng.normal(size=(40, 2))
y = (X @ [1.5, -1] + 1 + rng.logistic(size=40) > 0).astype(int)
MATCH_MESSAGE = "Every update of your loop matches"


def run_loop(X=X, learning_rate=0.5, iterations=20, l2=0, mistake=None, dtype=np.float64, w=None, b=0):
    """Return (w, b) at the start and after each iteration."""
    X, labels = X.astype(dtype), y.astype(dtype)
    w, b = np.zeros(X.shape[1], dtype) if w is None else w, dtype(b)
    if mistake == "ascent":
        learning_rate = -learning_rate
    history = [(w, b)]
    for _ in range(iterations):
        errors = expit(X @ w + b) - labels
        w = w - learning_rate * (X.T @ errors + l2 * w) / len(y)
        if mistake == "not simultaneous":
            errors = expit(X @ w + b) - labels
        if mistake != "constant b":
            b = b - learning_rate * errors.mean()
        history.append((w, b))
    return history


def compute_cost(w, b, X=X):
    z = X @ w + b
    return np.mean(np.logaddexp(0, z) - y * z)


def read_page(animation):
    return html.unescape(re.search(r'srcdoc="([^"]*)"', animation._repr_html_())[1])


@pytest.fixture
def read_payload(tmp_path):
    def read(animation):
        animation.save(tmp_path / "run.html")
        data = re.search(r'id="player-data"[^>]*>(.*?)</script>', (tmp_path / "run.html").read_text("utf-8"))[1]
        return json.loads(json.loads(data)["payload"])

    return read


def get_readout(payload, name):
    return [float(text) for text in payload["readout"][name]]


def approximate_costs(history, X=X):
    return pytest.approx([compute_cost(w, b, X) for w, b in history], rel=1e-5)


class TestOwnRun:
    def test_costs_are_those_of_descent_on_unscaled_features(self, read_payload):
        features = 3 * X + 2
        payload = read_payload(animate_descent(features, y, 0.1, 20, w=[[1], [0]], b=-1))
        expected = run_loop(features, 0.1, w=np.array([1, 0]), b=-1)
        assert get_readout(payload, "Cost") == approximate_costs(expected, features)

    def test_collinear_columns_take_part_in_the_descent(self, read_payload):
        features = np.column_stack([np.ones(40), X, X[:, 0]])
        payload = read_payload(animate_descent(features, y, 0.5, 20))
        assert get_readout(payload, "Cost") == approximate_costs(run_loop(features), features)

    def test_descent_on_collinear_columns_converges(self):
        features = np.column_stack([np.ones(40), X, np.zeros(40), X[:, 0]])
        assert animate_descent(features, y, 1, 500, w=[1, 0, 0, 3, -1]).status == "converged"

    def test_excessive_rate_is_unstable(self):
        assert animate_descent(X, y, 100, 200, l2=100).status == "unstable"

    def test_separated_classes_are_reported(self):
        assert animate_descent(X, X[:, 0] > 0, iterations=20).status == "separated"

    def test_data_frame_provides_the_names(self, read_payload):
        animation = animate_descent(pd.DataFrame(X, columns=["dose", "age"]), pd.Series(y, name="cured"), iterations=5)
        model = read_payload(animation)["model"]
        assert [model["positive_class"], *(term["name"] for term in model["terms"])] == ["cured = 1", "dose", "age"]

    def test_notebook_output_embeds_the_saved_page(self, tmp_path):
        animation = animate_descent(X, y, iterations=5)
        animation.save(tmp_path / "run.html")
        is_same_page = read_page(animation).encode() == (tmp_path / "run.html").read_bytes()  # too long to diff
        assert is_same_page


class TestHistory:
    @pytest.mark.parametrize(
        "history",
        [
            pytest.param(run_loop(), id="vectors"),
            pytest.param([(w[:, None], np.array([[b]])) for w, b in run_loop()], id="column vectors"),
            pytest.param([(w.tolist(), b) for w, b in run_loop()], id="lists"),
            pytest.param(run_loop(dtype=np.float32, iterations=300), id="float32"),
            pytest.param(run_loop(w=np.array([2.0, 1.0]), b=-3), id="other start"),
        ],
    )
    def test_correct_loop_matches(self, history):
        assert animate_descent(X, y[:, None], history=history).message.startswith(MATCH_MESSAGE)

    def test_penalized_loop_matches(self):
        assert animate_descent(X, y, l2=5, history=run_loop(l2=5)).message.startswith(MATCH_MESSAGE)

    def test_column_of_ones_serves_as_the_bias(self):
        history = [(np.append(b, w), 0) for w, b in run_loop()]
        animation = animate_descent(np.column_stack([np.ones(40), X]), y, history=history)
        assert animation.message.startswith(MATCH_MESSAGE)

    def test_correct_loop_matches_at_a_rate_that_amplifies_rounding_error(self):
        features = 30 * X + 50
        message = animate_descent(features, y, history=run_loop(features, 1 / 3, iterations=300)).message
        assert re.fullmatch(f"{MATCH_MESSAGE}.*rounding errors grow.", message)

    def test_omitted_start_is_restored(self, read_payload):
        payload = read_payload(animate_descent(X, y, history=run_loop()[1:]))
        assert get_readout(payload, "Cost") == approximate_costs(run_loop())

    @pytest.mark.parametrize("mistake", [None, "ascent", "constant b", "not simultaneous"])
    def test_learning_rate_is_inferred(self, mistake):
        animation = animate_descent(X[:, :1], y, history=run_loop(X[:, :1], 0.3, mistake=mistake))
        assert "The learning rate 0.3 was inferred" in animation.message

    @pytest.mark.parametrize(
        ("mistake", "parameter"), [("ascent", "the weight of “x1”"), ("constant b", "b"), ("not simultaneous", "b")]
    )
    def test_first_wrong_update_is_named(self, mistake, parameter):
        message = animate_descent(X, y, history=run_loop(mistake=mistake)).message
        assert message.startswith(f"At iteration 1, your loop changes {parameter} by")

    def test_given_learning_rate_exposes_a_sum_in_place_of_the_mean(self):
        assert animate_descent(X, y, 0.01, history=run_loop(learning_rate=0.01 * len(y))).status == "mismatch"

    @pytest.mark.parametrize(("readout", "mistake"), [("Cost", "ascent"), ("Correct cost", None)])
    def test_readout_shows_both_paths(self, read_payload, readout, mistake):
        payload = read_payload(animate_descent(X, y, history=run_loop(mistake="ascent")))
        assert get_readout(payload, readout) == approximate_costs(run_loop(mistake=mistake))

    def test_every_panel_draws_the_correct_path(self, read_payload):
        panels = read_payload(animate_descent(X, y, history=run_loop(mistake="ascent")))["panels"]
        keys = [panel["key"] for panel in panels for trace in panel["data"] if trace["name"] == "correct descent"]
        assert keys == ["sigmoid", "boundary", "cost", "contours"]

    @pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
    @pytest.mark.parametrize("last_iteration", [0, 7])
    def test_animation_ends_at_the_last_usable_entry(self, read_payload, value, last_iteration):
        history = run_loop(iterations=last_iteration) + [([value, -value], value) for _ in range(5)]
        assert read_payload(animate_descent(X, y, history=history))["iterations"][-1] == last_iteration

    def test_nan_is_located(self):
        message = animate_descent(X, y, history=[*run_loop(iterations=7), ([0, np.nan], np.nan)]).message
        assert message.startswith("At iteration 8,")

    def test_animation_ends_where_the_correct_path_overflows(self):
        assert "The animation stops" in animate_descent(X, y, 100, l2=1000, history=run_loop(iterations=99)).message

    def test_loop_that_never_moves_gets_the_default_rate(self):
        assert "The learning rate 0.1 is the default" in animate_descent(X, y, history=[([0, 0], 0)] * 2).message

    def test_columns_of_one_array_are_distinct_entries(self):
        w_history, b_history = zip(*run_loop(), strict=True)
        history = zip(np.column_stack(w_history).T, b_history, strict=True)
        assert animate_descent(X, y, history=history).message.startswith(MATCH_MESSAGE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learning_rate": 0}, "learning_rate must be a finite number above 0"),
        ({"iterations": 0}, "iterations must be a whole number, 1 or more"),
        ({"w": [1e300, 0]}, "w and b must be finite and at most"),
        ({"y": np.ones(40)}, "y must hold both 0 and 1"),
        ({"X": X * 1e200}, "values of X must be at most"),
        ({"X": pd.DataFrame(X, columns=["a", "a"])}, "distinct names"),
        ({"history": run_loop(), "iterations": 5}, "omit those arguments"),
        ({"history": []}, "at least two"),
        ({"history": [0.69, 0.5]}, r"history\[0\] must be a pair"),
        ({"history": [([0, 0], 0), ([0, 0, 0], 0)]}, r"w in history\[1\] must have one weight per column"),
        ({"history": [([0, 0], 0), ([0, 0], np.zeros(40))]}, r"b in history\[1\] must be one number"),
        ({"history": [([np.nan, 0], 0), ([0, 0], 0)]}, r"history\[0\] must be finite"),
        ({"history": [(np.ones(2), 0)] * 3}, r"w\.copy\(\)"),
    ],
)
def test_invalid_argument_is_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        animate_descent(**{"X": X, "y": y} | arguments)
