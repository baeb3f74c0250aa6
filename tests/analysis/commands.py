"""Run the `logreg-lab` command in-process, inside a test's temporary directory."""

import io
import json
from contextlib import chdir, redirect_stderr
from typing import NamedTuple

import pandas as pd

from logreg_lab.cli import main


class FitOutput(NamedTuple):
    parameters: dict  # the parsed parameters file
    messages: str  # standard error


def run_command(directory, args, expected_exit_code=0):
    """Run the command with the list `args` in `directory`, check its exit code, and return its standard error."""
    with chdir(directory), redirect_stderr(io.StringIO()) as stderr:
        exit_code = main(args)
    assert exit_code == expected_exit_code, stderr.getvalue()
    return stderr.getvalue()


def run_fit(directory, table, flags="", output="model.json"):
    """Write `table` to data.csv, fit it with `flags`, and return the parsed parameters file and standard error."""
    table.to_csv(directory / "data.csv", index=False)
    messages = run_command(directory, ["fit", "data.csv", *flags.split(), "-o", output])
    return FitOutput(json.loads((directory / output).read_text("utf-8")), messages)


def run_failing_fit(directory, table, flags=""):
    """Write `table` to data.csv, check that fitting it with `flags` fails, and return the error message."""
    table.to_csv(directory / "data.csv", index=False)
    return run_command(directory, ["fit", "data.csv", *flags.split()], expected_exit_code=1)


def predict_with_intervals(directory, table):
    """Score `table` with the model.json that `run_fit` wrote, and return the scored rows."""
    table.to_csv(directory / "new.csv", index=False)
    run_command(directory, ["predict", "model.json", "new.csv", "--intervals", "-o", "scored.csv"])
    return pd.read_csv(directory / "scored.csv")
