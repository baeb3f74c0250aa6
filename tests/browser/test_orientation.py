"""The Train page's introduction, definitions, Help and sidebar sections, and the embedded page."""

import pytest
from playwright.sync_api import expect

from tests.browser.inspection import get_location, get_plot_areas, wait_for_query_value


def open_train_page(visit, url, **options):
    session = visit(url, **options)
    session.wait_for_player()
    session.wait_until_idle()
    return session


class TestLaptop:
    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        return open_train_page(visit_for_class, url, width=1280, height=720)

    def test_plots_keep_their_height(self, session):
        session.wait_until(lambda: len(get_plot_areas(session)) == 3)
        assert min(area["height"] for area in get_plot_areas(session)) >= 315

    def test_sidebar_fits_the_window(self, session):
        expect(session.page.get_by_text("More model settings")).to_be_in_viewport(ratio=1)

    @pytest.mark.parametrize(
        ("term", "action", "expected"),
        [("sigmoid", "hover", "S-shaped"), ("Baseline", "focus", "common class"), ("Converged", "click", "settled")],
    )
    def test_term_shows_its_definition(self, session, term, action, expected):
        getattr(session.page.locator(".lab-term", has_text=term), action)()
        expect(session.page.get_by_role("tooltip")).to_contain_text(expected)

    def test_escape_hides_a_definition(self, session):
        session.page.locator(".lab-term", has_text="Accuracy").hover()
        expect(session.page.get_by_role("tooltip")).to_be_visible()
        session.page.keyboard.press("Escape")
        expect(session.page.get_by_role("tooltip")).to_be_hidden()

    def test_help_lists_the_keys(self, session):
        session.page.get_by_role("button", name="Help", exact=True).click()
        expect(session.page.get_by_role("dialog", name="Help")).to_contain_text("Play or pause")
        session.click_button("Close")
        expect(session.page.get_by_role("dialog", name="Help")).to_be_hidden()


def test_section_stays_open_after_a_change_and_the_course_keeps_the_setting(visit, url):
    session = open_train_page(visit, f"{url}/?iterations=5&start=random")
    expect(session.get_input("Scaling")).to_have_count(0)
    session.page.get_by_text("Method, start and scaling").click()
    session.get_input("Seed").click()  # Unlike typing, a click waits until the section has finished opening.
    session.enter_value("Seed", 3)
    wait_for_query_value(session, "seed", "3")
    expect(session.get_input("Scaling")).to_be_visible()
    session.page.get_by_role("link", name="Start the course").click()
    session.get_input("Step").wait_for()
    session.wait_until_idle()
    assert get_location(session) == ("/learn", {"iterations": "5", "start": "random", "seed": "3"})


def test_first_plot_starts_on_a_phones_first_screen(visit, url):
    session = open_train_page(visit, url, width=390, height=844)
    expect(session.page.locator("[data-panel=sigmoid] .nsewdrag")).to_be_in_viewport(ratio=0.2)


class TestEmbedded:
    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        return open_train_page(visit_for_class, f"{url}/?embed=true&iterations=20")

    @pytest.mark.parametrize("text", ["Download parameters", "Start the course", "More model settings", "Evaluate"])
    def test_only_the_player_is_shown(self, session, text):
        expect(session.page.get_by_text(text, exact=True).filter(visible=True)).to_have_count(0)

    def test_embedding_survives_a_change_and_back(self, session):
        session.enter_value("Iteration", 7)
        wait_for_query_value(session, "at", "7")
        assert get_location(session)[1]["embed"] == "true"
        session.page.go_back()
        wait_for_query_value(session, "at", None)
        assert get_location(session)[1] == {"embed": "true", "iterations": "20"}
        expect(session.page.get_by_test_id("stSidebar")).to_be_hidden()


def test_introduction_stays_below_the_title_without_export_buttons(visit, url):
    page = open_train_page(visit, f"{url}/?data=Blank+canvas").page
    title = page.locator(".st-key-train_header strong").first
    assert page.locator(".lab-orientation").bounding_box()["x"] == pytest.approx(title.bounding_box()["x"], abs=1)
