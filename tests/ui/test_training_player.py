"""The Train page's player: its pacing, narration, pauses, URL state and default panels."""

from functools import cache
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from tests.helpers import make_patients_with_markup, make_random_data
from tests.ui.app import App
from tests.ui.oracle import (
    OTHER_TWO_FEATURES,
    START,
    START_QUERY,
    TWO_FEATURES,
    ReferenceDescent,
    approx_digits,
    approx_plotted,
    build_inputs,
    build_labels,
    compute_cost,
)
from tests.ui.parsing import parse_numbers


@cache
def open_shared_app(**query):
    """Return a session that several tests read. They must not change its settings."""
    return App(**query)


def find_frame_index(app, iteration):
    return list(app.get_readout("Iteration")).index(iteration)


# Pacing and narration


for_each_pacing_query = pytest.mark.parametrize(
    "query", [{}, {"data": "Wisconsin tumors"}, {"data": "Six points"}, {"rate": 5}], ids=str
)


@pytest.mark.slow
@for_each_pacing_query
def test_playback_lasts_about_eight_seconds(query):
    times = open_shared_app(**query).frame_times
    assert 8 <= times[-1] < 9.5
    assert (np.diff(times) > 0).all()


@pytest.mark.slow
@for_each_pacing_query
def test_no_half_second_holds_over_a_quarter_of_the_cost_decrease(query):
    app = open_shared_app(**query)
    times, costs = app.frame_times, app.get_readout("Cost")
    start_times = np.arange(0, times[-1], 0.01)
    decreases = np.interp(start_times, times, costs) - np.interp(start_times + 0.5, times, costs)
    assert decreases.max() <= 0.25 * (costs[0] - costs[-1])


NARRATED_RUNS = [
    ({}, ["First guess", "Falling fast", "Levelling out", "Fine-tuning", "Finished"]),
    ({"rate": 50}, ["First guess", "Overshooting", "Stopped"]),
    ({"rate": 1e-4, "iterations": 500, "start": "zeros"}, ["Starting from zeros", "Creeping", "Stopped"]),
    ({"data": "Six points"}, ["First guess", "Falling fast", "Levelling out", "No lowest point", "Stopped"]),
]


@pytest.mark.parametrize(("query", "expected"), NARRATED_RUNS, ids=[str(query) for query, _ in NARRATED_RUNS])
def test_narration_names_the_phases_of_the_run(query, expected):
    headings = (sentence.partition(":")[0] for sentence in open_shared_app(**query).narration)
    assert [heading for heading, _ in groupby(headings)] == expected


@pytest.mark.parametrize("query", [query for query, _ in NARRATED_RUNS], ids=str)
def test_last_sentence_agrees_with_the_readout(query):
    app = open_shared_app(**query)
    costs, accuracies = app.get_readout("Cost"), app.get_readout("Accuracy")
    assert parse_numbers(app.narration[-1]) == approx_digits([costs[0], costs[-1], accuracies[0], accuracies[-1]], 4)


def test_first_sentence_gives_the_accuracy_of_the_start():
    app = App(iterations=20, **START_QUERY).upload_file(TWO_FEATURES)
    predictions = build_inputs(TWO_FEATURES) @ START[:-1] + START[-1] >= 0
    error_rate = np.mean(predictions != build_labels(TWO_FEATURES))
    assert error_rate != 0.5  # or the error rate would pass too
    assert parse_numbers(app.narration[0]) == approx([1 - error_rate], abs=0.0005)


def test_converged_weights_are_at_the_optimum_marker():
    app = open_shared_app()
    assert app.get_readout("w")[-1] == approx_digits(app.get_panel("Cost contours")["optimum"][0], 4)


def test_formula_names_the_terms():
    assert [term["name"] for term in open_shared_app().model_formula["terms"]] == ["Tumor size (mm)", "Age (years)"]


def test_formula_explains_primes_only_for_a_polynomial():
    assert not open_shared_app().model_formula["prime_note"]
    assert "′" in App(degree=2, iterations=5).model_formula["prime_note"]


def test_verdict_is_shown_before_playback_only_for_an_upload():
    app = App(iterations=5)
    assert not app.player_view["verdict"]["shows_early"]
    assert app.upload_file(TWO_FEATURES).player_view["verdict"]["shows_early"]


# Pausing at an iteration


