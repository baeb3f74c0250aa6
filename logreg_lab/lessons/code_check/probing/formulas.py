"""The cost and the gradient as a sequence of stages, with the named ways in which each stage goes wrong.

Every entry of either is a weighted mean over the rows of two terms:

    cost:      −y log f    and    −(1 − y) log(1 − f)
    gradient:   f x        and    −y x,    where x is a column of X, or 1 for the bias

Variants of different stages combine freely. All arrays have a leading axis for the probes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.lessons.code_check.causes import Cause, Difference
from logreg_lab.lessons.code_check.probing.dependencies import compute_sigmoid
from logreg_lab.lessons.code_check.probing.probes import Probe


@dataclass(frozen=True, eq=False)
class ProbeBatch:
    """The stacked arrays of p probes: `X` is (p, m, n), `y` is (p, m), `w` is (p, 1, n) and `b` is (p, 1).

    `column_count` is the number of columns that the student's function sees, including any column of ones.
    """

    X: Floats
    y: Floats
    w: Floats
    b: Floats
    column_count: int

    @classmethod
    def stack(cls, probes: Sequence[Probe], column_count: int) -> Self:
        """Return the batch of `probes`, which must have the same shape."""
        thetas = np.array([probe.theta for probe in probes])
        X, y = np.array([probe.X for probe in probes]), np.array([probe.y for probe in probes])
        return cls(X, y, thetas[:, None, :-1], thetas[:, -1:], column_count)

    def sum_products(self, features: slice = slice(None)) -> Any:
        """Return w·x for each row, over the selected `features`."""
        return (self.X * self.w)[..., features].sum(axis=-1)


@dataclass(frozen=True)
class Formula:
    """The stages of one entry of the cost or the gradient. The defaults are the correct ones for the gradient."""

    logits: Callable[[ProbeBatch], Any] = lambda batch: batch.sum_products() + batch.b
    activation: Callable[[Floats, ProbeBatch], Any] = lambda z, batch: compute_sigmoid(z)
    labels: Callable[[Floats], Any] = lambda y: y
    feature: Callable[[ProbeBatch, int], Any] = lambda batch, j: batch.X[..., j]
    terms: Callable[[Floats, Floats, Any], tuple[Any, Any]] = lambda f, y, x: (f * x, -y * x)
    row_weights: Callable[[Floats, int, int], Any] = lambda i, m, column_count: 1

    def compute_terms(self, batch: ProbeBatch, feature_index: int | None) -> Floats:
        """Return the two terms' means, of shape (p, 2). `feature_index` is None for the cost and for ∂J/∂b."""
        m = batch.y.shape[1]
        f = self.activation(self.logits(batch), batch)
        x = 1 if feature_index is None else self.feature(batch, feature_index)
        weights = self.row_weights(np.arange(float(m)), m, batch.column_count) * np.ones_like(batch.y)
        return np.column_stack([(weights * term).mean(axis=1) for term in self.terms(f, self.labels(batch.y), x)])


@dataclass(frozen=True)
class Variant:
    """One wrong way to compute one `stage`, which is the name of a field of `Formula`."""

    stage: str
    difference: Difference
    compute: Callable[..., Any]


def apply_variants(formula: Formula, variants: Sequence[Variant]) -> Formula:
    """Return `formula` with the stages of `variants` replaced."""
    return replace(formula, **{variant.stage: variant.compute for variant in variants})


def _build_variants(stage: str, *rows: tuple[Cause, str, Callable[..., Any]]) -> list[Variant]:
    """Return a `Variant` of `stage` for each (cause, description, function) in `rows`."""
    return [Variant(stage, Difference(cause, description), compute) for cause, description, compute in rows]


def _compute_positive_loss(f: Floats, y: Floats) -> Any:
    return -y * np.log(f)


def _compute_negative_loss(f: Floats, y: Floats) -> Any:
    return -(1 - y) * np.log(1 - f)


