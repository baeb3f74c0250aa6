"""The downloadable numpy script, which these tests execute."""

import ast
import io
from contextlib import redirect_stdout

import numpy as np
import pytest

from logreg_lab.lessons.code_check.diagnosis import diagnose_numbers
from logreg_lab.lessons.code_check.printed_numbers import parse_printed_numbers
from logreg_lab.lessons.code_check.reference_script import generate_reference_script
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import make_patients, make_patients_with_markup, read_dataset

ITERATIONS = 60
PATIENTS = make_patients()
COUNTED_PATIENTS = PATIENTS.assign(n=np.arange(len(PATIENTS)) % 4 + 1)
# Each run is a table, its column settings, a model config, a start and a learning rate.
RUNS = {
    "unscaled": (PATIENTS, {}, ModelConfig(scaling="none"), "zeros", 0.001),
    "one feature": (PATIENTS[["size", "diagnosis"]], {}, ModelConfig(), "poor", 0.5),
    "polynomial": (PATIENTS, {}, ModelConfig(scaling="range", degree=2, l2=3, holdout_fraction=0.3), "random", 0.5),
    "counts": (COUNTED_PATIENTS, {"count": "n"}, ModelConfig(l2=2), "poor", 0.5),
    "weights": (COUNTED_PATIENTS, {"weight": "n"}, ModelConfig(), "zeros", 0.5),
    "constant column": (PATIENTS.assign(one=1), {"features": ("size", "one")}, ModelConfig(l2=1), "zeros", 0.5),
    "markup in names": (make_patients_with_markup(), {}, ModelConfig(), "zeros", 0.5),
}


@pytest.fixture(scope="module", params=RUNS)
def training(request):
    """The app's gradient descent run for each of `RUNS`."""
    table, column_settings, model_config, start, learning_rate = RUNS[request.param]
    problem = build_problem(read_dataset(table, **column_settings), model_config)
    config = OptimizerConfig(learning_rate=learning_rate, iterations=ITERATIONS, start=start, solver="descent")
    return train_model(problem, config)


@pytest.fixture(scope="module")
def script(training):
    """The reference script for `training`, as bytes."""
    return generate_reference_script(training)


@pytest.fixture(scope="module")
def output(script):
    """The text that the script prints for each quantity."""
    with redirect_stdout(io.StringIO()) as stdout:
        exec(compile(script, "descent.py", "exec"), {"__name__": "__main__"})
    return dict(line.removeprefix("dj_").split(" = ") for line in stdout.getvalue().splitlines())


def test_script_imports_only_numpy(script):
    imports = [node.names[0].name for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Import)]
    assert imports == ["numpy"]


def test_script_has_under_sixty_lines_of_code(script):
    assert script.partition(b"DATA = ")[0].count(b"\n") < 60


def test_script_repeats_the_run(training, output):
    cost, w, b = (ast.literal_eval(output[quantity]) for quantity in ("cost", "w", "b"))
    assert [cost, *w, b] == pytest.approx([training.run.costs[-1], *training.theta], rel=1e-10)


def test_script_passes_the_code_check(training, output):
    weight_count = len(training.theta) - 1
    printed = {
        quantity: parse_printed_numbers(text, weight_count if quantity in ("w", "dw") else 1)
        for quantity, text in output.items()
    }
    assert diagnose_numbers(printed, training).verdict == "match"