@pytest.mark.slow
class TestTypedIteration:
    """The run is long enough that it does not record theta at every iteration."""

    ITERATIONS = 13_000
    LEARNING_RATE = 0.0005

    @pytest.fixture(scope="class")
    @classmethod
    def app(cls):
        app = App("Data", rate=cls.LEARNING_RATE, iterations=cls.ITERATIONS, **START_QUERY)
        return app.upload_file(TWO_FEATURES).open_page("Train")

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls):
        return ReferenceDescent(TWO_FEATURES, cls.LEARNING_RATE, cls.ITERATIONS, START)

    @pytest.mark.parametrize(("text", "iteration"), [("1,000", 1000), ("9000", 9000), ("12 346", 12_346)])
    def test_frame_at_the_typed_iteration_matches_reference_descent(self, app, run, text, iteration):
        frame = find_frame_index(app.go_to_iteration(text), iteration)
        assert app.player_view["at"] == iteration
        assert app.get_readout("Cost")[frame] == approx_digits(run.costs[iteration], 6)
        assert app.get_panel("Cost contours", frame).markers[0] == approx(run.thetas[iteration, :2], rel=2e-6)

    def test_adjacent_frames_match_reference_descent(self, app, run):
        frame = find_frame_index(app.go_to_iteration("1,000"), 1000)
        assert app.get_readout("Cost")[frame - 1 : frame + 2] == approx_digits(run.costs[999:1002], 6)

    def test_iteration_beyond_the_end_is_clamped_with_a_notice(self, app):
        assert app.go_to_iteration("13001").player_view["at"] == 13_000
        assert "this run has 13,000 iterations" in app.notices[0]

    def test_invalid_text_is_ignored_with_a_notice(self, app):
        assert app.go_to_iteration("soon").player_view["at"] is None
        assert "“soon” is not used" in app.notices[0]


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["momentum", "adam", "minibatch"])
def test_unrecorded_iteration_of_a_stateful_optimizer_is_replayed_exactly(solver):
    query = {"solver": solver, "rate": 1e-5, "start": "zeros"}
    paused = App(**query, iterations=13_000, at=12_346)
    ended = App(**query, iterations=12_346)
    frame = find_frame_index(paused, 12_346)
    assert paused.get_readout("Cost")[frame] == ended.get_readout("Cost")[-1]
    assert paused.get_readout("b")[frame] == ended.get_readout("b")[-1]


@pytest.mark.slow
def test_consecutive_frames_late_in_a_long_run_have_distinct_times():
    assert (np.diff(App(iterations=100_000, at=99_000).frame_times) > 0).all()


@pytest.mark.slow
class TestMiniBatchMarkers:
    BATCH_SIZE = 7
    LEARNING_RATE = 0.01
    SEED = 4
    X = build_inputs(TWO_FEATURES)
    Y = build_labels(TWO_FEATURES)

    @pytest.fixture(scope="class")
    @classmethod
    def app(cls):
        query = {"solver": "minibatch", "batch_size": cls.BATCH_SIZE, "seed": cls.SEED, "rate": cls.LEARNING_RATE}
        app = App("Data", **query, iterations=13_000, scaling="none", start="zeros")
        return app.upload_file(TWO_FEATURES).open_page("Train")

    def list_batches(self, count):
        """Return the row indices of the first `count` batches. Each epoch splits a new permutation of the rows."""
        rng = np.random.default_rng(self.SEED)
        batches = []
        while len(batches) < count:
            batches += np.split(rng.permutation(90), range(self.BATCH_SIZE, 90, self.BATCH_SIZE))
        return batches[:count]

    @pytest.mark.parametrize("iteration", [0, 14, 700, 12_345])
    def test_markers_show_the_rows_of_the_next_step(self, app, iteration):
        frame = find_frame_index(app.go_to_iteration(str(iteration)), iteration)
        batch = self.list_batches(iteration + 1)[-1]
        marked_points = app.get_panel("Decision boundary", frame)["this step's rows"]
        assert np.unique(marked_points, axis=0) == approx_plotted(np.unique(self.X[batch], axis=0))
        assert app.get_panel("Sigmoid fit", frame)["this step's rows"][:2, 1] == approx_plotted(self.Y[batch][:2])

    # Only early iterations can be reproduced, because this run is unstable and amplifies rounding errors.
    @pytest.mark.parametrize("iteration", [0, 14])
    def test_run_uses_the_marked_rows(self, app, iteration):
        theta = np.zeros(3)
        for batch in self.list_batches(iteration):
            design = np.column_stack([self.X[batch], np.ones(len(batch))])
            theta -= self.LEARNING_RATE * (expit(design @ theta) - self.Y[batch]) @ design / len(batch)
        frame = find_frame_index(app.go_to_iteration(str(iteration)), iteration)
        assert app.get_readout("Cost")[frame] == approx_digits(compute_cost(TWO_FEATURES, theta), 6)


# The player's state in the URL


def report_position(app, iteration, run_id=None):
    """Send the player's event for a pause at `iteration`. None means that it is playing."""
    return app.send_player_event("position", {"run": run_id or app.get_player_payload()["run"], "iteration": iteration})


def test_reported_position_is_written_to_the_url():
    assert report_position(App(iterations=50, at=20), 22).query_params["at"] == "22"


