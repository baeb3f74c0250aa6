"""The sidebar's controls, the settings in the URL, and the values that the app chooses automatically."""

import pytest

from logreg_lab.ui.state import pipeline
from logreg_lab.ui.views.train import preview
from tests.helpers import make_patients
from tests.ui.app import App


def download_training_record(app):
    return app.download_json("Download parameters")["training"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "verdict", "expected_query"),
    [
        ({"rate": "100"}, "Unstable", {}),
        ({"scaling": "none", "iterations": "50"}, "Unfinished", {}),
        ({"data": "Six points"}, "Separated", {"data": "Six points", "l2": "1"}),
    ],
    ids=["unstable", "unfinished", "separated"],
)
def test_suggested_fix_makes_the_run_converge(query, verdict, expected_query):
    app = App(**query)
    assert verdict in app.text
    assert "Converged." in app.click(app.button_labels[-1]).text
    assert app.query_params == expected_query


# The sidebar


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "has_optimizer_controls", "has_model_controls"),
    [
        ("Train", True, True),
        ("Data", False, True),
        ("Learn", False, False),
        ("Compare", True, True),
        ("Evaluate", False, True),
        ("Predict", False, True),
    ],
)
def test_setting_has_one_control_only_on_pages_that_it_affects(page, has_optimizer_controls, has_model_controls):
    app = App(page, iterations=5)
    labels = app.control_labels
    for label in ("Learning rate α", "Iterations", "Start"):
        assert labels.count(label) == int(has_optimizer_controls), label
    for label in ("L2 penalty λ", "Scaling", "Held-out rows", "Threshold"):
        assert labels.count(label) == int(has_model_controls), label
    # A sample's description may refer to the optimizer's controls.
    assert ("Overlapping classes" in app.sidebar_text) == has_optimizer_controls


def test_lesson_that_uses_the_training_run_shows_optimizer_and_model_controls():
    assert {"Learning rate α", "L2 penalty λ"} <= set(App("Learn", iterations=5).open_lesson(4).control_labels)


# The URL


def test_numbers_are_parsed_in_any_common_notation():
    record = download_training_record(App(rate="0,01", iterations="1e2", start="typed", w="[1, −2e-1]", b="-0,5"))
    assert record["learning_rate"] == 0.01
    assert record["iterations"] == 100
    assert [*record["start"]["w"], record["start"]["b"]] == pytest.approx([1, -0.2, -0.5])


def test_url_sets_the_model_settings():
    app = App(scaling="range", degree=2, l2=0.7, held_out=33, split_seed=4, threshold=0.333, iterations="2,000")
    parameters = app.download_json("Download parameters")
    expected = {
        "scaling": "range",
        "degree": 2,
        "l2": 0.7,
        "held_out_share": 0.33,
        "split_seed": 4,
        "rows_held_out": 66,
        "iterations": 2000,
    }
    assert {key: parameters["training"][key] for key in expected} == expected
    assert parameters["threshold"] == 0.333


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"rate": "500"}, "“500” is not used, as it must be a number above 0, up to 100"),
        ({"degree": "9"}, "Polynomial degree: “9” is not used, as it must be a whole number from 1 to 6"),
        ({"scaling": "zscore"}, "must be one of standard, range or none"),
        ({"held_out": "80"}, "from 0 to 50"),
        ({"threshold": "1.5"}, "between 0 and 1"),
        ({"data": "Iris"}, "Data: “Iris” is not used"),
        ({"start": "ones"}, "Start: “ones” is not used"),
        ({"step": "99"}, "Step: “99” is not used"),
        ({"start": "random", "seed": "x"}, "Seed: “x” is not used"),
        ({"start": "typed", "w": "1"}, "must be 2 numbers"),
        ({"data": "Your file"}, "Upload it again"),
    ],
    ids=str,
)
def test_invalid_value_is_reported_until_it_is_reset(query, message):
    query = query | {"iterations": "1"}
    app = App(**query).open_page("Data")
    assert message in app.notices[0]
    assert app.query_params == query
    assert app.click("Use ").notices == []
    assert len(app.query_params) == len(query) - 1


def test_unknown_key_is_reported():
    assert App("Data", learning_rate="0.1").notices == ["The link has “learning_rate”, but no setting has such a name."]


# Recomputation


@pytest.mark.slow
def test_control_recomputes_only_the_stages_that_depend_on_it(monkeypatch):
    stages = ["read_table", "build_dataset", "build_problem", "train_model"]
    calls = []

    def record_calls(name):
        function = getattr(pipeline, name)

        def call(*args, **kwargs):
            calls.append(name)
            return function(*args, **kwargs)

        monkeypatch.setattr(pipeline, name, call)

    for stage in stages:
        record_calls(stage)
    app = App("Evaluate").upload_file(make_patients())
    assert calls == stages * 2  # for the sample, then for the upload
    calls.clear()
    initial_sensitivity = app.get_metric("Sensitivity")
    assert app.set_value("Threshold", 0.9).get_metric("Sensitivity") < initial_sensitivity
    assert calls == []
    app.open_page("Train").set_value("Learning rate α", 0.4)
    assert calls == ["train_model"]


@pytest.mark.slow
def test_preview_rerun_does_not_overwrite_a_typed_value(monkeypatch):
    monkeypatch.setattr(preview, "PREVIEW_AFTER_NANOSECONDS", 0)
    # `App` also asserts that the script assigns no widget's value.
    assert App(rate=0.001, iterations=40_000).get_value("Iterations") == "40000"
