"""Editing points on the plots with the mouse, the keyboard and touch."""

import numpy as np
import pytest
from playwright.sync_api import expect

import logreg_core
from tests.browser.inspection import get_location, wait_for_query_value

# The rows of the sample "Six points": x1, x2 and y. Its axes reach 6% of their span beyond the points.
SIX_POINTS = [(0.5, 1.5, 0), (1, 1, 0), (1.5, 0.5, 0), (3, 0.5, 1), (2, 2, 1), (1, 2.5, 1)]
SIX_POINT_AXES = (0.35, 3.15), (0.38, 2.62)
CANVAS_AXES = (0, 10), (0, 10)
ITERATION_COUNT = 50
QUERY = f"?scaling=none&start=zeros&rate=0.5&iterations={ITERATION_COUNT}"


def open_editor(visit, url, data="Six points", **options):
    session = visit(f"{url}/{QUERY}&data={data}", **options)
    session.wait_for_player()
    session.wait_until_idle()
    return session


def to_pixels(session, x, y, axes=SIX_POINT_AXES):
    """Return the viewport position of the data coordinates (x, y) on the boundary plot."""
    area = session.page.locator("[data-panel=boundary] .nsewdrag").bounding_box()
    (left, right), (bottom, top) = axes
    return area["x"] + area["width"] * (x - left) / (right - left), area["y"] + area["height"] * (top - y) / (
        top - bottom
    )


def get_drawn_rows(session):
    """Return the x1, x2 and y of each point that Plotly has on the boundary plot, sorted."""
    script = "plot => plot.data.filter((trace) => trace.marker).map(({ x, y }) => [[...x], [...y]])"
    traces = session.page.locator("[data-panel=boundary] .lab-chart").evaluate(script)
    return sorted((x1, x2, label) for label, trace in enumerate(traces) for x1, x2 in zip(*trace, strict=True))


def assert_shows_fit(session, expected_rows, tolerance=0.02):
    """Check that the plot has `expected_rows`, to a pixel or two, and that the cost is that of their finished run."""
    session.wait_until(lambda: len(get_drawn_rows(session)) == len(expected_rows))
    session.wait_until_idle()
    rows = np.array(get_drawn_rows(session))
    assert rows == pytest.approx(np.array(sorted(expected_rows)), abs=tolerance)
    X, y = rows[:, :2], rows[:, 2]
    w, b = np.zeros(2), 0.0
    for _ in range(ITERATION_COUNT):
        dj_dw, dj_db = logreg_core.gradient(X, y, w, b)
        w, b = w - 0.5 * dj_dw, b - 0.5 * dj_db
    assert float(session.get_readout("Cost").inner_text()) == pytest.approx(logreg_core.cost(X, y, w, b), rel=1e-5)


def test_mouse_edits_are_refitted_and_kept_in_the_link(visit, url):
    session = open_editor(visit, url)
    page = session.page
    page.emulate_media(reduced_motion="no-preference")  # a run that is not from an edit would now play from its start

    page.mouse.click(*to_pixels(session, 0.7, 0.7))
    after_add = [*SIX_POINTS, (0.7, 0.7, 1)]
    assert_shows_fit(session, after_add)
    expect(page.locator(".lab-legend")).to_contain_text("before the edit")

    page.mouse.move(*to_pixels(session, 2, 2))
    page.mouse.down()
    page.mouse.move(*to_pixels(session, 2.5, 1.5), steps=2)
    with session.expect_new_run():
        page.mouse.up()
    after_move = [(2.5, 1.5, 1) if row == (2, 2, 1) else row for row in after_add]
    assert_shows_fit(session, after_move)

    session.click_button("Remove")
    page.mouse.click(*to_pixels(session, 0.5, 1.5))
    assert_shows_fit(session, after_move[1:])

    page.keyboard.press("Control+z")
    assert_shows_fit(session, after_move)

    page.go_back()
    assert_shows_fit(session, after_move[1:])

    page.emulate_media(reduced_motion="reduce")
    page.reload()
    session.wait_for_player()
    assert_shows_fit(session, after_move[1:])

    session.click_button("Reset")
    wait_for_query_value(session, "edits", None)
    assert_shows_fit(session, SIX_POINTS)


def test_quick_edits_on_the_canvas_are_each_applied_once(visit, url):
    session = open_editor(visit, url, "Blank canvas")
    mouse = session.page.mouse
    with session.delay_incoming_messages():
        for x, y in ((1, 2), (3, 8), (5, 5)):
            mouse.click(*to_pixels(session, x, y, CANVAS_AXES))
        session.click_button("Undo")
        session.click_button("Add a point: y = 0")
        for x, y in ((7, 7), (9, 1)):
            mouse.click(*to_pixels(session, x, y, CANVAS_AXES))
        session.click_button("Remove")
        mouse.click(*to_pixels(session, 7, 7, CANVAS_AXES))
        expect(session.page.locator(".lab-point-layer .lab-removed")).to_have_count(1)
    session.wait_until(lambda: not session.page.locator(".lab-point-layer .lab-marker").count())
    assert_shows_fit(session, [(1, 2, 1), (3, 8, 1), (9, 1, 0)], tolerance=0.06)


def test_upload_is_edited_only_after_the_switch(visit, url):
    session = open_editor(visit, url)
    content = "x1,x2,y\n" + "".join(f"{x1},{x2},{y}\n" for x1, x2, y in SIX_POINTS)
    session.upload_file("mine.csv", content.encode())
    session.expect_text("Edit points")
    session.wait_until_idle()
    session.page.mouse.click(*to_pixels(session, 2.7, 2.3))
    session.click_button("Edit points")
    session.page.get_by_role("application", name="Decision boundary").focus()
    for key in ("Shift+ArrowRight", "ArrowDown", "Enter"):  # from the center, in steps of 10% and 2%
        session.page.keyboard.press(key)
    assert_shows_fit(session, [*SIX_POINTS, (0.35 + 0.6 * 2.8, 0.38 + 0.48 * 2.24, 1)])
    assert "edits" not in get_location(session)[1]


def test_touch_edits_by_tap_and_drag_but_not_by_scrolling(visit, url):
    session = open_editor(visit, url, width=390, height=800, has_touch=True, is_mobile=True)
    devtools = session.page.context.new_cdp_session(session.page)

    def swipe(start, end):
        for index, (x, y) in enumerate(np.linspace(start, end, 4).tolist()):
            event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            devtools.send("Input.dispatchTouchEvent", event)
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    expect(session.page.get_by_text("first choose a tool").filter(visible=True)).to_have_css("opacity", "1")
    session.page.get_by_role("button", name="Move", exact=True).tap()
    swipe(to_pixels(session, 1, 1), to_pixels(session, 1.2, 1.6))
    session.wait_until(lambda: "edits" in get_location(session)[1])
    after_move = [(1.2, 1.6, 0) if row == (1, 1, 0) else row for row in SIX_POINTS]
    assert_shows_fit(session, after_move)

    edits = get_location(session)[1]["edits"]
    session.page.get_by_role("button", name="Add a point: y = 1").tap()
    session.page.touchscreen.tap(*to_pixels(session, 0.7, 0.7))
    assert_shows_fit(session, [*after_move, (0.7, 0.7, 1)])

    start = to_pixels(session, 3, 0.5)
    swipe(start, (start[0], start[1] - 150))
    session.wait_until(lambda: to_pixels(session, 3, 0.5)[1] < start[1] - 50)
    session.page.keyboard.press("Control+z")  # this undoes the tap only if the swipe made no edit
    wait_for_query_value(session, "edits", edits)
