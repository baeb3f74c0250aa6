"""Reads the state of the app and of the player from a page."""

import json
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

BOUNDARY_LINE_SELECTOR = "[data-panel=boundary] .scatterlayer .js-line"
# The bounding rectangle of each visible plot area.
PLOT_AREAS_SCRIPT = """[...document.querySelectorAll(".lab-chart .nsewdrag")]
  .filter((area) => area.checkVisibility())
  .map((area) => area.getBoundingClientRect().toJSON())
  .filter((rectangle) => rectangle.height)"""


def build_motion_script(selector, attribute):
    """Return an expression to poll, which is true once the selected elements' attributes have had over 10 states."""
    return f"""(window.seenStates ??= new Set())
      .add([...document.querySelectorAll("{selector}")].map((element) => element.getAttribute("{attribute}")).join())
      .size > 10"""


BOUNDARY_HAS_MOVED_SCRIPT = build_motion_script(BOUNDARY_LINE_SELECTOR, "d")


def get_plot_areas(session):
    return session.page.evaluate(PLOT_AREAS_SCRIPT)


def assert_three_plots_fit_laptop(areas):
    """Check that there are three plot areas, and that they are legible and inside a window of 1280 × 720 pixels."""
    assert len(areas) == 3
    assert min(area["height"] for area in areas) >= 260
    assert max(area["bottom"] for area in areas) <= 720
    assert max(area["right"] for area in areas) <= 1280


def get_location(session):
    """Return the path and the query parameters of the current URL."""
    parts = urlsplit(session.page.evaluate("location.href"))
    return parts.path, dict(parse_qsl(parts.query))


def wait_for_query_value(session, key, expected):
    """Wait until the URL has that value for `key`, or no such key if `expected` is None, and the page is idle."""
    session.wait_until(lambda: get_location(session)[1].get(key) == expected)
    session.wait_until_idle()  # A rerun writes the URL before it sends the player's view.


def expect_iteration(session, text):
    expect(session.get_input("Iteration")).to_have_value(text)


def download_parameters(session):
    return json.loads(session.download_file("Download parameters"))
