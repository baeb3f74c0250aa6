"""The Train page shows, plots and exports the numbers of textbook gradient descent."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.helpers import SIX_X, SIX_Y
from tests.ui.app import App
from tests.ui.oracle import (
    CLASSES,
    OTHER_TWO_FEATURES,
    PATIENTS,
    START,
    START_QUERY,
    TERMS,
    TWO_FEATURES,
    ReferenceDescent,
    approx_digits,
    approx_percent,
    approx_plotted,
    assert_boundary,
    assert_rows_drawn,
    build_inputs,
    build_labels,
    compute_cost,
    compute_probabilities,
    fit_sklearn_l2,
    fit_statsmodels,
    split_rows,
)

QUERY = {"rate": 0.7, "iterations": 30} | START_QUERY
X = build_inputs(TWO_FEATURES)
RUN = ReferenceDescent(TWO_FEATURES, 0.7, 30, START)
FIT = fit_statsmodels(TWO_FEATURES)
for_each_frame = pytest.mark.parametrize("frame", [0, 2, 30])


def open_run(**changes):
    return App(**QUERY | changes).upload_file(TWO_FEATURES)


@pytest.fixture(scope="module")
def app():
    """The page that shows RUN. Tests must not change its settings."""
    return open_run()


def assert_readout(app, table, run, threshold=0.5, accuracy_heading="Accuracy"):
    iterations = app.get_readout("Iteration").astype(int)
    assert (iterations[0], iterations[-1]) == (0, len(run.costs) - 1)
    thetas = run.thetas[iterations]
    assert app.get_readout("Cost") == approx_digits(run.costs[iterations], 6)
    assert app.get_readout("w") == approx_digits(thetas[:, :-1], 4)
    assert app.get_readout("b") == approx_digits(thetas[:, -1], 5)
    inputs, y = build_inputs(table), build_labels(table)
    accuracies = [np.mean((compute_probabilities(inputs, theta) >= threshold) == y) for theta in thetas]
    assert app.get_readout(accuracy_heading) == approx_percent(np.array(accuracies))


def get_theta(parameters):
    return [*parameters["w"], parameters["b"]]


def test_headline_describes_the_data(app):
    assert "mine.csv · predicting malignant · 90 rows" in app.text


def test_readout_matches_reference_descent(app):
    assert_readout(app, TWO_FEATURES, RUN)


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ({"scaling": "none", "rate": 0.0005}, {"scaling": "none", "learning_rate": 0.0005}),
        ({"scaling": "range"}, {"scaling": "range"}),
        ({"l2": 8}, {"l2": 8}),
        ({"rate": 0.01, "iterations": 900}, {"learning_rate": 0.01, "iterations": 900}),
    ],
    ids=["unscaled", "range scaling", "l2", "more iterations than frames"],
)
def test_url_setting_reaches_the_run(query, arguments):
    run = ReferenceDescent(TWO_FEATURES, **{"learning_rate": 0.7, "iterations": 30} | arguments, start=START)
    assert_readout(open_run(**query), TWO_FEATURES, run)


def test_run_follows_a_second_upload():
    app = open_run().upload_file(OTHER_TWO_FEATURES)
    assert_readout(app, OTHER_TWO_FEATURES, ReferenceDescent(OTHER_TWO_FEATURES, 0.7, 30, START))
    assert_rows_drawn(app.get_panel("Decision boundary"), OTHER_TWO_FEATURES, *build_inputs(OTHER_TWO_FEATURES).T)


@pytest.mark.slow
def test_run_follows_each_changed_control():
    app = open_run()
    assert_readout(app.set_value("Learning rate α", 0.2), TWO_FEATURES, ReferenceDescent(TWO_FEATURES, 0.2, 30, START))
    run = ReferenceDescent(TWO_FEATURES, 0.2, 50, START)
    assert_readout(app.set_value("Iterations", 50), TWO_FEATURES, run)
    assert_readout(app.set_value("Threshold", 0.3), TWO_FEATURES, run, threshold=0.3)
    predict = partial(compute_probabilities, theta=run.thetas[-1])
    assert_boundary(app.get_panel("Decision boundary"), predict, threshold=0.3)
    parameters = app.download_json("Download parameters")
    assert [*get_theta(parameters), parameters["threshold"]] == approx([*run.thetas[-1], 0.3])


@pytest.mark.slow
def test_upload_is_kept_while_a_sample_is_selected():
    app = open_run().set_value("Data", "Six points")
    six_points = pd.DataFrame(SIX_X, columns=["size", "age"]).assign(diagnosis=np.take(CLASSES, SIX_Y))
    assert_readout(app, six_points, ReferenceDescent(six_points, 0.7, 30, START))
    assert_readout(app.set_value("Data", "Your file"), TWO_FEATURES, RUN)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Sigmoid fit", ("size", "P(malignant)")),
        ("Decision boundary", ("size", "age")),
        ("Cost contours", ("w: size", "w: age")),
    ],
)
def test_panel_has_axis_titles(app, title, expected):
    assert app.get_panel(title).axis_titles == expected


@for_each_frame
def test_sigmoid_curve_holds_the_other_feature_at_its_mean(app, frame):
    panel = app.get_panel("Sigmoid fit", frame)
    sizes, probabilities = panel.curve.T
    assert sizes.min() <= TWO_FEATURES["size"].min()
    assert sizes.max() >= TWO_FEATURES["size"].max()
    inputs = np.column_stack([sizes, np.full_like(sizes, TWO_FEATURES["age"].mean())])
    assert probabilities == approx_plotted(compute_probabilities(inputs, RUN.thetas[frame]))
    assert_rows_drawn(panel, TWO_FEATURES, TWO_FEATURES["size"], build_labels(TWO_FEATURES))


@for_each_frame
def test_boundary_panel_matches_the_frame(app, frame):
    panel = app.get_panel("Decision boundary", frame)
    assert_rows_drawn(panel, TWO_FEATURES, *X.T)
    assert_boundary(panel, partial(compute_probabilities, theta=RUN.thetas[frame]))


@for_each_frame
def test_cost_curve_is_drawn_up_to_the_frame(app, frame):
    panel = app.get_panel("Cost", frame)
    curve = np.column_stack([range(31), RUN.costs])
    assert panel["this run"] == approx_plotted(curve[: frame + 1])
    assert panel.markers == approx_plotted(curve[[frame]])
    assert panel.curve == approx_plotted(curve)
    assert panel["optimum"][:, 1] == approx(compute_cost(TWO_FEATURES, FIT.params))


@for_each_frame
def test_contour_path_is_drawn_up_to_the_frame(app, frame):
    panel = app.get_panel("Cost contours", frame)
    assert panel["start"] == approx_plotted(RUN.thetas[:1, :2])
    assert panel["path"] == approx_plotted(RUN.thetas[: frame + 1, :2])
    assert app.get_readout("w")[frame] == approx_digits(panel.markers[0], 4)
    assert panel["optimum"][0] == approx_plotted(FIT.params[:2])


def test_contours_lie_at_their_stated_costs(app):
    panel = app.get_panel("Cost contours")
    scaled_bias = FIT.params[-1] + FIT.params[:-1] @ X.mean(0)
    z = RUN.X @ (panel.curve * X.std(0)).T + scaled_bias
    costs = np.mean(np.logaddexp(0, z) - build_labels(TWO_FEATURES)[:, None] * z, axis=0)
    assert len(set(panel.get_hover_values())) > 5
    assert panel.get_hover_values() == approx(costs, rel=0.01)  # the contours are interpolated from a grid


def test_contour_click_sets_the_start():
    app = App(rate=0.7, iterations=30).upload_file(TWO_FEATURES).click_panel("Cost contours", -0.04, 0.09)
    w = np.array([-0.04, 0.09])
    scaled_bias = FIT.params[-1] + FIT.params[:-1] @ X.mean(0)  # held at the optimum
    run = ReferenceDescent(TWO_FEATURES, 0.7, 30, [*w, scaled_bias - w @ X.mean(0)])
    assert app.get_panel("Cost contours")["start"] == approx_plotted([w])
    assert app.get_readout("Cost") == approx_plotted(run.costs)


def test_cost_curve_of_a_diverging_run_matches_the_readout():
    app = App(l2=1000, rate=100)
    costs = app.get_readout("Cost")
    assert costs[-1] > 1e100
    assert app.get_panel("Cost")["this run"][:, 1] == approx(costs, rel=1e-5)


class TestPanelMenus:
    """Each test sets the menus of the panel that it reads, so the tests can share one session."""

    X = build_inputs(PATIENTS)
    RUN = ReferenceDescent(PATIENTS, 0.5, 20)

    @pytest.fixture(scope="class")
    @staticmethod
    def app():
        return App(rate=0.5, iterations=20, start="zeros").upload_file(PATIENTS)

    def predict_with_others_at_means(self, column_indices, points):
        inputs = np.tile(self.X.mean(0), (len(points), 1))
        inputs[:, column_indices] = points
        return compute_probabilities(inputs, self.RUN.thetas[-1])

    def test_sigmoid_is_plotted_against_the_selected_feature(self, app):
        panel = app.select_menu_option("Horizontal axis", "age").get_panel("Sigmoid fit")
        assert panel.get_axis_title("x") == "age"
        assert panel.curve[:, 1] == approx_plotted(self.predict_with_others_at_means([1], panel.curve[:, :1]))

    def test_sigmoid_is_plotted_against_z(self, app):
        panel = app.select_menu_option("Horizontal axis", "z = w·x + b").get_panel("Sigmoid fit")
        theta = self.RUN.thetas[-1]
        z = self.X @ theta[:-1] + theta[-1]
        for label, name in enumerate(CLASSES):
            assert panel[name][:, 0] == approx_plotted(z[build_labels(PATIENTS) == label])
            assert panel[name][:, 1] == approx(label, abs=0.05)

    def test_boundary_is_plotted_over_the_selected_features(self, app):
        app.select_menu_option("Horizontal feature", "age").select_menu_option("Vertical feature", "size")
        panel = app.get_panel("Decision boundary")
        assert panel.axis_titles == ("age", "size")
        assert_boundary(panel, partial(self.predict_with_others_at_means, [1, 0]))

    def test_contours_are_plotted_over_the_selected_parameters(self, app):
        app.select_menu_option("Horizontal parameter", "b").select_menu_option("Vertical parameter", "w: size")
        panel = app.get_panel("Cost contours")
        assert panel.axis_titles == ("b, in scaled units", "w: size")
        assert panel["path"] == approx_plotted(np.column_stack([self.RUN.scaled_thetas[:, 4], self.RUN.thetas[:, 0]]))


def test_selecting_the_parameter_of_the_other_axis_swaps_the_axes():
    app = App(iterations=5).select_menu_option("Vertical parameter", "w: Tumor size (mm)")
    expected = ["w: Age (years)", "w: Tumor size (mm)"]
    assert app.get_menu_selections("Cost contours") == expected
    assert list(app.get_panel("Cost contours").axis_titles) == expected


@pytest.fixture(scope="module")
def run_parameters(app):
    return app.download_json("Download parameters")


def test_parameters_file_holds_the_trained_model(run_parameters):
    assert run_parameters["label"] == {"column": "diagnosis", "positive": ["malignant"], "negative": ["benign"]}
    assert run_parameters["terms"] == ["size", "age"]
    assert run_parameters["threshold"] == 0.5
    assert run_parameters["standard_errors"] is None
    assert get_theta(run_parameters) == approx(RUN.thetas[-1])


def test_parameters_file_records_the_run(run_parameters):
    record = run_parameters["training"]
    expected = {"solver": "descent", "learning_rate": 0.7, "iterations": 30, "scaling": "standard", "rows_used": 90}
    assert {key: record[key] for key in expected} == expected
    assert get_theta(record["start"]) == approx(START)
    assert record["cost"] == approx(RUN.costs[-1])
    assert record["verdict"] == "unfinished"


def test_history_file_holds_every_iteration(app):
    history = app.download_csv("History")
    assert list(history) == ["iteration", "cost", "w: size", "w: age", "b"]
    assert history.to_numpy() == approx(np.column_stack([range(31), RUN.costs, RUN.thetas]))


def test_exact_fit_file_matches_statsmodels():
    parameters = App(iterations=5, threshold=0.3).upload_file(PATIENTS).download_exact_fit()
    fit = fit_statsmodels(PATIENTS)
    assert parameters["terms"] == TERMS
    assert parameters["threshold"] == 0.3
    assert get_theta(parameters) == approx(fit.params)
    assert get_theta(parameters["standard_errors"]) == approx(fit.bse)
    assert parameters["training"]["cost"] == approx(-fit.llf / 90)


@pytest.mark.slow
def test_exact_fit_file_matches_scikit_learn_after_a_penalty_is_set():
    app = App(iterations=5).upload_file(PATIENTS)
    app.download_exact_fit()  # a cached file must not be sent again
    parameters = app.set_value("L2 penalty λ", 3.0).download_exact_fit()
    assert get_theta(parameters) == approx(fit_sklearn_l2(build_inputs(PATIENTS), build_labels(PATIENTS), 3))


def test_unfinished_verdict_states_the_distance_from_the_optimum():
    numbers = open_run(iterations=8).get_numbers_after("Unfinished.")
    iterations, cost, optimal_cost, probability_error = numbers
    theta = RUN.thetas[8]
    assert [iterations, cost, optimal_cost] == approx_digits([8, RUN.costs[8], -FIT.llf / 90], 4)
    assert probability_error == approx_digits(np.abs(compute_probabilities(X, theta) - FIT.predict()).max(), 2)


@pytest.mark.slow
def test_converged_verdict_follows_the_suggested_fix():
    app = open_run(iterations=8).click("Use automatic iterations")
    iterations, *_ = app.get_numbers_after("Converged.")
    assert iterations == ReferenceDescent(TWO_FEATURES, 0.7, 300, START).find_convergence_iteration(TWO_FEATURES)
    assert app.get_readout("Cost")[-1] == approx_digits(-FIT.llf / 90, 4)


class TestHoldout:
    @pytest.fixture(scope="class")
    @staticmethod
    def app():
        return open_run(held_out=30)

    @pytest.fixture(scope="class")
    @staticmethod
    def split(app):
        """The training rows and the held-out rows, as the boundary panel draws them."""
        panel = app.get_panel("Decision boundary")
        return split_rows(TWO_FEATURES, [*panel["benign"][:, 0], *panel["malignant"][:, 0]])

    def test_row_counts_are_reported(self, app, split):
        record = app.download_json("Download parameters")["training"]
        assert [len(rows) for rows in split] == [63, 27]
        assert "63 rows · 27 held out" in app.text
        assert (record["rows_used"], record["rows_held_out"]) == (63, 27)

    def test_run_uses_only_the_training_rows(self, app, split):
        training_rows, _ = split
        run = ReferenceDescent(training_rows, 0.7, 30, START)
        assert_readout(app, training_rows, run, accuracy_heading="Training accuracy")
        assert app.get_panel("Cost")["training rows"][:, 1] == approx_plotted(run.costs)

    @pytest.mark.parametrize("name", CLASSES)
    def test_held_out_rows_have_open_markers(self, app, split, name):
        _, holdout_rows = split
        panel = app.get_panel("Decision boundary")
        expected = build_inputs(holdout_rows)[holdout_rows["diagnosis"] == name]
        assert panel[f"{name}, held out"] == approx_plotted(expected)
        assert panel.get_symbol(f"{name}, held out") == f"{panel.get_symbol(name)}-open"

    def test_held_out_rows_have_their_own_cost(self, app, split):
        training_rows, holdout_rows = split
        run = ReferenceDescent(training_rows, 0.7, 30, START)
        expected = [compute_cost(holdout_rows, theta) for theta in run.thetas]
        assert app.get_readout("Held-out cost") == approx_digits(expected, 4)
        assert app.get_panel("Cost")["held-out rows"][:, 1] == approx_plotted(expected)


@pytest.mark.slow
def test_python_example_scores_rows_with_the_downloaded_file(tmp_path, monkeypatch):
    app = App().upload_file(TWO_FEATURES)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parameters.json").write_bytes(app.download_file("Download parameters"))
    saved = app.download_json("Download parameters")
    namespace = {"frame": TWO_FEATURES}
    exec(app.open_python_code().get_code("load_model"), namespace)
    z = TWO_FEATURES[saved["terms"]].to_numpy() @ saved["w"] + saved["b"]
    assert namespace["probabilities"] == approx(1 / (1 + np.exp(-z)))


@pytest.mark.slow
class TestScikitLearnScript:
    @pytest.fixture(scope="class")
    @staticmethod
    def app():
        return App(iterations=5, l2=4).upload_file(PATIENTS).open_python_code()

    def test_training_rows_file_holds_the_terms(self, app):
        rows = app.download_csv("Training rows")
        assert list(rows) == [*TERMS, "diagnosis"]
        assert rows.to_numpy() == approx(np.column_stack([build_inputs(PATIENTS), build_labels(PATIENTS)]))

    def test_script_reproduces_the_optimum(self, app, tmp_path, monkeypatch):
        (tmp_path / "training_rows.csv").write_bytes(app.download_file("Training rows"))
        monkeypatch.chdir(tmp_path)
        namespace = {}
        exec(app.get_code("sklearn"), namespace)
        expected = fit_sklearn_l2(build_inputs(PATIENTS), build_labels(PATIENTS), 4)
        assert [*namespace["w"], namespace["b"]] == approx(expected)
