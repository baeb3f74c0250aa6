"""Find the header among a grid's first rows."""

import re
from collections.abc import Collection

import numpy as np

from logreg_lab.readers.layout.names import are_generated_names, has_all_names, locate_columns
from logreg_lab.readers.layout.row_sample import RowSample
from logreg_lab.readers.layout.surveys import Header, find_survey_header
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.text import MISSING_MARKERS

# What may be above a numeric column without being its name: a unit, a type, or an invalid value.
_ANNOTATION_PATTERN = re.compile(
    r"[(\[].*[)\]]|[cmk]?m|[mk]?g|m?l|yrs?|years?|days?|%|°[cf]|usd|eur|mmhg|units?|\w+/\w+|"
    r"(int|float|double|numeric|number|integer|real|bool(ean)?)\d*|unknown|none|missing|pending|tbd|[<>~]? ?\d.*"
)
_MAX_SEARCHED_ROWS = 50  # for the expected names
_DATA_RUN_LENGTH = 3  # consecutive data-like rows that end the search for a header


def find_header(sample: RowSample, options: ReadOptions) -> Header | None:
    """Return the header of `sample`, or None if it has none. `options.header` overrides whether it has one."""
    if options.header is False:
        return None
    expected_columns = options.expected_columns
    survey_header = find_survey_header(sample.rows)
    if survey_header and (not expected_columns or has_all_names(survey_header.names, expected_columns)):
        return survey_header
    if expected_header := _find_expected_header(sample, expected_columns):
        return expected_header
    index = _find_name_row(sample)
    if options.header:
        index = _find_first_wide_row(sample) if index is None else index
    elif index is None or (are_generated_names(expected_columns) and not _is_evident_header(sample, index)):
        return None
    return Header(index, index + 1, _merge_header_rows(sample, index))


def find_headerless_start(sample: RowSample, expected_columns: Collection[str]) -> int:
    """Return the index of the first row of a table that is read without a header."""
    name_index = _find_name_row(sample)
    start = _find_first_wide_row(sample) if name_index is None else name_index
    if expected_indices := locate_columns([""] * len(sample.rows[0]), expected_columns):
        complete_indices = np.flatnonzero(sample.is_filled[:, expected_indices].all(axis=1))
        start = min([start, _find_first_wide_row(sample), *complete_indices[:1].tolist()])
    return start


def _find_expected_header(sample: RowSample, expected_columns: Collection[str]) -> Header | None:
    """Return the first header that has all `expected_columns`."""
    if not expected_columns:
        return None
    indices = [
        index for index, row in enumerate(sample.rows[:_MAX_SEARCHED_ROWS]) if has_all_names(row, expected_columns)
    ]
    if not indices:
        return None
    # A title that equals the only expected name has nothing after its first cell.
    index = next((index for index in indices if sample.is_filled[index, 1:].any()), indices[0])
    if sample.is_number[index].any():
        index = indices[0]
    names = _merge_header_rows(sample, index)
    return Header(index, index + 1, names if has_all_names(names, expected_columns) else sample.rows[index])


def _is_evident_header(sample: RowSample, index: int) -> bool:
    """Return whether the row at `index` has no number, and has a word above a numeric column."""
    return bool(sample.type_mismatch_counts[index] and not sample.is_number[index].any())


def _find_first_wide_row(sample: RowSample) -> int:
    """Return the index of the first row that is not a title."""
    return int((sample.is_wide_row | (sample.number_counts > 0)).argmax())


def _find_name_row(sample: RowSample) -> int | None:
    """Return the index of the best row of names above the data, if there is one."""
    candidates = _list_header_candidates(sample)
    if not sample.is_numeric_column.any():
        return max(candidates, key=lambda index: _count_distinct_names(sample, index), default=None)
    return max(candidates, key=lambda index: _rank_candidate(sample, index), default=None)


def _list_header_candidates(sample: RowSample) -> list[int]:
    """Return the indices of the rows that could be the header, down to where the data evidently starts."""
    data_evidence = sample.number_counts if sample.is_numeric_column.any() else sample.repeated_level_counts
    is_data_like = sample.is_wide_row & (sample.type_mismatch_counts == 0) & (data_evidence > 0)
    candidates: list[int] = []
    for index in range(len(sample)):
        if _could_be_names(sample, index):
            candidates.append(index)
        if is_data_like[index : index + _DATA_RUN_LENGTH].all():
            break
        # A single data-like row may be export metadata, unless it is a full row below a full row of names.
        is_full_row = sample.is_filled[index, sample.is_used_column].all() and sample.repeated_level_counts[index]
        has_full_header = candidates and _count_distinct_names(sample, candidates[-1]) >= sample.is_used_column.sum()
        if is_data_like[index] and is_full_row and has_full_header:
            break
    return candidates