def _replace_negative_loss(compute_loss: Callable[[Floats, Floats], Any]) -> Callable[..., Any]:
    """Return a `Formula.terms` function for the cost, with `compute_loss(f, y)` in place of −(1 − y) log(1 − f)."""
    return lambda f, y, x: (_compute_positive_loss(f, y), compute_loss(f, y))


_BROADCAST_DESCRIPTION = "pairs every row's f with every row's y"

GRADIENT_FORMULA = Formula()
COST_FORMULA = Formula(terms=_replace_negative_loss(_compute_negative_loss))

LOGIT_VARIANTS = _build_variants(
    "logits",
    (Cause.MISSING_BIAS, "uses z = w·x, without b", lambda batch: batch.sum_products()),
    (
        Cause.FLIPPED_SIGN,
        "uses z = w·x − b, as exp(−w·x + b) does without inner parentheses",
        lambda batch: batch.sum_products() - batch.b,
    ),
    (Cause.FLIPPED_SIGN, "uses g(−z), which is 1 − f, for f", lambda batch: -batch.sum_products() - batch.b),
    (
        Cause.MISPLACED_STATEMENT,
        "adds b to z once for each feature",
        lambda batch: batch.sum_products() + batch.X.shape[-1] * batch.b,
    ),
    (
        Cause.MISPLACED_PARENTHESES,
        "uses z = (w + b)·x",
        lambda batch: batch.sum_products() + batch.b * batch.X.sum(axis=-1),
    ),
    (
        Cause.MISPLACED_PARENTHESES,
        "uses z = w·(x + b)",
        lambda batch: batch.sum_products() + batch.b * batch.w.sum(axis=-1),
    ),
    (
        Cause.OVERWRITTEN_SUM,
        "has only the last feature in z",
        lambda batch: batch.sum_products(slice(-1, None)) + batch.b,
    ),
    (
        Cause.OVERWRITTEN_SUM,
        "has only the last feature in z, and no b",
        lambda batch: batch.sum_products(slice(-1, None)),
    ),
    (
        Cause.WRONG_SHAPE,
        "adds up w·x over all rows into one z",
        lambda batch: batch.sum_products().sum(axis=1, keepdims=True) + batch.b,
    ),
    (Cause.OVERWRITTEN_SUM, "uses z = b, without w·x", lambda batch: batch.b),
    (Cause.SKIPPED_FEATURES, "has only the first feature in z", lambda batch: batch.sum_products(slice(1)) + batch.b),
    (
        Cause.SKIPPED_FEATURES,
        "leaves the first feature out of z",
        lambda batch: batch.sum_products(slice(1, None)) + batch.b,
    ),
    (Cause.SKIPPED_FEATURES, "leaves the last feature out of z", lambda batch: batch.sum_products(slice(-1)) + batch.b),
    (
        Cause.MISPLACED_STATEMENT,
        "carries z over from one row to the next",
        lambda batch: (batch.sum_products() + batch.b).cumsum(axis=1),
    ),
    (
        Cause.MISPLACED_STATEMENT,
        "carries w·x over from one row to the next",
        lambda batch: batch.sum_products().cumsum(axis=1) + batch.b,
    ),
)

_ACTIVATION_VARIANTS = _build_variants(
    "activation",
    (Cause.MISSING_SIGMOID, "uses z itself for f", lambda z, batch: z),
    (Cause.REPEATED_SIGMOID, "uses g(g(z)) for f", lambda z, batch: compute_sigmoid(compute_sigmoid(z))),
    (Cause.THRESHOLDED_PROBABILITY, "uses the predicted class for f", lambda z, batch: 1.0 * (z >= 0)),
    (
        Cause.MISPLACED_PARENTHESES,
        "uses g(w·x) + b for f, with b outside the sigmoid",
        lambda z, batch: compute_sigmoid(z - batch.b) + batch.b,
    ),
    (Cause.BROADCASTING, _BROADCAST_DESCRIPTION, lambda z, batch: compute_sigmoid(z).mean(axis=1, keepdims=True)),
    (Cause.MISPLACED_PARENTHESES, "uses 1/1 + exp(−z) for f", lambda z, batch: 1 + np.exp(-z)),
    (Cause.FLIPPED_SIGN, "uses 1/(1 − exp(−z)) for f", lambda z, batch: 1 / (1 - np.exp(-z))),
)

