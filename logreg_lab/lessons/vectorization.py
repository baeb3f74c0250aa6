"""Lesson 9, "From loops to vectors": three implementations of one descent step, timed on more and more rows."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from time import perf_counter

import numpy as np

from logreg_core import fit_exact, fit_scaler
from logreg_core.arrays import Floats, Ints
from logreg_lab.data.dataset import Dataset
from logreg_lab.formatting import format_count, format_number
from logreg_lab.lessons.content import (
    DragTarget,
    LessonContent,
    LessonSection,
    Slider,
    format_elementwise,
    ignore_float_errors,
    join_sentences,
)
from logreg_lab.lessons.shared_plots import plot_sweep
from logreg_lab.lessons.step_implementations import (
    StepFunction,
    step_with_loops,
    step_with_scikit_learn,
    step_with_vectors,
)
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import build_log_axis

IMPLEMENTATIONS: dict[str, StepFunction] = {
    "Loops": step_with_loops,
    "Vectors": step_with_vectors,
    "scikit-learn": step_with_scikit_learn,
}
# The row counts that are timed, together with the dataset's own.
ROW_COUNTS = (10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000)
# Row counts that exceed this many cells are skipped. The loops take about a tenth of a second on this many.
_MAX_CELLS = 100_000
_LEARNING_RATE = 0.5
_INITIAL_W = 0.1
_INITIAL_B = -0.2
# A measurement is repeated at least `_MIN_REPEATS` times, and then until one of the other two limits is reached.
_MIN_REPEATS = 2
_MAX_REPEATS = 20
_TIME_BUDGET_SECONDS = 0.01
_TYPE_ANNOTATION = re.compile(r": \w+| -> \w+")
_TYPE_COMMENT = re.compile(r"  # type: .*")


@dataclass(frozen=True, eq=False)
class _Benchmark:
    """One implementation's results, with one entry for each row count."""

    seconds: Floats
    thetas: Floats  # the parameters after the step


def format_source_code(implementation: StepFunction) -> str:
    """Return the source of `implementation` as a student can paste it: with its import, and without annotations."""
    signature, _, body = inspect.getsource(implementation).partition("\n")
    source = f"{_TYPE_ANNOTATION.sub('', signature)}\n{_TYPE_COMMENT.sub('', body)}"
    return f"import numpy as np\n\n\n{source}" if "np." in body else source


def _measure_time[T](function: Callable[[], T]) -> tuple[T, float]:
    """Return the result of `function` and its fastest time. Slower repeats only measure other load on the machine."""
    durations: list[float] = []
    while len(durations) < _MIN_REPEATS or (len(durations) < _MAX_REPEATS and sum(durations) < _TIME_BUDGET_SECONDS):
        start_time = perf_counter()
        result = function()
        durations.append(perf_counter() - start_time)
    return result, min(durations)


def _sample_standardized_rows(dataset: Dataset, row_count: int) -> tuple[Floats, Floats]:
    """Return X and y for `row_count` shuffled rows, repeated if necessary. Weighted rows are drawn by their weights."""
    rng = np.random.default_rng(0)
    if dataset.weights is None:
        order = rng.permutation(len(dataset.y))
    else:
        order = rng.choice(len(dataset.y), row_count, p=dataset.weights / dataset.weights.sum())
    rows = np.resize(order, row_count).astype(np.intp)
    return fit_scaler(dataset.X, weights=dataset.weights).apply(dataset.X[rows]), dataset.y[rows]


def _run_benchmark(implementation: StepFunction, X: Floats, y: Floats, row_counts: Ints) -> _Benchmark:
    """Time one step of `implementation` on the first rows of `X`, for each of `row_counts`."""
    seconds = []
    thetas = []
    for count in row_counts:
        w = np.full(X.shape[1], _INITIAL_W)
        step = partial(implementation, X[:count], y[:count], w, _INITIAL_B, _LEARNING_RATE)
        parameters, duration = _measure_time(step)
        seconds.append(duration)
        thetas.append(np.append(*parameters))
    return _Benchmark(np.array(seconds), np.array(thetas))


def _plot_times(benchmarks: dict[str, _Benchmark], row_counts: Ints, timing_occasion: str) -> Panel:
    milliseconds = {name: 1e3 * benchmark.seconds for name, benchmark in benchmarks.items()}
    return plot_sweep(
        "Time for one step",
        f"These times were measured {timing_occasion}. scikit-learn's time includes setting up its model.",
        x_axis=build_log_axis("rows (log scale)", row_counts),
        y_axis=build_log_axis("milliseconds (log scale)", list(milliseconds.values())),
        x=row_counts.astype(float),
        curves=milliseconds,
        marked_indices=np.arange(len(row_counts)),
    )


