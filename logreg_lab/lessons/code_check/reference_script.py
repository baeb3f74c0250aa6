"""Generates a numpy script that repeats a plain gradient descent run, with the training rows embedded in it.

The user's column and class names enter the script only through `repr`, so they cannot inject code.
"""

import numpy as np
import pyarrow as pa

from logreg_lab.data.csv_writer import to_csv
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.split import DataSplit

# The largest training matrix that is offered as a script. It is about 40 MB of text.
MAX_SCRIPT_CELLS = 2_000_000


def _format_arguments(rows: DataSplit) -> str:
    """Return the arguments of the script's `cost` and `gradient`, in which `c` holds the rows' weights."""
    return "X, y, w, b" if rows.weights is None else "X, y, c, w, b"


def _generate_header(training: TrainingResult) -> str:
    """Return the start of the script: its docstring, its import, and the constants for α, the iterations and λ."""
    header = f'''"""Gradient descent for logistic regression. The rows are at the end."""

import numpy as np

ALPHA = {training.run.learning_rate!r}
ITERATIONS = {training.run.iterations}
'''
    l2 = training.problem.model_config.l2
    return f"{header}LAMBDA = {l2!r}\n" if l2 else header


def _generate_functions(problem: Problem) -> str:
    """Return the source of the script's `sigmoid`, `cost` and `gradient`, with any row weights and penalty."""
    arguments = _format_arguments(problem.train)
    if problem.train.weights is None:
        row_count = "len(y)"
        loss = "loss"
        error = "sigmoid(X @ w + b) - y"
    else:
        row_count = "c.sum()"
        loss = "c * loss"
        error = "c * (sigmoid(X @ w + b) - y)"
    cost_penalty = " + LAMBDA / (2 * m) * w @ w" if problem.model_config.l2 else ""
    gradient_penalty = " + LAMBDA / m * w" if problem.model_config.l2 else ""
    return f"""def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))  # 1 / (1 + e^-z), without overflow


def cost({arguments}):
    m, z = {row_count}, X @ w + b
    loss = np.logaddexp(0, z) - y * z  # -y log f - (1 - y) log(1 - f), without log 0
    return np.sum({loss}) / m{cost_penalty}


def gradient({arguments}):
    m = {row_count}
    error = {error}
    return X.T @ error / m{gradient_penalty}, np.sum(error) / m
"""


def _generate_scaling_lines(problem: Problem) -> list[str]:
    weights = "" if problem.train.weights is None else ", weights=c"
    match problem.model_config.scaling:
        case "standard":
            lines = [
                f"centre = np.average(X, axis=0{weights})",
                f"scale = np.sqrt(np.average((X - centre) ** 2, axis=0{weights}))  # the standard deviation, with m",
            ]
        case "range":
            lines = ["centre = (X.max(axis=0) + X.min(axis=0)) / 2", "scale = (X.max(axis=0) - X.min(axis=0)) / 2"]
        case "none":
            return []
    if not np.ptp(problem.train.X, axis=0).all():
        lines.append("scale[np.ptp(X, axis=0) == 0] = 1  # a constant column")
    return [*lines, "X = (X - centre) / scale"]


def _generate_main(training: TrainingResult) -> str:
    """Return the source of the script's `main`, which loads and scales the rows, descends and prints the results."""
    rows = training.problem.train
    start = training.run.path[0]
    arguments = _format_arguments(rows)
    scaling_lines = _generate_scaling_lines(training.problem)
    lines = [
        'rows = np.loadtxt(DATA.splitlines(), delimiter=",", ndmin=2)',
        "X, y = rows[:, :-1], rows[:, -1]"
        if rows.weights is None
        else "X, c, y = rows[:, :-2], rows[:, -2], rows[:, -1]",
        *scaling_lines,
        "",
        f"w, b = np.array({start[:-1].tolist()}), {start[-1]}" if start.any() else "w, b = np.zeros(X.shape[1]), 0.0",
        "for _ in range(ITERATIONS):",
        f"    dj_dw, dj_db = gradient({arguments})  # both from the old w and b",
        "    w = w - ALPHA * dj_dw",
        "    b = b - ALPHA * dj_db",
        "",
        f"dj_dw, dj_db = gradient({arguments})",
        f'print("cost =", cost({arguments}))',
        'print("dj_dw =", dj_dw.tolist())',
        'print("dj_db =", dj_db)',
    ]
    if scaling_lines:
        lines += ["w = w / scale  # back to the data's own units", "b = b - w @ centre"]
    lines += ['print("w =", w.tolist())', 'print("b =", b)']
    return "def main():\n" + "".join(f"    {line}\n" if line else "\n" for line in lines)


def _generate_data(problem: Problem) -> bytes:
    """Return the assignment of the training rows to `DATA`, as a CSV string without a header."""
    rows = problem.train
    columns = list(rows.X.T)
    column_names = f"{problem.terms.names!r},"
    if rows.weights is not None:
        columns.append(rows.weights)
        column_names += " then how much the row counts,"
    columns.append(rows.y)
    _header, _, csv = to_csv(pa.table({str(index): column for index, column in enumerate(columns)})).partition(b"\n")
    comment = f"# The columns: {column_names}\n# then y. The positive class is {problem.dataset.label.names[1]!r}.\n"
    return comment.encode() + b'DATA = """\\\n' + csv + b'"""\n'


def generate_reference_script(training: TrainingResult) -> bytes:
    """Return a Python script that repeats `training` and prints its final cost, gradient, w and b."""
    code = "\n\n".join([_generate_header(training), _generate_functions(training.problem), _generate_main(training)])
    return code.encode() + b"\n\n" + _generate_data(training.problem) + b'\nif __name__ == "__main__":\n    main()\n'
