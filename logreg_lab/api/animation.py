"""`animate_descent`: the app's player for a notebook cell or an HTML file."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats
from logreg_core.learning_rate import choose_default_learning_rate
from logreg_core.objective import Objective
from logreg_core.optimizers import BATCH_DESCENT
from logreg_core.validation import validate_data, validate_integer, validate_parameters, validate_penalty
from logreg_lab.animation.comparison_payload import build_comparison_payload
from logreg_lab.animation.config import PlayerConfig
from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.menus import build_training_menus
from logreg_lab.animation.panels import sample_points
from logreg_lab.animation.timeline import build_timeline
from logreg_lab.animation.training_payload import build_training_payload
from logreg_lab.api.history import (
    Mismatch,
    add_omitted_start,
    find_bias_column,
    find_first_mismatch,
    infer_learning_rate,
    read_history,
    record_path,
)
from logreg_lab.formatting import format_count, format_number, quote_text
from logreg_lab.frontend.notebook_frame import build_notebook_frame
from logreg_lab.frontend.standalone_page import build_standalone_page
from logreg_lab.limits import MAX_MAGNITUDE
from logreg_lab.plots.panel import join_notes
from logreg_lab.training.array_problem import build_array_problem
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.explanation import describe_training
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import run_optimizer

_DEFAULT_ITERATIONS = 1000
_MISMATCH_STATUS = "mismatch"
_RUN_ID = "notebook"  # each page has one run
_MAX_INITIAL_PARAMETER = 1e30  # its product with any accepted feature value is far from overflow
_VISIBLE_COST_DIFFERENCE = 1e-3  # relative
_CHANGE_DIGITS = 6  # enough to show any difference that counts as a mismatch


@dataclass(frozen=True, eq=False)
class DescentAnimation:
    """The result of `animate_descent`. It plays when it is the last expression of a notebook cell.

    Attributes:
        status: How the run ended: "converged", "unfinished", "unstable" or "separated". For a history with an update
            that gradient descent would not have made, it is "mismatch".
        message: The explanation that the player shows at the end.
        learning_rate: The rate that was given, inferred or chosen.
    """

    status: str
    message: str
    learning_rate: float
    _title: str = field(repr=False)
    _payload: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the animation to `path` as one HTML file, which plays offline."""
        Path(path).write_bytes(self._build_page())

    def _repr_html_(self) -> str:
        return build_notebook_frame(self._title, self._build_page().decode())

    def _build_page(self) -> bytes:
        player_config = PlayerConfig()
        view = {
            "title": self._title,
            "focus": player_config.enlarged_panel,
            "third": player_config.third_panel,
            "verdict": {"kind": self.status, "message": self.message, "shows_early": False, "fix": None},
            "at": None,
            "is_from_url": True,
        }
        return build_standalone_page(self._title, self._payload, json.dumps(view))


@dataclass(frozen=True, eq=False)
class _Data:
    """The validated rows, with the names that the plots show and the strength of the L2 penalty."""

    X: Floats
    y: Floats
    feature_names: list[str]
    label_name: str
    l2: float

    def build_objective(self) -> Objective:
        """Return the cost on these rows."""
        return Objective.from_data(self.X, self.y, self.l2)

    def run_descent(self, theta: Floats, learning_rate: float, iterations: int) -> TrainingResult:
        """Run plain gradient descent from `theta`."""
        problem = build_array_problem(self.X, self.y, self.feature_names, self.label_name, self.l2, theta)
        config = OptimizerConfig(
            learning_rate,
            iterations,
            solver=BATCH_DESCENT.name,
            start="typed",
            initial_w=tuple(theta[:-1]),
            initial_b=theta[-1],
        )
        return run_optimizer(problem, config)


