"""Dragging the learning rate and the iterations."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

from logreg_core import gradient_descent
from tests.browser.inspection import BOUNDARY_LINE_SELECTOR, get_location, get_plot_areas, wait_for_query_value
from tests.browser.sliders import drag_to_stop, get_slider, grab_slider, move_to_stop
from tests.helpers import load_sample

TUMORS = load_sample("Simulated tumors")
STANDARDIZED_X = (TUMORS.X - TUMORS.X.mean(axis=0)) / TUMORS.X.std(axis=0)
QUERY = {"start": "zeros", "rate": "0.1", "iterations": "20"}
# Withholds each timer of over half a second that is not cleared, until `releaseTimers` is called.
HOLD_LONG_TIMERS_SCRIPT = """() => {
  const originals = { setTimeout, clearTimeout };
  const held = [];
  window.setTimeout = (callback, delay, ...args) =>
    delay > 500 ? -held.push(callback) : originals.setTimeout.call(window, callback, delay, ...args);
  window.clearTimeout = (id) => (id < 0 ? delete held[-id - 1] : originals.clearTimeout.call(window, id));
  window.releaseTimers = () => {
    Object.assign(window, originals);
    held.forEach((callback) => callback());
  };
}"""


def compute_expected_cost(learning_rate, iterations):
    run = gradient_descent(STANDARDIZED_X, TUMORS.y, learning_rate, iterations)
    return approx(run.costs[-1], abs=1e-6)


def read_cost(session):
    return float(session.get_readout("Cost").inner_text())


def measure_boundary(session):
    """Return the boundary's unit normal and its distance from a corner, in a plot area whose sides are 1 long."""
    area = get_plot_areas(session)[1]
    path_data = session.page.locator(BOUNDARY_LINE_SELECTOR).last.get_attribute("d")
    start, end = np.array(re.findall(r"-?[\d.]+", path_data), float).reshape(2, 2) / [area["width"], area["height"]]
    normal = (end - start)[::-1] * [1, -1] / np.linalg.norm(end - start)
    return [*normal, normal @ start]


@pytest.fixture
def open_train_page(visit, url):
    def open_page(**options):
        session = visit(f"{url}/?start=zeros&rate=0.1&iterations=20", **options)
        session.wait_for_player()
        session.wait_until_idle()
        return session

    return open_page


class TestDuringDrag:
    """No test releases the slider."""

    @pytest.fixture(scope="class")
    @classmethod
    def session(cls, visit_for_class, url):
        session = visit_for_class(f"{url}/?start=zeros&rate=0.1&iterations=20")
        session.wait_for_player()
        session.wait_until_idle()
        cls.plot_areas = get_plot_areas(session)
        grab_slider(session, "rate")
        yield session
        session.page.keyboard.press("Escape")
        session.page.mouse.up()

    @pytest.mark.parametrize("rate", ["0.003", "0.5", "10"])
    def test_cost_is_that_of_the_cores_run(self, session, rate):
        move_to_stop(session, "rate", rate)
        assert read_cost(session) == compute_expected_cost(float(rate), 20)

    @pytest.mark.parametrize(("rate", "expected"), [("0.001", "Too slow"), ("100", "Diverges")])
    def test_status_names_the_outcome(self, session, rate, expected):
        move_to_stop(session, "rate", rate)
        expect(session.page.locator(".lab-sweep-status")).to_contain_text(expected)

    def test_sigmoid_follows_the_thumb(self, session):
        def measure_curve_height(rate):
            move_to_stop(session, "rate", rate)
            return session.page.locator("[data-panel=sigmoid] .js-line").bounding_box()["height"]

        assert measure_curve_height("3") > 10 * measure_curve_height("0.001")

    def test_plots_keep_their_size(self, session):
        move_to_stop(session, "rate", "100")
        assert get_plot_areas(session) == self.plot_areas

    def test_url_is_unchanged(self, session):
        move_to_stop(session, "rate", "2")
        assert get_location(session) == ("/", QUERY)


