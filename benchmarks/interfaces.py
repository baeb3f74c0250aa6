"""Time every page, download and command once at each data size."""

import tempfile
import time
from pathlib import Path

from benchmarks.command import CLI_PATH, run_command
from benchmarks.simulated_data import simulate_csv
from tests.browser.harness import BrowserSession, launch_chromium, run_server

SIZES = [(m, n) for n in (2, 30) for m in (200, 100_000, 1_000_000)]


def perform_steps(session, file, model):
    """Use each feature in turn, and yield its name when it finishes. None ends an interval that is not reported."""
    page = session.page

    def open_page(title, last_text):
        page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True).click()
        page.get_by_text(last_text).filter(visible=True).first.wait_for()

    with session.expect_new_run():
        session.upload_file(file.name, file)
    yield "Upload to the finished run"
    session.jump_to_end()
    yield None
    with session.expect_new_run():
        session.enter_value("Learning rate α", 0.2)
    yield "New learning rate, to the finished run"
    session.download_file("Download parameters")
    yield "Download: parameters"
    session.export_file("History")
    yield "Download: history"
    session.click_button("Python")
    session.wait_until_idle()
    yield None
    session.download_file("Training rows")
    yield "Download: training rows"
    page.keyboard.press("Escape")
    page.get_by_text("Method, start and scaling").click()
    session.wait_until_idle()
    yield None
    for text in ("Adam", "mini-batch descent", "automatic"):
        with session.expect_new_run():
            page.get_by_role("combobox", name="Method").click()
            page.get_by_role("option", name=text).click()
        yield f"Method: {text}" if text != "automatic" else None
    with session.expect_new_run():
        session.enter_value("Learning rate α", "")
    yield None
    open_page("Data", "rows used")
    yield "Data page"
    open_page("Learn", "Next")
    for step in range(1, 11):
        page.locator(f'.lab-board[data-step^="{step}."] .main-svg').first.wait_for()
        page.get_by_role("button", name="Next").click()
    yield "Learn, all ten steps"
    open_page("Compare", "Difference")
    yield "Compare page"
    open_page("Evaluate", "This divides the rows")
    yield "Evaluate page"
    session.wait_until_idle()
    yield None
    page.get_by_test_id("stMain").get_by_role("slider", name="Threshold").press("ArrowRight")
    page.get_by_text("Threshold 0.51").first.wait_for()
    yield "New threshold"
    page.get_by_role("button", name="Cross-validate").click()
    page.get_by_text("folds").first.wait_for()
    session.wait_until_idle()
    yield "Cross-validation"
    session.wait_until_idle()
    yield None
    page.get_by_text("What matters?").click()
    page.get_by_text("Adjusted odds ratio").first.wait_for()
    yield "Odds ratios"
    session.wait_until_idle()
    yield None
    session.download_file("Word")
    yield "Download: Word table"
    page.get_by_text("Can the model be trusted?").click()
    page.get_by_text("events per parameter").first.wait_for()
    session.wait_until_idle()
    yield "Checks on the model"
    session.download_file("Download the report")
    yield "Download: report"
    open_page("Predict", "Sigmoid fit")
    yield "Predict page"
    page.get_by_role("tab", name="A whole file").click()
    session.upload_file(file.name, file, "Upload rows to predict")
    page.get_by_text("rows scored").wait_for()
    yield "Predict a file"
    session.download_file("Download predictions")
    yield "Download: predictions"
    for args in (["fit", file, "-o", model], ["predict", model, file]):
        run_command(CLI_PATH, *args)
        yield f"`logreg-lab {args[0]}`"


def main():
    times = {}
    with launch_chromium() as browser, run_server() as (url, _), tempfile.TemporaryDirectory() as directory:
        for m, n in SIZES:
            file = Path(directory, "rows.csv")
            file.write_bytes(simulate_csv(m, n, seed=1))
            session = BrowserSession(browser, url)
            session.jump_to_end()
            start = time.perf_counter()
            for step in perform_steps(session, file, Path(directory, "model.json")):
                times.setdefault(step, []).append(time.perf_counter() - start)
                start = time.perf_counter()
            session.close()
    print("| Seconds |", *(f"{m:,} × {n} |" for m, n in SIZES), "100k → 1M |")
    print("|---" * (len(SIZES) + 2) + "|")
    for step, row in times.items():
        if step:
            print(f"| {step} |", *(f"{t:.2f} |" for t in row), f"{max(row[2] / row[1], row[5] / row[4]):.1f}× |")
