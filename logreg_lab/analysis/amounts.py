"""The amount of a numeric feature that its odds ratio is reported for, such as 10 years of age."""

import math

import numpy as np

from logreg_lab.config.value_types import NumberType
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.training.split import DataSplit

_AMOUNT_TYPE = NumberType(1e-300, 1e300, range_description="above 0")
_LOG_TOLERANCE = 1e-9  # so that a spread of 0.3 − 0.2 counts as 0.1


def select_default_amount(rows: DataSplit, input_index: int) -> float:
    """Return the largest power of ten within the interquartile range of an input of `rows`, which must vary.

    If the quartiles are equal, the median distance of the other values from them replaces that range.
    """
    sample, weights = rows.sample_input(input_index)
    low, high = np.quantile(sample, [0.25, 0.75], weights=weights, method="inverted_cdf")
    values = rows.inputs[:, input_index]
    spread = high - low or np.median(np.abs(values[values != low] - low))
    return 10.0 ** math.floor(math.log10(spread) + _LOG_TOLERANCE)


def parse_amount(column: str, text: str) -> float:
    """Return the positive number in `text`, which may end in "%". Otherwise raise `InputError`, naming `column`."""
    try:
        return _AMOUNT_TYPE.parse_text(text.strip().removesuffix("%"))
    except ValueError as requirement:
        raise InputError(
            f"The amount for {quote_text(column)} must be {requirement}, not {quote_text(text)}."
        ) from None