def test_release_ends_at_the_previewed_boundary(open_train_page):
    session = open_train_page()
    grab_slider(session, "rate")
    move_to_stop(session, "rate", "50")
    previewed = measure_boundary(session)
    with session.expect_new_run():
        session.page.mouse.up()
    assert measure_boundary(session) == approx(previewed, abs=0.005)


def test_one_drag_is_one_step_of_back(open_train_page):
    session = open_train_page()
    drag_to_stop(session, "iterations", "300")
    wait_for_query_value(session, "iterations", "300")
    assert read_cost(session) == compute_expected_cost(0.1, 300)
    session.page.go_back()
    expect(session.get_input("Iterations")).to_have_value("20")


def test_burst_of_arrow_keys_is_one_step_of_back(open_train_page):
    session = open_train_page()
    entry_count = session.page.evaluate("history.length")
    # Holding the timers keeps the burst together, however slow the machine is.
    session.page.evaluate(HOLD_LONG_TIMERS_SCRIPT)
    for _ in range(3):
        get_slider(session, "rate").press("ArrowRight")
    session.page.evaluate("releaseTimers()")
    wait_for_query_value(session, "rate", "0.3")
    assert session.page.evaluate("history.length") == entry_count + 1


def test_checkbox_returns_to_the_automatic_rate(open_train_page):
    session = open_train_page()
    session.get_input("Learning rate α: automatic").check()
    expect(session.get_input("Learning rate α")).to_have_attribute("placeholder", "0.3")


def test_integer_is_shown_with_separators_and_edited_without_them(open_train_page):
    session = open_train_page()
    iterations_input = session.get_input("Iterations")
    iterations_input.fill("1000")
    iterations_input.blur()
    expect(iterations_input).to_have_value("1,000")
    iterations_input.focus()
    expect(iterations_input).to_have_value("1000")


def test_plots_do_not_move_when_the_verdict_is_long(open_train_page):
    session = open_train_page(width=1280, height=720)
    session.jump_to_end()
    expected_areas = get_plot_areas(session)
    with session.expect_new_run():
        session.enter_value("Noise", 0)
    session.jump_to_end()
    session.expect_text("completely separated")
    session.wait_until_idle()
    assert get_plot_areas(session) == expected_areas


def test_thumb_is_in_the_middle_without_a_run(visit, url):
    session = visit(f"{url}/?data=Blank+canvas")
    session.wait_for_player()
    session.wait_until_idle()
    assert get_slider(session, "rate").evaluate("slider => slider.value / slider.max") == 0.5


def test_drag_without_a_sweep_leaves_the_run_on_screen(visit, url):
    session = visit("about:blank")
    session.page.route("**/sweeps/*", lambda route: route.fulfill(status=204))
    session.page.goto(f"{url}/?start=zeros&rate=0.1&iterations=20")
    session.wait_for_player()
    get_slider(session, "rate").hover(position={"x": 20, "y": 10})
    session.page.mouse.down()
    session.expect_text("The plots still show the current run.")
    assert read_cost(session) == compute_expected_cost(0.1, 20)
    session.page.mouse.up()


def test_touch_drags_the_players_slider_on_a_phone(open_train_page):
    session = open_train_page(width=390, height=800, has_touch=True, is_mobile=True)
    slider = get_slider(session, "rate")
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    devtools = session.page.context.new_cdp_session(session.page)
    for event_type, fraction in [("touchStart", 0.4), ("touchMove", 0.7), ("touchMove", 1)]:
        point = {"x": box["x"] + fraction * box["width"], "y": box["y"] + box["height"] / 2}
        devtools.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [point]})
    session.expect_text("Diverges:")
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.wait_until(lambda: get_location(session)[1]["rate"] == "100")
    expect(session.get_readout("Rate α")).to_have_text("100")


def test_blank_canvas_does_not_show_the_iterations_of_the_previous_data(visit, url):
    session = visit(url)
    session.wait_for_player()
    session.wait_until_idle()
    session.page.get_by_test_id("stSidebar").get_by_role("combobox").first.click()
    session.page.get_by_role("option", name="Blank canvas").click()
    expect(session.get_input("Iterations")).to_have_attribute("placeholder", "automatic")
