"""Measures of predictive performance. A ratio whose denominator is 0 is NaN."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import MAX_EXACT_INTEGER, Floats, Ints
from logreg_core.inference import Z_95, Estimate, WaldInference, apply_robust_covariance, compute_wilson_intervals
from logreg_core.model import compute_row_losses, is_positive, sigmoid
from logreg_core.solvers.collinearity import CollinearityError
from logreg_core.solvers.exact import fit_exact
from logreg_core.solvers.separation import SeparationError
from logreg_core.validation import find_weighted_rows

_SENSITIVITY_TOLERANCE = 1e-12  # a sensitivity that falls short by less is rounding error
_MIN_AUC_VARIANCE = 1e-28  # a smaller variance is rounding error


def _divide_or_nan(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan


@dataclass(frozen=True)
class ConfusionMatrix:
    """Counts of cases at one threshold. They are `int`s unless the row weights are fractional."""

    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    @property
    def positives(self) -> float:
        """The number of cases whose label is positive."""
        return self.true_positives + self.false_negatives

    @property
    def negatives(self) -> float:
        """The number of cases whose label is negative."""
        return self.true_negatives + self.false_positives

    @property
    def case_count(self) -> float:
        """The number of cases."""
        return self.positives + self.negatives

    @property
    def accuracy(self) -> float:
        """The fraction of cases that are predicted correctly."""
        return _divide_or_nan(self.true_positives + self.true_negatives, self.case_count)

    @property
    def majority_rate(self) -> float:
        """The accuracy of always predicting the more frequent class."""
        return _divide_or_nan(max(self.positives, self.negatives), self.case_count)

    @property
    def sensitivity(self) -> float:
        """The fraction of positive cases that are predicted positive, also called recall."""
        return _divide_or_nan(self.true_positives, self.positives)

    @property
    def specificity(self) -> float:
        """The fraction of negative cases that are predicted negative."""
        return _divide_or_nan(self.true_negatives, self.negatives)

    @property
    def precision(self) -> float:
        """The fraction of positive predictions that are correct."""
        return _divide_or_nan(self.true_positives, self.true_positives + self.false_positives)

    @property
    def predicted_positive_rate(self) -> float:
        """The fraction of cases that are predicted positive."""
        return _divide_or_nan(self.true_positives + self.false_positives, self.case_count)

    @property
    def prevalence(self) -> float:
        """The fraction of cases whose label is positive."""
        return _divide_or_nan(self.positives, self.case_count)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and sensitivity."""
        return _divide_or_nan(2 * self.true_positives, self.positives + self.true_positives + self.false_positives)


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """Predicted and observed frequencies, with one entry per group of rows of similar probability."""

    predicted: Floats  # the mean probability
    observed: Floats  # the fraction of cases that are positive
    counts: Floats  # the number of cases
    low: Floats  # the bounds of Wilson's 95% interval for `observed`
    high: Floats


@dataclass(frozen=True, eq=False)
class GainsCurve:
    """The cumulative gains and precision–recall curves, with one entry per threshold, from the highest down."""

    predicted_positive_rate: Floats
    sensitivity: Floats
    precision: Floats

    @property
    def lift(self) -> Floats:
        """The precision divided by the prevalence."""
        return self.sensitivity / self.predicted_positive_rate

    @property
    def average_precision(self) -> float:
        """The area under the precision–recall curve, taken as a step function."""
        return float(np.diff(self.sensitivity, prepend=0) @ self.precision)


def compute_min_cost_threshold(false_negative_cost: float, false_positive_cost: float) -> float:
    """Return the probability above which a positive prediction has a lower expected cost than a negative one."""
    return false_positive_cost / (false_negative_cost + false_positive_cost)