def _format_duration(seconds: float) -> str:
    return f"{format_number(1e3 * seconds, 3)} ms"


def _time_and_describe_sklearn_fit(X: Floats, y: Floats) -> str:
    """Time scikit-learn's `LogisticRegression` and describe the result. Return an empty string if y has one class."""
    if y.min() == y.max():
        return ""
    from sklearn.linear_model import LogisticRegression

    fit, seconds = _measure_time(lambda: LogisticRegression(max_iter=1000).fit(X, y))
    max_error = float(np.abs(np.append(fit.coef_, fit.intercept_) - fit_exact(X, y, l2=1.0).theta).max())
    return (
        f"In practice, LogisticRegression().fit(X, y) takes all the steps for you. On {len(y):,} rows it took "
        f"{_format_duration(seconds)}, and came within {format_number(max_error, 1)} of the optimum for its default "
        "penalty, λ = 1."
    )


def _describe_frame(thetas: Floats) -> str:
    """Describe the step's result on one row count. `thetas` has one row for each implementation."""
    max_difference = np.ptp(thetas, axis=0).max()
    agreement = f"to within {format_number(max_difference, 1)}" if max_difference else "to the last digit"
    return (
        f"The step gives w₁ = {format_number(thetas[0, 0], 8)} and b = {format_number(thetas[0, -1], 8)}. "
        f"The versions agree on every parameter {agreement}."
    )


@ignore_float_errors
def build_lesson(dataset: Dataset, timing_occasion: str = "on the computer that runs this app") -> LessonContent:
    """Build the lesson by timing each implementation on this machine. scikit-learn is skipped if it is missing.

    `timing_occasion` says where or when that was, in words that follow "measured".
    """
    m, n = dataset.X.shape
    row_counts = np.array(sorted({count for count in (*ROW_COUNTS, m) if count * (n + 1) <= _MAX_CELLS}))
    initial_count = int(row_counts[np.abs(row_counts - m).argmin()])
    X, y = _sample_standardized_rows(dataset, int(row_counts[-1]))

    has_scikit_learn = find_spec("sklearn") is not None
    benchmarks = {
        name: _run_benchmark(implementation, X, y, row_counts)
        for name, implementation in IMPLEMENTATIONS.items()
        if has_scikit_learn or implementation is not step_with_scikit_learn
    }
    if has_scikit_learn:
        scikit_learn_note = _time_and_describe_sklearn_fit(X[:initial_count], y[:initial_count])
    else:
        scikit_learn_note = "scikit-learn is not installed here, so its version is shown below but not run."

    speedups = benchmarks["Loops"].seconds / benchmarks["Vectors"].seconds
    thetas_by_row_count = np.stack([benchmark.thetas for benchmark in benchmarks.values()], axis=1)
    sampling = f"shuffled, and repeated to get more than {m:,}" if dataset.weights is None else "drawn by their weights"
    return LessonContent(
        question=f"One step of gradient descent on {row_counts[-1]:,} rows can use loops or vectors. How many times "
        "faster are vectors?",
        answer=f"Vectors were {format_number(speedups[-1], 2)} times as fast, measured {timing_occasion}. "
        f"On {row_counts[0]} rows they were {format_number(speedups[0], 2)} times as fast. "
        "Python interprets a loop's body again for each number. "
        "numpy is called once for a whole array, and loops in compiled code.",
        instruction="Drag the slider to use more rows.",
        sliders=[Slider("Rows", row_counts, initial_count, "{:,}".format)],
        drag_targets=[DragTarget(panel_index=0, x_slider_index=0)],
        readouts={
            name: format_elementwise(_format_duration, benchmark.seconds) for name, benchmark in benchmarks.items()
        },
        commentary=[_describe_frame(thetas) for thetas in thetas_by_row_count],
        panels=[_plot_times(benchmarks, row_counts, timing_occasion)],
        explanation=join_sentences(
            "X @ w computes w·x for all the rows at once, and X.T @ error computes all the gradient's sums.",
            scikit_learn_note,
        ),
        formulas=[r"w &:= w - \frac{\alpha}{m} X^\top \big(g(Xw + b) - y\big)"],
        data_description=f"The step uses α = {_LEARNING_RATE} and {format_count(n, 'standardised input')}. It starts "
        f"with every weight at {_INITIAL_W} and b = {format_number(_INITIAL_B)}. The rows are {sampling}.",
        sections=[LessonSection(name, code=format_source_code(function)) for name, function in IMPLEMENTATIONS.items()],
    )
