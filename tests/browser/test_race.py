"""The race on the Compare page."""

import pytest
from playwright.sync_api import expect

from tests.browser.inspection import build_motion_script, get_location, get_plot_areas

CLIPPED_COUNT_SCRIPT = """[...document.querySelectorAll(".lab-player :is(dt, dd, .lab-legend span, .lab-panel)")]
  .filter((element) => element.checkVisibility() && element.getBoundingClientRect().right > innerWidth).length"""
PROJECTOR_SIZE = {"width": 1024, "height": 768}


def choose_race(session, name):
    with session.expect_new_run():
        session.page.get_by_role("radio", name=name).click()
    session.wait_until_idle()


def count_visible_panels(session):
    return session.page.locator(".lab-panel:visible").count()


class TestRaceOfMethods:
    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        session = visit_for_class(f"{url}/compare", **PROJECTOR_SIZE, reduced_motion="no-preference")
        # The default race plays without any input.
        session.page.wait_for_function(build_motion_script("[data-panel=map0] .point", "transform"))
        choose_race(session, "Methods")
        session.jump_to_end()
        return session

    def test_last_frame_shows_the_winner_and_final_cost(self, session):
        session.expect_text("Newton's method converged first")
        expect(session.get_readout("Momentum")).to_have_text("0.3108")

    def test_two_panels_fit_a_small_projector(self, session):
        areas = get_plot_areas(session)
        assert count_visible_panels(session) == 2
        assert session.page.evaluate(CLIPPED_COUNT_SCRIPT) == 0
        assert min(area["height"] for area in areas) >= 270
        assert max(area["bottom"] for area in areas) <= 768

    def test_header_click_sorts_the_table_with_blanks_last(self, session):
        # They converge in 7 and 143 iterations. One entrant does not converge, so its cell is blank.
        for expected_first in ("Newton's method", "Gradient descent"):
            session.page.locator(".table").get_by_role("button", name="Iterations").click()
            expect(session.page.locator(".table td").first).to_have_text(expected_first)


def test_entrant_edited_without_enter_survives_a_reload(visit, url):
    session = visit(f"{url}/compare", **PROJECTOR_SIZE)
    choose_race(session, "Methods")
    session.click_button("Edit the runs")
    remove_buttons = session.page.get_by_role("button", name="Remove")
    session.get_input("Learning rate α of run 3").fill("50")
    remove_buttons.last.click()
    expect(remove_buttons).to_have_count(4)
    session.wait_until_idle()
    assert get_location(session)[1]["race"] == "descent; minibatch batch_size=4; momentum rate=50; adam"
    session.page.reload()
    session.jump_to_end()
    session.expect_text("Unstable: Momentum.")


def test_player_rebuilds_its_panels_for_each_race_or_page(visit, url):
    session = visit(f"{url}/compare?iterations=20", **PROJECTOR_SIZE)
    choose_race(session, "With and without scaling")
    assert count_visible_panels(session) == 3
    assert session.page.evaluate(CLIPPED_COUNT_SCRIPT) == 0
    with session.expect_new_run():
        session.page.go_back()
    assert count_visible_panels(session) == 2
    session.open_page("Train")
    expect(session.page.locator(".lab-formula")).to_contain_text("P(malignant)")
