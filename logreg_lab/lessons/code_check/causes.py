"""The causes of a wrong result, and the functions that name a cause from the difference between two results.

Both the "Check my code" page and `check_implementation` report these causes.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Cause(StrEnum):
    """A kind of mistake. Its value is a short identifier.

    Attributes:
        heading: The mistake's name for a student.
        advice: One or two sentences that say how to correct it.
    """

    heading: str
    advice: str

    def __new__(cls, identifier: str, heading: str = "", advice: str = "") -> Self:
        cause = str.__new__(cls, identifier)
        cause._value_ = identifier
        cause.heading = heading
        cause.advice = advice
        return cause

    MISSING_MEAN = "missing_mean", "No 1/m", "Divide the sum over the rows by m, the number of rows."
    REPEATED_MEAN = (
        "repeated_mean",
        "Divided by m too often",
        "Divide by m once, after the loop over the rows. np.mean has already divided.",
    )
    WRONG_ROW_COUNT = (
        "wrong_row_count",
        "m is not the number of rows",
        "m is X.shape[0]. X.shape[1] counts the columns, and X.size counts every entry.",
    )
    FACTOR_OF_TWO = (
        "factor_of_two",
        "A factor of 2",
        "The mean loss and its gradient have 1/m. Only the penalty in the cost has 1/(2m).",
    )
    LOG_BASE = "log_base", "The wrong logarithm", "Use the natural logarithm, np.log."
    FLIPPED_SIGN = (
        "flipped_sign",
        "A flipped sign",
        "Each loss is −log of a probability, the error is f − y, and the update subtracts α times the gradient.",
    )
    CONSTANT_FACTOR = "constant_factor", "A constant factor", "Look for an extra multiplication or division."
    CONSTANT_OFFSET = "constant_offset", "A constant offset", "Start each sum at 0, and look for an extra term."
    OVERWRITTEN_SUM = (
        "overwritten_sum",
        "Only the last term counts",
        "Look for = in place of +=, or a line that is indented outside its loop.",
    )
    SKIPPED_ROWS = (
        "skipped_rows",
        "Rows are left out",
        "Loop over range(m), and return only after the loop has finished.",
    )
    SKIPPED_FEATURES = (
        "skipped_features",
        "Features are left out",
        "Loop over range(n), and keep each line that uses j inside that loop.",
    )
    MISPLACED_STATEMENT = (
        "misplaced_statement",
        "A line is in the wrong loop",
        "Check the indentation, and that each sum is reset to 0 just before its own loop.",
    )
    WRONG_INDEX = "wrong_index", "The wrong index", "Entry j of ∂J/∂w multiplies the error of row i by X[i, j]."
    BROADCASTING = (
        "broadcasting",
        "Shapes (m, 1) and (m,) are mixed",
        "Together they broadcast to (m, m). Give f and y the same shape, with ravel() or reshape(-1, 1).",
    )
    INTEGER_TRUNCATION = (
        "integer_truncation",
        "Integer arithmetic",
        "An integer array drops the fraction of what is stored in it, as // does. Use floats, as np.zeros(n) does.",
    )
    MISPLACED_PARENTHESES = (
        "misplaced_parentheses",
        "Misplaced parentheses",
        "Compare each pair of parentheses with the formula.",
    )
    MISSING_TERM = "missing_term", "A missing term", "Compare the code with the formula, term by term."
    WRONG_FORMULA = "wrong_formula", "Another formula", "Compare the code with the formula, term by term."
    MISSING_SIGMOID = "missing_sigmoid", "No sigmoid", "f is g(w·x + b), not w·x + b itself."
    REPEATED_SIGMOID = "repeated_sigmoid", "The sigmoid is applied twice", "f is g(w·x + b), with g applied once."
    THRESHOLDED_PROBABILITY = (
        "thresholded_probability",
        "A class in place of a probability",
        "Use the probability f itself. Rounding it to 0 or 1 is only for predictions.",
    )
    MISSING_BIAS = "missing_bias", "b left out of z", "z is w·x + b."
    SQUARED_ERROR = (
        "squared_error",
        "Squared error",
        "Use the log loss, −y log f − (1 − y) log(1 − f). Its gradient has the error f − y and no factor f (1 − f).",
    )
    SWAPPED_CLASSES = "swapped_classes", "Swapped classes", "y goes with log f, and 1 − y goes with log(1 − f)."
    PENALIZED_BIAS = "penalized_bias", "b penalised", "The penalty should cover only w."
    MISSING_PENALTY = (
        "missing_penalty",
        "No penalty",
        "The cost has λ/(2m) Σ w², and ∂J/∂w has (λ/m) w, for every weight.",
    )
    WRONG_PENALTY = "wrong_penalty", "The wrong penalty", "The cost has λ/(2m) Σ w², and ∂J/∂w has (λ/m) w."
    NON_SIMULTANEOUS_UPDATE = (
        "non_simultaneous_update",
        "A non-simultaneous update",
        "Work out every derivative first, and only then update.",
    )
    MISSING_UPDATE = (
        "missing_update",
        "A parameter is never updated",
        "Each iteration sets w := w − α ∂J/∂w and b := b − α ∂J/∂b, and the new values are returned.",
    )
    STALE_GRADIENT = (
        "stale_gradient",
        "The gradient is not recomputed",
        "Compute the gradient inside the loop, from the current w and b.",
    )
    MISSING_LEARNING_RATE = (
        "missing_learning_rate",
        "α is not used",
        "Multiply every derivative by the learning rate that was passed in.",
    )
    ITERATION_COUNT = (
        "iteration_count",
        "The wrong number of updates",
        "Update once for each of range(num_iters), and return only after the loop has finished.",
    )
    OVERWRITTEN_PARAMETER = (
        "overwritten_parameter",
        "A parameter is overwritten",
        "Subtract the step from the old value: w := w − α ∂J/∂w.",
    )
    IGNORED_START = "ignored_start", "The initial values are ignored", "Start from the w and b that are passed in."
    SWAPPED_GRADIENTS = "swapped_gradients", "∂J/∂w and ∂J/∂b are swapped", "Use the same order in both functions."
    INFINITE_LOOP = "infinite_loop", "An infinite loop", "Check that the condition of each while loop becomes false."
    SCALAR_ONLY = "scalar_only", "Arrays are not accepted", "Use np.exp, not math.exp, and np.where in place of if."
    MUTATED_ARGUMENT = (
        "mutated_argument",
        "An argument is changed",
        "-=, *= and assignment to an element change the caller's array. Work on a copy.",
    )
    OVERFLOW = "overflow", "Overflow", "exp(z) is infinite for z above 709, and inf / inf is nan."
    WRONG_SHAPE = "wrong_shape", "The wrong shape", "Check the axis of each sum, and @ against *."
    MISSING_RETURN = "missing_return", "Nothing is returned", "End the function with a return statement."
    EXCEPTION = "exception", "An exception", "Call the function yourself to see the full traceback."
    UNKNOWN_SIGNATURE = "unknown_signature", "An unknown signature", "Rename the parameters, or wrap it in a lambda."


@dataclass(frozen=True)
class Difference:
    """One structural difference between actual and expected numbers.

    Attributes:
        cause: The mistake that it points to.
        description: A predicate that follows the name of the numbers, such as "has the opposite sign".
    """

    cause: Cause
    description: str


def find_wrong_components(expected: ArrayLike, actual: ArrayLike, tolerance: ArrayLike) -> list[int]:
    """Return the flat indices at which `actual` is NaN or further than the absolute `tolerance` from `expected`."""
    is_close = np.abs(np.asarray(actual) - np.asarray(expected)) <= np.asarray(tolerance)
    return np.flatnonzero(~is_close).tolist()


def find_constant_factor(expected: ArrayLike, actual: ArrayLike, tolerance: ArrayLike) -> float | None:
    """Return a factor c such that `actual` is c × `expected` within the absolute `tolerance`, or None if none exists.

    One nonzero number always has such a factor, so the result is evidence only for two numbers or more.
    """
    expected_values, actual_values, tolerances = _flatten_together(expected, actual, tolerance)
    is_zero = expected_values == 0
    if is_zero.all() or find_wrong_components(0, actual_values[is_zero], tolerances[is_zero]):
        return None
    ratios = actual_values[~is_zero] / expected_values[~is_zero]
    margins = tolerances[~is_zero] / np.abs(expected_values[~is_zero])
    lower, upper = (ratios - margins).max(), (ratios + margins).min()
    return float(lower + upper) / 2 if lower <= upper else None


def _flatten_together(*arrays: ArrayLike) -> list[NDArray[np.float64]]:
    """Return `arrays` broadcast to one shape, each as a flat float64 array."""
    return [np.ravel(array).astype(np.float64) for array in np.broadcast_arrays(*arrays)]


def _list_named_factors(m: int, column_count: int) -> list[tuple[float, list[Difference]]]:
    """Return each positive factor that one or two mistakes produce, with those mistakes, simplest first."""
    divisors = {
        f"the number of columns, {column_count},": column_count,
        f"the number of entries in X, {m * column_count},": m * column_count,
        "m − 1": m - 1,
        "m + 1": m + 1,
    }
    mean_factors = [
        (m, Difference(Cause.MISSING_MEAN, "is a sum over the rows, not their mean")),
        (1 / m, Difference(Cause.REPEATED_MEAN, "is divided by m twice")),
    ]
    divisor_factors = [
        (m / divisor, Difference(Cause.WRONG_ROW_COUNT, f"is divided by {name} in place of m"))
        for name, divisor in divisors.items()
        if divisor > 0
    ]
    constant_factors = [
        (2, Difference(Cause.FACTOR_OF_TWO, "is twice what it should be")),
        (1 / 2, Difference(Cause.FACTOR_OF_TWO, "is half of what it should be")),
        (1 / math.log(2), Difference(Cause.LOG_BASE, "uses the logarithm to base 2")),
        (1 / math.log(10), Difference(Cause.LOG_BASE, "uses the logarithm to base 10")),
    ]
    return [
        (1, []),
        *((factor, [difference]) for factor, difference in mean_factors + constant_factors + divisor_factors),
        *(
            (mean_factor * constant_factor, [mean_difference, constant_difference])
            for mean_factor, mean_difference in mean_factors + divisor_factors
            for constant_factor, constant_difference in constant_factors
        ),
    ]


def explain_factor(
    expected: ArrayLike, actual: ArrayLike, tolerance: ArrayLike, *, row_count: int, column_count: int
) -> list[Difference] | None:
    """Name the mistakes that make `actual` a multiple of `expected`, within the absolute `tolerance`.

    The named factors are made of a sign, a wrong divisor for the mean, and 2, ln 2 or ln 10. `row_count` and
    `column_count` are the shape of X.

    Returns:
        The simplest such list of differences, which is empty if the numbers agree, or None if no named factor fits.
    """
    sign_differences = {1: [], -1: [Difference(Cause.FLIPPED_SIGN, "has the opposite sign")]}
    for factor, differences in _list_named_factors(row_count, column_count):
        for sign, sign_difference in sign_differences.items():
            if not find_wrong_components(sign * factor * np.asarray(expected), actual, tolerance):
                return sign_difference + differences
    return None
