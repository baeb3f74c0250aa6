"""Frame rate in playback and in a drag, in Chromium."""

import sys
import time
from statistics import median

from benchmarks.simulated_data import simulate_csv
from benchmarks.timing import format_duration, print_row
from tests.browser.harness import BrowserSession, launch_chromium, run_server
from tests.browser.sliders import get_slider, grab_slider

SCREEN_REFRESH_RATE = 60  # per second, in headless Chromium
# Counts the screen refreshes at which a moving line has a new shape, until playback ends.
# The first and last changes are the start and the final redraw, not frames.
FRAME_RATE_SCRIPT = """selector => new Promise(resolve => {
  const shape = () => [...document.querySelectorAll(selector)].map(path => path.getAttribute("d")).join()
  let last = shape(), times = []
  const poll = now => {
    const current = shape()
    if (current && current !== last) { times.push(now); last = current }
    const inner = times.slice(1, -1)
    if (inner.length > 1 && now - times.at(-1) > 2000) resolve(1000 * (inner.length - 1) / (inner.at(-1) - inner[0]))
    else requestAnimationFrame(poll)
  }
  requestAnimationFrame(poll)
})"""
# Moves a pressed slider to its right end and back, once per screen refresh for four seconds. Returns the refreshes per
# second at which the cost curve has a new shape.
DRAG_RATE_SCRIPT = """slider => new Promise(resolve => {
  const shape = () => document.querySelectorAll("[data-panel=cost] .js-line")[1].getAttribute("d")
  const seconds = 4, start = performance.now()
  let last = shape(), count = 0
  const move = () => {
    const fraction = (performance.now() - start) / 1000 / seconds
    if (fraction >= 1) return resolve(count / seconds)
    if (shape() !== last) { count++; last = shape() }
    slider.value = slider.max * (1 - Math.abs(1 - 2 * fraction))
    slider.dispatchEvent(new Event("input"))
    requestAnimationFrame(move)
  }
  move()
})"""


def run_peer_server(name):
    """Serve the plain Streamlit page `benchmarks/<name>.py`."""
    return run_server([sys.executable, "-m", "streamlit", "run", f"benchmarks/{name}.py"])


def measure_redraw_frame_rate(browser):
    """Return the frames per second of a Python loop that redraws a chart."""
    with run_peer_server("peer_redraw") as (url, _):
        session, frame_rates = BrowserSession(browser, url), []
        for _ in range(3):
            session.page.wait_for_selector(".js-plotly-plot")
            session.wait_until_idle()
            session.page.get_by_role("button", name="Run").click()
            frame_rates.append(session.page.evaluate(FRAME_RATE_SCRIPT, ".js-line"))
        session.close()
        return median(frame_rates)


def measure_player_frame_rate(session):
    """Return the player's median frames per second over three playbacks."""
    session.jump_to_end()
    frame_rates = []
    for _ in range(3):
        session.page.get_by_role("button", name="Play", exact=True).click()
        session.page.wait_for_timeout(100)
        frame_rates.append(session.page.evaluate(FRAME_RATE_SCRIPT, "[data-panel=cost] :is(.js-line, .point)"))
    return median(frame_rates)


def benchmark_frame_rate(browser, url):
    """Compare the player's frame rate with the redraw loop's at several data sizes."""
    baseline = measure_redraw_frame_rate(browser)
    cases = [(f"{m:,} rows", "?iterations=150", m) for m in (200, 10_000, 1_000_000)]
    for name, query, rows in [*cases, ("moons, degree 6", "?data=Simulated+moons&degree=6&l2=0.1", None)]:
        session = BrowserSession(browser, url + query)
        if rows:
            with session.expect_new_run():
                session.upload_file("rows.csv", simulate_csv(rows, 2))
        frame_rate = measure_player_frame_rate(session)
        session.close()
        ratio = frame_rate / baseline
        print_row(
            f"Playback, {name}", f"{frame_rate:.0f} frames/s", f"redraw loop {baseline:.1f}", ratio, "8×", ratio >= 8
        )


def benchmark_drag_frame_rate(browser, url):
    """Measure the frame rate while the learning rate is dragged, and the time until its preview is available."""
    cases = [("200 rows", "", None), ("10,000 rows", "", 10_000)]
    for name, query, rows in [*cases, ("moons, degree 6", "?data=Simulated+moons&degree=6&l2=0.1", None)]:
        session = BrowserSession(browser, url + query)
        session.wait_for_player()
        if rows:
            with session.expect_new_run():
                session.upload_file("rows.csv", simulate_csv(rows, 2))
        start_time = time.perf_counter()
        grab_slider(session, "rate")
        delay = format_duration(time.perf_counter() - start_time)
        frame_rate = median(get_slider(session, "rate").evaluate(DRAG_RATE_SCRIPT) for _ in range(3))
        session.close()
        ratio = frame_rate / SCREEN_REFRESH_RATE
        result = f"{frame_rate:.0f} frames/s, first after {delay}"
        print_row(f"Dragging the rate, {name}", result, f"screen {SCREEN_REFRESH_RATE}", ratio, "0.9×", ratio >= 0.9)


def main():
    with launch_chromium() as browser, run_server() as (url, _):
        benchmark_frame_rate(browser, url)
        benchmark_drag_frame_rate(browser, url)