def find_quantile_groups(values: Floats, counts: Floats, group_count: int) -> Ints:
    """Return the start of each of up to `group_count` groups of about equally many cases. Ties stay together.

    `values` must ascend, and `counts` holds the number of cases that each represents.
    """
    cumulative_counts = np.cumsum(counts)
    last_rank = cumulative_counts[-1] - min(1.0, counts.min())
    quantile_ranks = last_rank * np.arange(1.0, group_count) / group_count
    quantiles = values[np.searchsorted(cumulative_counts, quantile_ranks, side="right")]
    boundaries = np.searchsorted(values, quantiles, side="right")
    return np.unique([0, *boundaries, len(values)])[:-1]


class RankedPredictions:
    """Predictions sorted by ascending probability, so that the metrics at any threshold take a binary search.

    Attributes:
        z: Each row's logit, ascending.
        probabilities: Each row's probability, in the same order.
        y: The labels, in the same order.
        counts: The number of cases in each row, as integers unless the weights are fractional.
        log_loss: The mean log loss.
        brier: The mean squared difference between probability and label.
        false_positive_rates: The x coordinates of the ROC curve's vertices, from the highest threshold down.
        true_positive_rates: Their y coordinates.
        auc: The area under the ROC curve, or NaN if only one class is present.
    """

    def __init__(self, z: Floats, y: Floats, *, weights: Floats | None = None) -> None:
        """Rank the rows by their logits z. With `weights`, each row counts as that many cases."""
        rows, weights = find_weighted_rows(weights, len(y))
        order = np.argsort(z[rows])
        z = z[rows][order]
        counts = np.ones(len(z)) if weights is None else weights[order]
        has_integer_counts = weights is None or (not (counts % 1).any() and counts.sum() <= MAX_EXACT_INTEGER)
        self.z = z
        self.probabilities = sigmoid(z)
        self.y = y[rows][order]
        self.counts = counts.astype(np.int64 if has_integer_counts else np.float64)
        # Entry i counts the cases in the rows before row i.
        self._positives_below = np.append(0, np.cumsum(self.counts * (self.y == 1)))
        self._negatives_below = np.append(0, np.cumsum(self.counts * (self.y == 0)))
        self.log_loss = float(counts @ compute_row_losses(z, self.y) / counts.sum())
        self.brier = float(counts @ (self.probabilities - self.y) ** 2 / counts.sum())
        self.false_positive_rates, self.true_positive_rates = self._compute_roc_curve()
        self.auc = float(np.trapezoid(self.true_positive_rates, self.false_positive_rates))

    @np.errstate(invalid="ignore")
    def _find_tie_boundaries(self) -> Ints:
        """Return the index of the first row with each distinct z, followed by the number of rows."""
        return np.append(np.flatnonzero(np.diff(self.z, prepend=-np.inf)), len(self.z))

    @np.errstate(invalid="ignore")
    def _compute_roc_curve(self) -> tuple[Floats, Floats]:
        """Return the false and true positive rates at each distinct value of z, from the highest down."""
        cuts = self._find_tie_boundaries()[::-1]
        true_positives = self._positives_below[-1] - self._positives_below[cuts]
        false_positives = self._negatives_below[-1] - self._negatives_below[cuts]
        return false_positives / false_positives[-1], true_positives / true_positives[-1]

    def estimate_auc(self, is_sampled: bool = False) -> Estimate:
        """Return the AUC with DeLong's interval, clipped to 0 and 1. The bounds are NaN if it has no width.

        With `is_sampled`, the weights are sampling weights, and each scales its row's term of the variance.
        """
        tie_sizes = np.diff(self._find_tie_boundaries())
        variance = 0.0
        # A row's placement is the fraction of the other class that it is ranked correctly against. Ties count as half.
        for label, rates in ((1, 1 - self.false_positive_rates), (0, self.true_positive_rates)):
            in_class = self.y == label
            placements = np.repeat(((rates[1:] + rates[:-1]) / 2)[::-1], tie_sizes)[in_class]
            counts = self.counts[in_class].astype(np.float64)
            case_count = len(counts) if is_sampled else counts.sum()
            if case_count <= 1:
                return Estimate(self.auc, math.nan, math.nan)
            sum_of_squares = (counts**2 if is_sampled else counts) @ (placements - self.auc) ** 2
            variance += sum_of_squares / counts.sum() ** 2 * case_count / (case_count - 1)
        if not variance > _MIN_AUC_VARIANCE:
            return Estimate(self.auc, math.nan, math.nan)
        half_width = Z_95 * math.sqrt(variance)
        return Estimate(self.auc, max(0.0, self.auc - half_width), min(1.0, self.auc + half_width))

    def estimate_calibration_slope(self, is_sampled: bool = False) -> Estimate | None:
        """Return the weight of z in a logistic regression of the labels on z, or None if that has no unique optimum.

        The interval is Wald's. With `is_sampled`, the weights are sampling weights, and its standard error is robust.
        """
        X = self.z[:, None]
        try:
            fit = fit_exact(X, self.y, weights=self.counts)
        except CollinearityError, SeparationError:
            return None
        if is_sampled:
            fit = apply_robust_covariance(fit, X, self.y, weights=self.counts)
        if fit.standard_errors is None:
            return None
        wald = WaldInference(fit.theta, fit.standard_errors)
        return Estimate(float(fit.w[0]), float(wald.low[0]), float(wald.high[0]))

    def compute_gains(self) -> GainsCurve:
        """Return the gains curve over all distinct thresholds. Its sensitivity is NaN if no case is positive."""
        true_positives = np.nan_to_num(self.true_positive_rates[1:]) * float(self._positives_below[-1])
        false_positives = np.nan_to_num(self.false_positive_rates[1:]) * float(self._negatives_below[-1])
        predicted_positives = true_positives + false_positives
        return GainsCurve(
            predicted_positive_rate=predicted_positives / predicted_positives[-1],
            sensitivity=self.true_positive_rates[1:],
            precision=true_positives / predicted_positives,
        )

    def find_threshold_range(self, sensitivity: float) -> tuple[float, float]:
        """Return the range (low, high] of the highest thresholds that achieve at least `sensitivity`."""
        max_false_negatives = (1 - sensitivity + _SENSITIVITY_TOLERANCE) * self._positives_below[-1]
        end = int(np.searchsorted(self._positives_below, max_false_negatives, "right"))
        high = self.probabilities[min(end, len(self.probabilities)) - 1]
        rows_below = int(np.searchsorted(self.probabilities, high))
        low = self.probabilities[rows_below - 1] if rows_below else 0.0
        return float(low), float(high)

    def compute_confusion_matrix(self, threshold: float) -> ConfusionMatrix:
        """Return the counts when probabilities of at least `threshold` are predicted positive."""
        cut = bisect_left(self.probabilities, True, key=lambda probability: bool(is_positive(probability, threshold)))
        false_negatives, positives = self._positives_below[[cut, -1]].tolist()
        true_negatives, negatives = self._negatives_below[[cut, -1]].tolist()
        return ConfusionMatrix(positives - false_negatives, negatives - true_negatives, false_negatives, true_negatives)

    def compute_calibration(self, group_count: int = 10, is_sampled: bool = False) -> CalibrationCurve:
        """Return the calibration in up to `group_count` groups of about equally many cases. Ties stay together.

        With `is_sampled`, the weights are sampling weights, and the intervals use Kish's effective number of cases.
        """
        starts = find_quantile_groups(self.probabilities, self.counts.astype(np.float64), group_count)
        counts = np.add.reduceat(self.counts, starts)
        predicted = np.add.reduceat(self.counts * self.probabilities, starts) / counts
        observed = np.add.reduceat(self.counts * self.y, starts) / counts
        effective_counts = counts**2 / np.add.reduceat(self.counts**2, starts) if is_sampled else counts
        return CalibrationCurve(predicted, observed, counts, *compute_wilson_intervals(observed, effective_counts))
