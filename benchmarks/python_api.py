"""The Python API: `fit_model` beside the bare solver, and scoring one row beside a scikit-learn pipeline."""

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import logreg_lab
from benchmarks.simulated_data import simulate_data
from benchmarks.timing import measure_best_times, report_time_ratio
from logreg_core import fit_exact

FIT_ROW_COUNT = 1_000_000
SCORING_TRAINING_ROW_COUNT = 5_000
FEATURE_COUNT = 30
MAX_TIME_RATIO = 2


def build_frame(X):
    """Return `X` as a DataFrame with named columns."""
    return pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(X.shape[1])])


def report_fitting():
    """Time `fit_model`, with all its checks of the data, against `fit_exact` on the same numbers."""
    X, y = simulate_data(FIT_ROW_COUNT, FEATURE_COUNT)
    features = build_frame(X)
    frame = features.assign(outcome=y.astype(int))
    # `read_csv` stores each column on its own, so `fit_model` has to copy them into one matrix.
    fragmented_frame = pd.DataFrame({name: column.copy() for name, column in frame.items()}, copy=False)
    X_by_column = features.to_numpy()
    times = measure_best_times(
        {
            "one block": lambda: logreg_lab.fit_model(frame, label="outcome"),
            "separate columns": lambda: logreg_lab.fit_model(fragmented_frame, label="outcome"),
            "row-major": lambda: fit_exact(X, y),
            "column-major": lambda: fit_exact(X_by_column, y),
        }
    )
    solver_time = min(times.pop("row-major"), times.pop("column-major"))
    for layout, our_time in times.items():
        title = f"`fit_model`, {FIT_ROW_COUNT:,} × {FEATURE_COUNT} DataFrame in {layout}"
        report_time_ratio(title, our_time, "`fit_exact`", solver_time, MAX_TIME_RATIO)


def report_scoring():
    """Time `predict_proba` on a DataFrame of one row against a pipeline that scales and then scores it."""
    X, y = simulate_data(SCORING_TRAINING_ROW_COUNT, FEATURE_COUNT)
    features = build_frame(X)
    model = logreg_lab.fit_model(features.assign(outcome=y), label="outcome")
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, y)
    row = features.iloc[:1]
    times = measure_best_times({"ours": lambda: model.predict_proba(row), "peer": lambda: pipeline.predict_proba(row)})
    title = f"`predict_proba`, one row of {FEATURE_COUNT} features"
    report_time_ratio(title, times["ours"], "scikit-learn pipeline", times["peer"], MAX_TIME_RATIO)


def main():
    """Print the rows for fitting and for scoring."""
    report_fitting()
    report_scoring()
