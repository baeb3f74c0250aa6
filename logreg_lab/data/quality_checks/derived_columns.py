"""Check for a feature that was computed from the label or from the other features."""

import numpy as np

from logreg_core.arrays import Bools, Floats, select_rows
from logreg_core.linalg import compute_gram
from logreg_core.naming import format_list
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.inference.grouping import find_rounding_step
from logreg_lab.data.inference.profile import get_sample_rows
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.schema import get_input_indices
from logreg_lab.errors import AmbiguousInputError, SuggestedFix
from logreg_lab.formatting import format_number, quote_text

MIN_CLASS_ROWS = 5
MAX_MISMATCH_SHARE = 0.01  # of all rows, in which a copy of the label may differ from it
MAX_CLASS_MISMATCH_SHARE = 0.05  # of the rarer class
MAX_DISCRETE_VALUES = 30
MIN_CUT_CLASS_ROWS = 15
MAX_CUT_GAP = 0.05  # of a feature's range. Classes that were cut from it meet; natural ones leave a margin
MIN_SPARE_ROWS = 15  # beyond the number of inputs, for a close regression fit to mean anything
# Shares of a column's variance that a regression on the other inputs leaves unexplained.
MAX_LOGIT_RESIDUAL = 2e-3
MAX_LINEAR_RESIDUAL = 1e-6
EXACT_RESIDUAL = 1e-11  # an exact combination is left out later, as a redundant term
MAX_SUSPECT_RESIDUAL = 0.7
MAX_ROUNDING_SHARE = 0.02
MIN_DISTINCT_SCORES = 8
MAX_SUSPECTS = 10
MIN_EIGENVALUE = 1e-15


def check_derived_columns(table: TableProfile, dataset: Dataset) -> None:
    """Ask about a feature that gives away the label, or that holds an earlier model's output."""
    if len(dataset.features) < 2 or table.config.as_is:
        return
    rows = get_sample_rows(len(dataset.y))
    X, y = select_rows(dataset.X, rows), dataset.y[rows]
    input_indices = {
        name: own for name, own in get_input_indices(dataset.features).items() if name not in table.config.keep
    }
    if dataset.groups is None:
        for name, indices in input_indices.items():
            _check_label_copy(dataset, name, indices, X, y)
    numeric = {
        feature.column: input_indices[feature.column].start
        for feature in dataset.features
        if feature.levels is None and feature.column in input_indices
    }
    if numeric and len(y) >= X.shape[1] + MIN_SPARE_ROWS:
        _check_model_output(dataset, numeric, input_indices, X)
    if dataset.groups is None:
        for name, j in numeric.items():
            _check_label_cut(dataset, name, j, X[:, j], y)


def _build_question(message: str, names: list[str]) -> AmbiguousInputError:
    """Return the question `message`, whose answers exclude or keep the columns `names`."""
    pronoun = "it" if len(names) == 1 else "them"
    return AmbiguousInputError(
        message,
        SuggestedFix(f"Yes, leave {pronoun} out", {ColumnConfig.exclude: tuple(names)}),
        SuggestedFix(f"No, keep {pronoun}", {ColumnConfig.keep: tuple(names)}),
    )


def _get_feature_values(X: Floats, indices: range) -> Floats:
    """Return a numeric feature's values, or a category's level indices."""
    return (
        X[:, indices.start]
        if len(indices) == 1
        else X[:, indices.start : indices.stop] @ np.arange(1.0, len(indices) + 1)
    )


def _count_mismatches(values: Floats, y: Floats) -> int:
    """Return the number of rows whose class in `y` cannot be predicted from `values`.

    With few distinct values, each predicts its majority class. Otherwise the commonest value predicts one class.
    """
    distinct, indices, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= min(MAX_DISCRETE_VALUES, len(y) / 8):
        positives = np.bincount(indices, y)
        return int(np.minimum(positives, sizes - positives).sum())
    mismatch_count = np.count_nonzero((indices == sizes.argmax()) != y)  # an amount that is 0 for one class only
    return int(min(mismatch_count, len(y) - mismatch_count))


def _check_label_copy(dataset: Dataset, name: str, indices: range, sample_X: Floats, sample_y: Floats) -> None:
    """Raise `AmbiguousInputError` if the feature `name`, at `indices` of X, gives the class of nearly every row."""
    rarer_share = min(sample_y.mean(), 1 - sample_y.mean())
    if _count_mismatches(_get_feature_values(sample_X, indices), sample_y) > min(0.03, rarer_share / 2) * len(sample_y):
        return
    y = dataset.y
    rarer_count = min(y.sum(), len(y) - y.sum())
    mismatch_count = _count_mismatches(_get_feature_values(dataset.X, indices), y)
    if rarer_count >= MIN_CLASS_ROWS and mismatch_count <= min(
        MAX_MISMATCH_SHARE * len(y), MAX_CLASS_MISMATCH_SHARE * rarer_count
    ):
        share = f"{len(y) - mismatch_count:,} of the" if mismatch_count else "all"
        raise _build_question(
            f"{quote_text(name)} gives away {quote_text(dataset.label.column)} in {share} {len(y):,} rows. "
            "Is it the label in another form, or known only after the outcome?",
            [name],
        )


