from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import calibration_curve

from logreg_core import sigmoid
from logreg_core.metrics import RankedPredictions
from logreg_core.model import compute_logits
from tests.core.helpers import make_tied_logits
from tests.helpers import make_random_data

SEEDS = range(3)  # one for each rounding of `make_tied_logits`
THRESHOLDS = [1e-9, 0.2, 0.5, 1 - 1e-9]


def make_weighted_predictions(seed):
    """Return tied logits, labels and integer weights."""
    X, y = make_random_data(seed)
    return X[:, 0].round(1), y, np.random.default_rng(seed).integers(1, 4, len(y)).astype(float)


def make_fractional_predictions():
    """Return tied logits, labels and weights that sum to less than 1."""
    z, y = make_tied_logits(2)
    return z, y, np.random.default_rng(0).random(len(y)) / 100


def assert_summaries_match_scikit_learn(z, y, weights):
    predictions = RankedPredictions(z, y, weights=weights)
    assert predictions.auc == approx(metrics.roc_auc_score(y, z, sample_weight=weights))
    assert predictions.log_loss == approx(metrics.log_loss(y, expit(z), sample_weight=weights))
    assert predictions.brier == approx(metrics.brier_score_loss(y, expit(z), sample_weight=weights))


@pytest.mark.parametrize("seed", SEEDS)
def test_summary_metrics_match_scikit_learn(seed):
    assert_summaries_match_scikit_learn(*make_tied_logits(seed), weights=None)


@pytest.mark.parametrize("seed", SEEDS)
def test_roc_curve_matches_scikit_learn(seed):
    z, y = make_tied_logits(seed)
    predictions = RankedPredictions(z, y)
    expected = metrics.roc_curve(y, z, drop_intermediate=False)[:2]
    np.testing.assert_allclose([predictions.false_positive_rates, predictions.true_positive_rates], expected)


@pytest.mark.parametrize("seed", range(6))
def test_calibration_matches_scikit_learn(seed):
    z, y = make_tied_logits(seed)
    z, y = z[:148], y[:148]  # no group edge falls exactly on a row, where rounding would decide its side
    curve = RankedPredictions(z, y).compute_calibration()
    expected = calibration_curve(y, expit(z), n_bins=10, strategy="quantile")
    np.testing.assert_allclose([curve.observed, curve.predicted], expected)


@pytest.mark.parametrize("threshold", THRESHOLDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_confusion_matrix_matches_scikit_learn(seed, threshold):
    z, y = make_tied_logits(seed)
    matrix = RankedPredictions(z, y).compute_confusion_matrix(threshold)
    counts = [[matrix.true_negatives, matrix.false_positives], [matrix.false_negatives, matrix.true_positives]]
    assert counts == metrics.confusion_matrix(y, expit(z) >= threshold).tolist()


@pytest.mark.parametrize("threshold", THRESHOLDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_threshold_metrics_match_scikit_learn(seed, threshold):
    z, y = make_tied_logits(seed)
    matrix = RankedPredictions(z, y).compute_confusion_matrix(threshold)
    predicted = expit(z) >= threshold
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(y, predicted, average=None, zero_division=np.nan)
    np.testing.assert_allclose(matrix.accuracy, metrics.accuracy_score(y, predicted))
    np.testing.assert_allclose([matrix.specificity, matrix.sensitivity], recall)
    np.testing.assert_allclose(matrix.precision, precision[1])
    np.testing.assert_allclose(matrix.f1, f1[1])
    np.testing.assert_allclose(matrix.majority_rate, max(y.mean(), 1 - y.mean()))


def test_metrics_that_need_positives_are_nan_without_them():
    predictions = RankedPredictions(np.array([1.0, 2.0]), np.zeros(2))
    assert np.isnan(predictions.auc)
    assert np.isnan(predictions.compute_confusion_matrix(0.5).sensitivity)


@pytest.mark.parametrize("memory_order", "CF")
def test_identical_rows_get_tied_logits_at_any_row_index(memory_order):
    rng = np.random.default_rng(0)
    for row_count, column_count in zip(range(50, 90), rng.integers(1, 40, 40), strict=True):
        X = np.tile(rng.normal(size=column_count), (row_count, 1)).copy(memory_order)
        z = compute_logits(X, rng.normal(size=column_count + 1))
        y = (np.arange(row_count) < 20).astype(float)
        assert RankedPredictions(z, y).auc == 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_gains_curve_matches_scikit_learn(seed):
    z, y, weights = make_weighted_predictions(seed)
    gains = RankedPredictions(z, y, weights=weights).compute_gains()
    precision, recall, _ = metrics.precision_recall_curve(y, sigmoid(z), sample_weight=weights)
    assert gains.precision[::-1] == approx(precision[:-1])
    assert gains.sensitivity[::-1] == approx(recall[:-1])
    assert gains.average_precision == approx(metrics.average_precision_score(y, sigmoid(z), sample_weight=weights))


@pytest.mark.parametrize("seed", SEEDS)
def test_lift_is_precision_over_prevalence(seed):
    z, y, weights = make_weighted_predictions(seed)
    gains = RankedPredictions(z, y, weights=weights).compute_gains()
    assert gains.lift == approx(gains.precision / np.average(y, weights=weights))


@pytest.mark.parametrize("seed", range(5))
def test_threshold_range_is_the_highest_that_achieves_a_sensitivity(seed):
    z, y, weights = make_weighted_predictions(seed)
    predictions = RankedPredictions(z, y, weights=weights)
    _, recall, thresholds = metrics.precision_recall_curve(y, sigmoid(z), sample_weight=weights)
    for sensitivity in (0.01, recall[20], 0.9, 1):
        low, high = predictions.find_threshold_range(sensitivity)
        assert high == thresholds[recall[:-1] >= sensitivity].max()
        assert low == max(thresholds[thresholds < high], default=0)


@pytest.mark.parametrize("seed", range(6))
def test_integer_weights_equal_repeated_rows(seed):
    z, y = make_tied_logits(seed)
    counts = np.random.default_rng(seed).integers(0, 9, len(y))
    weighted = RankedPredictions(z, y, weights=counts)
    repeated = RankedPredictions(z.repeat(counts), y.repeat(counts))
    for name in ("auc", "log_loss", "brier", "false_positive_rates", "true_positive_rates"):
        np.testing.assert_allclose(getattr(weighted, name), getattr(repeated, name), err_msg=name)
    np.testing.assert_allclose(astuple(weighted.compute_calibration()), astuple(repeated.compute_calibration()))
    # The repr also shows that the counts are ints.
    assert repr(weighted.compute_confusion_matrix(0.5)) == repr(repeated.compute_confusion_matrix(0.5))


def test_summary_metrics_with_fractional_weights_match_scikit_learn():
    assert_summaries_match_scikit_learn(*make_fractional_predictions())


def test_confusion_matrix_with_fractional_weights_matches_scikit_learn():
    z, y, weights = make_fractional_predictions()
    matrix = RankedPredictions(z, y, weights=weights).compute_confusion_matrix(0.3)
    expected = metrics.confusion_matrix(y, expit(z) >= 0.3, sample_weight=weights)
    assert astuple(matrix) == approx(expected[::-1, ::-1].T.ravel())


def test_calibration_groups_have_equal_fractional_weight():
    z, y, weights = make_fractional_predictions()
    curve = RankedPredictions(z, y, weights=weights).compute_calibration()
    assert curve.counts == approx([weights.sum() / 10] * 10, abs=0.02)
