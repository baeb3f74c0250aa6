"""Record the README's animation and the guide's screenshots from the running app: `make capture`."""

from pathlib import Path

import numpy as np

from logreg_lab.animation.gif import encode_gif
from tests.browser.harness import BrowserSession, launch_chromium, run_server
from tests.browser.sliders import grab_slider, move_to_stop

IMAGE_DIRECTORY = Path(__file__).with_name("images")
MAX_GIF_BYTES = 2_000_000

# `encode_gif` accepts up to 150 frames, including repeated ones.
FRAME_DURATION_MS = 100
PLAYBACK_FRAME_COUNT = 45
PAUSE_FRAME_COUNT = 10
FRAMES_PER_STOP = 2
POINTER_FRAME_COUNT = 6

# Stops of the learning rate's slider. The default sample starts at 0.3, and is unstable above 16.
RISING_RATES = ("0.3", "0.5", "1", "2", "3", "5", "10", "15", "20", "30", "50")
FALLING_RATES = ("30", "20", "15", "10", "5", "3", "2", "1")
# A large benign tumor, as fractions of the boundary plot's width and height from its top left corner.
OUTLIER_BUTTON_LABEL = "Add a point: benign"
OUTLIER_POSITION = (0.92, 0.8)

SEEK_SCRIPT = "(timeline, time) => { timeline.value = time; timeline.dispatchEvent(new Event('input')) }"
# A screenshot omits the mouse pointer, so this draws a ring at its position.
POINTER_MARKER_SCRIPT = """() => {
  const marker = document.body.appendChild(document.createElement("div"));
  marker.style.cssText = `position: fixed; left: -50px; z-index: 2147483647; width: 30px; height: 30px;
    translate: -50% -50%; border: 2px solid #333; border-radius: 50%; pointer-events: none`;
  const moveMarker = ({ x, y }) => Object.assign(marker.style, { left: `${x}px`, top: `${y}px` });
  addEventListener("pointermove", moveMarker, { capture: true });
}"""


def capture_frames(session, frame_count=1):
    """Return `frame_count` copies of a screenshot of the page."""
    session.flush_page_tasks()
    return [session.page.screenshot()] * frame_count


def record_playback(session):
    """Return the frames of the current run, from its start to its end."""
    timeline = session.page.get_by_label("Timeline")
    frames = []
    for time in np.linspace(0, float(timeline.get_attribute("max")), PLAYBACK_FRAME_COUNT):
        timeline.evaluate(SEEK_SCRIPT, time)
        frames += capture_frames(session)
    session.jump_to_end()
    session.wait_until_idle()
    return frames + capture_frames(session, PAUSE_FRAME_COUNT)


def record_rate_drag(session):
    """Return the frames of a drag of the learning rate into its unstable range and back."""
    frames = []
    grab_slider(session, "rate")
    for rates in (RISING_RATES, FALLING_RATES):
        for rate in rates:
            move_to_stop(session, "rate", rate)
            frames += capture_frames(session, FRAMES_PER_STOP)
        frames += capture_frames(session, PAUSE_FRAME_COUNT)
    with session.expect_new_run():
        session.page.mouse.up()
    session.wait_until_idle()
    return frames


def record_outlier(session):
    """Return the frames of a click that adds an outlier on the boundary plot, ending with the refitted model."""
    session.click_button(OUTLIER_BUTTON_LABEL)
    frames = capture_frames(session, PAUSE_FRAME_COUNT)
    area = session.page.locator("[data-panel=boundary] .nsewdrag").bounding_box()
    bottom_center = (0.5, 1)
    for x, y in np.linspace(bottom_center, OUTLIER_POSITION, POINTER_FRAME_COUNT).tolist():
        session.page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"])
        frames += capture_frames(session)
    with session.expect_new_run():
        session.page.mouse.down()
        session.page.mouse.up()
    session.wait_until_idle()
    return frames + capture_frames(session)


def record_animation(session):
    """Return a GIF of the Train page: the run, a drag of the learning rate, and an added outlier."""
    session.page.evaluate(POINTER_MARKER_SCRIPT)
    frames = [*record_playback(session), *record_rate_drag(session), *record_outlier(session)]
    return encode_gif(frames, FRAME_DURATION_MS)


def main():
    gif_path = IMAGE_DIRECTORY / "train.gif"
    with run_server() as (url, _), launch_chromium() as browser:
        for name, path in {"train": "", "data": "data", "compare": "compare"}.items():
            # With reduced motion, each run opens at its end and a preview has no easing, so frames are reproducible.
            session = BrowserSession(browser, f"{url}/{path}", 1280, 720, reduced_motion="reduce")
            session.page.wait_for_selector(".main-svg, .stDataFrame canvas", state="attached")
            session.wait_until_idle()
            session.page.screenshot(path=IMAGE_DIRECTORY / f"{name}.png")
            if name == "train":
                gif_path.write_bytes(record_animation(session))
            session.close()
    byte_count = gif_path.stat().st_size
    if byte_count > MAX_GIF_BYTES:
        raise SystemExit(f"{gif_path.name} has {byte_count:,} bytes, above MAX_GIF_BYTES ({MAX_GIF_BYTES:,}).")


if __name__ == "__main__":
    main()