_ROW_VARIANTS = _build_variants(
    "row_weights",
    (Cause.OVERWRITTEN_SUM, "has only the last row's term", lambda i, m, column_count: i == m - 1),
    (Cause.SKIPPED_ROWS, "has only the first row's term", lambda i, m, column_count: i == 0),
    (Cause.SKIPPED_ROWS, "leaves out the first row", lambda i, m, column_count: i > 0),
    (Cause.SKIPPED_ROWS, "leaves out the last row", lambda i, m, column_count: i < m - 1),
    (
        Cause.WRONG_ROW_COUNT,
        "covers only as many rows as X has columns",
        lambda i, m, column_count: (i < column_count) * m / column_count,
    ),
    (
        Cause.REPEATED_MEAN,
        "is divided by m inside the loop, after each row",
        lambda i, m, column_count: m ** (i + 1 - m),
    ),
    (Cause.MISPLACED_STATEMENT, "adds up a running total, so early rows count again", lambda i, m, column_count: m - i),
)

_LABEL_VARIANTS = _build_variants(
    "labels",
    (Cause.SWAPPED_CLASSES, "has y and 1 − y swapped, or equally f and 1 − f", lambda y: 1 - y),
    (Cause.BROADCASTING, _BROADCAST_DESCRIPTION, lambda y: y.mean(axis=1, keepdims=True)),
    (Cause.WRONG_INDEX, "uses the first label for every row", lambda y: y[:, :1]),
    (Cause.WRONG_INDEX, "uses the previous row's label", lambda y: np.roll(y, 1, axis=1)),
)

_COST_TERM_VARIANTS = _build_variants(
    "terms",
    (Cause.SQUARED_ERROR, "is the squared error", lambda f, y, x: (y * (1 - f) ** 2, (1 - y) * f**2)),
    (Cause.WRONG_FORMULA, "is the absolute error", lambda f, y, x: (y * (1 - f), (1 - y) * f)),
    (Cause.MISSING_TERM, "has no logarithms", lambda f, y, x: (-y * f, -(1 - y) * (1 - f))),
    (Cause.MISSING_TERM, "lacks the factors y and 1 − y", lambda f, y, x: (-np.log(f), -np.log(1 - f))),
    (Cause.MISSING_TERM, "lacks the factor y", lambda f, y, x: (-np.log(f), _compute_negative_loss(f, y))),
    (
        Cause.WRONG_FORMULA,
        "has log(1 − f) in both terms",
        lambda f, y, x: (_compute_positive_loss(1 - f, y), _compute_negative_loss(f, y)),
    ),
    *(
        (cause, f"has {term} in place of (1 − y) log(1 − f)", _replace_negative_loss(compute_loss))
        for cause, term, compute_loss in [
            (Cause.MISSING_TERM, "log(1 − f)", lambda f, y: -np.log(1 - f)),
            (Cause.WRONG_FORMULA, "(1 − y) log f", lambda f, y: -(1 - y) * np.log(f)),
            (Cause.WRONG_FORMULA, "y log(1 − f)", lambda f, y: -y * np.log(1 - f)),
            (Cause.FLIPPED_SIGN, "(1 − y) log(1 + f)", lambda f, y: -(1 - y) * np.log(1 + f)),
            (Cause.FLIPPED_SIGN, "(1 + y) log(1 − f)", lambda f, y: -(1 + y) * np.log(1 - f)),
            (Cause.MISPLACED_PARENTHESES, "(1 − y)(1 − log f)", lambda f, y: -(1 - y) * (1 - np.log(f))),
            (Cause.MISPLACED_PARENTHESES, "(1 − y) − log f", lambda f, y: np.log(f) - (1 - y)),
            (Cause.MISPLACED_PARENTHESES, "1 − y log(1 − f)", lambda f, y: y * np.log(1 - f) - 1),
            (Cause.MISPLACED_PARENTHESES, "1 and y log(1 − f) apart", lambda f, y: -y * np.log(1 - f) - 1),
            (Cause.MISPLACED_PARENTHESES, "(1 − y)(log(1) − f)", lambda f, y: (1 - y) * f),
            (Cause.MISPLACED_PARENTHESES, "(1 − y) log(1) − f", lambda f, y: f),
        ]
    ),
)