def test_playing_removes_the_pause_from_the_url():
    assert "at" not in report_position(App(iterations=50, at=20), None).query_params


def test_player_is_not_told_to_seek_to_its_own_report():
    assert not report_position(App(iterations=50, at=20), 22).player_view["is_from_url"]


def test_position_from_a_previous_run_is_ignored():
    app = App(iterations=50)
    previous_run_id = app.get_player_payload()["run"]
    assert "at" not in report_position(app.set_value("Iterations", 60), 22, previous_run_id).query_params


def test_new_run_clears_the_pause():
    app = App(iterations=50, at=7).set_value("Iterations", 60)
    assert app.player_view["at"] is None
    assert "at" not in app.query_params


@pytest.mark.slow
def test_url_restores_the_view():
    app = App(data="Wisconsin tumors", iterations=10, focus="boundary", third="contours").go_to_iteration("7")
    names = app.download_json("Download parameters")["terms"]
    app.select_menu_option("Horizontal axis", "z = w·x + b")
    app.select_menu_option("Cost scale", "log both")
    app.select_menu_option("Vertical parameter", "b")
    app.select_menu_option("Horizontal feature", names[3])
    app.select_menu_option("Vertical feature", names[2])
    reopened = App(**app.query_params)
    assert [reopened.player_view[key] for key in ("at", "focus", "third")] == [7, "boundary", "contours"]
    assert reopened.panel_titles == app.panel_titles
    for title in app.panel_titles:
        assert reopened.get_menu_selections(title) == app.get_menu_selections(title)
    assert reopened.get_menu_selections("Decision boundary") == [names[3], names[2]]
    assert reopened.get_menu_selections("Cost") == ["log both"]


@pytest.mark.slow
def test_switching_data_clears_the_selected_axes():
    app = App(data="Wisconsin tumors", iterations=1)
    for menu, index in [("Horizontal axis", 1), ("Horizontal feature", 3), ("Vertical feature", 2)]:
        app.send_player_event("menu", {"name": menu, "selected_index": index})
    app.select_menu_option("Vertical parameter", "b")
    axis_keys = {"along", "x", "y", "up"}
    assert axis_keys <= app.query_params.keys()
    assert axis_keys.isdisjoint(app.set_value("Data", "Six points").query_params)


@pytest.mark.parametrize("query", [{"along": "9"}, {"focus": "all"}, {"at": "-1"}, {"scale": "cubic"}], ids=str)
def test_invalid_view_setting_is_reported_until_it_is_reset(query):
    app = App(iterations=5, **query)
    assert "is not used" in app.notices[0]
    (reset_label,) = (button.label for button in app.app_test.button if button.label.startswith("Use "))
    assert app.click(reset_label).notices == []
    assert app.query_params == {"iterations": "5"}


# The previous run


def open_first_run():
    return App(rate=0.7, iterations=30, **START_QUERY).upload_file(TWO_FEATURES)


@pytest.mark.slow
def test_previous_run_stays_while_the_run_is_unchanged():
    app = open_first_run().set_value("Learning rate α", 0.1)
    panel = app.set_value("Threshold", 0.3).open_page("Data").open_page("Train").get_panel("Cost")
    assert panel["before: α = 0.7"][:, 1] == approx_plotted(ReferenceDescent(TWO_FEATURES, 0.7, 30, START).costs)


@pytest.mark.slow
def test_previous_run_curve_is_that_of_the_most_recent_settings():
    panel = open_first_run().set_value("Learning rate α", 0.1).set_value("L2 penalty λ", 5).get_panel("Cost")
    expected = ReferenceDescent(TWO_FEATURES, 0.1, 30, START).costs
    assert panel["before: L2 penalty λ = 0"][:, 1] == approx_plotted(expected)


@pytest.mark.slow
def test_previous_run_on_other_data_is_not_shown():
    app = open_first_run()
    assert app.get_panel("Cost").legend == ["optimum", "this run"]
    app.set_value("Learning rate α", 0.1).upload_file(OTHER_TWO_FEATURES)
    assert app.get_panel("Cost").legend == ["optimum", "this run"]


# Default panels


class TestTableWithOutlier:
    @pytest.fixture(scope="class")
    @staticmethod
    def table():
        rng = np.random.default_rng(0)
        noise, weak, strong = rng.normal(size=(3, 400))
        y = rng.random(400) < expit(3 * strong + 1.5 * weak)
        table = pd.DataFrame({"noise": noise, "echo": strong + rng.normal(0, 0.6, 400), "weak": weak, "strong": strong})
        table.loc[y.argmax(), "strong"] = 60
        return table.assign(y=y.astype(int))

    @pytest.fixture(scope="class")
    @staticmethod
    def app(table):
        return App(iterations=20).upload_file(table)

    def test_default_axes_are_the_informative_features(self, app):
        assert app.get_panel("Decision boundary").axis_titles == ("strong", "weak")

    def test_axis_range_excludes_only_the_outlier(self, app, table):
        panel = app.get_panel("Decision boundary")
        lower, upper = panel.get_axis_range("x")
        assert lower < table["strong"].min()
        assert upper < 5
        assert "1 far row off the chart" in panel.note
        assert app.get_panel("Sigmoid fit").get_axis_range("x") == [lower, upper]


