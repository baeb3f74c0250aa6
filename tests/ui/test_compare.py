"""The Compare page: the race, the regularization path, and the comparison with the exact optimum."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logreg_core.sampling import assign_folds
from logreg_lab.report.race import build_race_table
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.race import train_preset_race
from logreg_lab.training.trainer import train_model
from logreg_lab.ui.views.compare import regularization
from tests.helpers import load_sample, make_random_data
from tests.ui.app import App
from tests.ui.chart import Chart
from tests.ui.oracle import (
    OTHER_TWO_FEATURES,
    PATIENTS,
    START,
    START_QUERY,
    TERMS,
    TWO_FEATURES,
    ReferenceDescent,
    approx_digits,
    approx_plotted,
    build_inputs,
    build_labels,
    compute_cost,
    fit_statsmodels,
)
from tests.ui.parsing import parse_numbers

QUERY = {"rate": 0.3, "iterations": 60} | START_QUERY
UNSTABLE_RATE = 40
RATES = [0.02, 0.3, 2.5, UNSTABLE_RATE]
RATES_RACE = "; ".join(f"descent rate={rate}" for rate in RATES)
VALIDATION_NAME = "unseen rows (5-fold cross-validation)"
FIT = fit_statsmodels(TWO_FEATURES)


@pytest.fixture
def skip_regularization_path(monkeypatch):
    """Make the regularization path wait for a click, because it takes most of the page's time."""
    monkeypatch.setattr(regularization, "_MAX_AUTOMATIC_WORK", 0)


def open_race(race=RATES_RACE, table=TWO_FEATURES, **changes):
    return App("Data", race=race, **QUERY | changes).upload_file(table).open_page("Compare")


@pytest.fixture(scope="module")
def app():
    """The race between RATES. Tests must not change its settings."""
    return open_race()


def get_entrant_lines(chart, name):
    """Return the points of each line that has the color of the marker `name`."""
    color = chart.get_trace(name)["marker"]["color"]
    lines = [trace for trace in chart.get_unnamed_traces("lines") if trace["line"]["color"] == color]
    return [np.column_stack([line["x"], line["y"]]) for line in lines]


def get_entrant_line(chart, name):
    """Return the points of the only line of the entrant `name`, and check that it ends at the entrant's marker."""
    (points,) = get_entrant_lines(chart, name)
    assert points[-1] == approx(chart[name][0])
    return points


def get_cost_readout(app, name):
    return [parse_numbers(text)[0] for text in app.get_player_payload()["readout"][name]]


def get_single_entrant_cost(app, iteration):
    """Return the cost at `iteration` in a race with one entrant."""
    payload = app.get_player_payload()
    (name,) = payload["readout"]
    return get_cost_readout(app, name)[payload["iterations"].index(iteration)]


def assert_rates_race(app, table, iterations=60):
    """Assert that each curve, path and table row is the run at the rate that it names."""
    cost_panel, contour_panel = app.get_panel("Cost"), app.get_panel("Cost contours")
    results = app.get_table("Run")
    assert list(results["Run"]) == [f"α = {rate}" for rate in RATES]
    assert list(results["Learning rate α"]) == RATES
    for rate, name, final_cost in zip(RATES, results["Run"], results["Final cost"], strict=True):
        if rate == UNSTABLE_RATE:  # `TestUnstableRun` covers it
            continue
        run = ReferenceDescent(table, rate, iterations, START)
        cost_line = get_entrant_line(cost_panel, name)
        count = len(cost_line)
        assert final_cost == approx_digits(run.costs[-1], 6)
        assert cost_line[:, 1] == approx_plotted(run.costs[:count])
        assert get_cost_readout(app, name)[:count] == approx_digits(run.costs[:count], 4)
        assert get_entrant_line(contour_panel, name) == approx_plotted(run.scaled_thetas[:count, :2])
    assert cost_panel["optimum"][:, 1] == approx(compute_cost(table, fit_statsmodels(table).params))