_ERROR_VARIANTS = _build_variants(
    "terms",
    (
        Cause.SQUARED_ERROR,
        "has the extra factor f (1 − f)",
        lambda f, y, x: (f * (1 - f) * f * x, -f * (1 - f) * y * x),
    ),
    (Cause.SQUARED_ERROR, "squares the error f − y", lambda f, y, x: ((f - y) ** 2 * x, 0)),
    (Cause.WRONG_FORMULA, "uses the absolute value of the error f − y", lambda f, y, x: (abs(f - y) * x, 0)),
    (
        Cause.MISPLACED_PARENTHESES,
        "uses g(z − y) in place of g(z) − y",
        lambda f, y, x: (compute_sigmoid(np.log(f / (1 - f)) - y) * x, 0),
    ),
    (Cause.MISPLACED_PARENTHESES, "has f − y x in place of (f − y) x", lambda f, y, x: (f, -y * x)),
    (Cause.MISPLACED_PARENTHESES, "has f x − y in place of (f − y) x", lambda f, y, x: (f * x, -y)),
)

_FEATURE_VARIANTS = _build_variants(
    "feature",
    (Cause.MISSING_TERM, "lacks the factor x in (f − y) x", lambda batch, j: 1),
    (Cause.WRONG_INDEX, "multiplies the error by w, not by x", lambda batch, j: batch.w[..., j]),
    (Cause.WRONG_INDEX, "uses the first feature's column", lambda batch, j: batch.X[..., 0]),
    (Cause.WRONG_INDEX, "uses the last feature's column", lambda batch, j: batch.X[..., -1]),
    (Cause.WRONG_INDEX, "uses the previous feature's column", lambda batch, j: batch.X[..., j - 1]),
    (Cause.WRONG_INDEX, "uses the first row's x for every row", lambda batch, j: batch.X[:, :1, j]),
    (Cause.WRONG_INDEX, "uses the last row's x for every row", lambda batch, j: batch.X[:, -1:, j]),
    (Cause.WRONG_INDEX, "uses X[j, j] for every row", lambda batch, j: batch.X[:, j, j, None]),
    (Cause.WRONG_INDEX, "adds up the terms of all features", lambda batch, j: batch.X.sum(axis=-1)),
    (
        Cause.MISPLACED_PARENTHESES,
        "multiplies the sum of the errors by the sum of x",
        lambda batch, j: batch.X[..., j].sum(axis=1, keepdims=True),
    ),
    (
        Cause.MISPLACED_STATEMENT,
        "carries its sum over from one feature to the next",
        lambda batch, j: batch.X[..., : j + 1].sum(axis=-1),
    ),
)

# If two variants give the same numbers, the earlier is reported.
COST_VARIANTS = [*_LABEL_VARIANTS, *_ACTIVATION_VARIANTS, *LOGIT_VARIANTS, *_ROW_VARIANTS, *_COST_TERM_VARIANTS]
BIAS_GRADIENT_VARIANTS = [*_ACTIVATION_VARIANTS, *LOGIT_VARIANTS, *_ROW_VARIANTS, *_LABEL_VARIANTS, *_ERROR_VARIANTS]
WEIGHT_GRADIENT_VARIANTS = [*BIAS_GRADIENT_VARIANTS, *_FEATURE_VARIANTS]
