"""The 3-D cost surface in a real browser."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from logreg_core import cost, gradient_descent
from tests.browser.inspection import build_motion_script, expect_iteration, wait_for_query_value
from tests.browser.test_player_exports import MODEL_RGB, build_color_mask
from tests.helpers import SIX_X, SIX_Y
from tests.ui.parsing import parse_numbers

PANEL_SELECTOR = "[data-panel=surface]"
# For each axis: the label and the screen position of each tick.
TICKS_SCRIPT = """[...document.querySelectorAll(".lab-axis")].map((axis) => [...axis.querySelectorAll("circle")].map(
  (tick) => [tick.nextSibling.textContent, tick.cx.baseVal.value, tick.cy.baseVal.value]))"""
SIX_POINTS_QUERY = "data=Six%20points&scaling=none&rate=0.5&iterations=20&start=zeros"


def get_plot(session):
    return session.page.get_by_role("slider", name="Rotation of the cost surface")


def get_marker_position(session, selector):
    transform = session.page.locator(f"{PANEL_SELECTOR} {selector}").get_attribute("transform")
    return np.array(parse_numbers(transform.replace("(", " ").replace(")", " "))[:2])


def measure_axis_vectors(session):
    """Return the screen offset of one unit along each axis, as the rows of a matrix, from the drawn ticks."""
    vectors = []
    for first, *_, last in session.page.evaluate(TICKS_SCRIPT):
        (distance,) = np.subtract(parse_numbers(last[0]), parse_numbers(first[0]))
        vectors.append(np.subtract(last[1:], first[1:]) / distance)
    return np.array(vectors)


def drag_plot(session, delta_x):
    box = get_plot(session).bounding_box()
    session.page.mouse.move(box["x"] + 50, box["y"] + 50)
    session.page.mouse.down()
    session.page.mouse.move(box["x"] + 50 + delta_x, box["y"] + 50)
    session.page.mouse.up()
    session.flush_page_tasks()


class TestSurface:
    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        """A session that has switched to the surface. Six points are separable, so b is held at the run's end."""
        session = visit_for_class(f"{url}/?{SIX_POINTS_QUERY}", width=1280, height=720)
        session.wait_for_player()
        session.click_button("3-D")
        wait_for_query_value(session, "third", "surface")
        expect(get_plot(session)).to_be_visible()
        return session

    @pytest.mark.parametrize("iteration", [1, 12])
    def test_tip_is_drawn_at_the_weights_and_their_cost(self, session, iteration):
        path = gradient_descent(SIX_X, SIX_Y, 0.5, 20).path
        start, tip = ([*w, cost(SIX_X, SIX_Y, w, path[-1, -1])] for w in path[[0, iteration], :2])
        session.enter_value("Iteration", iteration)
        wait_for_query_value(session, "at", str(iteration))
        offset = get_marker_position(session, ".lab-tip") - get_marker_position(session, "[data-name=start]")
        assert offset == pytest.approx(np.subtract(tip, start) @ measure_axis_vectors(session), abs=0.2)

    def test_tip_moves_during_playback(self, session):
        session.click_button("Restart")
        session.click_button("Play")
        assert session.page.wait_for_function(build_motion_script(".lab-tip", "transform"))
        session.jump_to_end()
        wait_for_query_value(session, "at", None)

    def test_drag_rotates_the_axes(self, session):
        vectors = measure_axis_vectors(session)
        drag_plot(session, 40)
        assert measure_axis_vectors(session) != pytest.approx(vectors, abs=1)

    def test_arrow_key_rotates_instead_of_stepping(self, session):
        azimuth = int(get_plot(session).get_attribute("aria-valuenow"))
        iteration = session.get_iteration()
        get_plot(session).press("ArrowLeft")
        expect(get_plot(session)).to_have_attribute("aria-valuenow", str((azimuth - 10) % 360))
        expect_iteration(session, str(iteration))

    def test_camera_survives_a_change_of_view(self, session):
        drag_plot(session, -30)
        vectors = measure_axis_vectors(session)
        for label, panel_key in (("2-D", "contours"), ("3-D", "surface")):
            with session.expect_new_run():
                session.click_button(label)
            wait_for_query_value(session, "third", panel_key)
        assert measure_axis_vectors(session) == pytest.approx(vectors, rel=0.05)

    def test_png_shows_the_surface_with_its_path(self, session):
        image = Image.open(session.export_file("This frame"))
        third_panel = image.crop((image.width * 2 // 3, image.height // 3, image.width, image.height))
        red, _, blue = np.asarray(third_panel.convert("RGB"), dtype=int).T
        assert (blue - red > 20).sum() > 20_000
        assert build_color_mask(third_panel, MODEL_RGB).sum() > 100