class TestRaceResults:
    CONVERGED_RUN = ReferenceDescent(TWO_FEATURES, 2.5, 60, START)
    CONVERGENCE_ITERATION = CONVERGED_RUN.find_convergence_iteration(TWO_FEATURES)

    def test_each_entrant_matches_reference_descent(self, app):
        assert_rates_race(app, TWO_FEATURES)

    def test_each_entrant_has_its_own_verdict(self, app):
        assert list(app.get_table("Run")["Result"]) == ["unfinished", "unfinished", "converged", "unstable"]
        assert "Not converged yet: α = 0.02; α = 0.3. Unstable: α = 40." in app.text

    def test_entrant_stops_at_its_convergence_iteration(self, app):
        results = app.get_table("Run")
        assert list(results["Iterations to converge"]) == approx(
            [np.nan, np.nan, self.CONVERGENCE_ITERATION, np.nan], nan_ok=True
        )
        assert len(get_entrant_line(app.get_panel("Cost"), "α = 2.5")) == self.CONVERGENCE_ITERATION + 1

    def test_race_of_rates_does_not_count_rows(self, app):
        assert list(app.get_table("Run")) == [
            "Run",
            "Result",
            "Learning rate α",
            "Iterations to converge",
            "Final cost",
        ]

    @pytest.mark.slow
    @pytest.mark.usefixtures("skip_regularization_path")
    def test_race_with_mini_batches_counts_rows_until_the_cost_is_near_the_optimum(self):
        results = open_race("descent rate=2.5; minibatch batch_size=4").get_table("Run")
        excess_costs = self.CONVERGED_RUN.costs - compute_cost(TWO_FEATURES, FIT.params)
        assert results["Rows read for 99% of the drop"][0] == 90 * np.argmax(excess_costs <= 0.01 * excess_costs[0])

    def test_narration_announces_convergence_in_its_frame(self, app):
        iteration = self.CONVERGENCE_ITERATION
        assert app.narration[iteration - 1].startswith("The race is on")
        assert f"2.5 has converged, after {iteration} " in app.narration[iteration]


class TestUnstableRun:
    NAME = f"α = {UNSTABLE_RATE}"
    # The run amplifies rounding errors, so only its first steps can be reproduced.
    RUN = ReferenceDescent(TWO_FEATURES, UNSTABLE_RATE, 9, START)

    def get_chart(self, app, key, frame):
        (panel,) = (panel for panel in app.get_player_payload()["panels"] if panel["key"] == key)
        return Chart.from_player_panel(panel, frame)

    def test_cost_line_follows_the_first_steps(self, app):
        _, line = get_entrant_lines(self.get_chart(app, "costs", 9), self.NAME)
        assert line[:, 1] == approx_plotted(self.RUN.costs)

    def test_cost_line_ends_where_the_band_starts(self, app):
        band, line = get_entrant_lines(app.get_panel("Cost"), self.NAME)
        assert [line[-1, 0], band[:, 0].min(), band[:, 0].max()] == [20, 20, 60]

    def test_band_contains_every_later_cost(self, app):
        lower, upper = np.sort(app.get_panel("Cost").band, axis=0)[:, ::-1]
        costs = get_cost_readout(app, self.NAME)[20:]
        assert np.clip(costs, lower, upper) == approx_digits(costs, 4)

    def test_contours_show_the_first_step_and_the_latest_two(self, app):
        first, latest = get_entrant_lines(self.get_chart(app, "map0", 9), self.NAME)
        assert np.vstack([first, latest]) == approx_plotted(self.RUN.scaled_thetas[[0, 1, 7, 8, 9], :2])


