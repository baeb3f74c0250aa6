"""Choose the sheet that holds the data, among covers, notes, summaries and codebooks."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from python_calamine import CalamineSheet

from logreg_lab.errors import InputError
from logreg_lab.readers.workbook.cells import convert_cell
from logreg_lab.readers.workbook.outline import SheetOutline, read_rows

_SAMPLE_ROW_COUNT = 200
_MIN_RELATIVE_SCORE = 1 / 3  # of the best sheet's score
_UNLOADED_CELL_SCORE = 1 / 50  # per filled cell of a sheet that cannot be loaded; each number adds 1
_MAX_CLASS_COUNT = 6
_MIN_CLASS_SHARE = 0.6  # of a column, which its classes must fill
_MIN_DATA_SHARE = 2 / 3  # of the cells in a sheet of observations
_MIN_OBSERVATION_COUNT = 20
_MAX_VALUE_WORD_COUNT = 4  # a longer cell is prose
_PROSE_WEIGHT = 3


def select_data_sheet(outlines: dict[str, SheetOutline], load_sheet: Callable[[str], CalamineSheet]) -> str:
    """Return the name of the first sheet whose amount of data is comparable to the best sheet's.

    A summary may be full of numbers, so a sheet without a class column yields to sheets of observations that have one.
    """
    if not outlines:
        raise InputError("The workbook has no visible sheet.")
    if len(outlines) == 1:
        return next(iter(outlines))
    scores, classless_sheets, observation_sheets = dict[str, float](), set[str](), set[str]()
    # The largest sheet is loaded last, so that it stays in the cache of `load_sheet`.
    for name, outline in sorted(outlines.items(), key=lambda item: item[1].filled_count):
        try:
            rows = read_rows(load_sheet(name), _SAMPLE_ROW_COUNT)
        except InputError:  # reported later, if this sheet is selected
            scores[name] = outline.number_count + _UNLOADED_CELL_SCORE * outline.filled_count
            continue
        value_counts = [_count_values(column) for column in zip(*rows, strict=True)]
        data_share = _compute_data_share(value_counts)
        scores[name] = outline.filled_count * data_share**3
        if not any(map(_could_be_classes, value_counts)):
            classless_sheets.add(name)
        elif data_share > _MIN_DATA_SHARE and len(rows) > _MIN_OBSERVATION_COUNT:
            observation_sheets.add(name)
    selected_name = _select_first_comparable(list(outlines), scores)
    if selected_name in classless_sheets and observation_sheets:
        return _select_first_comparable([name for name in outlines if name in observation_sheets], scores)
    return selected_name


def _select_first_comparable(names: list[str], scores: dict[str, float]) -> str:
    """Return the first of `names` whose score is comparable to the best among them."""
    min_score = _MIN_RELATIVE_SCORE * max(scores[name] for name in names)
    return next(name for name in names if scores[name] >= min_score)


def _count_values(column: Sequence[object]) -> Counter[str]:
    """Return the frequency of each non-empty cell's text."""
    return Counter(convert_cell(value)[0] for value in column if value != "")


def _could_be_classes(value_counts: Counter[str]) -> bool:
    """Return whether a few repeated values fill the column. One is enough, since the rows may be sorted by class."""
    class_cell_count = sum(count for _, count in value_counts.most_common(_MAX_CLASS_COUNT) if count > 1)
    return class_cell_count > _MIN_CLASS_SHARE * value_counts.total()


def _compute_data_share(columns: Sequence[Counter[str]]) -> float:
    """Return the weighted share of cells that are numbers, or short repeated values in a non-constant column."""
    data_weight = other_weight = 0
    for value_counts in columns:
        for text, count in value_counts.items():
            if len(text.split()) > _MAX_VALUE_WORD_COUNT:
                other_weight += _PROSE_WEIGHT * count
            elif len(value_counts) > 1 and (count > 1 or not re.search(r"[^\W\d_]", text)):
                data_weight += count
            else:
                other_weight += count
    return data_weight / max(1, data_weight + other_weight)
