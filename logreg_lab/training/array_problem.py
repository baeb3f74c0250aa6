"""Build a problem from arrays that are used as given: no column is scaled, encoded or dropped."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logreg_core import Fit, fit_scaler
from logreg_core.arrays import Floats, compute_column_norms
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import ColumnSchema, Label
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem, build_problem


def build_array_problem(
    X: Floats, y: Floats, feature_names: Sequence[str], label_name: str, l2: float, initial_theta: Floats
) -> Problem:
    """Return the problem whose terms are exactly the columns of X.

    Collinear columns, such as a column of ones, are kept, because they change the path of gradient descent. The optimum
    is then not unique, and the problem has the one that descent from `initial_theta` approaches.
    """
    features = tuple(ColumnSchema(name) for name in feature_names)
    dataset = Dataset(X, y, Label(label_name, positive=("1",), negative=("0",)), features)
    problem = build_problem(dataset, ModelConfig(scaling="none", l2=l2))
    if not problem.terms.dropped:
        return problem
    kept_columns = [index for (index,) in problem.terms.factors]
    return replace(
        problem,
        terms=replace(problem.terms, factors=tuple((index,) for index in range(X.shape[1])), dropped=()),
        train=replace(problem.train, X=X),
        scaler=fit_scaler(X, "none"),
        optimum=problem.optimum and _extend_optimum(problem.optimum, X, kept_columns, initial_theta),
        dropped_term_notes=(),
    )


def _extend_optimum(optimum: Fit, X: Floats, kept_columns: list[int], initial_theta: Floats) -> Fit:
    """Convert the `optimum` on `kept_columns` to the optimum on all columns that is nearest to `initial_theta`.

    Descent approaches that one, because the gradient has no component in a direction in which the cost is constant.
    """
    design = np.column_stack([X, np.ones(len(X))])
    kept_design = design[:, [*kept_columns, -1]]
    norms = compute_column_norms(kept_design)
    # `reduction @ theta` gives the same logits on the kept columns as theta does on all of them.
    reduction = np.linalg.lstsq(kept_design / norms, design)[0] / norms[:, None]
    extension = np.linalg.pinv(reduction)
    null_projection = np.eye(len(initial_theta)) - extension @ reduction
    # Convergence is measured in the column norms of the covariance factor, so none of them may be 0.
    covariance_factor = np.linalg.qr(np.vstack([optimum.covariance_factor @ extension.T, null_projection]), mode="r")
    return Fit(extension @ optimum.theta + null_projection @ initial_theta, optimum.cost, None, covariance_factor)
