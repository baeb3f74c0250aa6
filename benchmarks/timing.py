"""Time several implementations of one task, and print the results as rows of a Markdown table."""

import time
from collections.abc import Callable

type Implementations = dict[str, Callable[[], object]]

MIN_TOTAL_SECONDS = 1.5
MIN_ROUNDS = 7
MIN_ROUNDS_IF_SLOW = 3  # when a call takes over a second
# BLAS threads spin for about 0.1 s after a large call, which would slow the next implementation.
BLAS_COOLDOWN_SECONDS = 0.15
MIN_SECONDS_FOR_COOLDOWN = 0.005


def measure_seconds(action: Callable[[], object]) -> float:
    """Return the wall-clock time of one call of `action`."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure_best_times(implementations: Implementations) -> dict[str, float]:
    """Return each implementation's shortest time. Calls are interleaved, so background load affects all alike."""
    best_times = dict.fromkeys(implementations, float("inf"))
    deadline = time.perf_counter() + MIN_TOTAL_SECONDS
    round_count = 0
    while True:
        for name, implementation in implementations.items():
            best_times[name] = min(best_times[name], measure_seconds(implementation))
            if min(best_times.values()) > MIN_SECONDS_FOR_COOLDOWN:
                time.sleep(BLAS_COOLDOWN_SECONDS)
        round_count += 1
        min_rounds = MIN_ROUNDS_IF_SLOW if max(best_times.values()) > 1 else MIN_ROUNDS
        if round_count >= min_rounds and time.perf_counter() >= deadline:
            return best_times


def format_duration(seconds: float) -> str:
    """Format a duration in seconds, or in milliseconds below one second."""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table_header() -> None:
    """Print the header of the table of ratios."""
    print("| Work | Ours | Beside | Ratio | Goal |\n|---|---|---|---|---|", flush=True)


def print_row(title: str, ours: str, baseline: str, ratio: float, goal: str, is_met: bool) -> None:
    """Print one row of the table of ratios."""
    print(f"| {title} | {ours} | {baseline} | {ratio:.2f}× | {goal}{'' if is_met else ': SHORT'} |", flush=True)


def report_speedup(title: str, implementations: Implementations, goal: float) -> None:
    """Time `implementations`, and print the speedup of the one named "ours" over the fastest of the others."""
    best_times = measure_best_times(implementations)
    our_time = best_times.pop("ours")
    fastest = min(best_times, key=best_times.get)
    speedup = best_times[fastest] / our_time
    baseline = f"{fastest} {format_duration(best_times[fastest])}"
    print_row(title, format_duration(our_time), baseline, speedup, f"{goal}×", speedup >= goal)


def report_time_ratio(title: str, our_time: float, baseline_name: str, baseline_time: float, max_ratio: float) -> None:
    """Print `our_time / baseline_time`, whose goal is to stay at or below `max_ratio`."""
    ratio = our_time / baseline_time
    baseline = f"{baseline_name} {format_duration(baseline_time)}"
    print_row(title, format_duration(our_time), baseline, ratio, f"at most {max_ratio}×", ratio <= max_ratio)