def animate_descent(
    X: ArrayLike,
    y: ArrayLike,
    learning_rate: float | None = None,
    iterations: int | None = None,
    w: ArrayLike | None = None,
    b: float | None = None,
    *,
    l2: float = 0.0,
    history: Iterable[tuple[ArrayLike, ArrayLike]] | None = None,
) -> DescentAnimation:
    """Animate gradient descent, or the `history` of your own loop with the correct path beside it.

    Args:
        X: Numeric features, as an array or a DataFrame of shape (m, n). They are used as given, without scaling.
        y: Labels, 0 or 1, of shape (m,) or (m, 1).
        learning_rate: α. The default is 0.1 or the largest safe rate, whichever is smaller. With `history`, the default
            is inferred from its first update.
        iterations: The number of updates. The default is 1,000.
        w: The initial feature weights, of shape (n,) or (n, 1). The default is zeros.
        b: The initial bias. The default is 0.
        l2: The strength of the penalty (l2/2m) Σ w².
        history: The pair (w, b) at the start and after each iteration. It replaces `iterations`, `w` and `b`. If X has
            a column of ones and b is always 0, the weight of that column is the bias.

    Returns:
        The animation, which displays in a notebook and has a `save` method.

    Raises:
        ValueError: An argument has the wrong shape or an invalid value.
    """
    data = _read_data(X, y, l2)
    if learning_rate is not None and not (isinstance(learning_rate, Real) and 0 < learning_rate < math.inf):
        raise ValueError(f"learning_rate must be a finite number above 0, not {learning_rate!r}.")
    if history is not None:
        if any(argument is not None for argument in (iterations, w, b)):
            raise ValueError("history determines iterations, w and b, so omit those arguments.")
        path = read_history(history, data.X.shape[1])
        _check_initial_theta(path[0], "w and b in history[0]")
        return _animate_history(data, path, learning_rate)

    iterations = validate_integer(_DEFAULT_ITERATIONS if iterations is None else iterations, "iterations", minimum=1)
    theta = np.append(*validate_parameters(_flatten_column(w), 0.0 if b is None else b, data.X.shape[1]))
    _check_initial_theta(theta, "w and b")
    learning_rate = learning_rate or choose_default_learning_rate(data.build_objective(), BATCH_DESCENT)
    training = data.run_descent(theta, learning_rate, iterations)
    payload = _build_payload(training)
    return DescentAnimation(training.status, describe_training(training), learning_rate, "Gradient descent", payload)


def _flatten_column(values: Any) -> Any:
    """Return a column vector as a one-dimensional array, and anything else unchanged."""
    return np.ravel(values) if np.shape(values)[1:] == (1,) else values


def _check_initial_theta(theta: Floats, name: str) -> None:
    if not (np.abs(theta) <= _MAX_INITIAL_PARAMETER).all():
        raise ValueError(f"{name} must be finite and at most {_MAX_INITIAL_PARAMETER:g} in size.")


def _read_data(X: Any, y: Any, l2: float) -> _Data:
    """Validate the arguments of `animate_descent`. A DataFrame and a Series provide the names."""
    features, labels = validate_data(X, _flatten_column(y))
    if not features.shape[1]:
        raise ValueError("X has no columns.")
    if np.abs(features).max() > MAX_MAGNITUDE:
        raise ValueError(f"The values of X must be at most {MAX_MAGNITUDE:g} in size.")
    if labels.min() == labels.max():
        raise ValueError(f"y must hold both 0 and 1, but every label is {labels[0]:g}.")
    default_names = [f"x{number}" for number in range(1, features.shape[1] + 1)]
    feature_names = [str(name) for name in getattr(X, "columns", default_names)]
    if len(set(feature_names)) < len(feature_names):
        raise ValueError("The columns of X must have distinct names.")
    label_name = str(getattr(y, "name", None) or "y")
    return _Data(features, labels, feature_names, label_name, validate_penalty(l2, "l2"))


