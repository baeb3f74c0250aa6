"""Recognize columns of counts and sampling weights, and the columns that merely restate them."""

import re

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.data.inference.outcomes import convert_proportions
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile

MAX_DECIMALS = 8
MIN_WEIGHT_VARIATION = 0.5  # standard deviation over mean, which body weights stay below

_SAMPLING_WEIGHT_NAMES = re.compile(
    r"\b(survey|svy|sampl(e|ing)|design|pop(ulation)?|probability|prob|analysis|ipt?w|raked|"
    r"raking|post ?strat\w*) ?(weights?|wg?ts?)\b|^(p|ps|d|a)weight$|^(fnlwgt|wgt|pwgtp|perwt|hhwt|ipt?w|"
    r"pspwght|anweight|wtss(all)?|wt(mec|int)\w+|llcpwt|finalwt|pondération|poids sondage)$"
)
_WEIGHT_NAMES = re.compile(r"(weights?|wg?h?ts?|gewicht)\b|\b(poids|peso)\b|^w$")
_UNIT_OF_SAMPLING_NAMES = re.compile("final|person|household|case|wgt")


def holds_counts(column: ColumnProfile) -> bool:
    """Return whether `column` holds non-negative whole numbers that go beyond 1."""
    if not column.is_numeric or (column.sample.values % 1 > 0).any() or column.units.accepted:
        return False
    low, high = column.value_range
    return low >= 0 and high > 1


def is_sampling_weight(column: ColumnProfile) -> bool:
    """Return whether `column` is a sampling weight: by its name, and by its values if it could be a body weight."""
    name = column.name_words
    is_named = _SAMPLING_WEIGHT_NAMES.search(name)
    if not (is_named or _WEIGHT_NAMES.search(name)) or not column.is_numeric or column.units.accepted:
        return False
    values = column.values[~column.lacks_value]
    if not len(values) or values.min() < 0 or values.min() == values.max():
        return False
    if is_named or (_UNIT_OF_SAMPLING_NAMES.search(name) and values.std() > MIN_WEIGHT_VARIATION * values.mean()):
        return True
    return bool(abs(values.mean() - 1) < (0.01 if name == "w" else 0.15) and (values % 1).any())


def find_rounding_step(values: Floats) -> float:
    """Return the largest power of ten, up to 1, of which all finite `values` are multiples."""
    finite = values[np.isfinite(values)]
    decimals = next((k for k in range(MAX_DECIMALS) if (np.round(finite, k) == finite).all()), MAX_DECIMALS)
    return 10.0**-decimals


@np.errstate(all="ignore")
def restates_counts(column: ColumnProfile, counts: Floats, events: Floats | None = None) -> bool:
    """Return whether `column` is a total, remainder or percentage of `counts` and `events`, to its own rounding."""
    if not column.is_numeric:
        return False
    if events is None:
        totals = [np.nancumsum(counts)]
        shares = [counts / np.nansum(counts), np.nancumsum(counts) / np.nansum(counts)]
    else:
        totals, shares = [counts, counts - events], [events / counts, 1 - events / counts]
    values, is_known = column.values, np.isfinite(column.values * shares[0])
    if is_known.sum() < 3:
        return False
    step = find_rounding_step(column.sample.values)
    candidates = [*totals, *(100 * share for share in shares), *(shares if step < 1 else ())]
    return any((np.abs(values - candidate)[is_known] <= 0.51 * step).all() for candidate in candidates)


def find_redundancy_reason(table: TableProfile, column: ColumnProfile, label: ColumnProfile | None) -> str | None:
    """Return why `column` adds nothing to the chosen counts or weights, or None."""
    config = table.config
    if config.weight:
        return "another sampling weight" if is_sampling_weight(column) else None
    counts, events = table.get_column(*config.grouping.values()).values, None
    if label and config.counts_events:
        counts = counts if config.trials else counts + label.values
        converted = convert_proportions(label.values, counts)
        events = label.values if converted is None else converted
    return "computed from the counts" if restates_counts(column, counts, events) else None