def test_note_counts_the_held_out_rows_that_are_not_drawn():
    X, y = make_random_data(0, 800, 2)
    app = App(held_out=50, iterations=20).upload_file(pd.DataFrame(X, columns=["a", "c"]).assign(y=y.astype(int)))
    panel = app.get_panel("Decision boundary")
    drawn_count = sum(len(panel[f"y = {label}{suffix}"]) for label in (0, 1) for suffix in ("", ", held out"))
    assert drawn_count < 800
    assert f"Showing {drawn_count} of 800 rows." in panel.note


@pytest.mark.slow
class TestManyFeatures:
    X, Y = make_random_data(0, 300, 6)
    TABLE = pd.DataFrame(X, columns=list("abcdef")).assign(y=Y.astype(int))

    @pytest.fixture(scope="class")
    @classmethod
    def app(cls):
        return App("Data").upload_file(cls.TABLE).open_page("Train")

    @pytest.fixture(scope="class")
    @classmethod
    def z(cls, app):
        parameters = app.download_json("Download parameters")
        return cls.X @ parameters["w"] + parameters["b"]

    def test_sigmoid_is_plotted_against_z(self, app, z):
        assert app.get_panel("Sigmoid fit")["y = 1"][:, 0] == approx(z[self.Y == 1], abs=1e-3)

    def test_histogram_replaces_the_boundary(self, app, z):
        outlines = app.get_panel("Predicted probabilities").lines
        for label, outline in zip((0, 1), outlines, strict=True):
            counts, _ = np.histogram(expit(z[label == self.Y]), 20, (0, 1))
            assert outline[1:-1:2, 1] == approx((2 * label - 1) * counts / counts.sum(), abs=1e-6)

    def test_selecting_a_feature_shows_the_boundary(self):
        app = App(iterations=1).upload_file(self.TABLE)
        assert "Decision boundary" in app.select_menu_option("Horizontal feature", "c").panel_titles


@pytest.mark.slow
class TestGroupedCategories:
    """Each test opens the page that it reads, so the tests can share one session."""

    @pytest.fixture(scope="class")
    @staticmethod
    def app():
        app = App("Data").upload_file("sex,belt,hurt,trials\nf,no,30,100\nf,yes,12,120\nm,no,20,80\nm,yes,9,150\n")
        return app.click(next(label for label in app.button_labels if "out of" in label))

    def test_train_plots_each_group_as_a_proportion_against_z(self, app):
        panel = app.open_page("Train").get_panel("Sigmoid fit")
        assert panel.get_axis_title("x") == "z = w·x + b"
        assert panel["observed share"][:, 1] == approx_plotted([0.3, 0.1, 0.25, 0.06])
        assert list(panel.get_hover_values("observed share")) == [100, 120, 80, 150]

    def test_evaluate_has_the_same_histogram_as_train(self, app):
        assert app.open_page("Train").panel_titles[1] == "Predicted probabilities"
        expected = np.array(app.get_panel("Predicted probabilities").lines)
        chart = app.open_page("Evaluate").get_chart("Predicted probabilities")
        assert np.array(chart.lines) == approx_plotted(expected)

    def test_histogram_marks_the_threshold(self, app):
        chart = app.open_page("Evaluate").set_value("Threshold", 0.2).get_chart("Predicted probabilities")
        app.set_value("Threshold", 0.5)
        assert chart["threshold"][:, 0] == approx_plotted([0.2, 0.2])

    def test_predict_plots_no_boundary(self, app):
        assert app.open_page("Predict").get_chart("Sigmoid fit").lines
        assert "Decision boundary" not in app.text

    def test_boundary_lesson_explains_why_it_has_no_plot(self, app):
        assert "With only categories" in app.open_page("Learn").open_lesson(4).notices[0]


@pytest.mark.slow
def test_names_from_a_file_add_no_markup_to_the_web_page():
    app = App(iterations=3)
    plain_page = app.upload_file(TWO_FEATURES).download_file("Web page")
    table = make_patients_with_markup().rename(columns=lambda name: f"</script><!--{name}")
    page = app.upload_file(table, name="<img src=x>.csv").download_file("Web page")
    assert page != plain_page
    for tag in (b"</script", b"<img", b"<!--"):
        assert page.count(tag) == plain_page.count(tag), tag
