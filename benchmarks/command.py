"""Benchmark the whole `logreg-lab fit` and `predict` processes against a pandas and scikit-learn script."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.simulated_data import simulate_csv
from benchmarks.timing import report_speedup

CLI_PATH = Path(sys.executable).with_name("logreg-lab")
FIT_SCRIPT = """import pickle, sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
rows = pd.read_csv(sys.argv[1])
model = LogisticRegression(alpha=0, solver="newton-cholesky").fit(rows.iloc[:, :-1], rows["outcome"])
pickle.dump(model, open(sys.argv[2], "wb"))"""
PREDICT_SCRIPT = """import pickle, sys
import pandas as pd
model, rows = pickle.load(open(sys.argv[1], "rb")), pd.read_csv(sys.argv[2])
X = rows[model.feature_names_in_]
rows.assign(probability=model.predict_proba(X)[:, 1], prediction=model.predict(X)).to_csv(sys.argv[3], index=False)"""


def run_command(*args):
    """Run a command to completion, discarding its output."""
    subprocess.run(args, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def main():
    with tempfile.TemporaryDirectory() as directory:
        file, our_model, peer_model, predictions = (
            Path(directory, name) for name in ("rows.csv", "m.json", "m.pickle", "scored.csv")
        )
        for m, n in [(200, 2), (100_000, 10), (1_000_000, 2), (1_000_000, 30)]:
            file.write_bytes(simulate_csv(m, n, seed=2))
            for name, cli_args, script_args in (
                ("fit", [file, "-o", our_model], [FIT_SCRIPT, file, peer_model]),
                ("predict", [our_model, file, "-o", predictions], [PREDICT_SCRIPT, peer_model, file, predictions]),
            ):
                implementations = {
                    "ours": partial(run_command, CLI_PATH, name, *cli_args),
                    "script": partial(run_command, sys.executable, "-c", *script_args),
                }
                report_speedup(f"`logreg-lab {name}`, {m:,} × {n}", implementations, 3)
