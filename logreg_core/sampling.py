"""Seeded, stratified sampling of rows, for held-out sets and cross-validation folds."""

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import MAX_EXACT_INTEGER, Bools, Floats, Ints
from logreg_core.validation import validate_weights

_MAX_ENUMERATED_CASES = 1_000_000  # up to this many, grouped rows give the same sample as one row per case would


def _count_held_out(case_count: int, fraction: float) -> int:
    """Return `fraction` of `case_count`, rounded. A nonzero `fraction` of two or more leaves neither side empty."""
    if not fraction or not case_count:
        return 0
    return min(max(1, round(fraction * case_count)), case_count - 1)


def sample_held_out_rows(y: Floats, fraction: float, seed: int) -> Bools:
    """Return a mask of a random `fraction` of the rows of each class."""
    is_held_out = np.zeros(len(y), dtype=bool)
    rng = np.random.default_rng(seed)
    for label in (0, 1):
        rows = np.flatnonzero(y == label)
        is_held_out[rng.choice(rows, _count_held_out(len(rows), fraction), replace=False)] = True
    return is_held_out


def sample_held_out_counts(y: Floats, counts: Floats, fraction: float, seed: int) -> Floats:
    """Return how many of each row's `counts` cases are held out: `fraction` of each class, all equally likely."""
    counts = validate_weights(counts, len(y))
    if (counts % 1).any() or counts.sum() > MAX_EXACT_INTEGER:
        raise ValueError("counts must be whole numbers, with a sum of at most 2^53.")
    draw_cases = _draw_enumerated_cases if counts.sum() <= _MAX_ENUMERATED_CASES else _draw_binomial_cases
    held_out_counts = np.zeros(len(y))
    rng = np.random.default_rng(seed)
    for label in (0, 1):
        class_counts = counts[y == label].astype(np.int64)
        sample_size = _count_held_out(int(class_counts.sum()), fraction)
        held_out_counts[y == label] = draw_cases(class_counts, sample_size, rng)
    return held_out_counts


def _draw_enumerated_cases(counts: NDArray[np.int64], sample_size: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw `sample_size` case indices without replacement, and return how many fall in each row."""
    case_indices = rng.choice(counts.sum(), sample_size, replace=False)
    return np.bincount(np.searchsorted(np.cumsum(counts), case_indices, side="right"), minlength=len(counts))


def _draw_binomial_cases(counts: NDArray[np.int64], sample_size: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Return a multivariate hypergeometric sample of any size. numpy's own sampler stops at 1e9 cases.

    Each round adds or removes cases independently, with the probability that would correct the total on average. No
    round favours a case, so the distribution is exact, and each reduces the total's error to about its square root.
    """
    drawn = np.zeros_like(counts)
    while shortfall := sample_size - int(drawn.sum()):
        candidates = counts - drawn if shortfall > 0 else drawn
        drawn += np.sign(shortfall) * rng.binomial(candidates, abs(shortfall) / candidates.sum())
    return drawn


def assign_folds(y: Floats, fold_count: int, seed: int) -> Ints:
    """Return each row's fold index. The folds differ by at most one row, in total and in each class."""
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(np.flatnonzero(y == label)) for label in (0, 1)])
    fold_indices = np.empty(len(y), dtype=np.intp)
    fold_indices[order] = np.arange(len(y)) % fold_count
    return fold_indices


def split_counts_into_folds(y: Floats, counts: Floats, fold_count: int, seed: int) -> list[Floats]:
    """Return, for each fold, how many of each row's cases are in it. Each class needs at least `fold_count` cases."""
    folds = []
    remaining_counts = counts
    for remaining_folds in range(fold_count, 1, -1):
        fold_seed = seed * fold_count + remaining_folds
        folds.append(sample_held_out_counts(y, remaining_counts, 1 / remaining_folds, fold_seed))
        remaining_counts = remaining_counts - folds[-1]
    return [*folds, remaining_counts]


def sample_rows(y: Floats, max_rows: int) -> Ints:
    """Return the indices of all the rows, or of a fixed stratified sample of about `max_rows` if there are more."""
    if len(y) <= max_rows:
        return np.arange(len(y))
    return np.flatnonzero(sample_held_out_rows(y, max_rows / len(y), seed=0))
