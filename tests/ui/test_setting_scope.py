"""A setting that the user chose lasts until the user changes it. A value that depends on the data is reset with it."""

import pytest

from tests.analysis.survey import SEPARATED_SURVEY, SURVEY, simulate_survey
from tests.helpers import make_patients
from tests.readers.files import write_workbook
from tests.ui.app import App

pytestmark = pytest.mark.slow

START_RESET_MESSAGE = "The start that you clicked belongs to other data or other terms"


# Cross-validation


def start_cross_validation():
    return App("Evaluate", solver="newton").click("Cross-validate")


def get_folds_note(app):
    return app.get_chart("From fold to fold").note


def test_cross_validation_survives_a_change_of_degree():
    assert "in 5 folds" in get_folds_note(start_cross_validation().set_value("Polynomial degree", 2))


def test_cross_validation_survives_a_change_of_data():
    assert "400 training rows, in 5 folds" in get_folds_note(start_cross_validation().upload_file(SURVEY))


def test_invalid_fold_count_can_be_corrected_in_its_input():
    app = start_cross_validation().set_value("Folds", 200)
    assert "Folds: “200” is not used" in app.notices[0]
    assert "in 4 folds" in get_folds_note(app.set_value("Folds", 4))


# Suggested fixes


def download_training_record(app):
    return app.open_page("Train").download_json("Download parameters")["training"]


def apply_suggested_penalty():
    return App(data="Six points").click("Add a penalty")


def test_suggested_penalty_is_reset_by_other_data_with_a_notice():
    app = apply_suggested_penalty()
    assert download_training_record(app)["l2"] == 1
    app.upload_file(make_patients())
    assert app.notices == ["The data changed. “L2 penalty λ” was set to 1 for the previous data, and is 0 again."]
    assert download_training_record(app)["l2"] == 0


def test_penalty_from_the_url_survives_a_change_of_data():
    assert download_training_record(App(l2="3", iterations=1).upload_file(make_patients()))["l2"] == 3


def test_penalty_typed_over_a_suggestion_survives_a_change_of_data():
    app = apply_suggested_penalty().set_value("L2 penalty λ", 2).upload_file(make_patients())
    assert download_training_record(app)["l2"] == 2


def test_firth_fit_survives_a_change_of_reference_level():
    app = App("Data").upload_file(SEPARATED_SURVEY).open_page("Train").click("Use Firth's fit")
    app.open_page("Data").set_value("Column", "plan").set_value("Reference level", "top")
    assert app.query_params["solver"] == "firth"


def test_suggested_firth_fit_is_reset_by_another_sheet():
    separated = [["x", "y"], [0, 0], [1, 0], [2, 1], [3, 1]]
    overlapping = [["x", "y"], [0, 0], [1, 1], [2, 0], [3, 1]]
    app = App("Data").upload_file(write_workbook(separated, overlapping)).open_page("Train").click("Use Firth's fit")
    assert download_training_record(app)["solver"] == "firth"
    assert download_training_record(app.open_page("Data").set_value("Sheet", "sheet: S1"))["solver"] != "firth"


# A start that was clicked on the contours


def click_start(app):
    """Click the cost contours at (1, 1) to set the starting parameters, and return the app."""
    return app.click_panel("Cost contours", 1, 1)


@pytest.fixture(scope="module")
def clicked_start_query():
    return click_start(App(iterations=5)).query_params


def test_clicked_start_survives_a_reload(clicked_start_query):
    assert App(**clicked_start_query).query_params == clicked_start_query


def test_clicked_start_is_reset_by_another_degree():
    app = click_start(App(iterations=5))
    assert app.get_value("Start") == "typed"
    app.set_value("Polynomial degree", 2)
    assert app.query_params == {"iterations": "5", "degree": "2"}
    assert not any("Starting w" in notice for notice in app.notices)


@pytest.mark.parametrize(("label", "value"), [("Data", "Simulated ring"), ("Polynomial degree", 2)])
def test_clicked_start_is_reset_with_its_terms_after_a_reload(clicked_start_query, label, value):
    app = App(**clicked_start_query).set_value(label, value)
    assert app.query_params.keys().isdisjoint({"start", "w", "b", "start_for"})
    assert START_RESET_MESSAGE in app.notices[0]


def test_clicked_start_of_a_lost_upload_is_not_applied_to_the_sample():
    query = click_start(App(iterations=5).upload_file(make_patients().drop(columns="clinic"))).query_params
    assert App(**query).get_value("Start") == "poor guess"


def test_clicked_start_is_reset_to_the_start_chosen_before():
    app = click_start(click_start(App(iterations=5, start="zeros")))
    assert app.set_value("Data", "Simulated ring").get_value("Start") == "zeros"


def test_typed_start_survives_a_change_of_data():
    app = click_start(App(iterations=5)).set_value("Starting w", "1, 2")
    assert app.set_value("Data", "Simulated ring").get_value("Starting w") == "1, 2"


# A case that was typed on the Predict page


def type_case(content):
    """Upload `content`, type an age on the Predict page, and go to the Evaluate page."""
    app = App("Data", solver="newton").upload_file(content)
    return app.open_page("Predict").set_value("age", 33).open_page("Evaluate")


def test_typed_case_is_not_in_the_report_of_the_next_file():
    app = type_case(SURVEY).upload_file(simulate_survey(1), name="next.csv")
    assert "Take a case" not in app.download_file("Download the report").decode()


def test_typed_case_left_with_the_previous_file_is_reported():
    app = type_case(SURVEY).upload_file(simulate_survey(1), name="next.csv")
    assert app.notices == ["The data changed. The case typed on Predict belongs to the previous data."]


def test_typed_case_is_not_applied_to_another_sheet():
    sheets = ([list(table), *table.to_numpy().tolist()] for table in (make_patients(), make_patients(1)))
    app = type_case(write_workbook(*sheets)).open_page("Data").set_value("Sheet", "sheet: S1")
    assert app.open_page("Predict").get_value("age") != "33"


def test_typed_case_is_restored_when_its_data_is_selected_again():
    app = type_case(SURVEY).set_value("Data", "Simulated ring").set_value("Data", "Your file")
    assert app.open_page("Predict").get_value("age") == "33"


# A parameters file that was loaded on the Predict page


@pytest.fixture(scope="module")
def parameters_file():
    app = App(solver="newton", threshold=0.3).upload_file(simulate_survey(1), name="other.csv")
    return app.download_file("Download parameters")


def test_threshold_of_a_loaded_model_does_not_change_the_open_analysis(parameters_file):
    app = App("Predict", solver="newton", threshold=0.6).upload_file(parameters_file, "A parameters file")
    assert app.set_value("Threshold", 0.8).open_page("Evaluate").get_value("Threshold") == 0.6


def test_case_typed_for_a_loaded_model_is_not_in_the_open_analysis(parameters_file):
    app = App("Data", solver="newton").upload_file(SURVEY).open_page("Predict")
    app.upload_file(parameters_file, "A parameters file").set_value("age", 33)
    assert "case" not in app.open_page("Evaluate").download_json("Download parameters")["choices"]


def test_restoring_on_predict_offers_an_uploader_for_the_data(parameters_file):
    app = App("Predict", solver="newton").upload_file(parameters_file, "A parameters file", "saved.json")
    app.click("Restore its settings").upload_file(simulate_survey(1), name="other.csv")
    assert "Restored “saved.json”." in app.text
