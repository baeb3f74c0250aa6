"""Benchmark reading a large CSV file into X and y against pandas."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.simulated_data import simulate_data
from benchmarks.timing import measure_best_times, report_time_ratio
from logreg_lab.data.csv_writer import to_csv
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.readers.reader import read_table

ROW_COUNT = 1_000_000


def compare_with_pandas(title, content, max_ratio, **options):
    """Check that both readers give the same numbers for `content`, then report the ratio of their times."""

    def read_with_pandas():
        return pd.read_csv(io.BytesIO(content), **options)

    implementations = {"ours": lambda: build_dataset(read_table(content)), "peer": read_with_pandas}
    dataset = implementations["ours"]()
    np.testing.assert_allclose(np.column_stack([dataset.X, dataset.y]), read_with_pandas().dropna(), rtol=1e-12)
    best_times = measure_best_times(implementations)
    report_time_ratio(f"CSV to X and y, {title}", best_times["ours"], "pandas.read_csv", best_times["peer"], max_ratio)


def benchmark_complete_file(n):
    """Time a file of `n` features with no empty cell."""
    X, y = simulate_data(ROW_COUNT, n)
    compare_with_pandas(
        f"{ROW_COUNT:,} × {n}", to_csv(pa.table({f"x{j}": X[:, j].round(3) for j in range(n)} | {"y": y})), 1
    )


def benchmark_file_with_blanks(title, max_ratio, lineterminator="\n", **options):
    """Time a file with full-precision numbers, in which 1% of the cells are empty."""
    X, y = simulate_data(ROW_COUNT // 2, 10)
    X[np.random.default_rng(0).random(X.shape) < 0.01] = np.nan
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y.astype(int))
    content = frame.to_csv(index=False, lineterminator=lineterminator, **options).encode()
    compare_with_pandas(f"{len(y):,} × 10 {title}", content, max_ratio, **options)


def main():
    benchmark_complete_file(2)
    benchmark_complete_file(20)
    benchmark_file_with_blanks("with blanks", 1.2)
    benchmark_file_with_blanks("with blanks, decimal commas and CRLF", 2, "\r\n", sep=";", decimal=",")
