"""Benchmark 1,000,000 × 30 in the browser: the upload, its memory, a new learning rate and the downloads."""

import tempfile
import time
from pathlib import Path
from statistics import median
from threading import Event, Thread

import psutil
import pyarrow as pa
import pyarrow.csv

from benchmarks.command import CLI_PATH, run_command
from benchmarks.responsiveness import MEASURE_SCRIPT, RUN_SIGNATURE, measure_typed_rates
from benchmarks.simulated_data import simulate_csv
from benchmarks.timing import measure_best_times, measure_seconds, print_row, report_time_ratio
from tests.browser.harness import BrowserSession, launch_chromium, run_server


def measure_upload(session, file, process):
    """Return the seconds to the first frame and to the finished run, and the server's peak memory above idle."""
    memory_samples, is_finished = [], Event()

    def sample_memory():
        while not is_finished.wait(0.02):
            memory_samples.append(process.memory_info().rss)

    def upload_until_drawn():
        before = session.page.evaluate(RUN_SIGNATURE)
        session.upload_file(file.name, file)
        session.page.wait_for_function(f"before => (({RUN_SIGNATURE}) ?? before) !== before", arg=before)

    Thread(target=sample_memory).start()
    time.sleep(0.1)
    start_time = time.perf_counter()
    with session.expect_new_run():
        seconds = measure_seconds(upload_until_drawn)
    total_seconds = time.perf_counter() - start_time
    is_finished.set()
    session.jump_to_end()
    return seconds, total_seconds, max(memory_samples) - memory_samples[0]


def measure_rate_latency(session):
    """Return the median seconds from a typed learning rate to the new picture."""
    session.page.evaluate(f"() => {{ {MEASURE_SCRIPT} }}")
    return median(measure_typed_rates(session.page, RUN_SIGNATURE))


def benchmark_download(session, label, name):
    """Compare the download behind button `label` with Arrow's CSV writer on the same rows."""
    session.wait_until_idle()
    with session.page.expect_download() as download_info:
        start = time.perf_counter()
        session.page.get_by_role("button", name=label).click()
    path = download_info.value.path()
    our_seconds, rows = time.perf_counter() - start, pyarrow.csv.read_csv(path)
    arrow_seconds = measure_best_times({"Arrow": lambda: pyarrow.csv.write_csv(rows, pa.BufferOutputStream())})["Arrow"]
    report_time_ratio(f"Download of {name}, click to file", our_seconds, "Arrow's writer", arrow_seconds, 1.5)


def main():
    with tempfile.TemporaryDirectory() as directory, launch_chromium() as browser, run_server() as (url, process):
        file = Path(directory, "rows.csv")
        size = file.write_bytes(simulate_csv(1_000_000, 30, seed=3))
        fit_seconds = measure_best_times({"fit": lambda: run_command(CLI_PATH, "fit", file)})["fit"]
        session = BrowserSession(browser, url)
        session.jump_to_end()
        small_latency = measure_rate_latency(session)
        session.close()
        session = BrowserSession(browser, url)
        session.jump_to_end()
        session.wait_until_idle()
        seconds, total_seconds, peak = measure_upload(session, file, psutil.Process(process.pid))
        report_time_ratio(
            "Upload to the first moving picture, 1,000,000 × 30", seconds, "`logreg-lab fit`", fit_seconds, 1.5
        )
        report_time_ratio("Upload to the finished default run", total_seconds, "`logreg-lab fit`", fit_seconds, 4)
        baseline, ratio = f"the file, {size / 1e6:.0f} MB", peak / size
        print_row("Its peak memory", f"{peak / 1e6:,.0f} MB", baseline, ratio, "at most 8×", ratio <= 8)
        large_latency = measure_rate_latency(session)
        report_time_ratio("New rate to a moving picture there", large_latency, "at 200 rows", small_latency, 3)
        with session.expect_new_run():
            session.enter_value("Iterations", 5)
        session.click_button("Python")
        benchmark_download(session, "Training rows", "the training rows")
        session.page.keyboard.press("Escape")
        session.open_page("Predict")
        session.page.get_by_role("tab", name="A whole file").click()
        session.upload_file(file.name, file, "Upload rows to predict")
        session.expect_text("rows scored")
        benchmark_download(session, "Download predictions", "the predictions")
