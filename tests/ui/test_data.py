"""The Data page reports how a file was read, and its controls reach the fitted model."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.data.ambiguous_tables import CASES, CODED, DOSES, LIMITED, QUESTIONS, fit_reference_theta
from tests.ui.app import App
from tests.ui.oracle import OTHER_TWO_FEATURES, PATIENTS, TWO_FEATURES, fit_statsmodels

pytestmark = pytest.mark.slow


def upload_on_data_page(content, name="mine.csv"):
    # These tests read the exact fit, so one iteration of gradient descent is enough.
    return App("Data", iterations=1).upload_file(content, name=name)


def describe_label(table, positive="malignant", negative="benign"):
    """Return the sentence with the class counts that the import summary should have for `table`."""
    counts = table["diagnosis"].value_counts()
    return f"“diagnosis”: {counts[positive]} “{positive}” (positive), {counts[negative]} “{negative}” (negative)."


def download_exact_theta(app):
    """Go to the Evaluate page, and return theta from the exact fit's parameters file."""
    parameters = app.download_exact_fit()
    return [*parameters["w"], parameters["b"]]


def get_answered_table(question):
    """Return the unambiguous table that the answer to `question` should be equivalent to."""
    return QUESTIONS[question][3]


class TestIncompleteTable:
    """Each test opens the page that it reads, so the tests can share one session."""

    @pytest.fixture(scope="class")
    @staticmethod
    def table():
        table = PATIENTS.assign(ward="A")
        table.loc[[3, 40], "size"] = np.nan
        table.loc[17, "diagnosis"] = None
        return table

    @pytest.fixture(scope="class")
    @staticmethod
    def app(table):
        return upload_on_data_page(table.to_csv(index=False, sep=";", decimal=","))

    def test_summary_describes_the_file_layout(self, app):
        assert "separator: semicolon, header on line 1" in app.open_page("Data").text

    def test_summary_counts_the_rows_used(self, app, table):
        assert "87 rows used, 3 dropped" in app.open_page("Data").text
        assert describe_label(table.dropna()) in app.text

    def test_summary_gives_the_line_numbers_of_dropped_rows(self, app):
        assert app.open_page("Data").get_numbers_after("2 rows dropped because “size”") == [5, 42]
        assert app.get_numbers_after("1 row dropped because “diagnosis”") == [19]

    def test_summary_names_the_excluded_column(self, app):
        (line,) = (line for line in app.open_page("Data").text.splitlines() if "Left out" in line)
        assert "“ward”" in line

    def test_model_is_fitted_to_the_complete_rows(self, app, table):
        assert download_exact_theta(app) == approx(fit_statsmodels(table.dropna()).params)

    def test_train_page_links_to_the_omissions(self, app):
        expected = "3 rows dropped, most often because “size” is missing. Left out: “ward”."
        assert app.open_page("Train").link_labels[-1] == expected


def test_dropped_rows_are_listed_with_their_reasons():
    table = TWO_FEATURES.astype(object)
    table.loc[40, "size"] = "?"
    table.loc[3, "age"] = "old"
    dropped_rows = upload_on_data_page(table).get_table("Line")
    assert dropped_rows.iloc[:, :4].to_numpy().tolist() == [
        [5, "“age” is not a number", TWO_FEATURES["size"][3], "old"],
        [42, "“size” is missing", "?", TWO_FEATURES["age"][40]],
    ]


def test_page_shows_the_latest_upload():
    app = App("Data")
    for table in (TWO_FEATURES, OTHER_TWO_FEATURES):
        app.upload_file(table)
        assert "90 rows used, 0 dropped" in app.text
        assert describe_label(table) in app.text
        assert app.get_table("size").to_numpy().tolist() == table.to_numpy().tolist()


def test_encoding_can_be_selected():
    content = PATIENTS.rename(columns={"size": "średnica"}).to_csv(index=False).encode("cp1250")
    app = upload_on_data_page(content).set_value("Encoding", "Central European (Windows-1250)")
    assert app.get_table("Column")["Column"][0] == "średnica"


# The table of columns


def test_column_table_describes_each_column():
    table = PATIENTS.assign(age=PATIENTS["age"].mask(PATIENTS.index < 4), id=1000 + 7 * PATIENTS.index)
    overview = upload_on_data_page(table).get_table("Column")
    assert overview[["Column", "Role", "Type", "Missing"]].to_numpy().tolist() == [
        ["size", "feature", "number", 0],
        ["age", "feature", "number", 4],
        ["clinic", "feature", "category", 0],
        ["diagnosis", "label", "category", 0],
        ["id", "left out", "number", 0],
    ]
    assert overview["Histogram"][0] == list(np.histogram(table["size"], 12)[0])
    assert overview["Histogram"][2] == list(table["clinic"].value_counts().sort_index())
    assert list(overview["Values"][[2, 4]]) == ["east, north and west; reference east", "Left out: ids"]


class TestUnusedMissingCode:
    @pytest.fixture(scope="class")
    @staticmethod
    def app():
        table = PATIENTS.assign(size=PATIENTS["size"].map("{} cm".format).str.replace(".", ","))
        app = upload_on_data_page(table.to_csv(index=False, sep=";"))
        return app.set_value("Values that mean “not recorded”", "99")

    def test_column_table_shows_the_notation(self, app):
        assert app.get_table("Column")["Format"][0] == "decimal comma; in cm; missing: 99"

    def test_summary_says_that_no_cell_matches(self, app):
        assert "No cell in “size” matches “99”" in app.text


def test_excluded_column_is_not_fitted():
    app = upload_on_data_page(PATIENTS).exclude_columns("age")
    assert download_exact_theta(app) == approx(fit_statsmodels(PATIENTS.drop(columns="age")).params)


