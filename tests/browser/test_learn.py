"""The Learn page in a real browser."""

import numpy as np
from playwright.sync_api import expect
from pytest import approx
from scipy.special import expit

from tests.helpers import SIX_X, SIX_Y, load_sample
from tests.lessons import student_programs
from tests.ui.parsing import parse_numbers

TUMORS = load_sample("Simulated tumors")
# The indices of two of the cost lesson's charts.
LOSS_CHART = 1
COST_MAP = 2


def open_lesson(visit, url, number):
    session = visit(f"{url}/learn?step={number}")
    session.page.wait_for_selector(".lab-board .nsewdrag")
    session.wait_until_idle()
    return session


def get_slider_values(page):
    return [parse_numbers(text)[0] for text in page.locator(".lab-slider strong").all_inner_texts()]


def get_readout(page, name):
    return parse_numbers(page.locator(f".lab-readout dt:has-text('{name}') + dd .lab-commentary-text").inner_text())[0]


def compute_screen_position(page, chart_index, x, y):
    """Convert a point of a chart to the page's pixel coordinates."""
    chart = page.locator(".lab-chart").nth(chart_index)
    box = chart.locator(".nsewdrag").bounding_box()
    (left, right), (bottom, top) = chart.evaluate("plot => [plot.layout.xaxis.range, plot.layout.yaxis.range]")
    return box["x"] + box["width"] * (x - left) / (right - left), box["y"] + box["height"] * (top - y) / (top - bottom)


def assert_cost_lesson_shows(page, w, b):
    """Check the cost readout, and the first malignant row's marker on the chart of losses."""
    x = TUMORS.X[:, :1]
    expected_cost = student_programs.compute_log_loss(x, TUMORS.y, np.array([w]), b)
    assert get_readout(page, "cost J") == approx(expected_cost, rel=1e-3)
    marker = page.locator(".lab-chart").nth(LOSS_CHART).locator(".trace-3 path").first.bounding_box()
    marker_center = marker["x"] + marker["width"] / 2, marker["y"] + marker["height"] / 2
    f = expit(w * x[TUMORS.y == 1][0, 0] + b)
    assert marker_center == approx(compute_screen_position(page, LOSS_CHART, f, -np.log(f)), abs=3)


def test_dragging_updates_the_lesson_without_the_server(visit, url):
    page = open_lesson(visit, url, 5).page
    page.evaluate("socket.send = () => { window.hasSentMessage = true }; 0")
    page.mouse.move(*compute_screen_position(page, COST_MAP, 0, 0))
    page.mouse.down()
    for target_w, target_b in [(0.1, -1.0), (0.3, -8.0)]:
        page.mouse.move(*compute_screen_position(page, COST_MAP, target_w, target_b), steps=4)
        w, b = get_slider_values(page)
        assert w == approx(target_w, abs=0.011)
        assert b == approx(target_b, abs=0.21)
        assert_cost_lesson_shows(page, w, b)

    # Plotly gets the curve's points only after the pointer has stopped.
    curve_expression = "document.querySelector('.lab-chart').data.at(-1)"
    page.wait_for_function(f"{curve_expression}.x.length > 100")
    curve = page.evaluate(curve_expression)
    assert curve["y"] == approx(expit(w * np.array(curve["x"]) + b), abs=2e-4)
    assert not page.evaluate("window.hasSentMessage")


def test_back_returns_to_a_lesson_with_its_sliders_unchanged(visit, url):
    session = open_lesson(visit, url, 6)
    page = session.page
    page.get_by_label("Confidence of the wrong start").press("End")
    session.expect_text("With squared error, it has hardly moved")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("document.querySelector('[aria-label=Iteration]').value > 3")
    page.get_by_role("button", name="Pause").click()
    start_magnitude, iteration = get_slider_values(page)
    assert start_magnitude == 12
    assert iteration < 300
    page.wait_for_url(f"**sliders=12%2C{iteration:g}")

    page.get_by_role("button", name="Next").click()
    session.expect_text("exactly like linear regression's")
    page.get_by_text("The cost goes from").scroll_into_view_if_needed()
    assert 50 < session.get_input("From iteration").bounding_box()["y"] < 200  # it stays in view, above the lesson
    page.go_back()
    session.expect_text("Which cost function corrects it faster?")
    assert get_slider_values(page) == [start_magnitude, iteration]