def _find_cut(values: Floats, is_upper: Bools) -> tuple[float, float] | None:
    """Return the two adjacent `values` between which a threshold separates `is_upper` from the other rows, or None.

    The rows of `is_upper` may lie on either side of the threshold.
    """
    if is_upper.all() or not is_upper.any():
        return None
    first, second = sorted((values[is_upper], values[~is_upper]), key=np.mean)
    return (float(first.max()), float(second.min())) if first.max() < second.min() else None


def _check_label_cut(dataset: Dataset, name: str, j: int, sample_values: Floats, sample_y: Floats) -> None:
    """Raise `AmbiguousInputError` if a threshold on the feature `name`, column `j` of X, narrowly separates y."""
    y = dataset.y
    if np.ptp(sample_y) and not _find_cut(sample_values, sample_y == 1):
        return
    cut = _find_cut(dataset.X[:, j], y == 1)
    if (
        cut
        and min(y.sum(), len(y) - y.sum()) >= MIN_CUT_CLASS_ROWS
        and cut[1] - cut[0] <= MAX_CUT_GAP * np.ptp(dataset.X[:, j])
    ):
        raise _build_question(
            f"{quote_text(name)} decides {quote_text(dataset.label.column)} in all {len(y):,} rows: "
            f"it is at most {format_number(cut[0])} in one class and at least {format_number(cut[1])} in the other. "
            f"Was one column computed from the other?",
            [name],
        )


def _standardize(X: Floats) -> Floats:
    """Centre each column and scale it to a norm of 1. A constant column becomes 0."""
    centred = X - X.mean(axis=0)
    centred /= np.maximum(np.abs(centred).max(axis=0), np.finfo(float).tiny)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1))


def _check_model_output(dataset: Dataset, numeric: dict[str, int], input_indices: dict[str, range], X: Floats) -> None:
    """Raise `AmbiguousInputError` if a `numeric` feature, or its logit, is a linear function of the other inputs."""
    Z = _standardize(X)
    correlations = compute_gram(Z.T)
    eigenvalues, eigenvectors = np.linalg.eigh(correlations)
    linear_residuals = 1 / (eigenvectors**2 @ (1 / np.maximum(eigenvalues, MIN_EIGENVALUE)))  # 1 / VIF
    # Computed columns are usually added last, and the others predict them well even without the logit.
    suspects = [name for name, j in numeric.items() if EXACT_RESIDUAL < linear_residuals[j] < MAX_SUSPECT_RESIDUAL]
    for name in suspects[::-1][:MAX_SUSPECTS]:
        j = numeric[name]
        values, residual = X[:, j], linear_residuals[j]
        if len(np.unique(values)) < MIN_DISTINCT_SCORES:
            continue
        # One measurement in two units is no model's output, and the report's VIFs point it out.
        is_rescaled_copy = 1 - (np.delete(correlations[j], j) ** 2).max() < 2 * MAX_LINEAR_RESIDUAL
        if _measure_logit_residual(Z, j, values) < _get_logit_tolerance(values, residual):
            finding = "is the sigmoid of a weighted sum of other features, as a saved model's probability is"
        elif residual < MAX_LINEAR_RESIDUAL and not is_rescaled_copy:
            finding = "is, apart from rounding, a weighted sum of other features"
        else:
            continue
        predictions = [
            other
            for other, indices in input_indices.items()
            if len(indices) == 1 and len(np.unique(X[:, indices.start])) == 2
            if _find_cut(values, X[:, indices.start] == X[:, indices.start].max())
        ]
        also = f", and {format_list([*map(quote_text, predictions)])} follows from it" if predictions else ""
        raise _build_question(f"{quote_text(name)} {finding}{also}. Was it computed from them?", [name, *predictions])


def _get_logit_tolerance(values: Floats, linear_residual: float) -> float:
    """Return the unexplained share of the logit's variance below which `values` count as a model's probabilities.

    The logit must fit much better than `values` do (`linear_residual`), or as well as their rounding allows.
    """
    rounding_share = find_rounding_step(values) ** 2 / 12 / values.var() if values.max() <= 1 else 0
    allowance = 2 * rounding_share if rounding_share < MAX_ROUNDING_SHARE else 0
    return max(min(MAX_LOGIT_RESIDUAL, linear_residual / 4), allowance)


def _measure_logit_residual(Z: Floats, j: int, values: Floats) -> float:
    """Return the unexplained share of the logit of `values`, regressed on the columns of `Z` other than `j`."""
    if values.min() < 0 or values.max() > 100:
        return np.inf
    probabilities = values if values.max() <= 1 else values / 100
    is_precise = (probabilities > 0.005) & (probabilities < 0.995)  # rounding distorts the logit near 0 and 1
    if np.count_nonzero(is_precise) < Z.shape[1] + MIN_SPARE_ROWS:
        return np.inf
    logits = np.log(probabilities[is_precise] / (1 - probabilities[is_precise]))
    if not np.ptp(logits):
        return np.inf
    others = np.column_stack([np.delete(Z[is_precise], j, axis=1), np.full(len(logits), len(logits) ** -0.5)])
    # The normal equations are accurate enough on standardized columns, and too small for BLAS to start its threads.
    residuals = logits - others @ np.linalg.lstsq(compute_gram(others.T), logits @ others)[0]
    return float(residuals.var() / logits.var())