@pytest.mark.slow
@pytest.mark.usefixtures("skip_regularization_path")
class TestPresets:
    @pytest.mark.parametrize("preset", ["rates", "scaling"])
    def test_preset_without_the_app_has_the_same_table(self, preset):
        optimizer_config = OptimizerConfig(iterations=5)
        training = train_model(build_problem(load_sample("Simulated tumors"), ModelConfig()), optimizer_config)
        expected = App("Compare", race=preset, iterations=5, start=optimizer_config.start).get_table("Run")
        costs = build_race_table(train_preset_race(preset, training)).columns["Final cost"]
        assert list(expected["Final cost"]) == approx_digits(costs, 6)

    @pytest.mark.parametrize(
        ("model_scaling", "expected_scaling"), [("standard", "standard"), ("range", "range"), ("none", "standard")]
    )
    def test_scaling_preset_races_a_scaled_run_against_an_unscaled_one(self, model_scaling, expected_scaling):
        app = open_race("scaling", scaling=model_scaling, rate="")
        results = app.get_table("Run")
        for name, rate, scaling in zip(
            results["Run"], results["Learning rate α"], (expected_scaling, "none"), strict=True
        ):
            run = ReferenceDescent(TWO_FEATURES, rate, 60, START, scaling)
            scaled_optimum = ReferenceDescent(TWO_FEATURES, 0, 0, FIT.params, scaling).scaled_thetas[0]
            contour_panel = app.get_panel(f"Contours, {name.lower()}")
            assert (name == "Unscaled") == (scaling == "none")
            assert (np.diff(run.costs) < 1e-12).all()
            assert get_entrant_line(app.get_panel("Cost"), name)[:, 1] == approx_plotted(run.costs)
            assert contour_panel.axis_titles == ("w: size", "b")
            assert get_entrant_line(contour_panel, name) == approx_plotted(run.scaled_thetas[:, [0, 2]])
            assert contour_panel["optimum"][0] == approx_plotted(scaled_optimum[[0, 2]])

    def test_default_rates_range_from_slow_to_unstable(self):
        results = App("Compare").get_table("Run")
        assert list(results["Learning rate α"]) == [0.1, 0.3, 1, 6.8, 40]
        assert list(results["Result"]) == ["converged"] * 4 + ["unstable"]

    def test_train_page_reports_the_same_convergence_iteration(self):
        app = App("Compare")
        expected = app.get_table("Run").set_index("Run")["Iterations to converge"]["α = 0.3"]
        assert app.open_page("Train").get_numbers_after("Converged.")[0] == expected

    def test_selected_preset_is_written_to_the_url(self):
        app = App("Compare", iterations=5).set_value("Race", "methods")
        assert app.query_params == {"iterations": "5", "race": "methods"}
        assert "Adam" in list(app.get_table("Run")["Run"])

    @pytest.mark.parametrize("preset", ["methods", "scaling"])
    def test_preset_uses_the_sidebar_rate(self, preset):
        assert set(App("Compare", race=preset, rate=0.05, iterations=5).get_table("Run")["Learning rate α"]) == {0.05}

    @pytest.mark.parametrize("race", ["rates", "methods", "scaling", "adam; adam; newton rate=100 scaling=range"])
    def test_race_without_an_optimum_has_no_winner(self, race):
        app = App("Compare", data="Six points", race=race, degree=2)
        results = app.get_table("Run")
        assert set(results["Result"]) == {"separated"}
        assert results["Run"].is_unique
        assert app.narration[-1].startswith("There is no winner")


@pytest.mark.slow
class TestMethodsPreset:
    @pytest.fixture(scope="class")
    @staticmethod
    def results():
        return App("Compare", race="methods").get_table("Run").set_index("Run")

    def test_only_mini_batch_descent_fails_to_converge(self, results):
        assert list(results["Result"]) == ["converged", "hovering", "converged", "converged", "converged"]

    def test_newton_needs_the_fewest_iterations(self, results):
        assert results["Iterations to converge"].idxmin() == "Newton's method"

    def test_mini_batch_descent_needs_the_fewest_rows(self, results):
        assert results["Rows read for 99% of the drop"].idxmin() == "Mini-batches of 4"

    @pytest.mark.parametrize(
        ("name", "solver"), [("Momentum", "momentum"), ("Adam", "adam"), ("Newton's method", "newton")]
    )
    def test_train_page_converges_at_the_same_iteration_as_the_entrant(self, results, name, solver):
        iterations = int(results["Iterations to converge"][name])
        app = App(solver=solver, iterations=iterations)
        assert "Converged." in app.text
        assert "Unfinished." in app.set_value("Iterations", iterations - 1).text