def test_automatically_excluded_column_can_become_a_feature():
    app = upload_on_data_page(TWO_FEATURES.rename(columns={"age": "ward id"}))
    assert len(download_exact_theta(app)) == 2
    app.open_page("Data").edit_columns("Role", "feature", "ward id")
    assert download_exact_theta(app) == approx(fit_statsmodels(TWO_FEATURES).params)


def test_numeric_column_can_become_a_category():
    table = PATIENTS.assign(clinic=PATIENTS["clinic"].map({"east": 1, "north": 2, "west": 3}))
    app = upload_on_data_page(table).edit_columns("Type", "category", "clinic")
    assert download_exact_theta(app) == approx(fit_statsmodels(PATIENTS).params)


def test_text_column_cannot_become_a_number():
    app = upload_on_data_page(PATIENTS).edit_columns("Type", "number", "clinic")
    assert "“clinic” stays a category" in app.notices[0]


def test_trials_role_makes_a_grouped_table():
    app = upload_on_data_page(DOSES.set_axis(["dose", "cage", "lost"], axis=1))
    app.edit_columns("Role", "trials", "cage").set_value("Label", "lost")
    assert "They stand for 224 cases" in app.text
    assert download_exact_theta(app) == approx(fit_reference_theta(CASES))
    assert "On 224 training cases" in app.set_value("Question", "predicts").text
    assert app.get_metric("Baseline") == approx(127 / 224, abs=0.0005)


# The label's classes


def test_swapping_the_positive_class_negates_theta():
    app = upload_on_data_page(PATIENTS).set_value("Positive class", "benign")
    assert describe_label(PATIENTS, "benign", "malignant") in app.text
    assert download_exact_theta(app) == approx(-fit_statsmodels(PATIENTS).params)


def test_level_in_neither_class_is_dropped():
    table = pd.concat([TWO_FEATURES, OTHER_TWO_FEATURES[:7].assign(diagnosis="unclear")])
    app = upload_on_data_page(table).set_value("Positive values", ["malignant"])
    app.set_value("Negative values", ["benign"])
    assert "90 rows used, 7 dropped" in app.text
    assert describe_label(TWO_FEATURES) in app.text
    assert download_exact_theta(app) == approx(fit_statsmodels(TWO_FEATURES).params)


# The settings of one column


def upload_without_header():
    table = PATIENTS[["size", "age"]].assign(y=(PATIENTS["diagnosis"] == "malignant").astype(int))
    return upload_on_data_page(table.to_csv(index=False, header=False))


def test_renamed_column_keeps_its_settings():
    app = upload_without_header().exclude_columns("column_1").set_value("Name", "Size").set_value("Name", "Diameter")
    assert "Left out (by choice): “Diameter”" in app.text


def test_renamed_label_reaches_the_parameters_file():
    app = upload_without_header().set_value("Column", "column_3").set_value("Name", "Relapse")
    app.set_value("Name for the class “1”", "relapsed")
    label = app.open_page("Train").download_json("Download parameters")["label"]
    assert label["column"] == "Relapse"
    assert label["names"] == {"1": "relapsed"}
    assert "predicting relapsed" in app.text


def test_duplicate_column_name_is_refused():
    assert "another column has that name" in upload_without_header().set_value("Name", "column_2").notices[0]


def test_answer_about_detection_limits_can_be_changed():
    app = upload_on_data_page(LIMITED).click("Use the limit")
    app.set_value("Column", "size").set_value("How to read a limit", "half")
    assert download_exact_theta(app) == approx(fit_reference_theta(get_answered_table("half")))


def upload_with_typed_missing_codes():
    return upload_on_data_page(CODED).set_value("Column", "age").set_value("Values that mean", "999; 998")


def test_typed_missing_codes_resolve_the_missing_code_question():
    app = upload_with_typed_missing_codes()
    assert download_exact_theta(app) == approx(fit_reference_theta(get_answered_table("code")))


def test_missing_values_can_be_filled_with_the_median():
    app = upload_with_typed_missing_codes().set_value("Fill in blanks", True)
    ages = CODED["age"].mask(CODED["age"] == 999)
    assert download_exact_theta(app) == approx(fit_reference_theta(CODED.assign(age=ages.fillna(ages.median()))))


def test_reference_level_follows_its_menu():
    app = upload_on_data_page(PATIENTS).set_value("Column", "clinic").set_value("Reference level", "west")
    north, west = fit_statsmodels(PATIENTS).params[2:4]
    assert download_exact_theta(app)[2:4] == approx([-west, north - west])
    app.open_page("Data").set_value("Reference level", "")
    assert download_exact_theta(app)[2:4] == approx([north, west])


# Questions


@pytest.mark.parametrize("name", QUESTIONS)
def test_question_is_answered_with_one_click(name):
    table, question_text, answer, answered_table = QUESTIONS[name]
    app = upload_on_data_page(table)
    assert question_text in app.text
    assert download_exact_theta(app.click(answer)) == approx(fit_reference_theta(answered_table), rel=1e-3)


@pytest.mark.parametrize(
    "change_data",
    [lambda app: app.set_value("Data", "Six points"), lambda app: app.upload_file(PATIENTS)],
    ids=["sample", "upload"],
)
def test_switching_data_reports_the_unanswered_question(change_data):
    app = change_data(upload_on_data_page(CODED, name="coded.csv"))
    assert "“coded.csv” was set aside, and this question about it is unanswered: “age” has “999”" in app.notices[0]


def test_cancelled_question_leaves_no_notice():
    assert upload_on_data_page(CODED).click("Keep using").notices == []
