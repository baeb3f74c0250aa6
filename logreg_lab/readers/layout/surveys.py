"""Recognize the two or three header rows that survey tools export."""

import re
from itertools import pairwise
from typing import NamedTuple

_RESPONSE_TYPES = {"Response", "Open-Ended Response"}  # in SurveyMonkey's second row
_SEARCHED_ROW_COUNT = 4
_MAX_QUESTION_LENGTH = 500


class Header(NamedTuple):
    """A header of one or more rows."""

    row_index: int
    body_start: int  # the index of the first row that may be data
    names: list[str]


def find_survey_header(rows: list[list[str]]) -> Header | None:
    """Return the Qualtrics or SurveyMonkey header at the start of `rows`, if there is one."""
    for index, (upper_row, lower_row) in enumerate(pairwise(rows[:_SEARCHED_ROW_COUNT])):
        body = rows[index + 2 :]
        if body and _has_import_ids(body[0]):
            return Header(index, index + 3, upper_row)
        if _has_import_ids(lower_row) or _is_question_row(upper_row, lower_row, body):
            return Header(index, index + 2, upper_row)
        if _is_response_type_row(upper_row, lower_row, body):
            return Header(index, index + 2, _join_names(upper_row, lower_row))
    return None


def _has_import_ids(row: list[str]) -> bool:
    """Return whether `row` is the third header row of Qualtrics."""
    return any(re.match(r"""\{["']ImportId["']""", cell) for cell in row)


def _is_heading_row(row: list[str], body: list[list[str]]) -> bool:
    """Return whether each filled cell of `row` has a letter and does not occur in its column of `body`."""
    return bool(body) and all(
        re.search(r"[^\W\d_]", cell) and all(body_row[index] != cell for body_row in body)
        for index, cell in enumerate(row)
        if cell
    )


def _is_question_row(names: list[str], row: list[str], body: list[list[str]]) -> bool:
    """Return whether `row` has the text of the questions whose identifiers are `names`, as in Qualtrics."""
    if not all(re.fullmatch(r"[^\W\d]\S*", name) for name in names) or not all(row) or not _is_heading_row(row, body):
        return False
    if names[:2] == ["StartDate", "EndDate"] and row[:2] == ["Start Date", "End Date"]:
        return True
    question_indices = [index for index, cell in enumerate(row) if re.search(r"\w \w.*\?", cell[:_MAX_QUESTION_LENGTH])]
    return any(all("?" not in body_row[index] for body_row in body) for index in question_indices)


def _is_response_type_row(questions: list[str], row: list[str], body: list[list[str]]) -> bool:
    """Return whether `row` is the second header row of SurveyMonkey."""
    has_response_type = not _RESPONSE_TYPES.isdisjoint(row)
    if questions[0].replace(" ", "") == "RespondentID" and not row[0]:
        return has_response_type or questions[1:2] in (["Collector ID"], ["CollectorID"])
    return has_response_type and _is_heading_row(row, body) and len(set(questions) - {""}) > 1


def _join_names(questions: list[str], options: list[str]) -> list[str]:
    """Name each option after its question, which is written only above the first of its options."""
    names, current_question = [], ""
    for question, option in zip(questions, options, strict=True):
        current_question = question or current_question
        names.append(question if not option or option in _RESPONSE_TYPES else f"{current_question} - {option}")
    return names