@pytest.mark.slow
@pytest.mark.usefixtures("skip_regularization_path")
class TestPause:
    def test_frames_around_a_typed_iteration_have_exact_costs(self):
        app = open_race("descent rate=0.002", iterations=3000).go_to_iteration("500")
        expected = ReferenceDescent(TWO_FEATURES, 0.002, 501, START).costs[-3:]
        assert [get_single_entrant_cost(app, iteration) for iteration in (499, 500, 501)] == approx_digits(expected, 4)

    def test_unrecorded_cost_of_a_mini_batch_run_is_exact(self):
        query = {"solver": "minibatch", "rate": 0.5, "batch_size": 2, "start": "zeros"}
        app = App("Compare", race="minibatch rate=0.5 batch_size=2", race_at=12_346, iterations=13_000, **query)
        expected = App(iterations=12_346, **query).get_readout("Cost")[-1]
        assert get_single_entrant_cost(app, 12_346) == approx_digits(expected, 4)

    def test_pause_does_not_apply_to_the_train_page(self):
        app = App("Compare", race="descent", iterations=10).go_to_iteration("5")
        assert app.open_page("Train").player_view["at"] is None

    def test_changing_the_entrants_clears_the_pause(self):
        app = App("Compare", race="descent", iterations=10).go_to_iteration("5")
        assert app.query_params["race_at"] == "5"
        assert "race_at" not in app.set_value("Race", "scaling").query_params


@pytest.mark.slow
@pytest.mark.usefixtures("skip_regularization_path")
class TestRaceChanges:
    def test_runs_follow_the_iteration_count(self):
        app = open_race(iterations=20)
        assert_rates_race(app, TWO_FEATURES, iterations=20)
        assert_rates_race(app.set_value("Iterations", 60), TWO_FEATURES)

    def test_runs_follow_a_second_upload(self):
        assert_rates_race(open_race().upload_file(OTHER_TWO_FEATURES), OTHER_TWO_FEATURES)

    def test_contour_click_moves_every_start(self):
        panel = open_race().click_panel("Cost contours", 0.5, -0.25).get_panel("Cost contours")
        for rate in RATES:
            assert get_entrant_lines(panel, f"α = {rate}")[0][0] == approx([0.5, -0.25], abs=1e-5)


@pytest.mark.usefixtures("skip_regularization_path")
class TestCustomEntrants:
    RACE = "descent scaling=standard; minibatch rate=0.001 scaling=none batch_size=5; momentum"

    def open_custom_race(self):
        return App("Compare", iterations=5, race=self.RACE)

    @pytest.mark.slow
    def test_edits_are_written_to_the_url(self):
        app = App("Compare", iterations=5, race="scaling").set_value("Method of run 2", "minibatch")
        app.set_value("Batch size of run 2", 5).set_value("Learning rate α of run 2", "0,001")
        assert app.click("Add a run").query_params["race"] == self.RACE

    def test_url_restores_the_entrants(self):
        expected = ["Gradient descent, standardised", "Mini-batches of 5, unscaled", "Momentum, standardised"]
        assert list(self.open_custom_race().get_table("Run")["Run"]) == expected

    @pytest.mark.slow
    def test_entrants_are_kept_while_a_preset_is_selected(self):
        app = self.open_custom_race().set_value("Race", "rates").set_value("Race", "own")
        assert app.query_params["race"] == self.RACE

    def test_invalid_rate_is_reported(self):
        app = self.open_custom_race().set_value("Learning rate α of run 3", "fast")
        assert "“fast” is not used" in app.notices[0]
        assert app.query_params["race"] == self.RACE

    def test_entrant_can_be_removed(self):
        assert self.open_custom_race().click("Remove").query_params["race"] == self.RACE.partition("; ")[2]

    @pytest.mark.parametrize("text", ["sgd", "adam speed=3", "adam rate=0", ";", "adam;" * 7])
    def test_invalid_race_falls_back_to_the_rates_preset_with_a_notice(self, text):
        app = App("Compare", race=text, iterations=5)
        assert "is not used, as it must be" in app.notices[0]
        assert len(app.get_table("Run")) == 5


