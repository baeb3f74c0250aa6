"""The waits that a user notices, each beside the same action on a bare Streamlit page, in Chromium."""

from collections import defaultdict
from statistics import median

from benchmarks.playback import run_peer_server
from benchmarks.timing import print_row, report_time_ratio
from tests.browser.harness import launch_chromium, run_server

VISIT_COUNT = 5
REPEAT_COUNT = 3  # of each repeatable action in one visit
READING_MS = 1500  # the pause before each action
LESSON_COUNT = 10
MAX_VISIT_MEGABYTES = 3

# Each signature is a JavaScript expression whose value changes when the result of an action is on the page.
_BARE_RESULT = "document.querySelector('.st-key-result p')?.textContent"
_BARE_SECOND_PAGE = "document.querySelector('.st-key-second p')?.textContent"
RUN_SIGNATURE = "document.querySelector('[data-panel=cost] .js-line')?.closest('.lab-player').dataset.runId"
_LESSON = "document.querySelector('.lab-board:has(.main-svg)')?.dataset.step"
_METRICS = "[...document.querySelectorAll('[data-testid=stMetric]')].map(metric => metric.textContent).join()"
# In the order of the visit, in which no page has the signature of the next.
_PAGE_SIGNATURES = {
    "Data": "!!document.querySelector('[data-testid=stDataFrame] canvas')",
    "Learn": _LESSON,
    "Evaluate": "!!document.querySelector('[class*=st-key-question_] .main-svg')",
    "Compare": "!!document.querySelector('.lab-player[data-run] .js-line')",
    "Predict": "!!document.querySelector('[data-testid=stTabs] .main-svg')",
    "Train": RUN_SIGNATURE,
}

# Defines `measure(signature)`, which resolves to the seconds from the next key or release of the mouse button, or from
# the start of the navigation, to the first screen refresh at which the signature has a new value.
MEASURE_SCRIPT = """window.measure = (signature, isFromNavigation) => new Promise(resolve => {
  const read = new Function(`return ${signature}`), before = read()
  let start = isFromNavigation ? 0 : null
  for (const type of ["keydown", "pointerup"]) {
    addEventListener(type, event => { start ??= event.timeStamp }, { once: true, capture: true })
  }
  const poll = () => read() && read() !== before
    ? resolve((performance.now() - start) / 1000) : requestAnimationFrame(poll)
  requestAnimationFrame(poll)
})"""
_HTTP_BYTES_SCRIPT = "performance.getEntries().reduce((total, entry) => total + (entry.transferSize ?? 0), 0)"


def open_first_visit(browser, url, signature):
    """Open `url` with an empty cache. Return the page, the seconds until `signature` has a value, and the megabytes."""
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    frame_sizes = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frame_sizes.append(len(frame))))
    page.add_init_script(f"{MEASURE_SCRIPT}; window.latency = measure({signature!r}, true)")
    page.goto(url, wait_until="commit")
    seconds = page.evaluate("window.latency")
    return page, seconds, (page.evaluate(_HTTP_BYTES_SCRIPT) + sum(frame_sizes)) / 1e6


def measure_action(page, signature, action):
    """Return the seconds from the input event of `action` until `signature` changes."""
    page.wait_for_timeout(READING_MS)
    page.evaluate("signature => { window.latency = measure(signature) }", signature)
    action()
    return page.evaluate("window.latency")


def measure_typed_rates(page, signature):
    """Return the seconds from each Enter in the learning rate's input until `signature` changes."""
    rate_input = page.get_by_role("textbox", name="Learning rate α").filter(visible=True)
    times = []
    for index in range(REPEAT_COUNT):
        rate_input.fill(f"{0.31 + 0.07 * index:.2f}")
        times.append(measure_action(page, signature, lambda: page.keyboard.press("Enter")))
    return times


def measure_page_change(page, title, signature):
    """Return the seconds from a click on the link `title` until `signature` changes."""
    link = page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True)
    return measure_action(page, signature, link.click)


def measure_added_points(page):
    """Return the seconds from each click on the boundary plot until the refitted run is drawn."""
    area = page.locator("[data-panel=boundary] .nsewdrag").bounding_box()
    x, y = area["x"] + 0.9 * area["width"], area["y"] + 0.9 * area["height"]
    return [
        measure_action(page, RUN_SIGNATURE, lambda offset=15 * index: page.mouse.click(x - offset, y))
        for index in range(REPEAT_COUNT)
    ]


def visit_bare_page(browser, url, times):
    """Add the times of one visit to the bare app to the lists in `times`."""
    page, seconds, _ = open_first_visit(browser, url, _BARE_RESULT)
    times["load"].append(seconds)
    times["rerun"] += measure_typed_rates(page, _BARE_RESULT)
    times["page"].append(measure_page_change(page, "Second", _BARE_SECOND_PAGE))
    page.context.close()


def visit_app(browser, url, times):
    """Add the times of one visit to the lists in `times`, and return the megabytes before the first picture."""
    page, seconds, megabytes = open_first_visit(browser, url, RUN_SIGNATURE)
    times["load"].append(seconds)
    times["rate"] += measure_typed_rates(page, RUN_SIGNATURE)
    for title, signature in _PAGE_SIGNATURES.items():
        times[title].append(measure_page_change(page, title, signature))
        if title == "Learn":
            next_button = page.get_by_role("button", name="Next")
            for number in range(2, LESSON_COUNT + 1):
                times[number].append(measure_action(page, _LESSON, next_button.click))
        elif title == "Evaluate":
            page.get_by_test_id("stMain").get_by_role("slider", name="Threshold").focus()
            times["threshold"].append(measure_action(page, _METRICS, lambda: page.keyboard.press("PageUp")))
    times["point"] += measure_added_points(page)
    page.context.close()
    return megabytes


def main():
    our_times, bare_times = defaultdict(list), defaultdict(list)
    with launch_chromium() as browser, run_server() as (url, _), run_peer_server("peer_bare") as (bare_url, _):
        for _ in range(VISIT_COUNT):
            visit_bare_page(browser, bare_url, bare_times)
            megabytes = visit_app(browser, url, our_times)
    ours = {name: median(times) for name, times in our_times.items()}
    lesson_times = [ours[number] for number in range(2, LESSON_COUNT + 1)]
    rows = [
        ("Empty cache to the first moving picture", ours["load"], "load", 2.5),
        ("A typed rate to the new picture", ours["rate"], "rerun", 2),
        ("An added point to the refitted picture", ours["point"], "rerun", 2),
        ("A new threshold", ours["threshold"], "rerun", 3),
        *((f"Opening {title}", ours[title], "page", 3) for title in _PAGE_SIGNATURES),
        ("The next lesson, median", median(lesson_times), "page", 3),
        ("The next lesson, slowest", max(lesson_times), "page", 3),
    ]
    for title, seconds, action, goal in rows:
        report_time_ratio(title, seconds, f"bare {action}", median(bare_times[action]), goal)
    limit = MAX_VISIT_MEGABYTES
    print_row(
        "Bytes to the first picture",
        f"{megabytes:.3f} MB",
        f"{limit} MB",
        megabytes / limit,
        "under 1×",
        megabytes < limit,
    )
