"""The player on the Train page, driven by mouse, keyboard and touch."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.inspection import (
    BOUNDARY_HAS_MOVED_SCRIPT,
    BOUNDARY_LINE_SELECTOR,
    assert_three_plots_fit_laptop,
    download_parameters,
    expect_iteration,
    get_location,
    get_plot_areas,
    wait_for_query_value,
)
from tests.helpers import make_patients, to_bytes

# The unused width of each coefficient in the model's equation, in pixels.
COEFFICIENT_GAPS_SCRIPT = """[...document.querySelectorAll(".lab-coefficient")].map((coefficient) => {
  const text = new Range();
  text.selectNodeContents(coefficient);
  return coefficient.offsetWidth - text.getBoundingClientRect().width;
})"""
# Moves the timeline, and returns the traces' bounding boxes from the fast path and then from Plotly's redraw.
COMPARE_DRAWING_PATHS_SCRIPT = """async () => {
  const getBoxes = () => [...document.querySelectorAll(".lab-chart .scatterlayer .trace")].flatMap((trace) => {
    const { x, y, width, height } = trace.getBBox();
    return [x, y, width, height];
  });
  const timeline = document.querySelector(".lab-controls input");
  timeline.value = 3;
  timeline.dispatchEvent(new Event("input"));
  const fastPathBoxes = getBoxes();
  while (document.querySelector("[data-animating]")) await new Promise(requestAnimationFrame);
  return [fastPathBoxes, getBoxes()];
}"""
# Steps through ten frames, and counts the distinct shapes of a line and the calls of Plotly.react. It can simulate a
# version of Plotly whose SVG has other class names.
COUNT_REDRAWS_SCRIPT = """async ([lineSelector, hasOtherClassNames]) => {
  while (document.querySelector("[data-animating]")) await new Promise(requestAnimationFrame);
  const { querySelectorAll } = Element.prototype;
  const { react } = Plotly;
  const shapes = new Set();
  let redrawCount = 0;
  Element.prototype.querySelectorAll = function (selector) {
    return querySelectorAll.call(this, hasOtherClassNames ? selector.replace(".trace-", ".renamed-") : selector);
  };
  Plotly.react = (...args) => {
    redrawCount++;
    return react(...args);
  };
  for (const key of ["Home", ...Array(9).fill("ArrowRight")]) {
    dispatchEvent(new KeyboardEvent("keydown", { key }));
    shapes.add(document.querySelector(lineSelector).getAttribute("d"));
  }
  Element.prototype.querySelectorAll = querySelectorAll;
  Plotly.react = react;
  return { shapeCount: shapes.size, redrawCount };
}"""
# One expression, because a redraw replaces the element, which would leave a locator's handle detached.
COST_AXIS_FONT_SIZE_SCRIPT = (
    "parseFloat(getComputedStyle(document.querySelector('[data-panel=cost] .xtitle')).fontSize)"
)
DATA_TABLE_FITS_SCRIPT = """() => {
  const table = document.querySelector(".dvn-scroller");
  return table?.clientWidth && table.scrollWidth <= table.clientWidth;
}"""


def get_tick_labels(session):
    return session.page.locator(".lab-chart :is(.xtick, .ytick)").all_text_contents()


class TestFirstScreen:
    """The default run in a laptop's window, with animation."""

    @pytest.fixture(scope="class")
    @staticmethod
    def shared_session(visit_for_class, url):
        session = visit_for_class(url, width=1280, height=720, reduced_motion="no-preference")
        session.page.wait_for_function(BOUNDARY_HAS_MOVED_SCRIPT)  # The run plays without any input.
        session.wait_until_idle()
        return session

    @pytest.fixture
    def session(self, shared_session):
        """The shared session, paused at the first frame, with no element in focus."""
        shared_session.page.evaluate("document.activeElement.blur()")
        shared_session.page.get_by_label("Speed").select_option("0.25×")  # A test that plays does not reach the end.
        shared_session.page.keyboard.press("Home")
        return shared_session

    def test_three_plots_fit_the_window(self, session):
        assert_three_plots_fit_laptop(get_plot_areas(session))

    def test_page_does_not_scroll(self, session):
        assert session.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")

    def test_legend_lists_markers_before_lines(self, session):
        labels = session.page.locator(".lab-legend span").all_inner_texts()
        assert labels == ["●benign", "▲malignant", "the model", "lowest possible cost"]

    def test_first_frame_has_narration_without_verdict(self, session):
        expect(session.page.locator(".lab-current-sentence")).to_contain_text("First guess")
        expect(session.page.locator(".lab-verdict")).to_be_hidden()

    def test_end_key_shows_the_verdict(self, session):
        session.page.keyboard.press("End")
        verdict = session.page.locator(".lab-verdict")
        expect(verdict).to_be_visible()
        expect(verdict).to_contain_text("Converged. After 955 iterations")

    def test_axes_are_the_same_in_first_and_last_frame(self, session):
        first_axes = get_plot_areas(session), get_tick_labels(session)
        session.page.keyboard.press("End")
        assert (get_plot_areas(session), get_tick_labels(session)) == first_axes

    def test_final_equation_has_no_padding_around_its_coefficients(self, session):
        session.page.keyboard.press("End")
        assert max(session.page.evaluate(COEFFICIENT_GAPS_SCRIPT)) < 5

    def test_space_bar_toggles_playing(self, session):
        for expected_label in ("Pause", "Play"):
            session.page.keyboard.press("Space")
            expect(session.page.get_by_role("button", name=expected_label, exact=True)).to_be_visible()

    def test_each_step_control_moves_by_one_iteration(self, session):
        for button, key, expected in [("Step forward", "ArrowRight", 2), ("Step back", "ArrowLeft", 0)]:
            session.click_button(button)
            session.page.keyboard.press(key)
            assert session.get_iteration() == expected

    def test_shortcut_in_a_text_input_does_not_move_the_player(self, session):
        session.page.keyboard.press("End")
        session.get_input("Iterations").press("Home")
        assert session.get_iteration() > 1000

    def test_space_bar_does_not_press_the_last_clicked_button(self, session):
        session.click_button("Cost J and update rule")
        session.expect_text("y log f + (1 − y) log(1 − f)")
        session.page.keyboard.press("Space")
        expect(session.page.get_by_role("button", name="Pause")).to_be_visible()
        session.click_button("Cost J and update rule")
        expect(session.page.locator(".lab-formulas")).to_be_hidden()

    def test_fast_path_draws_the_same_shapes_as_plotly(self, session):
        fast_path_boxes, plotly_boxes = session.page.evaluate(COMPARE_DRAWING_PATHS_SCRIPT)
        assert len(fast_path_boxes) > 60
        np.testing.assert_allclose(fast_path_boxes, plotly_boxes, atol=0.5)

    def test_fast_path_reuses_the_elements_without_calling_plotly(self, session):
        counts = session.page.evaluate(COUNT_REDRAWS_SCRIPT, [BOUNDARY_LINE_SELECTOR, False])
        assert counts == {"shapeCount": 10, "redrawCount": 0}

    def test_frames_fall_back_to_plotly_if_its_svg_changes(self, session):
        counts = session.page.evaluate(COUNT_REDRAWS_SCRIPT, [BOUNDARY_LINE_SELECTOR, True])
        assert counts == {"shapeCount": 10, "redrawCount": 33}

    def test_enlarged_panel_fills_the_window_until_escape(self, session):
        page = session.page
        page.get_by_role("button", name="Enlarge: Cost", exact=True).click()
        (area,) = get_plot_areas(session)
        assert area["width"] > 700
        assert area["height"] > 400
        assert page.evaluate(COST_AXIS_FONT_SIZE_SCRIPT) >= 20
        wait_for_query_value(session, "focus", "cost")
        page.keyboard.press("Escape")
        wait_for_query_value(session, "focus", None)
        assert_three_plots_fit_laptop(get_plot_areas(session))

    def test_playback_continues_when_a_panel_is_enlarged(self, session):
        session.click_button("Restart")
        session.page.get_by_role("button", name="Enlarge: Cost", exact=True).click()
        session.page.get_by_label("Speed").select_option("4×")
        expect(session.page.locator(".lab-verdict")).to_be_visible()
        wait_for_query_value(session, "focus", "cost")
        session.page.keyboard.press("Escape")
        wait_for_query_value(session, "focus", None)


