"""Detect columns that are linear combinations of the intercept and the columns before them."""

from collections.abc import Sequence

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.naming import build_default_names, format_list

_RESIDUAL_TOLERANCE = 1e-8  # a column is redundant if the earlier ones leave at most this fraction of its norm
_COEFFICIENT_TOLERANCE = 1e-6  # an earlier column with a smaller coefficient is not reported as a source


class CollinearityError(ValueError):
    """The optimum is not unique, because some columns are linearly dependent.

    Attributes:
        redundant: For each redundant column's index, the earlier columns that determine it. A constant has none.
        row_count: The number of rows, or of cases if that is larger.
        column_count: The number of columns of X.
    """

    def __init__(self, redundant: dict[int, tuple[int, ...]], row_count: int, column_count: int) -> None:
        super().__init__(redundant, row_count, column_count)
        self.redundant = redundant
        self.row_count = row_count
        self.column_count = column_count

    def describe_causes(self, names: Sequence[str]) -> list[str]:
        """Return one sentence for each cause, using the given column `names`."""
        if self.column_count >= self.row_count:
            redundant_names = format_list([names[j] for j in self.redundant])
            return [
                f"{self.row_count} rows cannot determine {self.column_count} terms and an intercept: "
                f"nothing is left for {redundant_names} to add."
            ]
        return [_describe_dependency(names[j], [names[k] for k in sources]) for j, sources in self.redundant.items()]

    def __str__(self) -> str:
        causes = " ".join(self.describe_causes(build_default_names(self.column_count)))
        return f"The weights are not unique. {causes} Remove those columns, or add a penalty (l2)."


def _describe_dependency(name: str, source_names: Sequence[str]) -> str:
    """Return a sentence saying that the column `name` follows from `source_names`, or is constant if there are none."""
    if not source_names:
        return f"{name} is constant."
    relation = "repeats" if len(source_names) == 1 else "can be computed from"
    return f"{name} {relation} {format_list(source_names)}."


def find_redundant_columns(R: Floats, rounding_errors: Floats) -> dict[int, tuple[int, ...]]:
    """Return the value of `CollinearityError.redundant`, by Gram–Schmidt from the intercept and then left to right.

    Args:
        R: A matrix of shape (n + 1, n + 1) whose columns have the inner products of the data's. The intercept is last.
        rounding_errors: The relative error with which floating point holds each column's variation, of shape (n,).
    """
    n = len(rounding_errors)
    norms = np.linalg.norm(R, axis=0)
    unit_columns = R / np.where(norms > 0, norms, 1)
    errors = np.append(rounding_errors, 0.0)
    basis = np.zeros((n + 1, n + 1))  # orthonormal rows
    basis_coefficients = np.zeros((n + 1, n + 1))  # basis = basis_coefficients @ unit_columns.T
    basis[n] = unit_columns[:, n]
    basis_coefficients[n, n] = 1.0
    redundant = {}
    for j in range(n):
        column = unit_columns[:, j]
        projections = basis @ column
        projections += basis @ (column - projections @ basis)  # a second pass restores orthogonality
        residual = column - projections @ basis
        coefficients = -projections @ basis_coefficients
        coefficients[j] = 1.0
        residual_norm = float(np.linalg.norm(residual))
        if residual_norm > _RESIDUAL_TOLERANCE + np.abs(coefficients) @ errors:
            basis[j] = residual / residual_norm
            basis_coefficients[j] = coefficients / residual_norm
        else:
            sources = np.flatnonzero(np.abs(coefficients[:j]) > _COEFFICIENT_TOLERANCE + errors[j])
            redundant[j] = tuple(sources.tolist())
    return redundant
