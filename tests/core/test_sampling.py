import numpy as np
import pytest
from scipy.stats import chisquare, multivariate_hypergeom

from logreg_core.sampling import (
    assign_folds,
    sample_held_out_counts,
    sample_held_out_rows,
    sample_rows,
    split_counts_into_folds,
)

IMBALANCED_Y = np.repeat([0.0, 1.0], [180, 20])
FOLD_Y = (np.arange(103) % 9 == 0).astype(float)
FOLD_COUNTS = np.arange(103.0) % 4 + 1
GROUPED_Y = np.array([0.0, 1, 0, 1, 0])
GROUPED_COUNTS = np.array([100.0, 12, 0, 28, 60])
COUNT_SCALES = [1, 1e9, 1e13]


def test_held_out_rows_are_stratified():
    is_held_out = sample_held_out_rows(IMBALANCED_Y, 0.25, seed=1)
    assert is_held_out.sum() == 50
    assert IMBALANCED_Y[is_held_out].sum() == 5


def test_seed_determines_the_held_out_rows():
    first, repeated, other = (sample_held_out_rows(IMBALANCED_Y, 0.25, seed).tolist() for seed in (1, 1, 2))
    assert first == repeated
    assert first != other


def test_only_row_of_a_class_is_not_held_out():
    assert not sample_held_out_rows(np.array([0.0, 0, 1]), 0.5, seed=0)[2]


def test_row_sample_includes_a_rare_class():
    y = np.repeat([0.0, 1.0], [99_995, 5])
    assert y[sample_rows(y, 600)].sum() == 1


@pytest.mark.parametrize("scale", COUNT_SCALES)
def test_held_out_counts_are_stratified(scale):
    held_out = sample_held_out_counts(GROUPED_Y, scale * GROUPED_COUNTS, 0.25, seed=1)
    assert held_out[GROUPED_Y == 0].sum() == 40 * scale
    assert held_out[GROUPED_Y == 1].sum() == 10 * scale


@pytest.mark.parametrize("scale", COUNT_SCALES)
def test_held_out_counts_are_near_their_expected_values(scale):
    counts = scale * GROUPED_COUNTS
    held_out = sample_held_out_counts(GROUPED_Y, counts, 0.25, seed=1)
    assert (held_out >= 0).all()
    assert (np.abs(held_out - counts / 4) <= 2 * np.sqrt(counts)).all()


@pytest.mark.parametrize("scale", COUNT_SCALES)
def test_seed_determines_the_held_out_counts(scale):
    first, repeated = (sample_held_out_counts(GROUPED_Y, scale * GROUPED_COUNTS, 0.25, seed=1) for _ in range(2))
    np.testing.assert_array_equal(first, repeated)


@pytest.mark.parametrize("scale", COUNT_SCALES)
def test_zero_fraction_holds_out_no_cases(scale):
    assert not sample_held_out_counts(GROUPED_Y, scale * GROUPED_COUNTS, 0, seed=1).any()


def test_held_out_counts_are_hypergeometric():
    samples = [sample_held_out_counts(np.zeros(3), np.array([2.0, 3, 5]), 0.3, seed) for seed in range(2000)]
    outcomes, frequencies = np.unique(samples, axis=0, return_counts=True)
    expected = 2000 * multivariate_hypergeom.pmf(outcomes.astype(int), [2, 3, 5], 3)
    assert chisquare(frequencies, expected).pvalue > 0.01


@pytest.mark.parametrize("labels", [[0], [1], [0, 1]])
def test_folds_have_balanced_row_counts(labels):
    fold_indices = assign_folds(FOLD_Y, 5, seed=1)
    assert np.ptp(np.bincount(fold_indices[np.isin(FOLD_Y, labels)], minlength=5)) <= 1


def test_seed_determines_the_folds():
    first, repeated, other = (assign_folds(FOLD_Y, 5, seed).tolist() for seed in (1, 1, 2))
    assert first == repeated
    assert first != other


def test_fold_counts_partition_the_cases():
    folds = np.array(split_counts_into_folds(FOLD_Y, FOLD_COUNTS, 5, seed=1))
    np.testing.assert_array_equal(folds.sum(axis=0), FOLD_COUNTS)
    assert folds.min() == 0


@pytest.mark.parametrize("label", [0, 1])
def test_fold_counts_are_balanced_in_each_class(label):
    folds = np.array(split_counts_into_folds(FOLD_Y, FOLD_COUNTS, 5, seed=1))
    assert np.ptp(folds[:, np.equal(FOLD_Y, label)].sum(axis=1)) <= 1