class TestExactOptimum:
    def test_table_compares_the_run_with_the_optimum(self, app):
        table = app.get_table("Parameter")
        run = ReferenceDescent(TWO_FEATURES, 0.3, 60, START)
        run_values = np.append(run.thetas[-1], run.costs[-1])
        optimal_values = np.append(FIT.params, -FIT.llf / 90)
        assert list(table["Parameter"]) == ["w: size", "w: age", "b", "cost"]
        assert list(table["This run"]) == approx_digits(run_values, 8)
        assert list(table["Exact optimum"]) == approx_digits(optimal_values, 7)
        assert list(table["Difference"]) == approx_digits(run_values - optimal_values, 2)


def fit_sklearn_l1(X, y, l1):
    """Return scikit-learn's pipeline that standardizes `X` and fits it with the L1 penalty `l1`."""
    model = LogisticRegression(alpha=l1, l1_ratio=1, solver="newton-cd-gram", tol=1e-11)
    return make_pipeline(StandardScaler(), model).fit(X, y)


@pytest.mark.slow
class TestRegularizationPath:
    X = build_inputs(PATIENTS)
    Y = build_labels(PATIENTS)

    @pytest.fixture(scope="class")
    @staticmethod
    def app():
        return App("Data", iterations=3, race="descent").upload_file(PATIENTS).open_page("Compare")

    def get_regularization_path(self, app):
        """Return the strengths, and the weights with one row per strength."""
        chart = app.get_chart("Weights for each λ")
        return chart["size"][:, 0], np.column_stack([chart[name][:, 1] for name in TERMS])

    def test_l1_path_ends_where_the_last_weight_reaches_zero(self, app):
        _, weights = self.get_regularization_path(app)
        assert weights[0].all()
        assert weights[-2].any()
        assert not weights[-1].any()

    @pytest.mark.parametrize("index", [0, 9, 13])
    def test_l1_path_matches_scikit_learn(self, app, index):
        strengths, weights = self.get_regularization_path(app)
        model = fit_sklearn_l1(self.X, self.Y, strengths[index])
        assert weights[index] == approx(model[-1].coef_[0], abs=1e-5)
        training_cost = app.get_chart("Cost for each λ")["training rows"][index, 1]
        assert training_cost == approx(log_loss(self.Y, model.predict_proba(self.X)), rel=1e-5)

    @pytest.mark.parametrize("index", [0, 9, 13])
    def test_validation_cost_is_cross_validated(self, app, index):
        strengths, _ = self.get_regularization_path(app)
        folds = assign_folds(self.Y, 5, 0)
        costs = []
        for fold in range(5):
            is_held_out = folds == fold
            model = fit_sklearn_l1(self.X[~is_held_out], self.Y[~is_held_out], strengths[index])
            costs.append(log_loss(self.Y[is_held_out], model.predict_proba(self.X[is_held_out])))
        assert app.get_chart("Cost for each λ")[VALIDATION_NAME][index, 1] == approx(np.mean(costs), rel=1e-5)

    def test_lowest_validation_cost_is_marked(self, app):
        chart = app.get_chart("Cost for each λ")
        assert chart["lowest"][0] == approx(chart[VALIDATION_NAME][chart[VALIDATION_NAME][:, 1].argmin()])

    def test_applying_the_best_l2_strength_gives_the_displayed_cost(self):
        app = App("Compare", data="Simulated moons", degree=6, held_out=50, race="newton", solver="newton")
        ((strength, cost),) = app.set_value("Penalty", "L2").get_chart("Cost for each λ")["lowest"]
        assert app.get_numbers_after("λ =")[:2] == [strength, approx_digits(cost, 4)]
        assert app.click("Use λ").query_params["l2"] == f"{strength:g}"
        assert app.get_chart("Cost for each λ")["λ in use"][0, 0] == strength
        assert app.open_page("Train").get_readout("Held-out cost")[-1] == approx_digits(cost, 4)

    def test_path_of_a_large_table_waits_for_a_click(self):
        X, y = make_random_data(0, 12_000, 20)
        table = pd.DataFrame(X.round(2)).add_prefix("x").assign(outcome=y)
        app = App("Compare", iterations=2, race="descent", held_out=20).upload_file(table)
        assert "predicts unseen" not in app.text
        assert "unseen rows" in app.click("Try a range of λ").text
