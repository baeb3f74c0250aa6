"""The exact fit as a scikit-learn classifier. This is the only module that needs scikit-learn."""

import warnings
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logreg_core import CollinearityError, SeparationError, fit_scaler, sigmoid
from logreg_core.arrays import Floats
from logreg_core.model import softplus
from logreg_core.naming import build_default_names
from logreg_core.scaling import Scaling
from logreg_core.validation import find_weighted_rows, validate_penalty
from logreg_lab import limits
from logreg_lab.training.config import EXACT_SOLVER, FIRTH_SOLVER, ModelConfig
from logreg_lab.training.optimum import fit_optimum
from logreg_lab.training.split import DataSplit

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.multiclass import type_of_target
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        'logreg_lab.sklearn needs scikit-learn, which the extra "sklearn" installs. '
        'In your clone of the project, run: pip install ".[sklearn]"',
        name=error.name,
    ) from error

# The L2 penalty for each case, on standardized columns, that keeps the weights finite on separated data.
_SEPARATION_L2_PER_CASE = 1e-9


class LogisticRegression(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Binary logistic regression, fitted to the exact optimum of its cost.

    The defaults give the model of scikit-learn's own `LogisticRegression()`, whose `alpha` is `l2`. The defaults of
    `logreg-lab fit` are `l2=0` and `scaling="standard"` instead.

    Args:
        l2: The strength of the penalty (l2/2m) Σ w².
        l1: The strength of the penalty (l1/m) Σ |w|, which is added to the L2 penalty.
        scaling: The units in which the weights are penalized: "none", "standard" or "range". See `fit_scaler`.
        solver: "newton", or "firth" for Firth's penalized likelihood, which requires `l2=0` and `l1=0`.

    Attributes:
        classes_: The two labels in ascending order. The second is the positive class.
        coef_: The feature weights in the units of X, whatever the `scaling`, of shape (1, n).
        intercept_: The bias, of shape (1,).
        n_features_in_: The number of columns of X, n.
        feature_names_in_: The column names, if X was a DataFrame whose column names are all strings.
    """

    def __init__(
        self, *, l2: float = 1.0, l1: float = 0.0, scaling: Scaling = "none", solver: str = EXACT_SOLVER
    ) -> None:
        self.l2 = l2
        self.l1 = l1
        self.scaling = scaling
        self.solver = solver

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model, and return it.

        Args:
            X: Features, of shape (m, n). A sparse matrix is converted to a dense one.
            y: Labels with two distinct values, of shape (m,).
            sample_weight: The number of cases that each row represents, of shape (m,).

        Raises:
            ValueError: A parameter or an argument is invalid, or y does not have exactly two classes.

        Warns:
            ConvergenceWarning: There is no penalty and the classes are separated, so no optimum exists. The weights
                are then those under a very small L2 penalty.
            UserWarning: There is no L1 or L2 penalty and some columns are collinear. Their weights are set to 0.
        """
        config = self._build_config()
        features, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        classes = _find_classes(labels)
        train = _build_split(_convert_to_dense(features), labels == classes[1], sample_weight)
        names = list(getattr(self, "feature_names_in_", build_default_names(self.n_features_in_)))
        theta = _fit_parameters(train, config, names)
        self.classes_ = classes
        self.coef_ = theta[None, :-1]
        self.intercept_ = theta[-1:]
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the logit z = w·x + b of each row of X, of shape (m,)."""
        check_is_fitted(self, "coef_")
        features = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(features @ self.coef_[0] + self.intercept_[0])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each of `classes_` for each row of X, of shape (m, 2)."""
        return sigmoid(np.outer(self.decision_function(X), [-1, 1]))

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the logarithm of `predict_proba`, which stays finite where a probability underflows to 0."""
        return -softplus(np.outer(self.decision_function(X), [1, -1]))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the more probable of `classes_` for each row of X, of shape (m,). A tie gives the first."""
        class_indices = (self.decision_function(X) > 0).astype(int)
        return np.asarray(self.classes_[class_indices])

    def _build_config(self) -> ModelConfig:
        """Validate the parameters, and return them as a model config. `fit_scaler` validates `scaling`."""
        for name, strength in {"l2": self.l2, "l1": self.l1}.items():
            if not isinstance(strength, Real):
                raise ValueError(f"{name} must be a number, not {strength!r}.")
            validate_penalty(strength, name)
        if self.solver not in (EXACT_SOLVER, FIRTH_SOLVER):
            raise ValueError(f"solver must be {EXACT_SOLVER!r} or {FIRTH_SOLVER!r}, not {self.solver!r}.")
        config = ModelConfig(scaling=self.scaling, l2=self.l2, l1=self.l1).with_solver(self.solver)
        if config.firth and config.is_penalized:
            raise ValueError(f"solver={FIRTH_SOLVER!r} has a penalty of its own, so it requires l2=0 and l1=0.")
        return config


def _find_classes(labels: NDArray[Any]) -> NDArray[Any]:
    """Return the two distinct `labels`. scikit-learn's estimator checks prescribe the wording of the errors."""
    target_type = type_of_target(labels, input_name="y", raise_unknown=True)
    if target_type != "binary":
        raise ValueError(f"Only binary classification is supported. The type of the target is {target_type}.")
    classes = np.unique(labels)
    if len(classes) < 2:
        raise ValueError(f"y must have two classes, but it has only one class: {classes[0]}.")
    return classes


def _convert_to_dense(X: Any) -> Floats:
    """Return X as an array. Raise InputError if a sparse X, or its Hessian, would be too large as one."""
    if isinstance(X, np.ndarray):
        return X
    row_count, column_count = X.shape
    limits.CELLS.check_amount(
        max(row_count, column_count) * column_count,
        f"The dense fit of a sparse X of shape {X.shape}",
        "Use fewer columns, or scikit-learn's own LogisticRegression.",
    )
    return np.asarray(X.toarray())


def _build_split(X: Floats, is_positive: NDArray[np.bool_], sample_weight: ArrayLike | None) -> DataSplit:
    """Return the rows whose `sample_weight` is positive. Raise ValueError unless they include both classes."""
    if sample_weight is not None and not np.asarray(sample_weight).any():
        raise ValueError("sample_weight must not be zero for every row.")
    rows, weights = find_weighted_rows(sample_weight, len(X))
    X, y = X[rows], is_positive[rows].astype(float)
    if y.min() == y.max():
        raise ValueError("Only one class has rows whose sample_weight is positive, but the fit needs both classes.")
    return DataSplit(inputs=X, X=X, y=y, weights=weights, groups=None, has_frequency_weights=True)


def _fit_columns(train: DataSplit, config: ModelConfig, dropped_columns: list[int]) -> Floats:
    """Return the optimal theta in which the weights of `dropped_columns` are 0."""
    is_kept = np.ones(train.X.shape[1] + 1, dtype=bool)
    is_kept[dropped_columns] = False
    if dropped_columns:
        train = replace(train, X=train.X[:, is_kept[:-1]])
    scaler = fit_scaler(train.X, config.scaling, weights=train.weights)
    theta = np.zeros(len(is_kept))
    theta[is_kept] = fit_optimum(train, scaler, config).theta
    return theta


def _fit_parameters(train: DataSplit, config: ModelConfig, names: list[str]) -> Floats:
    """Return theta. If there is no unique optimum, issue a warning that names the columns that cause this."""
    dropped_columns: list[int] = []
    causes: list[str] = []
    while True:
        kept_columns = [index for index in range(len(names)) if index not in dropped_columns]
        kept_names = [names[index] for index in kept_columns]
        try:
            theta = _fit_columns(train, config, dropped_columns)
        except CollinearityError as error:
            dropped_columns += [kept_columns[index] for index in error.redundant]
            causes += error.describe_causes(kept_names)
            continue
        except SeparationError as error:
            message = (
                f"{error.describe_cause(kept_names)}, so no optimum exists and the size of coef_ is arbitrary. "
                f"Set l2 above 0, or use solver={FIRTH_SOLVER!r}."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
            case_count = len(train.y) if train.weights is None else train.weights.sum()
            return _fit_columns(train, ModelConfig(scaling="standard", l2=_SEPARATION_L2_PER_CASE * case_count), [])
        if causes:
            message = f"The weights are not unique, so coef_ is 0 for each redundant column. {' '.join(causes)}"
            warnings.warn(message, UserWarning, stacklevel=3)
        return theta