def drag_cost_lesson(page, *targets):
    """Drag through the (w, b) `targets` with a pause at each, and wait until the URL has the last."""
    page.mouse.move(*compute_screen_position(page, COST_MAP, *targets[0]))
    page.mouse.down()
    for target in targets:
        page.mouse.move(*compute_screen_position(page, COST_MAP, *target))
        page.wait_for_function("document.querySelector('.lab-chart').data.at(-1).x.length > 100")
    page.mouse.up()
    page.wait_for_url(f"**sliders={'%2C'.join(f'{value:g}' for value in get_slider_values(page))}")


def test_one_drag_is_one_step_of_back(visit, url):
    page = open_lesson(visit, url, 5).page
    drag_cost_lesson(page, (0.1, -1.0), (0.3, -8.0))
    page.go_back()
    expect(page.locator(".lab-slider strong")).to_have_text(["0", "0"])


def test_reload_restores_the_sliders(visit, url):
    page = open_lesson(visit, url, 5).page
    drag_cost_lesson(page, (0.3, -8.0))
    expected = page.locator(".lab-slider strong").all_inner_texts()
    page.reload()
    expect(page.locator(".lab-slider strong")).to_have_text(expected)


def test_slider_moves_an_enlarged_chart_until_escape(visit, url):
    session = open_lesson(visit, url, 3)
    page = session.page
    page.get_by_role("button", name="Enlarge: Odds").click()
    expect(page.locator(".lab-panel:visible")).to_have_count(1)
    page.get_by_role("slider", name="Tumor size").press("ArrowRight")
    page.wait_for_url("**sliders=*")
    session.wait_until_idle()
    marker_x = page.locator(".lab-enlarged .lab-chart").evaluate("plot => plot.data.at(-1).x[0]")
    assert [marker_x] == approx(get_slider_values(page))
    page.keyboard.press("Escape")
    expect(page.locator(".lab-panel:visible")).to_have_count(3)


def test_answer_is_hidden_until_requested_in_each_lesson(visit, url):
    session = open_lesson(visit, url, 2)
    page = session.page
    expect(page.locator(".lab-answer")).to_be_hidden()
    page.get_by_role("button", name="Show the answer").click()
    session.expect_text("Only w makes it steeper")
    page.get_by_role("button", name="Next").click()
    session.expect_text("Do the odds?")
    expect(page.locator(".lab-answer")).to_be_hidden()


def test_code_check_works_on_a_phone_without_the_enter_key(visit, url):
    output = student_programs.train_updating_w_first(np.array(SIX_X), np.array(SIX_Y), 0.3, 50)
    session = visit(f"{url}/learn?step=check&data=Six+points", width=390, height=800)
    page = session.page
    session.wait_until_idle()
    session.get_input("Your learning rate α").fill("0,3")
    session.get_input("Your iterations").fill("50")
    page.get_by_role("button", name="Use the textbook's settings").filter(visible=True).click()
    session.expect_text("50 updates at α = 0.3 from zeros, with no scaling")
    session.get_input("w").fill(repr(output["w"]))
    page.get_by_role("button", name="Check", exact=True).click()
    session.expect_text("∂J/∂b is taken after w has changed")
    page.reload()
    expect(page.get_by_text("It does not match. The details are below")).to_be_in_viewport()
    assert b"ALPHA = 0.3\nITERATIONS = 50\n" in session.download_file("This run as a numpy script")
