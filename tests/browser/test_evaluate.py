"""The Evaluate page and the HTML report in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.analysis.survey import ALL_TERMS, INTERACTION_TERMS, SURVEY, compute_deviance_difference
from tests.helpers import to_bytes

PHONE_WIDTH = 390
CONTENT_RIGHT_EDGE_SCRIPT = """Math.max(
    ...[...document.querySelectorAll("td, figure svg")].map(element => element.getBoundingClientRect().right)
)"""


def select_option(session, label, option):
    session.page.get_by_role("combobox", name=label).click()
    session.page.get_by_role("option", name=option, exact=True).click()
    session.wait_until_idle()


def select_question(session, question):
    session.page.get_by_role("radio", name=question).click()


@pytest.fixture(scope="module")
def comparison_text():
    return f"χ² = {compute_deviance_difference(ALL_TERMS, INTERACTION_TERMS):.2f} on 2 degrees"


def test_exported_table_uses_an_amount_typed_without_enter(visit, url):
    session = visit(f"{url}/evaluate?question=matters")
    session.page.get_by_text("Change the units").click()
    session.page.get_by_role("textbox", name=", per").first.fill("25")
    assert "| per 25 |" in session.download_file("Markdown").decode()


class TestDownloadedAnalysis:
    """An analysis is made and downloaded once. The tests read its report, and restore it in a new session."""

    @pytest.fixture(scope="class")
    @classmethod
    def download_directory(cls, visit_for_class, url, tmp_path_factory, comparison_text):
        session = visit_for_class(f"{url}/evaluate?question=better")
        session.wait_until_idle()
        session.upload_file("survey.csv", to_bytes(SURVEY))
        session.expect_text("It has “age”")
        session.page.get_by_role("button", name="Pin this model").click()
        select_option(session, "The effect of", "sex")
        select_option(session, "depends on", "plan")
        session.page.get_by_role("button", name="Add the interaction").click()
        session.expect_text(comparison_text)

        select_question(session, "How well does it predict?")
        session.get_input("Cost of a missed positive").fill("3")  # without pressing Enter
        directory = tmp_path_factory.mktemp("downloads")
        (directory / "report.html").write_bytes(session.download_file("Download the report"))
        (directory / "parameters.json").write_bytes(session.download_file("Download parameters"))
        return directory

    @pytest.fixture(scope="class")
    @classmethod
    def report(cls, visit_for_class, download_directory):
        return visit_for_class((download_directory / "report.html").as_uri(), width=PHONE_WIDTH)

    @pytest.fixture(scope="class")
    @classmethod
    def restored(cls, visit_for_class, url, download_directory):
        session = visit_for_class(f"{url}/evaluate?question=better")
        session.wait_until_idle()
        session.upload_file("parameters.json", (download_directory / "parameters.json").read_bytes())
        session.expect_text("upload “survey.csv”")
        session.wait_until_idle()
        session.upload_file("survey.csv", to_bytes(SURVEY))
        session.expect_text("Restored “parameters.json”")
        session.wait_until_idle()
        return session

    def test_report_uses_a_value_typed_without_enter(self, report):
        report.expect_text("least at threshold 0.25")

    def test_report_includes_the_comparison(self, report, comparison_text):
        report.expect_text(comparison_text)

    def test_report_chart_has_an_accessible_name(self, report):
        expect(report.page.get_by_role("img", name="ROC curve", exact=True)).to_be_visible()

    def test_report_fits_a_phone_screen(self, report):
        assert report.page.evaluate(CONTENT_RIGHT_EDGE_SCRIPT) <= PHONE_WIDTH

    def test_report_table_downloads_as_csv(self, report):
        with report.page.expect_download() as download:
            report.page.locator(".table-block", has_text="Feature tests").get_by_role("link").click()
        assert "sex × plan" in download.value.path().read_text("utf-8-sig")

    def test_restored_analysis_includes_the_comparison(self, restored, comparison_text):
        select_question(restored, "Which model is better?")
        restored.expect_text(comparison_text)

    def test_restored_settings_are_in_the_url(self, restored):
        assert "miss_cost=3" in restored.page.url

    @pytest.mark.parametrize("width", [1280, PHONE_WIDTH])
    def test_coefficient_table_fits_the_window(self, restored, width):
        select_question(restored, "What matters?")
        restored.expect_text("Adjusted odds ratio")
        restored.page.locator("details", has_text="Tests, coefficients").evaluate("details => { details.open = true }")
        restored.page.set_viewport_size({"width": width, "height": 720})
        restored.page.wait_for_function(f"{CONTENT_RIGHT_EDGE_SCRIPT} <= {width}")