def test_player_does_not_move_when_the_buttons_above_it_load_late(visit, url):
    session = visit("about:blank")
    held_requests = []
    session.page.route(re.compile(r"/MenuButton\.[^/]*js$"), lambda route: held_requests.append(route))
    session.page.goto(f"{url}/?iterations=5")
    session.wait_for_player()
    session.wait_until(lambda: held_requests)
    player = session.page.locator(".lab-player")
    top_while_loading = player.bounding_box()["y"]
    held_requests[0].continue_()
    session.wait_until_idle()
    assert player.bounding_box()["y"] == top_while_loading


class TestLinkWithPausedIteration:
    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        link = f"{url}/?iterations=10000&at=9000&focus=sigmoid&along=2"
        session = visit_for_class(link, reduced_motion="no-preference")
        session.wait_for_player()
        session.wait_until_idle()
        return session

    def test_player_starts_paused_at_the_linked_iteration(self, session):
        assert session.get_iteration() == 9000
        expect(session.page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    def test_linked_panel_is_enlarged_with_its_axis(self, session):
        assert len(get_plot_areas(session)) == 1
        expect(session.page.locator("[data-panel=sigmoid] .xtitle")).to_have_text("Age (years)")

    def test_back_undoes_a_typed_iteration(self, session):
        session.enter_value("Iteration", "1,000")
        wait_for_query_value(session, "at", "1000")
        expect_iteration(session, "1,000")
        session.page.go_back()
        expect_iteration(session, "9,000")


@pytest.mark.parametrize(("path", "key"), [("/?iterations=3000", "at"), ("/compare?iterations=3000", "race_at")])
def test_step_from_a_typed_iteration_advances_by_one(visit, url, path, key):
    session = visit(url + path)
    session.wait_for_player()
    session.get_input("Iteration").click()
    session.page.keyboard.type("1,000\n")  # Real keystrokes, which `fill` bypasses.
    session.page.keyboard.press("ArrowRight")  # Possibly before the server has sent iteration 1,000.
    expect_iteration(session, "1,001")
    wait_for_query_value(session, key, "1001")


class TestPhone:
    """A touch screen that asks for reduced motion."""

    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        session = visit_for_class(f"{url}/?iterations=40", width=390, height=800, has_touch=True)
        session.wait_for_player()
        assert session.get_iteration() == 40  # The run opens at its end, with no animation.
        session.wait_until_idle()
        return session

    def test_four_panels_fill_the_width(self, session):
        boxes = [panel.bounding_box() for panel in session.page.locator(".lab-panel").all()]
        assert len(boxes) == 4
        assert min(box["width"] for box in boxes) > 330
        assert max(box["x"] + box["width"] for box in boxes) <= 390

    def test_page_does_not_scroll_horizontally(self, session):
        assert session.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    def test_tap_steps_back(self, session):
        session.jump_to_end()
        session.page.get_by_role("button", name="Step back").tap()
        assert session.get_iteration() == 39

    def test_tap_on_the_timeline_seeks(self, session):
        session.jump_to_end()
        session.page.get_by_label("Timeline").tap()
        assert 0 < session.get_iteration() < 30

    def test_tap_on_the_contours_sets_the_start(self, session):
        with session.expect_new_run():
            session.page.locator(".lab-clickable .nsewdrag").tap(position={"x": 40, "y": 40})
        wait_for_query_value(session, "start", "typed")

    def test_enlarged_plot_fits_the_screen(self, session):
        session.page.get_by_role("button", name="Enlarge: Decision boundary").tap()
        (area,) = get_plot_areas(session)
        assert area["height"] >= 260
        assert area["bottom"] <= 800
        wait_for_query_value(session, "focus", "boundary")
        session.page.get_by_role("button", name="Back to all panels").tap()
        wait_for_query_value(session, "focus", None)


def test_data_table_fits_a_phone(visit, url):
    session = visit(f"{url}/data", width=390, height=800)
    session.wait_until(lambda: session.page.evaluate(DATA_TABLE_FITS_SCRIPT))


class TestPanelControls:
    """The menus and the clickable contours."""

    @pytest.fixture(scope="class")
    @staticmethod
    def session(visit_for_class, url):
        session = visit_for_class(f"{url}/?iterations=20")
        session.wait_for_player()
        session.click_button("Show contours")
        wait_for_query_value(session, "third", "contours")
        return session

    def test_menu_changes_the_horizontal_axis(self, session):
        with session.expect_new_run():
            session.page.get_by_label("Horizontal axis").select_option(index=2)
        session.expect_text("Rows slide to their score z")

    def test_choosing_the_other_axis_parameter_swaps_the_axes(self, session):
        horizontal_menu = session.page.get_by_label("Horizontal parameter")
        vertical_menu = session.page.get_by_label("Vertical parameter")
        for _ in range(2):
            parameter = horizontal_menu.input_value()
            with session.expect_new_run():
                vertical_menu.select_option(parameter)
            axis_titles = [session.page.locator(f".lab-clickable .{axis}title").text_content() for axis in "xy"]
            assert axis_titles == [horizontal_menu.input_value(), vertical_menu.input_value()]
            assert axis_titles[0] != parameter
            assert axis_titles[1] == parameter


def test_click_on_the_contours_sets_the_start_until_the_data_changes(visit, url):
    session = visit(f"{url}/?third=contours&iterations=20")
    session.wait_for_player()
    session.wait_until_idle()
    plot = session.page.locator(".lab-clickable")
    area = plot.locator(".nsewdrag").bounding_box()
    x_range, y_range = plot.evaluate("plot => [plot.layout.xaxis.range, plot.layout.yaxis.range]")
    with session.expect_new_run():
        session.page.mouse.click(area["x"] + 0.8 * area["width"], area["y"] + 0.3 * area["height"])
    start = plot.evaluate("plot => plot.data.find((trace) => trace.name === 'start')")
    expected = [np.interp(0.8, [0, 1], x_range), np.interp(0.7, [0, 1], y_range)]
    assert [*start["x"], *start["y"]] == pytest.approx(expected, abs=0.006)
    wait_for_query_value(session, "start", "typed")
    assert {"w", "b"} <= get_location(session)[1].keys()

    with session.expect_new_run():
        session.upload_file("mine.csv", to_bytes(make_patients()))
    wait_for_query_value(session, "start", None)


def test_quadratic_boundary_on_the_ring_sample_is_one_closed_curve(visit, url):
    session = visit(f"{url}/?data=Simulated+ring&degree=2")
    session.jump_to_end()
    path_data = session.page.locator(BOUNDARY_LINE_SELECTOR).get_attribute("d")
    points = np.array(re.findall(r"([-\d.]+),([-\d.]+)", path_data), dtype=float)
    assert path_data.count("M") == 1
    assert len(points) > 20
    np.testing.assert_array_equal(points[0], points[-1])
    assert float(session.get_readout("Accuracy").inner_text().rstrip("%")) > 88


def test_placeholder_points_are_not_visible_while_the_histograms_move(visit, url):
    page = visit(f"{url}/?x=all&data=Wisconsin+tumors&iterations=300", reduced_motion="no-preference").page
    page.wait_for_function(BOUNDARY_HAS_MOVED_SCRIPT)
    paths = page.locator("[data-panel=boundary] :is(.trace-0, .trace-1) path")
    point_counts = paths.evaluate_all("paths => paths.map((path) => path.getAttribute('d').split('L').length)")
    assert len(point_counts) == 4
    assert min(point_counts) > 40


def test_slow_run_plays_during_training_until_a_change_replaces_it(visit, url):
    session = visit(f"{url}/?rate=0.001&iterations=1000000&data=Wisconsin+tumors", reduced_motion="no-preference")
    page = session.page
    iteration_total = page.locator(".lab-readout .lab-aside")
    page.wait_for_function(BOUNDARY_HAS_MOVED_SCRIPT)
    assert iteration_total.inner_text().strip() != "of 1,000,000"
    assert page.locator(".lab-player[data-run]").count() == 0
    session.expect_text("of at most 1,000,000")
    page.keyboard.press("Home")
    initial_cost = float(session.get_readout("Cost").inner_text())

    session.enter_value("Iterations", 30_000)
    assert session.get_run_count() == 1
    expect(iteration_total).to_have_text(" of 30,000")
    session.jump_to_end()
    session.expect_text(f"the cost fell from {initial_cost:.4g}")
    assert download_parameters(session)["training"]["iterations"] == 30_000