def _build_payload(
    training: TrainingResult, correct_training: TrainingResult | None = None, mismatch: Mismatch | None = None
) -> str:
    """Return the player's payload for `training` with the default axes, and with `correct_training` if it is given."""
    problem = training.problem
    model = problem.build_model(training.theta)
    points = sample_points(problem.train)
    menus = build_training_menus(training, problem.ranges.select_plot_inputs(points.inputs, points.y), selections={})
    if correct_training is not None:
        mismatch_iteration = mismatch.iteration if mismatch else None
        return build_comparison_payload(training, correct_training, model, points, menus, _RUN_ID, mismatch_iteration)
    timeline = build_timeline(training, model.threshold)
    surface = compute_cost_surface(training, menus.contour_parameters)
    return build_training_payload(training, model, points, timeline, surface, menus, _RUN_ID)


def _animate_history(data: _Data, path: Floats, learning_rate: float | None) -> DescentAnimation:
    """Animate `path`, which has one theta for each entry of the history, beside gradient descent from its start."""
    data, path = _move_bias_column(data, path)
    objective = data.build_objective()
    path = add_omitted_start(objective, path, learning_rate)
    learning_rate, rate_note = _resolve_learning_rate(objective, path, learning_rate)

    run = record_path(objective, path, learning_rate)
    mismatch = find_first_mismatch(objective, path[: run.iterations + 2], learning_rate)
    correct_training = data.run_descent(path[0], learning_rate, max(run.iterations, 1))
    # The two runs share their frames, so both end at the first overflow of either.
    if correct_training.run.iterations < run.iterations:
        run = replace(record_path(objective, path[: len(correct_training.run.costs)], learning_rate), overflowed=True)
    elif not run.iterations:
        correct_training = replace(correct_training, run=run)
    training = replace(correct_training, run=run)

    if mismatch is None:
        sentences = ["Every update of your loop matches gradient descent.", rate_note, describe_training(training)]
        if not math.isclose(run.costs[-1], correct_training.run.costs[-1], rel_tol=_VISIBLE_COST_DIFFERENCE):
            sentences.append("The two paths drift apart only because rounding errors grow.")
    else:
        sentences = [_describe_mismatch(mismatch, data.feature_names), rate_note]
        if run.overflowed:
            shown = format_count(run.iterations, "iteration")
            sentences.append(f"The animation stops after {shown}, because the next values overflow or are NaN.")
    status = _MISMATCH_STATUS if mismatch else training.status
    message = join_notes(*sentences)
    payload = _build_payload(training, correct_training, mismatch)
    return DescentAnimation(status, message, learning_rate, "Your loop beside gradient descent", payload)


def _move_bias_column(data: _Data, path: Floats) -> tuple[_Data, Floats]:
    """If a column of ones stands for the bias, remove it from `data`, and move its weight to b in `path`."""
    bias_column = find_bias_column(data.X, path)
    if bias_column is None:
        return data, path
    columns = [index for index in range(data.X.shape[1]) if index != bias_column]
    feature_names = [data.feature_names[index] for index in columns]
    return replace(data, X=data.X[:, columns], feature_names=feature_names), path[:, [*columns, bias_column]]


def _resolve_learning_rate(objective: Objective, path: Floats, learning_rate: float | None) -> tuple[float, str]:
    """Return the learning rate of the correct path, and a note on its source if the caller gave none."""
    if learning_rate is not None:
        return learning_rate, ""
    if learning_rate := infer_learning_rate(objective, path):
        source = "was inferred from your first update"
    else:
        learning_rate = choose_default_learning_rate(objective, BATCH_DESCENT)
        source = "is the default, because your first update does not determine one"
    rate = format_number(learning_rate)
    return learning_rate, f"The learning rate {rate} {source}. If yours differs, pass it as learning_rate."


def _describe_mismatch(mismatch: Mismatch, feature_names: list[str]) -> str:
    parameter_names = [*(f"the weight of {quote_text(name)}" for name in feature_names), "b"]
    if math.isnan(mismatch.actual_change):
        change = "to NaN"
    else:
        change = f"by {format_number(mismatch.actual_change, _CHANGE_DIGITS)}"
    return (
        f"At iteration {mismatch.iteration:,}, your loop changes {parameter_names[mismatch.parameter_index]} {change}, "
        f"but gradient descent changes it by {format_number(mismatch.expected_change, _CHANGE_DIGITS)}."
    )
