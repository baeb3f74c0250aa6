"""Read new cells as a categorical feature."""

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools
from logreg_lab.data.cells.levels import LevelMatcher, format_numeric_level
from logreg_lab.data.cells.missing import find_named_numbers
from logreg_lab.data.cells.words import BLANK_LEVEL, is_missing_marker
from logreg_lab.data.encoding import describe_missing
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.scoring.decimal_context import SEPARATOR_MARKS, DecimalContext
from logreg_lab.data.scoring.result import FeatureValues
from logreg_lab.formatting import quote_text
from logreg_lab.number_grammar import OTHER_MARK, parse_unambiguous_number
from logreg_lab.readers.cells import encode_cells
from logreg_lab.readers.text import clean_text, is_number_text, normalize_text


def read_levels(cells: pa.Array, feature: ColumnSchema, context: DecimalContext) -> FeatureValues:
    """Read `cells` as level indices of the categorical `feature`."""
    levels, name = feature.levels or (), quote_text(feature.column)
    encoded, missing_matcher = encode_cells(cells), LevelMatcher(feature.missing)
    texts = [clean_text(text) for text in encoded.dictionary.to_pylist()]
    keys = [normalize_text(text) for text in texts]
    mark = context.mark or SEPARATOR_MARKS.get(context.separator) or feature.decimal_mark or "point"

    def find_level(text: str) -> int | None:
        """Return the index of the level for `text`, or None if it is missing, unknown or ambiguous."""
        if text in feature.missing:
            return None
        spellings = [format_numeric_level(text, mark), text]
        indices = [feature.level_matcher.find_index(spelling) for spelling in spellings]
        if context.mark is None or context.has_conflict:
            indices.append(feature.level_matcher.find_index(format_numeric_level(text, OTHER_MARK[mark])))
        if context.has_conflict and len({*indices} - {None}) > 1:
            return None
        return next((index for index in indices if index is not None), None)

    indices = np.array([find_level(text) for text in texts], dtype=np.float64)
    numbers = np.array([parse_unambiguous_number(format_numeric_level(text, mark)) for text in texts])
    is_named = [missing_matcher.find_index(text) is not None for text in texts]
    is_missing = np.isnan(indices) & (
        np.array([*map(is_missing_marker, keys)], dtype=bool)
        | np.array(is_named, dtype=bool)
        | find_named_numbers(numbers, numbers, feature.missing)
    )
    if BLANK_LEVEL in levels:
        indices[is_missing] = levels.index(BLANK_LEVEL)
    is_code = np.zeros(len(texts), dtype=bool)
    if not any(is_number_text(normalize_text(level)) for level in levels):
        is_code = _find_unknown_codes(keys, np.isnan(indices) & ~is_missing)
        indices[is_code] = np.nan
    reasons = {
        describe_missing(feature.column): is_missing,
        f"{name} has a code, but the model was fitted on words, such as {quote_text(levels[-1])}": is_code,
        f"{name} is not a value seen in training": np.isnan(indices),
    }
    rows = encoded.indices.to_numpy()
    return FeatureValues(indices[rows], {reason: (own & np.isnan(indices))[rows] for reason, own in reasons.items()})


def _find_unknown_codes(keys: list[str], is_unmatched: Bools) -> Bools:
    """Return which `keys` are numbers that stand for no level.

    A 1 means yes only by convention, so it is withheld in a column that is evidently coded otherwise, as 1 and 2.
    This is the one rule that looks at other rows. It can withhold a score, but never change one.
    """
    unknown = {key for key, unmatched in zip(keys, is_unmatched, strict=True) if unmatched and is_number_text(key)}
    other_codes = {"0", "2"} & set(keys)
    if other_codes and other_codes <= unknown:
        unknown.add("1")
    return np.array([key in unknown for key in keys], dtype=bool)
