"""Moves the sliders of settings with the mouse, for the browser tests and the benchmarks."""

from playwright.sync_api import expect

# The page coordinates of a stop. The thumb's center stays half of its width inside the track.
_STOP_POSITION_SCRIPT = """(slider, [name, text]) => {
  const { scale, stops: ownStops } = labSettings.get(name);
  const stops = scale?.stops ?? ownStops;
  const { left, top, width, height } = slider.getBoundingClientRect();
  const thumbWidth = 1.25 * parseFloat(getComputedStyle(slider).fontSize);
  return [left + thumbWidth / 2 + ((width - thumbWidth) * stops.indexOf(text)) / (stops.length - 1), top + height / 2];
}"""


def get_slider(session, name):
    """Return the visible slider of the setting with the URL key `name`."""
    return session.page.locator(f"[data-setting={name}] [type=range]").filter(visible=True).last


def grab_slider(session, name):
    """Press the mouse near the left end of a slider, and wait until its preview has opened."""
    get_slider(session, name).hover(position={"x": 20, "y": 10})
    session.page.mouse.down()
    expect(session.page.locator(".lab-player[data-previewing]")).to_be_attached()


def move_to_stop(session, name, text):
    """Move the pressed mouse to the stop `text`, and wait until the page has been painted."""
    session.page.mouse.move(*get_slider(session, name).evaluate(_STOP_POSITION_SCRIPT, [name, text]), steps=3)
    session.flush_page_tasks()


def drag_to_stop(session, name, text):
    """Drag a slider to the stop `text`, and release it."""
    grab_slider(session, name)
    move_to_stop(session, name, text)
    session.page.mouse.up()