def _could_be_names(sample: RowSample, index: int) -> bool:
    """Return whether the row at `index` differs from the data as a header would."""
    if not sample.is_wide_row[index]:
        return False
    repeated_count, unique_count = sample.repeated_level_counts[index], sample.unique_level_counts[index]
    number_count, mismatch_count = sample.number_counts[index], sample.type_mismatch_counts[index]
    if not number_count and not mismatch_count:
        return bool(sample.is_word[index].any() and unique_count >= repeated_count)
    if not number_count:
        # A name may also be a level of its column, as "fracture" is beside "no fracture".
        return bool(not repeated_count or unique_count or _names_all_numeric_columns(sample, index))
    if mismatch_count:
        return bool(not repeated_count and (unique_count > 0 or mismatch_count >= number_count))
    if number_count < 2 or not unique_count:
        return False
    # Names such as 0, 1, 2 or 400, 402, 404.
    steps = np.diff(sample.point_values[index, sample.is_number[index]])
    expected_step = steps[0] if number_count > 2 else 1
    return bool(expected_step > 0 and (steps == expected_step).all())


def _names_all_numeric_columns(sample: RowSample, index: int) -> bool:
    """Return whether the row at `index` has distinct words, not only annotations, above the numeric columns."""
    words = _list_words_above_numbers(sample, index)
    is_named = sample.is_word[index] | ~sample.is_filled[index]  # a column of row numbers may have no name
    return bool(is_named[sample.is_numeric_column].all()) and len(set(words)) == len(words) > _count_annotations(words)


def _list_words_above_numbers(sample: RowSample, index: int) -> list[str]:
    """Return the words that the row at `index` has in numeric columns."""
    return [sample.keys[index][column] for column in np.flatnonzero(sample.is_numeric_column & sample.is_word[index])]


def _count_annotations(words: list[str]) -> int:
    """Return how many of `words` are units, types or invalid values."""
    return sum(_ANNOTATION_PATTERN.fullmatch(word) is not None for word in words)


def _count_distinct_names(sample: RowSample, index: int) -> int:
    """Return the number of distinct values that the row at `index` has in the used columns."""
    keys = {key for key, is_used in zip(sample.keys[index], sample.is_used_column, strict=True) if is_used}
    return len(keys - MISSING_MARKERS)


def _rank_candidate(sample: RowSample, index: int) -> tuple[bool, int, int, int]:
    """Return a sort key that is largest for the most probable header."""
    name_count = _count_distinct_names(sample, index)
    words = _list_words_above_numbers(sample, index)
    # A real name may resemble a unit ("years"), so a row is an annotation only below another row of names.
    is_annotation = (
        _count_annotations(words) > len(words) / 2
        and index > 0
        and _could_be_names(sample, index - 1)
        and _count_distinct_names(sample, index - 1) >= name_count - 1
    )
    repeated_count = sample.repeated_level_counts[index]
    # Of equal candidates, the later is the header below a title, unless it has a level and so may be data.
    position_rank = -index if repeated_count else index
    return not is_annotation, name_count, -repeated_count - sample.number_counts[index], position_rank


def _merge_header_rows(sample: RowSample, index: int) -> list[str]:
    """Return the names at `index`, completed by an adjacent row that names the columns left blank by merged cells."""
    is_unnamed = sample.is_used_column & ~sample.is_filled[index]
    is_name_row = ~sample.is_number.any(axis=1) & (sample.repeated_level_counts == 0) & (sample.is_word.sum(axis=1) > 1)
    adjacent_indices = [other for other in (index + 1, index - 1) if 0 <= other < len(sample) and is_name_row[other]]
    second_index = next((other for other in adjacent_indices if (sample.is_word[other] & is_unnamed).any()), index)
    upper_row, lower_row = (sample.rows[row_index] for row_index in sorted((index, second_index)))
    names = [lower if lower.strip() else upper for upper, lower in zip(upper_row, lower_row, strict=True)]
    names[0] = names[0].removeprefix("# ") or names[0]  # NumPy writes its header as a comment
    return names
