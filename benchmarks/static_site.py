"""The static site: the time and size of an export, and its first picture with an empty cache beside the app's."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import format_duration, measure_seconds, print_row, report_time_ratio
from tests.browser.file_server import serve_directory
from tests.browser.harness import BrowserSession, launch_chromium, run_server

MAX_EXPORT_SECONDS = 60
MAX_SITE_MEGABYTES = 50
VISIT_COUNT = 5
POSTER_SELECTOR = "#poster svg"
PLOT_SELECTOR = ".lab-chart .js-line"
# For each selector, records the time at which the first screen refresh that has such an element is complete.
PAINT_TIMES_SCRIPT = f"""window.paintTimes = {{}};
for (const selector of ["{POSTER_SELECTOR}", "{PLOT_SELECTOR}"]) {{
  const poll = () => document.querySelector(selector)
    ? setTimeout(() => {{ paintTimes[selector] = performance.now() / 1000 }})
    : requestAnimationFrame(poll);
  requestAnimationFrame(poll);
}}"""


def measure_paint_times(browser, url):
    """Open `url` with an empty cache, and return the seconds until each selector was painted."""
    session = BrowserSession(browser, "about:blank")
    session.page.add_init_script(PAINT_TIMES_SCRIPT)
    session.page.goto(url)
    session.page.wait_for_function("selector => paintTimes[selector]", arg=PLOT_SELECTOR)
    paint_times = session.page.evaluate("paintTimes")
    session.close()
    return paint_times


def benchmark_export(directory):
    """Export the samples to `directory`, and print the time and the size."""
    command = [sys.executable, "-c", "from logreg_lab.cli import run; run()", "export-site", directory]
    seconds = measure_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    ratio = seconds / MAX_EXPORT_SECONDS
    print_row("Site: export", format_duration(seconds), f"limit {MAX_EXPORT_SECONDS} s", ratio, "under 1×", ratio < 1)
    megabytes = sum(path.stat().st_size for path in directory.rglob("*") if path.is_file()) / 1e6
    ratio = megabytes / MAX_SITE_MEGABYTES
    print_row("Site: size", f"{megabytes:.0f} MB", f"limit {MAX_SITE_MEGABYTES} MB", ratio, "under 1×", ratio < 1)


def benchmark_first_picture(directory):
    """Compare the site's still picture, and its first moving one, with the app's first picture."""
    with launch_chromium() as browser, run_server() as (app_url, _), serve_directory(directory) as site_url:
        measure_paint_times(browser, app_url)  # the server's first session imports the app
        visits = [[measure_paint_times(browser, url) for url in (site_url, app_url)] for _ in range(VISIT_COUNT)]
    app_time = median(app_times[PLOT_SELECTOR] for _, app_times in visits)
    for title, selector, max_ratio in [("first picture", POSTER_SELECTOR, 0.5), ("moving plots", PLOT_SELECTOR, 1)]:
        site_time = median(site_times[selector] for site_times, _ in visits)
        report_time_ratio(f"Site: {title}, empty cache", site_time, "the app", app_time, max_ratio)


def main():
    with TemporaryDirectory() as directory:
        benchmark_export(Path(directory))
        benchmark_first_picture(Path(directory))
