"""Benchmark thirty concurrent sessions on one server, alone and beside a million-row run."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil

from benchmarks.simulated_data import simulate_csv
from tests.browser.harness import run_server
from tests.browser.headless_session import open_session, simulate_student

STUDENT_COUNT = 30
CHANGE_COUNT = 6  # learning-rate changes per student
SESSION_TTL_SECONDS = 3


def simulate_large_run(url, content):
    """Upload `content` and train for 3,000 iterations. Return the seconds that each step took."""
    with ExitStack() as stack:
        student, _ = open_session(url, stack)
        return student.upload_file("large.csv", content), student.enter_text("Iterations", 3000)


def benchmark_class(url, title, large_csv=None):
    """Print the students' latencies. With `large_csv`, also run `simulate_large_run` and return its times."""
    with ThreadPoolExecutor(STUDENT_COUNT + 1) as pool:
        large_run = pool.submit(simulate_large_run, url, large_csv) if large_csv else None
        results = list(
            pool.map(
                lambda k: simulate_student(url, k, np.random.default_rng(k).uniform(2, 8, CHANGE_COUNT)),
                range(STUDENT_COUNT),
            )
        )
    steps = ("all open the app at once", "all upload at once", "change the rate")
    for step, times in zip(steps, zip(*results, strict=True), strict=True):
        print(f"| {title}: {step} |", *(f"{t:.2f} |" for t in np.percentile(np.concatenate(times), [50, 95, 100])))
    return large_run.result() if large_run else None


def main():
    with run_server(flags=[f"--server.disconnectedSessionTTL={SESSION_TTL_SECONDS}"]) as (url, process):

        def measure_idle_memory():
            for _ in range(3):  # Streamlit drops expired sessions only when another session disconnects
                time.sleep(SESSION_TTL_SECONDS + 1)
                with ExitStack() as stack:
                    open_session(url, stack)
            return f"{psutil.Process(process.pid).memory_info().rss / 1e6:.0f} MB"

        memory = [measure_idle_memory()]
        print("| Seconds | Median | 95th percentile | Worst |\n|---|---|---|---|")
        benchmark_class(url, f"{STUDENT_COUNT} sessions")
        memory.append(measure_idle_memory())
        upload_seconds, training_seconds = benchmark_class(url, "Beside a million-row run", simulate_csv(1_000_000, 20))
        busy_memory = psutil.Process(process.pid).memory_info().rss / 1e6
        memory.append(measure_idle_memory())
    print(
        f"\nThe million-row user (20 features) waited {upload_seconds:.0f} s for the upload "
        f"and {training_seconds:.0f} s for 3,000 iterations."
    )
    print("Server memory: {} at the start, {} after the first class left, ".format(*memory), end="")
    print(f"{busy_memory:.0f} MB as the second ended and {memory[2]} after it left.")
