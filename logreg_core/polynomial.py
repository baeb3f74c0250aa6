"""Polynomial terms. A term is the tuple of the column indices that it multiplies: (0, 0, 1) is x₀²x₁."""

from collections.abc import Collection, Sequence
from itertools import combinations_with_replacement, product
from math import comb

import numpy as np

from logreg_core.arrays import Floats

Term = tuple[int, ...]


def count_terms(column_count: int, numeric_count: int, degree: int) -> int:
    """Return the number of terms that `build_polynomial_terms` gives, without building them."""
    return column_count - numeric_count + comb(numeric_count + degree, degree) - 1


def build_polynomial_terms(column_count: int, numeric_columns: Sequence[int], degree: int) -> tuple[Term, ...]:
    """Return each column by itself, then the products of `numeric_columns` by ascending degree, up to `degree`."""
    terms: list[Term] = [(j,) for j in range(column_count)]
    for term_degree in range(2, degree + 1):
        terms.extend(combinations_with_replacement(numeric_columns, term_degree))
    return tuple(terms)


def build_interaction_terms(
    terms: Sequence[Term], first_columns: Collection[int], second_columns: Collection[int]
) -> list[Term]:
    """Return every product of a term that uses only `first_columns` with one that uses only `second_columns`."""
    first_terms = [term for term in terms if set(term).issubset(first_columns)]
    second_terms = [term for term in terms if set(term).issubset(second_columns)]
    return [tuple(sorted(first + second)) for first, second in product(first_terms, second_terms)]


def expand_terms(X: Floats, terms: Sequence[Term]) -> Floats:
    """Return the value of each term in each row, of shape (m, len(terms)). That is X itself for the plain columns."""
    if list(terms) == [(j,) for j in range(X.shape[1])]:
        return X
    columns = np.ascontiguousarray(X.T)
    expanded = np.ones((len(terms), len(X)))
    for values, term in zip(expanded, terms, strict=True):
        for j in term:
            values *= columns[j]
    return expanded.T
