"""Time each feature through Python and through the CLI, at row counts that grow tenfold."""

import tempfile
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np
import pandas as pd

from benchmarks.command import CLI_PATH, run_command
from benchmarks.simulated_data import simulate_data
from benchmarks.timing import format_duration
from logreg_core import fit_exact, fit_firth, fit_scaler, gradient_descent
from logreg_lab import fit_model

ROW_COUNTS = 1_000, 10_000, 100_000, 1_000_000
SOLVERS = "minibatch", "momentum", "adam"
FLAGS = [
    "",
    "--impute",
    "--count n",
    "--weight n",
    "--interaction x0 site",
    "--power x0 3",
    "--l1 3",
    "--solver automatic",
    *(f"--solver {solver} --iterations 200" for solver in SOLVERS),
    "--solver firth",
    "--solver firth --statistics",
    "--statistics",
    "--per x0 10 --table table.docx",
    "--folds 5",
    "--report report.html",
    "--like model.json",
]


def generate_python_cases(m):
    """Yield the title and the callable of each Python case on `m` rows."""
    X, y = simulate_data(m, 10, seed=5)
    X, counts = fit_scaler(X).apply(X), np.random.default_rng(5).integers(1, 20, m)
    for solver in ("descent", *SOLVERS):
        yield f"`gradient_descent`, {solver}, 200 steps", partial(gradient_descent, X, y, 0.1, 200, solver=solver)
    yield "`fit_exact`", partial(fit_exact, X, y)
    yield "`fit_exact`, `weights=`", partial(fit_exact, X, y, weights=counts)
    yield "`fit_exact`, `l1=`", partial(fit_exact, X, y, l1=3)
    yield "`fit_firth`", partial(fit_firth, X, y)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    yield "`fit_model`, `power=`", partial(fit_model, frame, power={"x0": 3})
    yield "`fit_model`, `statistics=True`", partial(fit_model, frame, statistics=True)


def generate_cli_cases(m, directory):
    """Yield the title and the callable of each CLI case on `m` rows.

    The file has eight numeric columns with 1% blanks, a five-level category, and a column `n` of counts or weights.
    """
    (X, y), rng = simulate_data(m, 8, seed=5), np.random.default_rng(5)
    frame = pd.DataFrame(X).round(3).mask(rng.random(X.shape) < 0.01).add_prefix("x")
    sites = rng.choice(["north", "south", "east", "west", "centre"], m)
    file, model = directory / "rows.csv", directory / "model.json"
    frame.assign(site=sites, n=rng.integers(1, 20, m), outcome=np.where(y, "yes", "no")).to_csv(file, index=False)
    run_command(CLI_PATH, "fit", file, "--exclude", "n", "-o", model)
    for flags in FLAGS:
        args = [directory / word if "." in word else word for word in flags.split()]
        args += [] if "n" in args else ["--exclude", "n"]
        yield f"`{f'fit {flags}'.strip()}`", partial(run_command, CLI_PATH, "fit", file, *args)
    yield "`predict --intervals`", partial(run_command, CLI_PATH, "predict", model, file, "--intervals")


def main():
    times = {}
    with tempfile.TemporaryDirectory() as directory:
        for m in ROW_COUNTS:
            for name, action in (*generate_python_cases(m), *generate_cli_cases(m, Path(directory))):
                times.setdefault(name, []).append(min(repeat(action, number=1, repeat=2)))
    print("| Rows |", *(f"{m:,} |" for m in ROW_COUNTS), "Most growth |")
    print("|---" * (len(ROW_COUNTS) + 2) + "|")
    for name, row in times.items():
        print(
            f"| {name} |", *(f"{format_duration(t)} |" for t in row), f"{np.max(np.divide(row[1:], row[:-1])):.1f}× |"
        )
